"""`prove-it quest`: the group of commands for quest lists."""

import click

from prove_it.cli import LazyGroup

COMMANDS = ("scan", "next", "submit", "status", "export", "review", "recheck", "rules", "calibrate", "confirm", "drop")


@click.group("quest", cls=LazyGroup, package=__name__, names=COMMANDS)
def command() -> None:
    """Work through a long list, with a gate that decides when each item is done."""
