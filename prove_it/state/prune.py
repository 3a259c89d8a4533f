"""Keeping stored state within its limits. Whatever is dropped too early costs one more run, never a pass."""

from __future__ import annotations

import os
import time

from prove_it.base.errors import Refusal
from prove_it.base.files import private_dir, state_dir, write_atomic
from prove_it.state import growth

DUE_AFTER_SECONDS = 86400
DUE_AFTER_BYTES = 4_000_000


def prune_if_due() -> None:
    """Due once a day, and whenever the state has grown by a few megabytes. Otherwise this costs no time."""
    stamp = f"{state_dir()}/pruned"
    growth.note(0)  # for the small records that the caller has written
    try:
        if not os.path.exists(stamp):
            write_atomic(f"{private_dir(state_dir())}/pruned", b"", sync=False)
        if growth.noted() > DUE_AFTER_BYTES or abs(time.time() - os.path.getmtime(stamp)) > DUE_AFTER_SECONDS:
            from prove_it.state.sweep import sweep

            os.utime(stamp)
            growth.reset()
            sweep(state_dir())
    except (OSError, Refusal):  # another hook is pruning too, or a newer version has stored something here
        return
