"""Put our entries into the text of a `hooks` table, and take them out."""

import json
import re
from typing import Any

from prove_it.base.errors import Refusal
from prove_it.hosts.handlers import handlers_of
from prove_it.hosts.setup import jsonc
from prove_it.hosts.setup.program import STUB
from prove_it.hosts.setup.settings_file import SettingsFile

_BARE_COMMAND = re.compile(r"""["']?(?:[^\s;&|=]*/)?prove-it["']? hook \w+""")


def merged(file: SettingsFile, wanted: dict[str, dict[str, Any]]) -> str:
    """An entry goes last or stays where it is: Codex ties each hook's trust to its position."""
    _check_shape(file, list(wanted))
    text = file.text if "hooks" in file.data else jsonc.append(file.text, [], {}, "hooks")
    for event, handler in wanted.items():
        hooks = _hooks(text)
        if event not in hooks:
            text = jsonc.append(text, ["hooks"], [{"hooks": [handler]}], event)
        elif not (places := _places(hooks[event])):
            text = jsonc.append(text, ["hooks", event], {"hooks": [handler]})
        else:
            group, index = places[0]
            if hooks[event][group]["hooks"][index] != handler:
                text = jsonc.replace(text, ["hooks", event, group, "hooks", index], handler)
            text = _without(text, event, places[1:])
    return text


def removed(file: SettingsFile) -> str:
    text, hooks = file.text, file.get("hooks")
    for event, groups in hooks.items() if isinstance(hooks, dict) else ():
        text = _without(text, event, _places(groups) if isinstance(groups, list) else [])
    return text


def _without(text: str, event: str, places: list[tuple[int, int]]) -> str:
    """Each handler goes, with the containers that held nothing else."""
    for group, index in reversed(places):
        hooks = _hooks(text)
        keys: list[str | int] = ["hooks", event, group, "hooks", index]
        for size, depth in ((len(hooks[event][group]["hooks"]), 3), (len(hooks[event]), 2), (len(hooks), 1)):
            if size > 1:
                break
            keys = keys[:depth]
        text = jsonc.delete(text, keys)
    return text


def _places(groups: list[Any]) -> list[tuple[int, int]]:
    return [
        (position, index)
        for position, group in enumerate(groups)
        for index, handler in enumerate(handlers_of(group))
        if _only_calls_us(handler)
    ]


def _only_calls_us(handler: object) -> bool:
    """A command of the user's own making that calls us among other things is theirs."""
    command = handler.get("command") if isinstance(handler, dict) else None
    return isinstance(command, str) and (f"if [ -x {STUB} ]" in command or bool(_BARE_COMMAND.fullmatch(command)))


def _hooks(text: str) -> Any:
    return json.loads(jsonc.without_comments(text))["hooks"]


def _check_shape(file: SettingsFile, events: list[str]) -> None:
    hooks = file.data.get("hooks", {})
    if not isinstance(hooks, dict):
        raise Refusal(f'In {file.path}, "hooks" must be an object. Fix or remove it, then try again.')
    for event in events:
        if not isinstance(hooks.get(event, []), list):
            raise Refusal(f'In {file.path}, "hooks.{event}" must be a list. Fix or remove it, then try again.')
