"""Wire and diagnose Copilot CLI."""

import os
import shutil
from pathlib import Path

from prove_it.base.worktree import main_checkout
from prove_it.hosts.copilot.adapter import user_folder
from prove_it.hosts.setup import program, settings_file
from prove_it.hosts.setup.contract import START_AND_PROMPT, STOP_TIMEOUT, Note, Setup
from prove_it.hosts.setup.entries import HookTable

_CLAUDE_FILES = (".claude/settings.json", ".claude/settings.local.json")
_PROJECT_SETTINGS = (".github/copilot/settings.json", ".github/copilot/settings.local.json", *_CLAUDE_FILES)
# Copilot CLI and VS Code read the same folders of hooks. One shows the first text, and the other the second.
WARN_IN_BOTH = program.echo({"type": "progress", "message": program.GONE, "systemMessage": program.GONE})


class CopilotSetup(Setup):
    timeouts = START_AND_PROMPT | {"Stop": STOP_TIMEOUT, "SessionEnd": 10}
    default_timeout = 30
    table = HookTable(grouped=False, version=("version", 1))

    def user_file(self) -> Path:
        return Path(user_folder(), "hooks/prove-it.json")

    def borrowed_files(self, root: Path) -> list[Path]:
        return [root / name for name in _CLAUDE_FILES]

    def is_present(self, root: Path) -> bool:
        return bool(shutil.which("copilot")) or os.path.isdir(user_folder()) or self.project_files(root)[0].exists()

    def next_steps(self, user: bool) -> list[str]:
        return [] if user else ["Start Copilot CLI here and trust the folder for future sessions."]

    def plugin_root(self, root: Path) -> Path | None:
        """One from a folder is loaded where it lies."""
        settings = settings_file.read(Path(user_folder(), "settings.json"), comments=True, last_commas=True)
        if settings.get("enabledPlugins", "prove-it@prove-it") is not True:
            return None
        folder = settings.get("extraKnownMarketplaces", "prove-it", "source", "path")
        return Path(folder) if isinstance(folder, str) else Path(user_folder(), "installed-plugins/prove-it/prove-it")

    def warning_command(self) -> str:
        return WARN_IN_BOTH

    def diagnose(self, root: Path) -> list[Note]:
        own = [Path(user_folder(), name) for name in ("config.json", "settings.json")]
        paths = [*own, *(root / name for name in _PROJECT_SETTINGS), *self.project_files(root)]
        files = [settings_file.read(path, comments=True, last_commas=True) for path in paths]
        notes = [
            Note("fault", f"disableAllHooks in {file.path} turns hooks off", "Remove it there.")
            for file in files
            if file.get("disableAllHooks")
        ]
        everywhere = self.handlers_in(self.read(self.user_file())) or self.plugin_root(root)
        if everywhere or _is_trusted(root, files[0].get("trustedFolders")):
            return notes
        fix = "Start copilot here and trust the folder for future sessions, or pass --trust-folder."
        return [*notes, Note("fault", "the folder is not trusted, so `copilot -p` skips the hooks", fix)]


def _is_trusted(root: Path, folders: object) -> bool:
    if os.environ.get("COPILOT_ALLOW_ALL") == "true":
        return True
    trusted = [os.path.realpath(str(folder)) for folder in folders] if isinstance(folders, list) else []
    return any(Path(own).is_relative_to(folder) for own in (root, main_checkout(str(root))) for folder in trusted)


SETUP = CopilotSetup("copilot")
