"""Asking for a result as the gate does, on a real repository."""

import subprocess
import time

from prove_it.base.worktree import WorkTree
from prove_it.git.fingerprint import look
from prove_it.run.prove import prove
from prove_it.run.terms import Terms
from tests.agent import PREAMBLE

CLEAN = "sh -c '! grep -R broken src'"


class Project:
    """A committed project whose verify.sh counts its runs in ../runs."""

    def __init__(self, repo, body, files=None, shell="/bin/bash"):
        script = f"#!{shell}\n{PREAMBLE}echo run >> ../runs\n{body}\n"
        self.repo = repo.commit(
            {"README.md": "Hello.\n", "src/app.txt": "fine\n", "verify.sh": script, **(files or {})}
        )
        self.root, self.base = repo.root, repo.sh("git rev-parse HEAD").strip()
        self.tree = WorkTree(str(repo.root))

    def sh(self, command):
        self.repo.sh(command)
        return self

    def prove(self, timeout=60, **terms):
        terms = Terms(timeout, time.monotonic() + timeout, **{"base": self.base, **terms})
        return prove(self.tree, terms, look(self.tree).snapshot)

    def hook(self, **terms):
        return self.prove(by_hook=True, **terms)

    def states(self, **terms):
        return states(self.prove(**terms).run)

    def lines(self, name="runs"):
        path = self.root.parent / name
        return path.read_text().split() if path.exists() else []


def states(run):
    return {check.name: "reused" if check.reused else check.verdict for check in run.checks}


def eventually(condition):
    give_up = time.monotonic() + 20
    while not condition() and time.monotonic() < give_up:
        time.sleep(0.05)
    return condition()


def dead(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], text=True, capture_output=True)
    return state.stdout.strip()[:1] in ("", "Z")
