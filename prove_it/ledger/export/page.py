"""The ledger as one web page. Its text travels as JSON, and page.js shows it only through text nodes."""

import json
from datetime import date, datetime
from importlib.resources import files
from typing import Any, BinaryIO

from prove_it.base.page import document
from prove_it.base.text import plain
from prove_it.ledger.lines import CATCHES, Line
from prove_it.ledger.report import Report
from prove_it.ledger.summary import monday
from prove_it.ledger.turns import ENDINGS, UNVERIFIED, Turn

TITLE = "prove-it ledger"


def write(report: Report, file: BinaryIO) -> None:
    template, style, script = (
        files("prove_it.ledger.export").joinpath(f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    head, tail = document(TITLE, template, style, script).split("$lines")
    head = head.replace("$about", _json(_about(report)))
    file.write(head.encode())
    for number, (line, time, turn) in enumerate(report.lines()):
        file.write((",\n" * bool(number) + _json(_line(line, time, turn))).encode())
    file.write(tail.encode())


def _json(data: Any) -> str:
    """With no <, nothing in it can end the script element that holds it."""
    return json.dumps(data, separators=(",", ":"), ensure_ascii=False).replace("<", r"\u003c")


def _about(report: Report) -> dict[str, Any]:
    return {
        "catches": CATCHES,
        "endings": ENDINGS,
        "unverified": UNVERIFIED,
        "filters": plain(report.filters),
        "unreadable": report.summary.unreadable,
        "unreadableLines": [line["line"] for line in report.summary.unreadable_lines[:20]],
    }


def _line(line: Line, time: float, turn: Turn) -> dict[str, Any]:
    return {
        "turn": turn.first,
        "ended": turn.ending,
        "tries": turn.tries,
        "week": monday(date.fromtimestamp(turn.time)),
        "time": datetime.fromtimestamp(time).isoformat(" ", "seconds"),
        "outcome": line.outcome,
        "repo": plain(line.repo),
        "host": plain(line.host),
        "claim": plain(line.claim),
        "admission": line.is_admission(),
        "demanded": plain(line.evidence_demanded),
        "actual": plain("\n".join(line.actual)),
        "checks": [
            [plain(check.name), [list(map(plain, (fact.field, fact.expected, fact.actual))) for fact in check.facts]]
            for check in line.failing()
        ],
    }
