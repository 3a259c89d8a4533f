"""Every place from which a host calls prove-it in a project."""

from dataclasses import dataclass, field
from pathlib import Path

from prove_it.hosts.setup.contract import Handlers, Setup


@dataclass(frozen=True)
class HookSource:
    """A file that registers our hook."""

    path: Path
    handlers: Handlers
    variables: dict[str, str] = field(default_factory=dict)  # those that its commands need


def find_sources(setup: Setup, root: Path) -> list[HookSource]:
    sources = sources_among(setup, [*setup.project_files(root), setup.user_file()])
    if plugin := setup.plugin_root(root):
        in_plugin = sources_among(setup, [plugin / "hooks/hooks.json"])
        sources += [HookSource(each.path, each.handlers, {"CLAUDE_PLUGIN_ROOT": str(plugin)}) for each in in_plugin]
    return sources


def sources_among(setup: Setup, paths: list[Path]) -> list[HookSource]:
    found = {path: setup.handlers_in(setup.read(path)) for path in paths}
    return [HookSource(path, handlers) for path, handlers in found.items() if handlers]
