"""`prove-it hook`, for the help text. The entry point sends real calls straight to the hook, without click."""

import click

from prove_it import hook, hosts


@click.command("hook")
@click.argument("host", type=click.Choice([*hosts.NAMES, hosts.PLUGIN]))
def command(host: str) -> None:
    """Answer one event from a host, given as JSON on stdin. `init` wires this in."""
    hook.main([host])
