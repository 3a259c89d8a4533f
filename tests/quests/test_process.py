"""An end in the moment between starting a command and watching it."""

import signal
import subprocess
import sys

import pytest

from tests.run.proving import dead, eventually

ENDS_AFTER_START = """
import os, subprocess, sys, time
from prove_it.quests import process
class Popen(subprocess.Popen):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        while not os.path.exists("pid"):
            time.sleep(0.01)
        os.kill(os.getpid(), int(sys.argv[1]))
subprocess.Popen = Popen
with process.commands_end_with_us():
    process.run_command(sys.argv[2], b"", ".", 60)
"""


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("ending", ["wait", "exit"])
def test_a_signal_right_after_the_start_leaves_no_command_running(tmp_path, number, ending):
    command = f"sleep 60 & echo $! > draft; mv draft pid; {ending}"

    done = subprocess.run([sys.executable, "-c", ENDS_AFTER_START, str(int(number)), command], cwd=tmp_path, timeout=30)

    assert done.returncode in (-number, 128 + number)
    assert eventually(lambda: dead(int((tmp_path / "pid").read_text())))
