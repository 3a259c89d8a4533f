"""One run of verify.sh: its surroundings, its limits and its log."""

from __future__ import annotations

import os
import time

from prove_it.base.files import private_dir, read_or_empty, remove, write_atomic
from prove_it.base.record import Record
from prove_it.base.worktree import SCRIPT, WorkTree
from prove_it.git.command import clean_environment
from prove_it.ratchet import FAIL, REVIEW, Fact
from prove_it.run import records
from prove_it.run.supervisor import supervise
from prove_it.state.runs import GAP, Check, Run, unchecked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

OUTPUT_LIMIT = 2_000_000_000  # bytes
LOGS_KEPT, LOG_BYTES_KEPT = 20, 50_000_000
_DENIALS = ("read-only file system", "operation not permitted")
_HERE = os.path.dirname(os.path.abspath(__file__))


class Terms(Record):
    """How a caller wants verify.sh to be run."""

    timeout: float
    deadline: float  # on the monotonic clock; waiting, a second run and a replay all share it
    base: str = ""
    by_hook: bool = False
    variables: dict[str, str] = {}
    fresh: bool = False  # reuse no check
    full: bool = False  # run `--slow` checks too, and no `--quick`
    known: str = ""  # the digest of the known failures that are honoured; empty for none
    all_known: Callable[[Check], bool] | None = None  # whether a red check has only those
    may_be_flaky: Callable[[Check], bool] | None = None  # whether a red check is to be run once more
    accept_last: bool = False  # the latest run stands, even a red one, if it was of this very tree
    sandbox: Callable[[str, str], list[str]] | None = None  # (root, a folder to keep writable) -> command prefix
    progress: Callable[[str], None] | None = None  # called with the records' folder while the script runs


def execute(tree: WorkTree, terms: Terms, changed: list[str], reusable: list[str], script: str = SCRIPT) -> Run:
    """The caller holds the work tree's run lock."""
    began = time.monotonic()
    if b"\r" in read_or_empty(f"{tree.root}/{script}").partition(b"\n")[0]:
        fix = "CRLF line ends; convert them to LF and add `verify.sh text eol=lf` to .gitattributes"
        return Run([unchecked(SCRIPT, "LF line ends", fix)], finished=time.time())
    folder = _new_folder(f"{tree.state}/records")
    write_atomic(f"{folder}/changed", os.fsencode("".join(f"{path}\n" for path in changed)), sync=False)
    if reusable:  # in a file, since a call may be longer than a variable can be
        write_atomic(f"{folder}/reusable", os.fsencode("".join(f"<{call}>{GAP}" for call in reusable)), sync=False)
    environment = (
        clean_environment()
        | terms.variables
        | {
            "PROVE_IT_BASE": terms.base,
            "PROVE_IT_CHANGED": f"{folder}/changed",
            "PROVE_IT_LIB": f"{_HERE}/check.sh",
            "PROVE_IT_RECORDS": folder,
            "PROVE_IT_GAP": GAP,
        }
    )
    prefix = terms.sandbox(tree.root, folder) if terms.sandbox else []
    command = ["/bin/sh", f"{_HERE}/run.sh", "guard", tree.root, script, folder, *prefix]
    cut_short = supervise(command, environment, f"{folder}/{records.OWN_OUTPUT}", lambda: _objection(folder, terms))
    run = records.collect(tree.root, folder, cut_short, time.monotonic() - began)
    run.checks = [_excused(check) for check in run.checks] if prefix else run.checks
    run.log, run.finished = _write_log(tree, folder), time.time()
    _discard(folder)
    return run


def _new_folder(parent: str) -> str:
    """Never one used before: the children of a killed run may still be writing to theirs."""
    for name in os.listdir(private_dir(parent)):
        import shutil

        shutil.rmtree(f"{parent}/{name}", ignore_errors=True)
    return private_dir(f"{parent}/{os.urandom(4).hex()}")


def _excused(check: Check) -> Check:
    """What the agent's sandbox forbids is no failure of the work."""
    said = "\n".join([*map(str, check.reading.facts), *check.reading.lines])
    if check.verdict != FAIL or not any(words in said.lower() for words in _DENIALS):
        return check
    cause = Fact(check.name, "it to run in the agent's sandbox", "the sandbox denied it access; allow that in the host")
    return check.replace(verdict=REVIEW, reading=check.reading.replace(facts=[cause, *check.reading.facts]))


def _objection(folder: str, terms: Terms) -> str:
    if time.monotonic() > terms.deadline:
        return f"timed out after {terms.timeout:g} s (the limit is PROVE_IT_TIMEOUT)"
    if sum(entry.stat().st_size for entry in os.scandir(folder) if entry.name.endswith(".out")) > OUTPUT_LIMIT:
        return f"stopped after {OUTPUT_LIMIT // 10**6:,} MB of output"
    if terms.progress:
        terms.progress(folder)
    return ""


def _write_log(tree: WorkTree, folder: str) -> str:
    """Join the script's own output and each check's into one owner-only file, and drop old logs."""
    logs = private_dir(f"{tree.state}/logs")
    room = LOG_BYTES_KEPT
    for age, name in enumerate(sorted(os.listdir(logs), reverse=True), start=1):
        room -= os.path.getsize(f"{logs}/{name}")
        if age >= LOGS_KEPT or room < 0:
            remove(f"{logs}/{name}")
    path = f"{logs}/{time.time_ns() // 1000}.log"
    os.replace(f"{folder}/{records.OWN_OUTPUT}", path)
    with open(path, "ab") as log:
        for call in records.calls(folder):
            log.write(os.fsencode(f"\n==> check {call.name}\n"))
            if os.path.exists(call.output):
                with open(call.output, "rb") as output:
                    while chunk := output.read(1 << 20):
                        log.write(chunk)
    return path


def _discard(folder: str) -> None:
    try:
        for name in os.listdir(folder):
            remove(f"{folder}/{name}")
        os.rmdir(folder)
    except OSError:  # Codex's sandbox leaves mount points here for a moment; the next run removes them
        return
