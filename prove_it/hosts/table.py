"""One row for each host: the plain facts that the rest of prove-it needs. Any part may import this module."""

from __future__ import annotations

from prove_it.base.errors import Refusal
from prove_it.base.record import Record

# A command that calls our hook, by the program's name or by `python -m prove_it`.
OUR_COMMAND = r"""(?<![\w-])prove[-_]it["']? +hook +\w"""


class Host(Record):
    name: str  # also its folder in hosts/
    title: str
    program: str  # how the name of its executable begins
    tried: bool = True  # false if it was built from its maker's docs or source, and never run
    block_cap: int = 0  # the blocks in a row that it honours; 0 for any number
    headless: bool = True  # its folder has a headless.py

    # Variables of the agent's shell
    shell_mark: str = ""
    session_variables: tuple[str, ...] = ()  # the first that is set holds the session id
    worker_variable: str = ""  # differs for each subagent
    variable_prefixes: tuple[str, ...] = ()  # its own, which differ between that shell and a hook
    path_marks: tuple[str, ...] = ()  # parts of the folders that it adds to that shell's PATH

    # Its settings in a project
    folder: str = ""
    stop_event: str = "Stop"
    comments: bool = False  # its JSON may hold comments
    milliseconds_from: float = float("inf")  # a time-out of this or more counts milliseconds, not seconds
    switches: dict[str, str] = {}  # patterns for a dotted key, and for its values that turn our hook off

    def seconds(self, timeout: float) -> float:
        """What a time-out in its settings means."""
        return timeout / 1000 if timeout >= self.milliseconds_from else timeout


HOSTS = (
    Host(
        name="claude",
        title="Claude Code",
        program="claude",
        block_cap=8,
        shell_mark="CLAUDECODE",
        session_variables=("CLAUDE_CODE_SESSION_ID",),
        variable_prefixes=("CLAUDE",),
        folder=".claude",
        switches={
            r"disableAllHooks": "true",
            r"enabledPlugins\.prove-it.*": "false",
            r"env\.CLAUDE_CODE_(?:SIMPLE|SAFE_MODE)": "1|true",
        },
    ),
    Host(
        name="codex",
        title="Codex CLI",
        program="codex",
        shell_mark="CODEX_THREAD_ID",
        session_variables=("CODEX_SESSION_ID", "CODEX_THREAD_ID"),  # outside a subagent the two are equal
        worker_variable="CODEX_THREAD_ID",
        variable_prefixes=("CODEX_",),
        path_marks=("/codex-arg0",),
        folder=".codex",
        switches={r"features\.(?:codex_)?hooks|hooks\.state\..*\.enabled": "false"},
    ),
    Host(
        name="gemini",
        title="Gemini CLI",
        program="gemini",
        shell_mark="GEMINI_CLI",
        variable_prefixes=("GEMINI_",),
        folder=".gemini",
        stop_event="AfterAgent",
        comments=True,
        milliseconds_from=0,
        switches={
            r"(?:hooks|hooksConfig)\.enabled|tools\.enableHooks": "false",
            r"(?:hooks|hooksConfig)\.disabled": ".*prove-it.*",
        },
    ),
)
NAMES = tuple(host.name for host in HOSTS)
VARIABLE_PREFIXES = tuple(prefix for host in HOSTS for prefix in host.variable_prefixes)
PATH_MARKS = tuple(mark for host in HOSTS for mark in host.path_marks)
WORKER_VARIABLES = tuple(host.worker_variable for host in HOSTS if host.worker_variable)


def row(name: str) -> Host:
    if name not in NAMES:
        raise Refusal(f"There is no host called {name!r}. Name one of: {', '.join(NAMES)}.")
    return HOSTS[NAMES.index(name)]


def owner_of(path: str) -> Host | None:
    """The host whose settings a file of the project may hold."""
    folder = f"/{path}".rpartition("/")[0]
    return next((host for host in HOSTS if folder.endswith(f"/{host.folder}")), None)


def calls_our_hook(command: str) -> bool:
    import re  # late: an idle stop never gets here

    return bool(re.search(OUR_COMMAND, command))
