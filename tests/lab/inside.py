"""Process 1 of the lab's namespaces: serves the model and runs one command. When it exits, the kernel ends the rest."""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
from pathlib import Path

from tests.lab.model import Model

SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def raise_loopback():
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def reap_until(pid):
    """Orphans fall to process 1. Left as zombies, they would look alive to whoever killed them."""
    while True:
        ended, status = os.wait()
        if ended == pid:
            return os.waitstatus_to_exitcode(status)


def main():
    job = json.loads(Path(sys.argv[1]).read_text())
    raise_loopback()
    threading.Thread(target=Model(job["steps"], job["log"]).serve_forever, daemon=True).start()
    command = subprocess.Popen(job["command"], cwd=job["cwd"], env=job["env"])
    os._exit(reap_until(command.pid) % 256)


if __name__ == "__main__":
    main()
