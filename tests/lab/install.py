"""The pinned host CLIs, installed once and kept outside the checkout."""

import fcntl
import functools
import os
import subprocess
from pathlib import Path

VERSIONS = {"claude": "2.1.358", "codex": "0.177.4", "gemini": "0.72.0"}
PACKAGES = {"claude": "@anthropic-ai/claude-code", "codex": "@openai/codex", "gemini": "@google/gemini-cli"}

# Taken at import: each test gets a scratch HOME, and npm needs the real one for its registry settings.
REAL_ENV = dict(os.environ)
CACHE = Path(REAL_ENV.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "prove-it-lab"


@functools.cache
def hosts_bin():
    if given := REAL_ENV.get("LAB_HOSTS_BIN"):
        return Path(given).absolute()
    folder = CACHE / "_".join(VERSIONS.values())
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            _install(folder)
            (folder / "complete").touch()
    return folder / "node_modules/.bin"


def _install(folder):
    pinned = [f"{PACKAGES[host]}@{version}" for host, version in VERSIONS.items()]
    # Whether npm runs install scripts depends on its version. Only Claude's is needed: it links the native binary.
    npm = ["npm", "install", "--prefix", folder, "--ignore-scripts", "--save-exact", *pinned]
    for command in (npm, ["node", folder / "node_modules" / PACKAGES["claude"] / "install.cjs"]):
        subprocess.run(command, cwd=folder, env=REAL_ENV, check=True, timeout=900)
