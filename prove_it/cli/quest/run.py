"""`prove-it quest run`"""

import os
import re
import shlex
import shutil
import threading
from contextlib import suppress
from typing import Any

import click

from prove_it.base.errors import Refusal
from prove_it.base.text import count, plain
from prove_it.cli.progress import redraw
from prove_it.cli.quest import shared
from prove_it.cli.style import json_option
from prove_it.hosts import headless
from prove_it.quests import runner, wording
from prove_it.quests.runner import agent, report
from prove_it.quests.runner.pace import Pace
from prove_it.quests.runner.plan import CRASH, STOP, WAIT, Agent, AgentExit, Plan
from prove_it.quests.secrecy import hidden
from prove_it.quests.store import open_store
from prove_it.ratchet import REVIEW, TODO

TROUBLES = {"": "", headless.RATE_LIMIT: WAIT, headless.SIGNED_OUT: STOP, headless.CRASH: CRASH}
UNITS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_PART = r"(\d+(?:\.\d+)?) ?(min|[smhd]|$) ?"


def duration(text: str) -> float:
    if not re.fullmatch(f"(?:{_PART})+", text.lower()):
        raise ValueError("give a time such as 90s, 45m, 8h or 1h30m")
    return shared.seconds(str(sum(float(number) * UNITS[unit] for number, unit in re.findall(_PART, text.lower()))))


def dollars(text: str) -> float:
    if not 0 < (amount := float(text.removeprefix("$"))) < 10**9:
        raise ValueError("give an amount of US dollars above 0, such as 20")
    return amount


@click.command("run")
@click.option("--agent", "host", type=click.Choice(headless.NAMES), help="The host to start for each try.")
@click.option("--agent-command", metavar="CMD", help="Any other agent: a shell line that reads the prompt on stdin.")
@click.option("--jobs", default=1, type=click.IntRange(1, 64), metavar="N", help="How many agents work at once.")
@click.option("--branch", default="", type=shared.text, metavar="NAME", help="Default: the last one, or quest/LIST.")
@click.option("--setup", default="", metavar="CMD", help="Run once in each new worktree, such as 'npm ci'.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Give at most this many quests to an agent.")
@click.option("--max-time", "max_seconds", type=duration, metavar="T", help="End the agents after this, such as 8h.")
@click.option("--max-cost", type=dollars, metavar="USD", help="Start no agent once this much is spent.")
@shared.list_option
@json_option
@click.argument("extra", metavar="[-- AGENT_OPTION...]", nargs=-1)
def command(
    host: str | None, agent_command: str | None, extra: tuple[str, ...], name: str | None, as_json: bool, **given: Any
) -> None:
    """Work through a list unattended, with a fresh agent for each try and one commit for each pass.

    Your checkout is never touched, and the same command resumes. Exit 0 if all passed and the branch is green, else 1.
    """
    shared.require_no_runner()
    chosen = _agent(host, agent_command, extra, needs_cost=bool(given["max_cost"]))
    with open_store(os.getcwd()) as store:
        plan = Plan(store.root, store.one_list(name).name, chosen, **given)
    screen = Screen()
    try:
        result = runner.run(plan, screen.say, screen.watch)
    finally:
        screen.show("")
    summary = _summary(result)
    with open_store(plan.root) as store:
        page = report.write(store, result, summary)
    if as_json:
        fields = {key: getattr(result, key) for key in ("counts", "branch", "seconds", "cost", "set_aside")}
        shared.say_json(
            list=plan.name, **fields, stopped=result.stopped or None, green=result.all_passed(), report=page
        )
    else:
        shared.say(*summary, *wording.fact_lines(result.finish.facts[:5]), *_what_next(result), f"Report: {page}")
    raise SystemExit(result.signal_code or int(not result.all_passed()))


def _agent(host: str | None, line: str | None, extra: tuple[str, ...], needs_cost: bool) -> Agent:
    if bool(host) == bool(line and line.strip()):
        raise Refusal(f"a run needs one agent. Give --agent ({', '.join(headless.NAMES)}) or --agent-command CMD")
    found = headless.headless(host) if host else None
    if needs_cost and not (found and found.cost):
        raise Refusal(
            f"{host or '--agent-command'} reports no cost, so --max-cost cannot hold. Give --limit or --max-time"
        )
    if not found:
        return agent.from_command(f"{line} {shlex.join(extra)}".strip())
    if not (program := shutil.which(found.command[0])):
        raise Refusal(f"{found.command[0]} is not on PATH. Install it, or give --agent-command CMD")

    def read(exit_code: int, stdout: str, stderr: str) -> AgentExit:
        ending = found.read(exit_code, stdout, stderr)
        return AgentExit(ending.cost, TROUBLES[ending.trouble], ending.cause)

    return Agent([os.path.abspath(program), *found.command[1:], *extra], read, found.variables)


def _summary(result: runner.RunResult) -> list[str]:
    where = f" on the branch {result.branch}" if result.branch else ""
    lines = [f"{result.name}: {wording.tally(result.counts)}{where} ({wording.spent(result.seconds, result.cost)})."]
    if result.stopped:
        lines.append(f"The run stopped early: {hidden(result.stopped).rstrip('.')}.")
    if result.set_aside:
        quest_id, cause = next(iter(result.set_aside.items()))
        lines.append(f"{count(len(result.set_aside), 'quest')} could not be tried. Quest {quest_id}: {cause}")
    return [*lines, result.finish.said] if result.finish.said else lines


def _what_next(result: runner.RunResult) -> list[str]:
    lines = ["The same command resumes."] if result.counts[TODO] or result.signal_code else []
    if result.counts[REVIEW]:
        then = ", then run again to commit what you accept" if result.branch else ""
        lines.append(f"Settle those in REVIEW with `prove-it quest review`{then}.")
    return lines


class Screen:
    """A line for each try. On a terminal, a last line that is redrawn shows what is going on."""

    def __init__(self) -> None:
        self.lock = threading.Lock()

    def say(self, line: str) -> None:
        with self.lock, suppress(OSError):  # a reader that has gone is no reason to end the night's work
            redraw("")
            click.echo(plain(line), err=True)

    def watch(self, pace: Pace, counts: dict[str, int]) -> None:
        parts = [wording.tally(counts), wording.spent(round(pace.seconds()), pace.cost)]
        if left := pace.seconds_left(counts[TODO]):
            parts.append(f"about {wording.duration(round(left))} left")
        self.show("; ".join(filter(None, [*parts, ", ".join(pace.running.copy().values())])))

    def show(self, line: str) -> None:
        with self.lock, suppress(OSError):
            redraw(line)
