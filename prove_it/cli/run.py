"""`prove-it run`."""

import os
import shutil
import sys
import time

import click

from prove_it import hosts
from prove_it.base.text import clip
from prove_it.base.worktree import WorkTree
from prove_it.cli.report import show
from prove_it.cli.style import json_option
from prove_it.gate import books, manual

_CLEAR_LINE = "\r\x1b[K"


class Progress:
    """On a terminal, one line that is redrawn. In a log, one line as each check starts."""

    def __init__(self) -> None:
        self.live, self.began = os.isatty(2), time.monotonic()
        self.announced: set[str] = set()

    def __call__(self, running: list[str], finished: int) -> None:
        if self.live:
            done = f"{finished} done, " if running or finished else ""
            line = f"{time.monotonic() - self.began:4.0f} s  {done}running {', '.join(running) or 'verify.sh'}"
            click.echo(_CLEAR_LINE + clip(line, shutil.get_terminal_size().columns - 1), err=True, nl=False)
            return
        for name in (name for name in running if name not in self.announced):
            click.echo(f"running {name}", err=True)
        self.announced.update(running)

    def clear(self) -> None:
        click.echo(_CLEAR_LINE if self.live else "", err=True, nl=False)


@click.command("run")
@json_option
@click.option("--fresh", is_flag=True, help="Run every check, even one whose declared inputs have not changed.")
def command(as_json: bool, fresh: bool) -> None:
    """Run verify.sh as the gate would. Exits 0 if it is green, else 1."""
    progress = Progress()
    try:
        report = manual.run(WorkTree.here(), bool(hosts.agent_shell()), fresh, None if as_json else progress)
    finally:
        progress.clear()
    show(report, as_json)
    sys.exit(0 if report.verdict == books.VERIFIED else 1)
