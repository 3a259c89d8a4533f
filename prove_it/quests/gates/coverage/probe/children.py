"""Each run of pytest has a process of its own. It is forked, so that pytest is imported once."""

from __future__ import annotations

import gc
import json
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from . import Json

# An emptied function can make a loop endless, so later runs get a limit drawn from the real run's time.
SLOWER, SPARE_SECONDS = 3, 5


def in_child(work: Callable[[], Json], scratch: Path, seconds: float = 0, tidy: bool = True) -> Json | None:
    """None if the child died or ran out of time. One that is forked inside pytest must not `tidy` up after it."""
    result = scratch / f"result-{os.getpid()}.json"
    result.unlink(missing_ok=True)
    gc.freeze()  # or each child's collections, pytest's and the one at exit, would walk and copy all of pytest
    if (child := os.fork()) == 0:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        try:
            result.write_text(json.dumps(work()))
        finally:
            if not tidy:
                os._exit(0)
        sys.exit()
    signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
    signal.setitimer(signal.ITIMER_REAL, seconds)
    os.waitpid(child, 0)
    signal.setitimer(signal.ITIMER_REAL, 0)
    return json.loads(result.read_text()) if result.exists() else None


def prefer_the_work_tree(folder: Path) -> None:
    """As `python -m pytest` would, and so that a src layout works whether a copy is installed or none is."""
    root = Path.cwd()
    folders = [each for each in (folder, *folder.parents) if each.is_relative_to(root)]
    packages = [each for each in folders if (each / "__init__.py").exists()]
    sources = [each for each in folders if each.name == "src" and each not in packages]
    homes = sources[:1] or [package.parent for package in packages[-1:]]
    sys.path[:] = dict.fromkeys([*map(str, [*homes, root]), *sys.path])
    if not packages:
        sys.path.append(str(folder))
