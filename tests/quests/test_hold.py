import json
import subprocess
import sys
import time
from collections import namedtuple

import pytest

from prove_it.base.errors import Refusal
from prove_it.gate.decision import Situation, decide
from prove_it.quests import hold, stopping
from prove_it.quests.hold import has_lists
from prove_it.state.outcome import Reason
from tests.agent import SILENT, Agent, arm
from tests.quests.project import shell_of
from tests.support import PROJECT

ONE = shell_of()


Held = namedtuple("Held", "block warning outcome name")


def stop(project, session="one", host="claude", turn="t1", admission="", max_blocks=3, cwd=".", pause=""):
    """The lists' part of a stop, in this process."""
    cwd = str(project.root / cwd)
    holding = stopping.read(cwd, host, session, turn) if has_lists(cwd) else hold.Holding()
    if not holding.lists:
        return None
    lists = [held.situation for held in holding.lists]
    rulings = decide(Situation([], lists, pause, bool(admission), max_blocks, list_blocks=holding.blocks)).lists
    handed = stopping.apply(cwd, session, turn, holding, rulings)
    ruled = sorted(zip(holding.lists, rulings, strict=True), key=lambda pair: not pair[1].block)
    block = stopping.block(ruled[0][0], holding, handed, max_blocks) if handed else ""
    warning = "".join(stopping.warning(held, ruling, holding.blocks) for held, ruling in ruled)
    return Held(block, warning, ruled[0][1].ledger, ruled[0][0].name)


def outcomes(project, times, **options):
    return [stop(project, **options).outcome for _ in range(times)]


def skip_ahead(monkeypatch, seconds):
    later = time.time() + seconds
    monkeypatch.setattr(time, "time", lambda: later)


@pytest.fixture
def taken(project):
    project.scan(["ant", "bee", "cat", "dog"]).ok("next", env=ONE)
    return project


def test_only_a_session_that_took_a_quest_is_held(project):
    assert (has_lists(str(project.root)), stop(project)) == (False, None)
    project.scan().ok("status", env=ONE)
    project.ok("next")
    project.ok("next", env=shell_of(session="two"))

    assert has_lists(str(project.root))
    assert [stop(project), stop(project, ""), stop(project, "two", "codex")] == [None] * 3
    assert stop(project, "two").block


def test_a_codex_shell_that_names_only_its_thread_holds_that_session(project):
    project.scan().ok("next", env={"CODEX_THREAD_ID": "one"})

    assert stop(project, "two", "codex") is None
    assert stop(project, "one", "codex").block


def test_three_blocks_hand_over_the_quest_and_then_yield_with_the_count(taken):
    *blocks, last = [stop(taken) for _ in range(4)]

    for attempt, held in enumerate(blocks, 1):
        assert held.block.startswith("prove-it: not done: 4 of 4 quests remain")
        for part in (f"Attempt {attempt} of 3", "Item: ant", "quest submit 1", "UNVERIFIED:", "approves nothing"):
            assert part in held.block
    assert ["last block" in held.block for held in blocks] == [False, False, True]
    assert (last.block, last.outcome, last.name) == ("", "yielded", "items")
    assert "UNVERIFIED: 4 of 4 quests remain" in last.warning
    assert taken.json("next", "--worker", "other")["id"] == 1


def test_only_its_own_progress_renews_a_sessions_budget(taken):
    assert outcomes(taken, 3) == ["blocked"] * 3
    taken.answer(1, env=ONE)
    assert outcomes(taken, 3) == ["blocked"] * 3
    taken.answer(2, "bad", env=ONE)
    taken.ok("next", env=ONE)
    taken.answer(4, env=shell_of(session="two"))

    assert outcomes(taken, 1) == ["yielded"]


def test_an_admission_yields_at_once(taken):
    held = stop(taken, admission="the site is down")

    assert (held.block, held.outcome) == ("", "admitted")
    assert "4 of 4" in held.warning


def test_a_later_turn_is_not_blocked_until_it_takes_a_quest_again(taken):
    outcomes(taken, 4)

    later = stop(taken, turn="t2")
    assert (later.block, later.outcome) == ("", "")
    assert "4 of 4" in later.warning

    taken.ok("next", env=ONE)
    assert outcomes(taken, 4, turn="t3") == ["blocked"] * 3 + ["yielded"]


def test_a_pause_spends_nothing_and_leaves_the_leases_alone(taken):
    assert "still at work" in stop(taken, pause=Reason.DEFERRED).warning
    assert taken.json("next", "--worker", "other", env=ONE)["id"] == 2
    assert outcomes(taken, 4) == ["blocked"] * 3 + ["yielded"]


def test_the_quest_in_a_block_is_the_one_that_next_gives_this_session_alone(taken):
    taken.answer(1, env=ONE)

    assert "Item: bee" in stop(taken).block
    assert taken.json("next", env=shell_of(session="two"))["item"] == "cat"
    assert taken.json("next", "--worker", "any", env=ONE)["item"] == "bee"


def test_a_session_may_stop_when_live_workers_have_the_rest(project, monkeypatch):
    project.scan().ok("next", "--worker", "other")
    for quest_id, session in ((2, "one"), (3, "two")):
        project.answer(quest_id, env=shell_of(session=session))

    held = stop(project)
    assert (held.block, held.outcome) == ("", "")
    assert "Other workers" in held.warning

    skip_ahead(monkeypatch, 1801)
    assert "Item: ant" in stop(project, "two").block


@pytest.mark.parametrize(
    ("answer", "outcome", "warning"),
    [("good", "fixed", ""), ("unsure", "review", "1 in REVIEW"), ("bad", "yielded", "1 out of tries")],
)
def test_only_a_list_that_passed_ends_in_silence(project, answer, outcome, warning):
    project.scan(["ant"], "--tries", "1").ok("next", env=ONE)
    assert stop(project).block
    project.answer(1, answer, env=ONE)

    held = stop(project)

    assert (held.block, held.outcome, bool(held.warning)) == ("", outcome, bool(warning))
    assert warning in held.warning
    assert stop(project) is None


def test_lists_share_one_budget_within_the_hosts_cap(taken, monkeypatch):
    taken.scan(["elk"], source="more.txt").ok("next", "--list", "more", env=ONE)

    monkeypatch.setenv("PROVE_IT_MAX_BLOCKS", "50")
    agent = Agent(taken.repo).begin()

    assert all(agent.stop().block for _ in range(8))
    warning = agent.stop().warning
    assert "list more" in warning
    assert "list items" in warning


def test_gemini_is_held_by_its_work_tree(project, monkeypatch):
    project.scan().repo.write({"sub/.keep": "", "linked/.git": "gitdir: elsewhere"})
    project.ok("next", cwd="sub", env=shell_of("gemini"))

    assert [stop(project, host="claude"), stop(project, host="gemini", cwd="linked")] == [None, None]
    assert stop(project, "first", "gemini").block
    assert stop(project, "second", "gemini") is None
    project.ok("next", env=shell_of("gemini"))
    skip_ahead(monkeypatch, 86400)
    assert stop(project, "tomorrow", "gemini") is None


def test_a_block_fits_in_4_kb_and_keeps_its_instructions(project):
    project.scan(["name,note", f"{'한' * 9000},\x1b[2J{'글' * 9000}"], "--prompt", "Short task.", source="t.csv")
    project.ok("next", env=ONE)

    block = stop(project).block

    assert len(block.encode()) <= 4096
    assert "\x1b" not in block
    assert "Task: Short task.\nSubmit: prove-it quest submit 1" in block


def test_a_damaged_database_is_a_refusal(taken):
    (taken.root / ".prove-it/quests.db").write_text("not a database" * 100)

    with pytest.raises(Refusal, match="damaged"):
        stop(taken)


def test_a_stop_needs_no_library_and_runs_no_gate(project):
    project.scan(gate="touch ran").ok("next", env=ONE)
    script = f"""import sys; sys.path.append({str(PROJECT)!r})
from prove_it.quests import hold
assert hold.has_lists(".") and not {{"sqlite3", "json", "re", "typing"}} & set(sys.modules)
from prove_it.quests import stopping
assert stopping.read(".", "claude", "one", "t").lists and "subprocess" not in sys.modules"""

    subprocess.run([sys.executable, "-IS", "-c", script], cwd=project.root, check=True)

    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(("host", "armed"), [("claude", True), ("claude", False), ("codex", False), ("gemini", False)])
def test_through_the_hook_and_into_the_ledger(project, home, monkeypatch, host, armed):
    monkeypatch.setenv("PROVE_IT_LEDGER", "1")
    project.scan(["ant", "bee"])
    agent = Agent(arm(project.repo) if armed else project.repo, host=host).begin()
    project.answer(1, env=shell_of(host))

    assert "1 of 2 quests remains" in agent.give_up()
    assert project.repo.prove_it("status").returncode == 1
    assert not agent.prompt("Something else.").stop().block
    agent.prompt("Go on.")
    project.ok("next", env=shell_of(host))
    assert "Item: bee" in agent.stop("Done.").block
    project.answer(2, env=shell_of(host))
    assert agent.stop() == SILENT
    assert project.repo.prove_it("status").returncode == (0 if armed else 1)

    lines = [json.loads(line) for line in (home / ".prove-it/ledger.jsonl").read_text().splitlines()]
    assert [line["outcome"] for line in lines] == ["blocked"] * 3 + ["yielded", "blocked", "fixed"]
    assert lines[4]["claim"] == "Done."
    assert "1 of 2 quests remains" in lines[4]["actual"][0]


def test_an_agent_that_the_runner_started_is_not_held(taken, monkeypatch):
    monkeypatch.setenv("PROVE_IT_QUEST_RUN", "1")
    assert Agent(taken.repo).begin().stop() == SILENT


def test_a_server_does_not_defer_a_list_and_a_list_that_is_gone_is_said_at_the_first_stop(taken):
    agent = Agent(taken.repo).begin()
    assert agent.stop(background_tasks=[{"type": "shell", "status": "running", "command": "npm run dev"}]).block
    assert "is gone" in Agent(taken.repo, "two").begin().do("rm -r .prove-it").stop().warning
