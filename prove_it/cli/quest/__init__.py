"""`prove-it quest`: the group of commands for quest lists."""

import os

import click

from prove_it.cli import LazyGroup
from prove_it.quests import place

COMMANDS = (
    *("scan", "run", "next", "submit", "skip", "defer", "status", "export", "review", "reopen", "remove"),
    *("recheck", "rules", "calibrate", "confirm", "drop"),
)


@click.group("quest", cls=LazyGroup, package=__name__, names=COMMANDS)
def command() -> None:
    """Work through a long list, with a gate that decides when each item is done."""
    click.get_current_context().call_on_close(lambda: place.note(os.getcwd()))
