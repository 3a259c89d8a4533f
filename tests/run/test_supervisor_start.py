"""A kill in the moment between starting verify.sh and watching it."""

import subprocess
import sys

from tests.agent import arm
from tests.run.proving import dead, eventually

DIES_AFTER_FORK = """
import os, time
from prove_it.__main__ import main
fork = os.fork
def fork_and_die():
    if not fork():
        return 0
    while not os.path.exists("../pid"):
        time.sleep(0.01)
    os.kill(os.getpid(), 9)
os.fork = fork_and_die
main()
"""


def test_a_kill_right_after_the_fork_leaves_no_script_running(repo):
    arm(repo, "echo $$ > ../draft; mv ../draft ../pid; sleep 60")

    done = subprocess.run([sys.executable, "-c", DIES_AFTER_FORK, "run"], cwd=repo.root, timeout=30)

    assert done.returncode == -9
    assert eventually(lambda: dead(int((repo.root.parent / "pid").read_text())))
