"""One call of the hook."""

from __future__ import annotations

import os

from prove_it.base.builtin import digest
from prove_it.base.files import state_dir
from prove_it.base.worktree import WorkTree, find_root
from prove_it.quests import hold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.hosts.contract import Adapter, Event


class Call:
    def __init__(self, host: str, adapter: Adapter, event: Event, raw: bytes, spawned: float) -> None:
        self.host, self.adapter, self.event, self.raw, self.spawned = host, adapter, event, raw, spawned
        self.cwd = event.cwd or os.getcwd()
        root = find_root(self.cwd)
        self.tree = WorkTree(root) if root else None
        # A digest, since the id is untrusted text. With no id there is still a count of blocks, but never a baseline.
        self.key = digest(f"{host}\0{event.session}\0{'' if event.session else root}")
        self.session_path = f"{state_dir()}/sessions/{self.key}"

    def concerns_us(self) -> bool:
        """A few stats, so that an unarmed repository pays for nothing else."""
        known = self.tree and (self.tree.armed() or self.event.retry or os.path.exists(self.tree.state))
        return bool(known or os.path.exists(self.session_path) or hold.has_lists(self.cwd))

    def transcript_shows_a_block(self) -> bool:
        if not (size := self.transcript_size()):
            return False
        from prove_it.base.notice import AUTOMATED

        with open(self.event.transcript, "rb") as transcript:
            transcript.seek(max(0, size - 100_000))
            return AUTOMATED.encode() in transcript.read(100_000)

    def transcript_size(self) -> int:
        return os.path.getsize(self.event.transcript) if os.path.isfile(self.event.transcript) else 0
