"""Our own hook, taken out of a host's settings or switched off there."""

from __future__ import annotations

import re
from collections.abc import Iterator

from prove_it.evidence.weakening import paths
from prove_it.evidence.weakening.documents import Flat, flatten
from prove_it.evidence.weakening.finding import HOOK_REMOVED, finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.evidence.contract import Diff, Finding

# A key, and a value of it that keeps the hook from doing its job.
SWITCHES = (
    (r"disableAllHooks", r"true"),
    (
        r"(?:hooks|hooksConfig)\.enabled|tools\.enableHooks|features\.(?:codex_)?hooks|enabledPlugins\.prove-it.*",
        r"false",
    ),
    (r"(?:hooks|hooksConfig)\.disabled", r".*prove-it.*"),
    (r"hooks\.state\..*\.enabled", r"false"),
    (r".*\.PROVE_IT_SKIP", r"1"),
    (r".*\.PROVE_IT_MAX_BLOCKS", r"0"),
)
MUFFLED = r"PROVE_IT_SKIP=1|PROVE_IT_MAX_BLOCKS=0|(?<!2)> ?/dev/null|^(?:true|echo|exit|:|#)(?!\w)"


def findings(diff: Diff) -> Iterator[Finding]:
    files = list(filter(paths.is_host_settings, diff.paths))
    old, new = ({path: flatten(path, read(path) or "") for path in files} for read in (diff.old, diff.new))
    for path in files:
        folder = paths.folders(path)
        wired = {
            place for other in files if paths.folders(other) == folder for place in _wired(other, new[other], diff)
        }
        if gone := sorted(_wired(path, old[path]) - wired):
            yield finding(HOOK_REMOVED, path, "hooks", f"prove-it to be called at {', '.join(gone)}", "no such hook")
        for key, value in sorted(_switches(new[path]) - _switches(old[path])):
            yield finding(HOOK_REMOVED, path, key, "the prove-it hook to be on", f"{key} is {value}")


def _wired(path: str, flat: Flat, diff: Diff | None = None) -> set[str]:
    """The events at which we are called, or the plugin that calls us."""
    if diff and path.endswith(".json") and not _is_json(diff.new(path) or "") and not path.startswith(".gemini"):
        return set()  # the host reads nothing from a broken file
    events = {
        match[1]
        for key, values in flat.items()
        if (match := re.fullmatch(r"hooks\.(\w+)\.(?:hooks\.)?command", key))
        and any("prove-it" in value and not re.search(MUFFLED, value) for value in values)
    }
    return events | {
        key for key, values in flat.items() if key.startswith("enabledPlugins.prove-it") and values == ["true"]
    }


def _is_json(text: str) -> bool:
    import json

    try:
        json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return False
    return True


def _switches(flat: Flat) -> set[tuple[str, str]]:
    return {
        (key, value)
        for key, values in flat.items()
        for key_pattern, value_pattern in SWITCHES
        if re.fullmatch(key_pattern, key[:300])
        for value in values
        if re.fullmatch(value_pattern, value[:300])
    }
