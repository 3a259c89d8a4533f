"""Wire and diagnose Claude Code."""

import os
import sys
from pathlib import Path

from prove_it.hosts import claude_settings
from prove_it.hosts.checkouts import main_checkout
from prove_it.hosts.claude_schema import misshapen
from prove_it.hosts.claude_settings import SWITCHES, is_our_plugin, user_folder
from prove_it.hosts.handlers import ours_by_event
from prove_it.hosts.setup import program
from prove_it.hosts.setup.contract import Note
from prove_it.hosts.setup.settings_file import SettingsFile, read

TITLE = "Claude Code"
COMMENTS = False
UNITS_PER_SECOND = 1
DEFAULT_TIMEOUT = claude_settings.DEFAULT_TIMEOUT
TIMEOUTS = {"SessionStart": 600, "UserPromptSubmit": 600, "Stop": 3600, "ConfigChange": 60, "SessionEnd": 10}
STOP_EVENT = "Stop"

_MANAGED = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"


def user_file() -> Path:
    return Path(user_folder(), "settings.json")


def project_files(root: Path) -> list[Path]:
    """Launched in a subfolder, or in a worktree that lacks the shared file, Claude Code loads only the local one.

    It runs equal commands once.
    """
    return [root / ".claude/settings.json", Path(main_checkout(str(root)), ".claude/settings.local.json")]


def handler(event: str) -> dict[str, str]:
    """The status is shown in place of the command. Exit 1 is how the hook is heard at the end of a session.

    There Claude Code shows stderr and the whole command, so the shell's own complaint serves if the program has gone.
    """
    guard = "" if event == "SessionEnd" else f" || {{ [ $? = 1 ] && exit 1; {program.WARN}; }}"
    return {"statusMessage": "prove-it", "command": program.call("claude") + guard}


def next_steps(user: bool) -> list[str]:
    return ["Start Claude Code here and, if it asks, trust the folder."]


def plugin_root(root: Path) -> Path | None:
    enabled: dict[str, object] = {}
    for file in _layers(root):
        enabled |= plugins if isinstance(plugins := file.get("enabledPlugins"), dict) else {}
    installed = read(Path(user_folder(), "plugins/installed_plugins.json"))
    for name in filter(is_our_plugin, enabled):
        for copy in installed.get("plugins", name) or () if enabled[name] else ():
            if isinstance(copy, dict) and isinstance(copy.get("installPath"), str):
                return Path(copy["installPath"])
    return None


def diagnose(root: Path) -> list[Note]:
    layers = _layers(root)
    ignored = [
        Note("fault", f"{key} in {file.path} has the wrong type, so Claude Code ignores that file", "Correct it.")
        for file in layers
        if ours_by_event(file.data) and (key := misshapen(file.data))
    ]
    return [*ignored, *_switches(layers), *_reach(root, layers), _trust(root)]


def _layers(root: Path) -> list[SettingsFile]:
    """Later ones override earlier ones."""
    return [read(path) for path in (user_file(), *project_files(root), Path(_MANAGED, "managed-settings.json"))]


def _switches(layers: list[SettingsFile]) -> list[Note]:
    notes = []
    for switch in SWITCHES:
        deciding = [file for file in layers if switch in file.data][-1:]
        notes += [
            Note("fault", f"{switch} in {file.path} turns hooks off", f"Remove {switch} from that file.")
            for file in deciding
            if file.data[switch]
        ]
    return notes + [
        Note("fault", f"env.PROVE_IT_SKIP in {file.path} skips every run", "Remove it from that file.")
        for file in layers
        if str(file.get("env", "PROVE_IT_SKIP")) == "1"
    ]


def _reach(root: Path, layers: list[SettingsFile]) -> list[Note]:
    shared_only = [file.path for file in layers if ours_by_event(file.data)] == project_files(root)[:1]
    if shared_only and not plugin_root(root):
        return [Note("warning", "a session launched in a subfolder has no hook", "Run: prove-it init --host claude")]
    return []


def _trust(root: Path) -> Note:
    """No fault: the screen asks before any work starts, and `claude -p` runs hooks regardless."""
    state = read(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json"))
    folders = (root, Path(main_checkout(str(root))), *root.parents)
    if any(state.get("projects", str(folder), "hasTrustDialogAccepted") for folder in folders):
        return Note("ok", "the folder is trusted")
    return Note("warning", "the folder is not trusted yet", "Start claude here and trust the folder.")
