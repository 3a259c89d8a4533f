"""Layered settings and trustedFolders.json, as Gemini CLI and its fork Qwen Code have them."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from prove_it.hosts.setup.settings_file import SettingsFile, read


@dataclass(frozen=True)
class TrustRule:
    written: str  # its path in the file
    folder: Path  # the one that it covers
    trusts: bool


def with_system_files(own: list[Path], prefix: str, system_folder: str) -> list[Path]:
    """Later ones override earlier ones. Variables that start with `prefix` move the system's two files."""
    system = Path(os.environ.get(f"{prefix}_SYSTEM_SETTINGS_PATH") or f"{system_folder}/settings.json")
    defaults = Path(os.environ.get(f"{prefix}_SYSTEM_DEFAULTS_PATH") or system.with_name("system-defaults.json"))
    return [defaults, *own, system]


def deciding(layers: list[SettingsFile], *keys: str) -> SettingsFile | None:
    """The last layer that sets a value."""
    return next((file for file in reversed(layers) if file.get(*keys) is not None), None)


def rules_covering(root: Path, rules_file: Path) -> list[TrustRule]:
    """The two hosts differ in which of these decides."""
    rules = []
    for written, level in read(rules_file, comments=True).data.items():
        folder = Path(written).parent if level == "TRUST_PARENT" else Path(written)
        rules.append(TrustRule(written, _comparable(folder), level in ("TRUST_FOLDER", "TRUST_PARENT")))
    return [rule for rule in rules if _comparable(root).is_relative_to(rule.folder)]


def _comparable(folder: Path) -> Path:
    """On macOS, Gemini writes its rules in lower case."""
    real = os.path.realpath(folder)
    return Path(real.lower() if sys.platform == "darwin" else real)
