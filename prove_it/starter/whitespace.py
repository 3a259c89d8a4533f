"""What the whitespace check would object to before any agent has worked here. A new script exempts it."""

import os
import re
import subprocess
from pathlib import Path

from prove_it.starter.template import render
from prove_it.starter.trial import trial_environment

COMPLAINT = re.compile(r"(?m)^(.+):\d+: (?:trailing whitespace|leftover conflict marker|[a-z ]+ indent|indent with)")
MAX_PATHS = 20


def failing_paths(root: Path, files: list[str]) -> list[str]:
    """Files, or their folders where the list would be long."""
    trial = ["bash", "-c", render(), str(root / "verify.sh")]
    output = subprocess.run(trial, env=trial_environment(), stdin=subprocess.DEVNULL, capture_output=True).stdout
    paths = set(COMPLAINT.findall(os.fsdecode(output))).intersection(files)
    for depth in (3, 2, 1):
        if len(paths) > MAX_PATHS:
            paths = {"/".join(path.split("/")[:depth]) for path in paths}
    return sorted(paths)
