"""Every place from which a host calls prove-it in a project."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from prove_it.hosts.handlers import ours_by_event
from prove_it.hosts.setup import settings_file
from prove_it.hosts.setup.contract import Setup


@dataclass(frozen=True)
class Source:
    """A file that registers our hook."""

    path: Path
    handlers: dict[str, list[dict[str, Any]]]
    variables: dict[str, str] = field(default_factory=dict)


def find_sources(host: Setup, root: Path) -> list[Source]:
    files: dict[Path, dict[str, str]] = {path: {} for path in (*host.project_files(root), host.user_file())}
    if plugin := host.plugin_root(root):
        files[plugin / "hooks/hooks.json"] = {"CLAUDE_PLUGIN_ROOT": str(plugin)}
    read = [(settings_file.read(path, host.COMMENTS), variables) for path, variables in files.items()]
    return [Source(file.path, ours, variables) for file, variables in read if (ours := ours_by_event(file.data))]
