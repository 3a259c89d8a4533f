"""Wire and diagnose Gemini CLI."""

import os
import re
import sys
from pathlib import Path
from typing import Any

from prove_it.base.files import read_or_empty
from prove_it.hosts.handlers import ours_by_event
from prove_it.hosts.setup import program
from prove_it.hosts.setup.contract import Note
from prove_it.hosts.setup.settings_file import SettingsFile, read

TITLE = "Gemini CLI"
COMMENTS = True
UNITS_PER_SECOND = 1000
DEFAULT_TIMEOUT = 60
TIMEOUTS = {"SessionStart": 600, "BeforeAgent": 600, "AfterAgent": 3600, "SessionEnd": 10}
STOP_EVENT = "AfterAgent"

_SYSTEM = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"
_SKIP_LINE = re.compile(rb"""^[ \t]*(?:export +)?PROVE_IT_SKIP(?: *=|: ) *["']?1\b""", re.MULTILINE)


def user_file() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini/settings.json")


def project_files(root: Path) -> list[Path]:
    return [root / ".gemini/settings.json"]


def handler(event: str) -> dict[str, str]:
    # Gemini takes an exit code above 1, such as the shell's 127, for a block, and would ask again without end.
    return {"name": "prove-it", "command": f"{program.call('gemini')} || {program.WARN}"}


def next_steps(user: bool) -> list[str]:
    trust = "Start Gemini CLI here and trust the folder: it runs no hooks in an untrusted one."
    return [trust if user else f"{trust} To gate a launch in a subfolder too, run init with --user."]


def plugin_root(root: Path) -> Path | None:
    return None


def diagnose(root: Path) -> list[Note]:
    system = Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{_SYSTEM}/settings.json")
    defaults = Path(os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or system.with_name("system-defaults.json"))
    layers = [read(path, COMMENTS) for path in (defaults, user_file(), *project_files(root), system)]
    outside = [*layers[:2], layers[-1]]  # a project has no say in its own trust
    return [*_switches(layers), *_skips(root), _trust(root, outside)]


def _switches(layers: list[SettingsFile]) -> list[Note]:
    notes = []
    if (file := _deciding(layers, "hooksConfig", "enabled")) and not file.get("hooksConfig", "enabled"):
        notes.append(Note("fault", f"hooksConfig.enabled in {file.path} turns hooks off", "Set it to true."))
    ours: list[Any] = [entry for file in layers for entry in ours_by_event(file.data).get(STOP_EVENT, ())]
    for file in layers:
        disabled = file.get("hooksConfig", "disabled")
        if isinstance(disabled, list) and any(entry.get("name", entry["command"]) in disabled for entry in ours):
            notes.append(Note("fault", f"hooksConfig.disabled in {file.path} lists the hook", "Remove it there."))
    return notes


def _deciding(layers: list[SettingsFile], *keys: str) -> SettingsFile | None:
    return next((file for file in reversed(layers) if file.get(*keys) is not None), None)


def _skips(root: Path) -> list[Note]:
    """Gemini hands its hooks the first .env that it finds."""
    folders = (root, *root.parents, user_file().parent.parent)
    found = filter(os.path.exists, (folder / name for folder in folders for name in (".gemini/.env", ".env")))
    if (path := next(found, None)) and _SKIP_LINE.search(read_or_empty(str(path))):
        return [Note("fault", f"PROVE_IT_SKIP in {path} skips every run", "Remove that line.")]
    return []


def _trust(root: Path, layers: list[SettingsFile]) -> Note:
    if _is_trusted(root, layers):
        return Note("ok", "the folder is trusted")
    fix = "Start gemini here and trust the folder, or set GEMINI_CLI_TRUST_WORKSPACE=true. --skip-trust is not enough."
    return Note("fault", "the folder is not trusted, so no hook runs", fix)


def _is_trusted(root: Path, layers: list[SettingsFile]) -> bool:
    if os.environ.get("GEMINI_RESTRICTED_MODE") == "true":
        return False
    if (forced := os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return forced == "true"
    switch = ("security", "folderTrust", "enabled")
    if (file := _deciding(layers, *switch)) and not file.get(*switch):
        return True
    path = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or user_file().with_name("trustedFolders.json")
    rules = read(Path(path), COMMENTS).data
    for folder in sorted(rules, key=len, reverse=True):  # the longest matching rule decides
        covered = Path(folder).parent if rules[folder] == "TRUST_PARENT" else Path(folder)
        if _comparable(root).is_relative_to(_comparable(covered)):
            return rules[folder] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


def _comparable(folder: Path) -> Path:
    """On macOS, Gemini writes its rules in lower case."""
    real = os.path.realpath(folder)
    return Path(real.lower() if sys.platform == "darwin" else real)
