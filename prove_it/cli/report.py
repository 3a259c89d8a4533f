"""Printing a report of the gate, for `run` and `status`."""

import json

import click

from prove_it.base.text import count, one_line, plain
from prove_it.cli.style import coloured
from prove_it.gate.books import Quest
from prove_it.gate.manual import Report
from prove_it.ratchet import PASS

_COLOURS = {"PASS": "green", "verified": "green", "REVIEW": "yellow", "review": "yellow"}
_COLOURS |= dict.fromkeys(("FAIL", "TODO", "DONE", "unverified"), "red")


def show(report: Report, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(report, default=vars))
        return
    width = max((len(quest.name) for quest in report.quests), default=0)
    for quest in report.quests:
        click.echo(_row(quest, width))
        for line in _details(quest, report):
            click.echo(f"        {line}")
    if report.findings:
        click.echo(f"{count(len(report.findings), 'finding')}:")
    for finding in report.findings:
        click.echo(f"  {one_line(str(finding), 600)}")
    if report.log and any(quest.state != PASS for quest in report.quests):
        click.echo(f"Full log: {report.log}")
    click.echo(_styled(report.verdict) + (f": {plain(report.reason)}" if report.reason else ""))


def _row(quest: Quest, width: int) -> str:
    tries = f"{quest.tries} {'try  ' if quest.tries == 1 else 'tries'}"
    time = "reused" if quest.reused else f"{quest.seconds:.2f} s"
    regression = quest.locked and quest.state in ("FAIL", "TODO", "DONE")
    # DONE reads like success to anyone who has not met the ratchet.
    remarks = {"locked": quest.locked, "REGRESSION": regression, "still red": quest.state == "DONE"}
    said = ", ".join(remark for remark, applies in remarks.items() if applies)
    return f"{_styled(quest.state.ljust(6))}  {quest.name:{width}}  {tries}  {time:>8}  {said}".rstrip()


def _details(quest: Quest, report: Report) -> list[str]:
    if quest.state == PASS:
        return []
    listed_below = {finding.field for finding in report.findings}
    facts = [one_line(str(fact), 400) for fact in quest.facts if fact.field not in listed_below]
    more = [f"and {quest.total - len(quest.facts):,} more"] if quest.total > len(quest.facts) else []
    return [*facts, *more, *(f"| {plain(line)}" for line in quest.lines)]


def _styled(word: str) -> str:
    return coloured(word, _COLOURS.get(word.strip()), bold=True)
