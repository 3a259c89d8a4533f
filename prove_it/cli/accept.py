"""`prove-it accept`."""

import click

from prove_it import hosts
from prove_it.base.errors import Refusal
from prove_it.base.text import one_line
from prove_it.gate import manual
from prove_it.gate.worktree import WorkTree


@click.command("accept")
def command() -> None:
    """Accept the open findings, or a removed verify.sh. For people only."""
    if hosts.agent_shell():
        raise Refusal(
            "only a person may accept, and this is an agent's shell; run `prove-it accept` in your own terminal"
        )
    findings, removed = manual.accept(WorkTree.here())
    for finding in findings:
        click.echo(f"Accepted {one_line(str(finding), 600)}")
    if removed:
        click.echo("Accepted that verify.sh is gone. This repository is no longer gated.")
    if not findings and not removed:
        click.echo("There is nothing to accept.")
