"""Layered settings and trustedFolders.json, as Gemini CLI and its fork Qwen Code have them."""

import os
import sys
from pathlib import Path

from prove_it.hosts.setup.settings_file import SettingsFile, read


def deciding(layers: list[SettingsFile], *keys: str) -> SettingsFile | None:
    """The last layer that sets a value."""
    return next((file for file in reversed(layers) if file.get(*keys) is not None), None)


def trusted_by_rules(root: Path, rules_file: Path) -> bool:
    rules = read(rules_file, comments=True).data
    for folder in sorted(rules, key=len, reverse=True):  # the longest matching rule decides
        covered = Path(folder).parent if rules[folder] == "TRUST_PARENT" else Path(folder)
        if _comparable(root).is_relative_to(_comparable(covered)):
            return rules[folder] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


def _comparable(folder: Path) -> Path:
    """On macOS, Gemini writes its rules in lower case."""
    real = os.path.realpath(folder)
    return Path(real.lower() if sys.platform == "darwin" else real)
