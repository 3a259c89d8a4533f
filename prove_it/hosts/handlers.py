"""Find our own entries in the `hooks` table of a host's settings, however they were written."""

from __future__ import annotations

from prove_it.hosts.table import calls_our_hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def is_ours(handler: object) -> bool:
    command = handler.get("command") if isinstance(handler, dict) else None
    return isinstance(command, str) and calls_our_hook(command)


def ours_by_event(settings: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """Our handlers, each with its group's matcher if it has one. Parts of the wrong shape hold none."""
    found: dict[str, list[dict[str, Any]]] = {}
    hooks = settings.get("hooks")
    for event, groups in hooks.items() if isinstance(hooks, dict) else ():
        for group in groups if isinstance(groups, list) else ():
            for handler in filter(is_ours, handlers_of(group)):
                matcher = {"matcher": group["matcher"]} if group.get("matcher") else {}
                found.setdefault(event, []).append(handler | matcher)
    return found


def handlers_of(group: object) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []
