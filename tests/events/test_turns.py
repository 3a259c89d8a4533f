"""The stop table, turns and debts, through the real hook."""

import io
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from prove_it import hook
from tests.agent import APP_CHECK, BREAK, FIX, SILENT, TOUCH, Agent, arm, python_project, runs, said, status
from tests.support import prove_it

HOSTS = pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
TASK = {"id": "1", "type": "subagent", "status": "running", "description": "port the parser"}


@HOSTS
def test_three_blocks_then_a_loud_yield_then_one_line(repo, host):
    agent = Agent(arm(repo), host=host).begin().do(BREAK)
    blocks = [agent.stop().block for _ in range(3)]
    assert [f"attempt {n} of 3" in block for n, block in enumerate(blocks, 1)] == [True] * 3
    assert ["last attempt" in block for block in blocks] == [False, False, True]
    yielded = agent.stop()
    assert (
        not yielded.block and "this turn ended UNVERIFIED" in yielded.warning and "the app is down" in yielded.warning
    )
    assert runs(repo) == 4
    code, report = status(repo)
    assert (code, report["verdict"]) == (1, "unverified")
    assert [(quest["state"], quest["tries"]) for quest in report["quests"]] == [("DONE", 3)]

    again = agent.prompt().stop()
    assert not again.block and "still UNVERIFIED" in again.warning and "\n" not in again.warning
    assert runs(repo) == 4
    assert "attempt 1 of 3" in agent.prompt().do(TOUCH).stop().block


def test_the_block_says_what_it_must_and_no_more(repo):
    block = Agent(arm(repo)).begin().do(BREAK).stop().block
    for part in (
        str(repo.root),
        "FAIL: the app is down",
        "automated and approves nothing",
        "no fix",
        "UNVERIFIED: why",
    ):
        assert part in block
    assert "SKIP" not in block
    log = block.split("Full log: ")[1].split("\n")[0]
    assert "the app is down" in repo.sh(f"cat '{log}'")


@HOSTS
def test_a_fix_even_after_the_last_block_is_silent(repo, host):
    agent = Agent(arm(repo), host=host).begin().do(BREAK)
    assert all(agent.stop().block for _ in range(3))
    assert agent.do(FIX).stop() == SILENT
    code, report = status(repo)
    assert (code, report["verdict"]) == (0, "verified")
    assert [(quest["state"], quest["tries"], quest["locked"]) for quest in report["quests"]] == [("PASS", 3, True)]


def test_session_start_briefs_the_agent_in_two_lines(repo):
    assert len(Agent(arm(repo)).send("SessionStart").context.splitlines()) == 2


def test_an_unarmed_repository_is_silent_and_leaves_no_state(repo, home):
    agent = Agent(repo.commit({"src/app.txt": "fine\n", "verify.sh": "not executable"}))
    assert agent.send("SessionStart") == SILENT
    assert agent.prompt().do(BREAK).stop() == SILENT
    agent.cwd = home
    assert agent.stop() == SILENT
    assert not (home / ".local").exists()


def test_edits_between_turns_are_the_users(repo):
    agent = Agent(arm(repo)).begin()
    assert agent.stop() == SILENT
    repo.sh(BREAK)
    assert agent.prompt().stop() == SILENT
    assert runs(repo) == 0 and status(repo)[1]["verdict"] == "unchanged"


def test_an_interrupted_turn_keeps_its_baseline_but_a_reader_is_not_blocked(repo):
    agent = Agent(arm(repo)).begin().do(BREAK)
    assert status(repo)[1]["reason"] == "the turn has not finished"
    answer = agent.prompt().stop()
    assert not answer.block and "this turn edited nothing" in answer.warning


def test_a_task_notification_or_a_subagent_starts_no_turn(repo):
    agent = Agent(arm(repo)).begin().do(BREAK)
    assert agent.stop().block
    agent.prompt("<task-notification>done</task-notification>")
    assert agent.send("UserPromptSubmit", prompt="Help.", agent_id="a", prompt_id="other") == SILENT
    assert "attempt 2 of 3" in agent.stop().block


def test_without_prompt_events_a_stop_after_an_allowed_stop_starts_a_turn(repo):
    agent = Agent(arm(repo)).start().do(BREAK)
    agent.give_up()
    assert "attempt 1 of 3" in agent.do(TOUCH).stop().block


@pytest.mark.parametrize("source", ["resume", "compact", "startup"])
def test_a_second_start_keeps_the_baseline(repo, source):
    assert Agent(arm(repo)).begin().do(BREAK).start(source).stop().block


def test_with_no_baseline_the_gate_runs(repo):
    assert Agent(arm(repo)).do(BREAK).start("compact").stop().block


@HOSTS
@pytest.mark.parametrize("claim", ["UNVERIFIED: no database", "I tried.\n**UNVERIFIED:** no database"])
def test_an_admission_yields_after_one_block(repo, host, claim):
    agent = Agent(arm(repo), host=host).begin().do(BREAK)
    assert agent.stop(claim).block
    answer = agent.stop(claim)
    assert not answer.block and '"no database"' in answer.warning


def test_an_old_or_quoted_admission_does_not_count(repo):
    agent = Agent(arm(repo), host="gemini").begin().do(BREAK)
    assert agent.stop("UNVERIFIED: no database").block
    assert agent.stop("I need not say UNVERIFIED: all pass.").block


def test_skip_is_announced_and_stays_owed(repo, monkeypatch):
    agent = Agent(arm(repo)).begin().do(BREAK)
    monkeypatch.setenv("PROVE_IT_SKIP", "1")
    assert "PROVE_IT_SKIP" in agent.stop().warning and runs(repo) == 0
    monkeypatch.delenv("PROVE_IT_SKIP")
    assert "the app is down" in agent.prompt().stop().warning


def test_plan_mode_allows_and_keeps_the_baseline(repo):
    agent = Agent(arm(repo)).begin().do(BREAK)
    assert not agent.stop(permission_mode="plan").block and runs(repo) == 0
    assert agent.prompt().do(TOUCH).stop().block


def test_a_delegate_defers_for_as_long_as_it_is_listed_and_its_work_is_owed(repo):
    agent = Agent(arm(repo)).begin().do(BREAK)
    for _ in range(5):
        answer = agent.stop(background_tasks=[TASK])
        assert not answer.block and "port the parser" in answer.warning
        agent.prompt()
    assert runs(repo) == 0
    assert "attempt 1 of 3" in agent.stop().block


def test_the_budget_can_be_set_and_a_typo_does_not_disarm(repo, monkeypatch):
    agent = Agent(arm(repo)).begin().do(BREAK)
    monkeypatch.setenv("PROVE_IT_MAX_BLOCKS", "one")
    answer = agent.stop()
    assert "attempt 1 of 3" in answer.block and "PROVE_IT_MAX_BLOCKS=one" in answer.warning
    monkeypatch.setenv("PROVE_IT_MAX_BLOCKS", "1")
    assert "after 1 block" in agent.stop().warning


def test_a_new_session_hears_of_a_debt_once_and_is_not_blamed(repo):
    Agent(arm(repo)).begin().do(BREAK).give_up()
    later = Agent(repo, "two").begin()
    assert "left UNVERIFIED by an earlier turn" in later.stop().warning
    assert later.prompt().stop() == SILENT
    assert status(repo)[0] == 1
    assert "red before this session" in later.prompt().do(TOUCH).stop().block


def test_taking_the_change_back_clears_the_debt_by_a_green_run(repo):
    agent = Agent(arm(repo)).begin().do(BREAK)
    assert agent.stop().block
    assert agent.do("git checkout -q .").stop() == SILENT
    assert status(repo)[0] == 0 and runs(repo) == 2


def test_taking_an_unchecked_change_back_needs_no_run(repo):
    agent = Agent(arm(repo)).begin().do(BREAK)
    agent.stop(permission_mode="plan")
    assert agent.prompt().do("git checkout -q .").stop() == SILENT
    assert status(repo)[0] == 0 and runs(repo) == 0


def test_a_clock_that_was_set_back_repeats_no_block_uncounted(repo, monkeypatch):
    agent = Agent(arm(repo)).begin().do(BREAK)
    payload, earlier = agent.payload("Stop", stop_hook_active=True), time.time() - 3600
    assert "attempt 1 of 3" in said(prove_it("hook", "claude", stdin=payload).stdout).block
    monkeypatch.setattr(time, "time", lambda: earlier)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(payload.encode())))
    assert "attempt 2 of 3" in hook.respond("claude").stdout


def test_only_a_persons_green_run_clears_the_debt(repo, monkeypatch):
    agent = Agent(arm(repo)).begin().do(BREAK)
    agent.give_up()
    repo.sh(FIX)
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDECODE", "1")
        assert repo.prove_it("run").returncode == 0
    assert status(repo)[0] == 1
    assert repo.prove_it("run").returncode == 0
    assert status(repo)[0] == 0
    before = runs(repo)
    assert agent.prompt().stop() == SILENT and runs(repo) == before


@pytest.mark.parametrize("how", ["rm verify.sh", "chmod -x verify.sh", "git rm -q verify.sh && git commit -qm gone"])
def test_disarming_is_blocked_and_owed_until_a_person_accepts(repo, how, monkeypatch):
    agent = Agent(arm(repo)).begin().do(how)
    assert "deleted or lost its run bit" in agent.give_up()
    assert "still UNVERIFIED" in agent.prompt().stop().warning
    later = Agent(repo, "two").begin()
    assert "prove-it accept" in later.stop().warning
    assert later.prompt().stop() == SILENT
    with monkeypatch.context() as patch:
        patch.setenv("GEMINI_CLI", "1")
        assert repo.prove_it("accept").returncode == 2
    assert "no longer gated" in repo.prove_it("accept").stdout
    assert agent.stop() == SILENT
    assert agent.prompt().do(BREAK).stop() == SILENT
    assert status(repo)[0] == 0


def test_the_block_tells_how_to_restore_an_uncommitted_script(repo):
    arm(repo).sh("git rm -q --cached verify.sh && git commit -qm untrack")
    agent = Agent(repo).begin().do("rm verify.sh")
    command = agent.stop().block.split("Restore it: ")[1].split("\n")[0]
    assert agent.do(command).stop() == SILENT


def test_a_user_may_disarm_and_arm_between_turns(repo):
    agent = Agent(arm(repo)).begin()
    agent.stop()
    repo.sh("chmod -x verify.sh")
    assert agent.prompt().do(TOUCH).stop() == SILENT
    repo.sh("chmod +x verify.sh")
    assert agent.prompt().stop() == SILENT and runs(repo) == 0
    assert agent.prompt().do(BREAK).stop().block


def test_creating_verify_sh_is_no_finding(repo):
    agent = Agent(repo.commit({"a": "1"})).begin()
    assert agent.do("printf '#!/bin/sh\\ntrue\\n' > verify.sh && chmod +x verify.sh").stop() == SILENT
    assert status(repo)[1]["verdict"] == "verified"


def test_removing_the_repository_is_said(repo):
    assert "no longer a git work tree" in Agent(arm(repo)).begin().do(f"{BREAK}; rm -rf .git").stop().warning


def test_every_work_tree_of_the_session_is_checked(repo):
    agent = Agent(arm(repo)).begin().do(f"git worktree add -q .claude/worktrees/w && {BREAK}")
    agent.cwd = repo.root / ".claude/worktrees/w"
    assert f"in {repo.root})" in agent.stop().block
    repo.sh("git checkout -q .")
    assert f"in {agent.cwd})" in agent.do(BREAK).stop().block
    agent.cwd = repo.root
    assert agent.do("git worktree remove --force .claude/worktrees/w").stop() == SILENT


def test_a_script_deleted_in_a_new_worktree_is_noticed(repo):
    agent = Agent(arm(repo)).begin().do("git worktree add -q ../linked && rm ../linked/verify.sh")
    agent.cwd = repo.root.parent / "linked"
    assert "disarmed" in agent.stop().block


def test_a_reader_beside_a_writer_is_not_blocked_but_alone_it_is(repo):
    reader = Agent(arm(repo), "reader").begin().uses("Read", file_path="README.md")
    repo.sh(BREAK)
    assert reader.stop().block
    repo.sh("git checkout -q .")
    reader.prompt().uses("Read", file_path="README.md")
    writer = Agent(repo, "writer").begin().do(BREAK)
    assert not reader.stop().block
    assert writer.stop().block


def test_an_empty_session_id_gets_no_baseline_and_no_endless_loop(repo):
    arm(repo).sh(BREAK)
    Agent(repo, "", "gemini").begin().give_up()


def test_a_hook_registered_twice_counts_once(repo):
    agent = Agent(arm(repo, f"sleep 0.5\n{APP_CHECK}")).begin().do(BREAK)
    for attempt in (1, 2):
        payload = agent.payload("Stop", stop_hook_active=attempt > 1)
        with ThreadPoolExecutor() as pool:
            done = list(pool.map(lambda text: prove_it("hook", "claude", stdin=text), [payload] * 2))
        assert all(f"attempt {attempt} of 3" in said(each.stdout).block for each in done)
    assert runs(repo) == 2


def test_a_late_plugin_twin_counts_once(repo, monkeypatch):
    agent = Agent(arm(repo)).begin().do(BREAK)
    assert agent.stop(stop_hook_active=True).block
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", "plugin")
    assert agent.stop(stop_hook_active=True) == SILENT
    assert "attempt 2 of 3" in agent.stop(stop_hook_active=True).block


def test_session_end_repeats_an_unverified_turn_once(repo):
    agent = Agent(arm(repo)).begin().do(BREAK)
    agent.give_up()
    code, stderr = agent.end()
    assert code == 1 and "UNVERIFIED" in stderr
    assert agent.end() == (0, "")


def test_session_end_repeats_a_review_that_a_complaint_came_before(repo, monkeypatch):
    monkeypatch.setenv("PROVE_IT_MAX_BLOCKS", "many")
    agent = Agent(python_project(repo, "true")).begin().do("rm test_half.py")
    assert agent.stop().warning.startswith("prove-it: PROVE_IT_MAX_BLOCKS")
    assert "REVIEW" not in agent.prompt().stop().warning
    assert "REVIEW" in agent.end()[1]


def test_session_end_is_quiet_after_a_fix_and_loud_in_mid_turn(repo):
    agent = Agent(arm(repo)).begin().do(BREAK)
    agent.give_up()
    assert agent.prompt().do(FIX).stop() == SILENT
    assert agent.end() == (0, "")
    assert "ended in mid-turn" in Agent(repo, "two").begin().do(BREAK).end()[1]
    assert "mid-turn" in Agent(repo, "three").begin().stop().warning


def test_a_settings_edit_that_switches_the_gate_off_is_refused_only_while_it_matters(repo):
    settings = repo.root / ".claude/settings.local.json"
    agent = Agent(arm(repo, files={".claude/settings.local.json": "{}"})).begin()

    def change(content):
        settings.write_text(json.dumps(content))
        return agent.send("ConfigChange", source="local_settings", file_path=str(settings))

    assert change({"model": "other"}) == SILENT
    assert "PROVE_IT_SKIP" in change({"env": {"PROVE_IT_SKIP": "1"}}).block
    assert "is refused" in agent.stop().warning
    assert change({"disableAllHooks": True}) == SILENT


def test_what_background_work_does_between_turns_is_not_the_users(repo):
    agent = Agent(arm(repo)).begin()
    assert agent.stop(background_tasks=[TASK]) == SILENT
    repo.sh(BREAK)
    assert "the app is down" in agent.prompt().stop().block


@pytest.mark.parametrize("command", [BREAK, "rm verify.sh"])
def test_a_session_that_was_killed_leaves_a_debt(repo, command):
    Agent(arm(repo)).begin().do(command)
    assert "left UNVERIFIED" in Agent(repo, "two").begin().stop().warning
    assert status(repo)[0] == 1


def test_a_worktree_seen_only_at_a_compaction_is_checked_and_a_visitor_is_not_blocked(repo):
    agent = Agent(arm(repo)).begin().uses("Read", file_path="README.md")
    repo.sh(f"git worktree add -q ../linked && cd ../linked && {BREAK}")
    agent.cwd = repo.root.parent / "linked"
    agent.start("compact").cwd = repo.root
    answer = agent.stop()
    assert not answer.block and "linked is UNVERIFIED" in answer.warning


def test_a_quest_list_that_vanishes_after_a_block_is_said(repo):
    repo.write({"items.txt": "one\ntwo\n"}).sh("prove-it quest scan items.txt --gate-command true")
    agent = Agent(repo).begin().do("CLAUDECODE=1 CLAUDE_CODE_SESSION_ID=one prove-it quest next")
    assert not agent.stop(permission_mode="plan").block
    assert agent.prompt().stop().block
    assert "is gone" in agent.do("rm -r .prove-it").stop().warning
    assert agent.prompt().stop() == SILENT


def test_a_codex_payload_whose_transcript_is_missing_is_still_judged(repo):
    agent = Agent(arm(repo), host="codex").begin()
    repo.sh(BREAK)
    assert agent.stop().block
