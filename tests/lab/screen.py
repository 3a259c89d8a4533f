"""Usage: screen.py TEXT QUESTION COMMAND...

Runs the command on a terminal until TEXT shows, and prints what it drew. Enter answers QUESTION, unless that is empty.
"""

import os
import pty
import re
import select
import sys
import termios
import time

PATIENCE = 90  # seconds
CONTROL = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
WHERE_IS_THE_CURSOR, TOP_LEFT = b"\x1b[6n", b"\x1b[1;1R"


def main(wanted, question, *command):
    pid, terminal = pty.fork()
    if not pid:
        termios.tcsetwinsize(0, (50, 200))
        os.execvp(command[0], command)
    drawn, words, deadline = b"", "", time.monotonic() + PATIENCE
    try:
        while wanted not in words and select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0]:
            drawn += (chunk := os.read(terminal, 65536))
            if WHERE_IS_THE_CURSOR in chunk:
                os.write(terminal, TOP_LEFT)
            words = " ".join(CONTROL.sub(b" ", drawn).decode(errors="replace").split())
            if question and question in words:
                os.write(terminal, b"\r")
                question = ""
            if time.monotonic() > deadline:
                break
    finally:
        print(words)
    return wanted not in words


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
