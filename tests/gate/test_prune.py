import os
import shutil

from prove_it.gate import prune
from tests.agent import BREAK, SILENT, TOUCH, Agent, arm
from tests.support import Repo


def test_old_state_goes_and_what_a_session_needs_stays(repo, home, monkeypatch):
    state = home / ".local/state/prove-it"
    gone = arm(Repo(repo.root.parent / "gone"))
    Agent(gone, "gone").begin()
    shutil.rmtree(gone.root)
    arm(repo).sh("git init -q nested")
    for number in range(3):
        repo.sh(f"echo {number} | tee scratch nested/scratch")
        Agent(repo, f"old {number}").start()
    agent = Agent(repo).begin().do(f"{BREAK} && printf '#!/bin/sh\\n' > verify.sh")
    monkeypatch.setattr(prune, "SESSIONS_KEPT", 1)
    monkeypatch.setattr(prune, "SNAPSHOTS_KEPT", 0)
    prune.prune(str(state))
    (tree,) = (state / "trees").iterdir()
    assert len(list((state / "sessions").iterdir())) == 2  # one session and its lock
    assert len(list(tree.glob("snapshots/*"))) == len(list(tree.glob("objects/*/*"))) == 1
    assert "replay-red" in agent.stop().warning


def test_a_session_start_prunes_once_a_day(repo, home):
    state = home / ".local/state/prove-it"
    agent = Agent(arm(repo)).begin()
    for path in [state / "pruned", *(state / "sessions").iterdir()]:
        os.utime(path, (0, 0))
    Agent(repo, "two").start()
    assert not [path for path in (state / "sessions").iterdir() if path.stat().st_mtime == 0]
    assert agent.do(TOUCH).stop() == SILENT
