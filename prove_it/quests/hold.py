"""What the hook asks of quest lists. It is imported at every event, so all else is imported when needed."""

from __future__ import annotations

from prove_it.base.record import Record
from prove_it.quests.place import find_root


class Held(Record):
    """The answer to a stop by a session that has taken a quest."""

    block: str = ""  # for the model
    warning: str = ""  # for the user
    outcome: str = ""  # for the ledger: blocked, yielded, admitted, fixed or review; empty for nothing to record
    name: str = ""  # the list
    actual: list[str] = []  # what remained


def has_lists(cwd: str) -> bool:
    return find_root(cwd) is not None


def at_stop(
    cwd: str, host: str, session: str, turn: str, admission: str, max_blocks: int, pause: str = ""
) -> Held | None:
    """None if this session holds no list. Never runs a gate: the agent can write the database, and we are unsandboxed.

    `turn` changes with each new turn, and `admission` is the reason after the agent's `UNVERIFIED:`, if any.
    With `pause`, a sentence on why this stop must not be blocked, it only warns, and the hold and its leases stay.
    """
    if not has_lists(cwd):
        return None
    from prove_it.quests.stopping import Stop, answer

    return answer(Stop(cwd, host, session, turn, admission, max_blocks, pause))
