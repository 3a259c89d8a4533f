"""Our own hook, taken out of a host's settings or switched off there."""

import json
import re
from collections.abc import Iterator

from prove_it.hosts.table import Host, calls_our_hook, owner_of
from prove_it.rules import ids, paths
from prove_it.rules.change import Change
from prove_it.rules.contract import Finding
from prove_it.syntax.documents import Flat, flatten

# A key, and a value of it that keeps the hook from doing its job. Each host has more of its own.
SWITCHES = {r".*\.PROVE_IT_SKIP": "1", r".*\.PROVE_IT_MAX_BLOCKS": "0"}
MUFFLED = r"PROVE_IT_SKIP=1|PROVE_IT_MAX_BLOCKS=0|(?<!2)> ?/dev/null|^(?:true|echo|exit|:|#)(?!\w)"
HANDLER = r"(?:hooks|prove-it)\.(\w+)\.(?:hooks\.)?(\w+)"
COMMAND = ("command", "bash")
SHORTEST = 30  # seconds, below which a run has little chance to finish


def findings(change: Change) -> Iterator[Finding]:
    hosts = {path: host for path in change.paths if paths.is_host_settings(path) and (host := owner_of(path))}
    old, new = (
        {path: _read(path, read(path), host) for path, host in hosts.items()} for read in (change.old, change.new)
    )
    wired = {(path.rpartition("/")[0], event) for path in hosts for event in _events(new[path])}
    for path, host in hosts.items():
        if gone := [event for event in _events(old[path]) if (path.rpartition("/")[0], event) not in wired]:
            expected = f"prove-it to be called at {', '.join(gone)}"
            yield ids.finding(ids.HOOK_REMOVED, path, "hooks", expected, "no such hook")
        for key, value in sorted(_switches(host, new[path]) - _switches(host, old[path])):
            yield ids.finding(ids.HOOK_REMOVED, path, key, "the prove-it hook to be on", f"{key} is {value}")


def _read(path: str, text: str, host: Host) -> Flat:
    """A host takes nothing from a broken file."""
    if path.endswith(".js"):  # a plugin of ours, whole
        return {f"hooks.{host.stop_event}.command": ["prove-it hook plugin"]} if "prove" in text else {}
    try:
        if path.endswith(".json") and not host.comments:
            json.loads(text.removeprefix("\ufeff"))
        return flatten(path, text)
    except (ValueError, RecursionError):
        return {}


def _events(flat: Flat) -> list[str]:
    """The events at which we are called, or the plugin that calls us."""
    found = [key for key in flat if key.startswith("enabledPlugins.prove-it") and flat[key] == ["true"]]
    for key, values in flat.items():
        is_ours = any(calls_our_hook(value) and not re.search(MUFFLED, value) for value in values)
        if is_ours and (handler := re.fullmatch(HANDLER, key)) and handler[2] in COMMAND:
            found.append(handler[1])
    return found


def _switches(host: Host, flat: Flat) -> set[tuple[str, str]]:
    settings = {(key[:300], value[:300]) for key, values in flat.items() for value in values}
    found = {
        (key, value)
        for key_pattern, value_pattern in (SWITCHES | host.switches).items()
        for key, value in settings
        if re.fullmatch(key_pattern, key) and re.fullmatch(value_pattern, value)
    }
    at_stop = {one for one in settings if (handler := re.fullmatch(HANDLER, one[0])) and handler[1] == host.stop_event}
    commands = [value for key, value in at_stop if key.endswith(COMMAND)]
    if commands and all(map(calls_our_hook, commands)):  # else the options may be another hook's
        found |= {(key, value) for key, value in at_stop if _disarms(host, key, value)}
    return found


def _disarms(host: Host, key: str, value: str) -> bool:
    if key.endswith((".timeout", ".timeoutSec")):
        return value.isdecimal() and host.seconds(float(value)) < SHORTEST
    return key.endswith(".async") and value == "true"
