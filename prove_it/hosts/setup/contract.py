"""What a host's setup module provides."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol


@dataclass(frozen=True)
class Note:
    """One line of a diagnosis. A fault means that the gate will not fire, or will not hold."""

    level: Literal["ok", "warning", "fault"]
    text: str
    fix: str = ""


class Setup(Protocol):
    TITLE: str
    COMMENTS: bool  # whether its settings may hold comments
    UNITS_PER_SECOND: int  # of `timeout`
    DEFAULT_TIMEOUT: int  # seconds
    TIMEOUTS: dict[str, int]  # seconds, for each event to wire
    STOP_EVENT: str

    def user_file(self) -> Path: ...

    def project_files(self, root: Path) -> list[Path]:
        """First the file that a team commits, then any that git should ignore."""

    def handler(self, event: str) -> dict[str, str]:
        """Our entry for this event, without `type` and `timeout`."""

    def next_steps(self, user: bool) -> list[str]:
        """What a person must still do before the host runs the hook."""

    def plugin_root(self, root: Path) -> Path | None:
        """Where our plugin lies, if it is installed and enabled for this project."""

    def diagnose(self, root: Path) -> list[Note]:
        """The host's trust and switches."""
