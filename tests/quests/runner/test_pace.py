"""Limits, and trouble that is no try."""

import json
import os

import pytest

from prove_it.cli.quest.run import duration

DONE = 'echo done > "$item"'


def test_a_limit_leaves_the_rest_for_the_next_run_on_the_same_branch(night):
    run = night.todo(3).work(DONE, "--limit", "2", "--jobs", "3", "--branch", "night")
    assert (run["exit"], run["stopped"], night.counts()) == (1, "--limit is reached", {"PASS": 2, "TODO": 1})

    run = night.work()
    assert (run["exit"], run["branch"], len(night.started())) == (0, "night", 3)


def test_an_agent_is_ended_when_the_time_is_up(night):
    run = night.todo(1).work("sleep 600", "--max-time", "1s")

    assert (run["stopped"], night.quest(1).progress.tries) == ("--max-time is used up", 0)


@pytest.mark.parametrize(("text", "seconds"), [("90", 90), ("1h30m", 5400), ("1.5H", 5400), ("45 min", 2700)])
def test_times_are_read_as_people_write_them(text, seconds):
    assert duration(text) == seconds


@pytest.mark.parametrize(("trouble", "starts"), [("exit 75", 5), ("exit 1", 2), ("kill -9 $$", 2)])
def test_a_wait_or_a_crash_is_no_try(night, trouble, starts):
    run = night.todo(1).work(f"[ $n -gt {starts} ] || {trouble}; {DONE}")

    assert (run["exit"], night.quest(1).progress.tries) == (0, 0)
    assert [each.verdict for each in night.tries(1)] == ["UNCHECKED"] * starts + ["PASS"]


def test_one_item_that_crashes_the_agent_or_the_gate_jams_nothing(night):
    night.todo(4, "grep -q poison {} && exit 70; sh clean.sh {}")

    run = night.work(
        f"case $item in m1*) exit 9;; m2*) echo poison > $item;; m3*) git init -q inner;; *) {DONE};; esac"
    )

    assert (run["exit"], run["stopped"], night.counts()) == (1, None, {"PASS": 1, "TODO": 3})
    assert [cause.split()[1] for cause in run["set_aside"].values()] == ["agent", "gate", "agent's"]


def test_an_agent_that_always_crashes_stops_the_run_with_its_words(night):
    run = night.todo(8).work("echo no such model >&2; exit 1")

    assert "no such model" in run["stopped"]
    assert (night.counts(), len(set(night.started()))) == ({"TODO": 8}, 6)


@pytest.fixture
def claude(night, monkeypatch):
    """Stands in for the host's program, and answers with the given records in turn."""

    def install(*records):
        (night.home / "records").write_text("".join(json.dumps({"type": "result", **each}) + "\n" for each in records))
        lines = f'echo "$@" > ~/arguments; sed -n "$(wc -l < ~/started)p" ~/records; {DONE}'
        night.repo.write({"../bin/claude": f'#!/bin/sh\nexec {night.agent(lines)[1]} "$@"\n'})
        monkeypatch.setenv("PATH", str(night.root.parent / "bin"), prepend=os.pathsep)

    return install


def test_cost_is_kept_for_each_try_and_ends_the_run(night, claude):
    claude({"is_error": True, "result": "API Error: 429", "total_cost_usd": 0.25}, *[{"total_cost_usd": 0.5}] * 3)

    run = json.loads(night.todo(3).run("run", "--json", "--agent", "claude", "--max-cost", "1", "--", "-m", "x").stdout)

    assert (run["cost"], run["stopped"], night.counts()) == (1.25, "--max-cost is used up", {"PASS": 2, "TODO": 1})
    assert [(each.verdict, each.cost) for each in night.tries(1)] == [("UNCHECKED", 0.25), ("PASS", 0.5)]
    assert (night.home / "arguments").read_text().endswith(" -m x\n")


def test_a_lost_sign_in_stops_the_run_with_the_cause(night, claude):
    claude({"is_error": True, "result": "Not logged in"})

    done = night.todo(2).run("run", "--agent", "claude")

    assert (done.exit_code, night.started(), night.quest(1).progress.tries) == (1, ["m1.txt"], 0)
    assert "Not logged in" in done.stdout
