"""A scratch home, and commands run in it with an empty environment and their own network and processes."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from tests.lab import settings
from tests.lab.install import CACHE, VERSIONS, hosts_bin, node
from tests.support import PROJECT, PROVE_IT

UNSHARE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
if os.geteuid() != 0:
    UNSHARE.append("--map-root-user")


@dataclass
class Outcome:
    returncode: int
    stdout: str
    stderr: str
    requests: list = field(repr=False)  # the JSON body of each request that took a step

    @property
    def shown(self):
        """All that a person sees, with the lines unwrapped."""
        return " ".join(f"{self.stdout} {self.stderr}".split())

    @property
    def heard(self):
        """For each request, the text that reached the model since it last spoke: a prompt, tool output, a block."""
        return ["\n".join(_strings(_news(request))) for request in self.requests]


class Lab:
    def __init__(self, folder):
        self.folder = Path(folder).resolve()
        # Siblings: Codex objects to a home inside TMPDIR.
        self.home, self.tmp, self.bin = (self.folder / name for name in ("home", "tmp", "bin"))
        for made in (self.home, self.tmp, self.bin):
            made.mkdir(parents=True)
        for name, text in settings.HOME_FILES.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(text)
        for program in (*(hosts_bin() / host for host in VERSIONS), node()):
            self.expose(program)
        self.env = settings.ENV | {
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
            "COPILOT_PKG_CACHE_HOME": str(CACHE / "copilot"),  # or it unpacks 235 MB into each home
        }

    def expose(self, program):
        (self.bin / Path(program).name).symlink_to(program)

    def trust(self, root):
        settings.trust(self.home, str(Path(root).resolve()))

    def agent(self, host, root, steps, *arguments, prompt="Do the task.", **options):
        self.trust(root)
        return self.run([*settings.HEADLESS[host], prompt, *arguments], cwd=root, steps=steps, **options)

    def prove_it(self, *arguments, **options):
        return self.run([PROVE_IT, *arguments], **options)

    def screen(self, command, until, confirm="", **options):
        return self.run([sys.executable, Path(__file__).with_name("screen.py"), until, confirm, *command], **options)

    def run(self, command, *, cwd=None, steps=(), env=None, stdin="", timeout=240):
        folder = Path(tempfile.mkdtemp(prefix="run-", dir=self.folder))
        log = folder / "requests.jsonl"
        log.touch()
        job = {
            "command": ["bash", "-c", command] if isinstance(command, str) else command,
            "cwd": cwd or self.home,
            "env": self.env | (env or {}),
            "steps": steps,
            "log": log,
        }
        (folder / "job.json").write_text(json.dumps(job, default=str))
        inside = [shutil.which(UNSHARE[0]), *UNSHARE[1:], sys.executable, "-m", "tests.lab.inside", folder / "job.json"]
        done = subprocess.run(inside, cwd=PROJECT, env={}, input=stdin, text=True, capture_output=True, timeout=timeout)
        requests = [json.loads(line) for line in log.read_text().splitlines()]
        return Outcome(done.returncode, done.stdout, done.stderr, requests)


def _news(request):
    messages = request.get("messages") or request.get("input") or request["contents"]
    spoke = [
        index
        for index, message in enumerate(messages)
        if message.get("role") in ("assistant", "model") or message.get("type", "").endswith("_call")
    ]
    return messages[max(spoke, default=-1) + 1 :]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
