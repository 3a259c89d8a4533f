"""Ledger files for the tests."""

import json
import subprocess
import sys
from pathlib import Path

from prove_it.ledger import store
from prove_it.ledger.filters import Filters
from prove_it.ledger.lines import reading
from prove_it.ledger.report import LedgerReport

AWKWARD = '=1+1 </script><b id="bold">x</b> <!-- [red]$lines[/] \x1b[2J\x1b]0;title\x07\x00\x9b\ud83d 끝'
AWKWARD_SHOWN = '=1+1 </script><b id="bold">x</b> <!-- [red]$lines[/]  끝'
WRITER = """
import sys
from prove_it.ledger.recording import Entry, record
for number in range(200):
    assert not record(Entry("blocked", "long " * 1200, ["red"], session=sys.argv[1], turn=str(number)))
"""


def line(turn, outcome="blocked", day="2026-03-02", failed=("tests",), **changes):
    facts = [{"field": "test_total", "expected": "42", "actual": "41"}]
    checks = [{"name": name, "state": "FAIL", "tries": 1, "facts": facts} for name in failed if outcome != "fixed"]
    return {
        "ts": f"{day}T12:00:00",
        "claim": f"Turn {turn} is done.",
        "evidence_demanded": "verify.sh exit 0",
        "actual": [] if outcome == "fixed" else ["1 failed"],
        "v": 1,
        "repo": "/src/shop",
        "host": "claude",
        "session": "one",
        "turn": str(turn),
        "outcome": outcome,
        "exit_code": 1,
        "checks": [*checks, {"name": "whitespace", "state": "PASS", "tries": 0, "facts": []}],
        **changes,
    }


def month():
    """Six turns: fixed twice, then yielded, admitted, unresolved and skipped."""
    codex = {"host": "codex", "repo": "/src/billing", "day": "2026-03-18"}
    return [
        line(1),
        line(2, failed=("tests", "lint")),
        line(1, "fixed"),
        line(2, failed=("lint",)),
        line(2, "fixed", day="2026-03-03"),
        *[line(3, **codex)] * 3,
        line(3, "yielded", **codex),
        line(4, day="2026-03-19", claim="UNVERIFIED: no database"),
        line(4, "admitted", day="2026-03-19", claim="UNVERIFIED: no database"),
        line(5, "disarmed", day="2026-03-20", checks=[]),
        line(6, "skipped", day="2026-03-21", checks=[]),
    ]


def green(turn, **changes):
    return line(turn, "green", failed=(), claim="", actual=[], v=2, **changes)


def red(turn, *kinds, **changes):
    return line(turn, v=2, kinds=dict.fromkeys(kinds, 1), **changes)


def two_models():
    """Seven turns in format 2. Of each model, one claim was false."""
    large = [green("a"), green("b", notices=["test_total now expects 24"]), red("c", "regression")]
    large += [line("c", "fixed", v=2), red("d", "older"), line("e", "paused", v=2, failed=())]
    small = [green("f"), red("g", "regression"), red("g", "regression", outcome="yielded")]
    return [each | {"model": "large-2"} for each in large] + [
        each | {"host": "codex", "model": "small-1"} for each in small
    ]


def write(*lines):
    """Each is a dict, or the very bytes."""
    path = Path(store.ledger_path())
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"".join(each if isinstance(each, bytes) else json.dumps(each).encode() + b"\n" for each in lines))
    return path


def stored():
    return [json.loads(raw) for raw in Path(store.ledger_path()).read_bytes().splitlines()]


def summary(**filters):
    with reading(store.ledger_path()) as ledger:
        return LedgerReport(ledger, Filters(**filters), latest=10).summary


def endings(**filters):
    return {ending: turns for ending, turns in summary(**filters).endings.items() if turns}


def start_writers(number):
    """Each appends 200 lines, each longer than a page of memory."""
    return [subprocess.Popen([sys.executable, "-c", WRITER, str(writer)]) for writer in range(number)]
