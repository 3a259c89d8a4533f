"""`prove-it accept`."""

import click

from prove_it.base.text import one_line
from prove_it.base.worktree import WorkTree
from prove_it.cli.quest.shared import require_person
from prove_it.gate import manual


@click.command("accept")
def command() -> None:
    """Accept the open findings, or a removed verify.sh. For people only."""
    require_person("accept findings")
    findings, removed = manual.accept(WorkTree.here())
    for finding in findings:
        click.echo(f"Accepted {one_line(str(finding), 600)}")
    if removed:
        click.echo("Accepted that verify.sh is gone. This repository is no longer gated.")
    if not findings and not removed:
        click.echo("There is nothing to accept.")
