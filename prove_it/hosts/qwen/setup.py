"""Wire and diagnose Qwen Code."""

import os
from pathlib import Path

from prove_it.hosts.setup.contract import START_AND_PROMPT, STOP_TIMEOUT, Note, Setup
from prove_it.hosts.setup.entries import HookTable
from prove_it.hosts.setup.trust import deciding, trusted_by_rules

_MODES_WITHOUT_HOOKS = ("QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE")


class QwenSetup(Setup):
    timeouts = START_AND_PROMPT | {"Stop": STOP_TIMEOUT, "SessionEnd": 10}
    default_timeout = 60
    table = HookTable(version=("$version", 4))  # or it adds that at launch, and leaves the work tree changed

    def user_file(self) -> Path:
        return Path(os.environ.get("QWEN_HOME") or Path.home() / ".qwen", "settings.json")

    def next_steps(self, user: bool) -> list[str]:
        return [] if user else ["To gate Qwen Code when it is launched in a subfolder too, run init with --user."]

    def plugin_root(self, root: Path) -> Path | None:
        return self.user_file().parent / "extensions/prove-it"

    def diagnose(self, root: Path) -> list[Note]:
        user, project = map(self.read, (self.user_file(), *self.project_files(root)))
        notes = [
            Note("fault", f"{name} in the environment turns hooks off", "Unset it.")
            for name in _MODES_WITHOUT_HOOKS
            if os.environ.get(name, "").lower() in ("1", "true")
        ]
        if (file := deciding([user, project], "disableAllHooks")) and file.get("disableAllHooks"):
            notes.append(Note("fault", f"disableAllHooks in {file.path} turns hooks off", "Remove it there."))
        rules = os.environ.get("QWEN_CODE_TRUSTED_FOLDERS_PATH") or self.user_file().with_name("trustedFolders.json")
        needs_trust = user.get("security", "folderTrust", "enabled") and not self.handlers_in(user)
        if needs_trust and not trusted_by_rules(root, Path(rules)):
            fix = "Start qwen here and trust the folder."
            notes.append(Note("fault", "the folder is not trusted, so the project's hooks do not run", fix))
        return notes


SETUP = QwenSetup("qwen")
