"""Our own hook, taken out of a host's settings or switched off there."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from prove_it.rules import paths
from prove_it.rules.documents import Flat, flatten
from prove_it.rules.finding import HOOK_REMOVED, finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.rules.contract import Diff, Finding

# A key, and a value of it that keeps the hook from doing its job.
SWITCHES = {
    r"disableAllHooks": "true",
    r"(?:hooks|hooksConfig)\.enabled|tools\.enableHooks|features\.(?:codex_)?hooks": "false",
    r"enabledPlugins\.prove-it.*|hooks\.state\..*\.enabled": "false",
    r"(?:hooks|hooksConfig)\.disabled": ".*prove-it.*",
    r"env\.CLAUDE_CODE_(?:SIMPLE|SAFE_MODE)": "1|true",
    r".*\.PROVE_IT_SKIP": "1",
    r".*\.PROVE_IT_MAX_BLOCKS": "0",
}
MUFFLED = r"PROVE_IT_SKIP=1|PROVE_IT_MAX_BLOCKS=0|(?<!2)> ?/dev/null|^(?:true|echo|exit|:|#)(?!\w)"
STOP = r"hooks\.(?:Stop|AfterAgent)\.hooks\."
SHORTEST = 30  # seconds, below which a run has little chance to finish


def findings(diff: Diff) -> Iterator[Finding]:
    files = list(filter(paths.is_host_settings, diff.paths))
    old, new = ({path: _read(path, read(path) or "") for path in files} for read in (diff.old, diff.new))
    wired = {(path.rpartition("/")[0], event) for path in files for event in _events(new[path])}
    for path in files:
        if gone := [event for event in _events(old[path]) if (path.rpartition("/")[0], event) not in wired]:
            yield finding(HOOK_REMOVED, path, "hooks", f"prove-it to be called at {', '.join(gone)}", "no such hook")
        for key, value in sorted(_switches(path, new[path]) - _switches(path, old[path])):
            yield finding(HOOK_REMOVED, path, key, "the prove-it hook to be on", f"{key} is {value}")


def _read(path: str, text: str) -> Flat:
    """A host takes nothing from a broken file. Gemini allows comments."""
    try:
        if path.endswith(".json") and ".gemini" not in path:
            json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return flatten(path, text)


def _events(flat: Flat) -> list[str]:
    """The events at which we are called, or the plugin that calls us."""
    events = [
        match[1]
        for key, values in flat.items()
        if (match := re.fullmatch(r"hooks\.(\w+)\.(?:hooks\.)?command", key))
        and any("prove-it" in value and not re.search(MUFFLED, value) for value in values)
    ]
    return events + [key for key in flat if key.startswith("enabledPlugins.prove-it") and flat[key] == ["true"]]


def _switches(path: str, flat: Flat) -> set[tuple[str, str]]:
    settings = {(key[:300], value[:300]) for key, values in flat.items() for value in values}
    found = {
        (key, value)
        for key_pattern, value_pattern in SWITCHES.items()
        for key, value in settings
        if re.fullmatch(key_pattern, key) and re.fullmatch(value_pattern, value)
    }
    at_stop = {(key, value) for key, value in settings if re.match(STOP, key)}
    commands = [value for key, value in at_stop if key.endswith(".command")]
    if commands and all("prove-it" in command for command in commands):  # else the options may be another hook's
        found |= {(key, value) for key, value in at_stop if _disarms(key, value, 1000 if ".gemini" in path else 1)}
    return found


def _disarms(key: str, value: str, per_second: int) -> bool:
    if key.endswith(".timeout"):
        return value.isdecimal() and int(value) < SHORTEST * per_second
    return key.endswith(".async") and value == "true"
