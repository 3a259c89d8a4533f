"""Reading what check.sh and run.sh recorded."""

from __future__ import annotations

import os
import time

from prove_it.base.files import read_or_empty
from prove_it.base.record import Record
from prove_it.base.text import one_line
from prove_it.base.worktree import SCRIPT
from prove_it.output.contract import Reading
from prove_it.ratchet import FAIL, PASS, REVIEW, Fact
from prove_it.state.runs import GAP, Check, Run, unchecked

OWN_OUTPUT = "script.out"
REUSED = "reused"
_CANNOT_RUN = {126: "a command could not be run", 127: "a command was not found"}
_USAGE = "check NAME [--inputs=PATHSPEC]... [--parallel] COMMAND"


class Call(Record):
    folder: str
    words: list[str]
    name: str
    options: list[str]
    output: str
    end: str  # an exit code, REUSED, or empty while it runs
    seconds: float


def calls(folder: str) -> list[Call]:
    found: list[Call] = []
    while os.path.exists((stem := f"{folder}/{len(found) + 1}") + ".call"):
        cwd, *words = os.fsdecode(read_or_empty(f"{stem}.call")).removesuffix("\0").split("\0")
        command_at = next((n for n in range(1, len(words)) if not words[n].startswith("--")), len(words))
        end = read_or_empty(f"{stem}.end").decode(errors="replace").strip()
        seconds = (os.path.getmtime(f"{stem}.end") if end else time.time()) - os.path.getmtime(f"{stem}.call")
        name = _safe(one_line(words[0], 80)) if words and words[0] else f"check {len(found) + 1}"
        found.append(Call(cwd, words, name, words[1:command_at], f"{stem}.out", end, seconds))
    return found


def collect(root: str, folder: str, cut_short: str, seconds: float) -> Run:
    checks: dict[str, Check] = {}
    for call in calls(folder):
        misuse = _misuse(call, checks)
        checks[call.name] = (
            Check(call.name, FAIL, 2, 0, Reading([misuse], 1)) if misuse else _check(root, call, cut_short)
        )
    output, end = f"{folder}/{OWN_OUTPUT}", read_or_empty(f"{folder}/exit").strip()
    if cut_short or not end.isdigit():
        if not any(check.exit_code is None for check in checks.values()):  # else that check has the blame
            checks[SCRIPT] = _unfinished(SCRIPT, cut_short or "it could not start, or was killed", output, seconds)
        return Run(list(checks.values()), None, seconds)
    if int(end) or not checks:
        checks[SCRIPT] = _judge(root, SCRIPT, int(end), output, seconds)
    exit_code = int(end) or next((check.exit_code for check in checks.values() if check.verdict != PASS), 0)
    return Run(list(checks.values()), exit_code, seconds)


def _misuse(call: Call, earlier: dict[str, Check]) -> Fact | None:
    where = f"{SCRIPT}: check {call.name}"
    if not call.folder:  # its record could not be written, so it has not run
        return None
    if call.name in earlier or call.name == SCRIPT:
        return Fact(where, "a name of its own", "a duplicate name; rename one of them")
    if len(call.words) < len(call.options) + 2:
        return Fact(where, _USAGE, "no command")
    for option in call.options:
        if option != "--parallel" and not (option.startswith("--inputs=") and option != "--inputs="):
            return Fact(where, _USAGE, f"the unknown option {_safe(one_line(option))}")
    return None


def _check(root: str, call: Call, cut_short: str) -> Check:
    if call.end == REUSED:
        check = Check(call.name, PASS, 0, reused=True)
    elif call.end.isdigit() and not (cut_short and int(call.end) > 128):
        check = _judge(root, call.name, int(call.end), call.output, call.seconds)
    else:
        return _unfinished(call.name, cut_short or "it was killed, or the disk is full", call.output, call.seconds)
    inputs = [option.removeprefix("--inputs=") for option in call.options if option != "--parallel"]
    return check.replace(call=_safe(GAP.join([call.folder, *call.words])), inputs=inputs, folder=call.folder)


def _judge(root: str, name: str, exit_code: int, output: str, seconds: float) -> Check:
    reading = _read(output, failed=exit_code != 0, root=root)
    if exit_code == 0:
        return Check(name, PASS, 0, seconds, reading)
    if exit_code in _CANNOT_RUN:
        cause = Fact(name, "exit 0", f"exit {exit_code}: {_CANNOT_RUN[exit_code]}")
        return Check(name, REVIEW, exit_code, seconds, reading.replace(facts=[cause, *reading.facts]))
    if not reading.facts:
        reading = reading.replace(facts=[Fact(name, "exit 0", f"exit {exit_code}")], total=1)
    return Check(name, FAIL, exit_code, seconds, reading)


def _unfinished(name: str, why: str, output: str, seconds: float) -> Check:
    check = unchecked(name, "it to finish", why, seconds)
    check.reading.lines = _read(output, failed=True).lines
    return check


def _read(path: str, failed: bool, root: str = "") -> Reading:
    if not os.path.exists(path) or not os.path.getsize(path):
        return Reading()
    from prove_it import output

    return output.read(path, root) if failed else Reading(counts=output.counts(path))


def _safe(text: str) -> str:
    from prove_it.base.redact import redact

    return redact(text)
