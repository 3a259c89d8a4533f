"""`prove-it uninstall`."""

from pathlib import Path

import click

from prove_it.base.text import plain
from prove_it.base.worktree import find_root
from prove_it.hosts import NAMES, wiring
from prove_it.push import install as push

GIT = "git"


@click.command("uninstall")
@click.argument("directory", metavar="[DIR]", default=".", type=click.Path(exists=True, file_okay=False))
@click.option(
    "--host", "hosts", multiple=True, type=click.Choice([*NAMES, GIT]), help="Only this host. Repeat for more."
)
@click.option("--user", is_flag=True, help="From your own settings, where `init --user` put them.")
def command(directory: str, hosts: tuple[str, ...], user: bool) -> None:
    """Remove prove-it's hooks from the hosts' settings. verify.sh and all other settings stay."""
    root = Path(find_root(directory) or directory).resolve()
    names = [name for name in NAMES if name in hosts or not hosts]
    unwired = [host for host in wiring.uninstall(root, names, user) if host.changed]
    for host in unwired:
        click.echo(plain(f"{host.title}: removed the hooks from {', '.join(map(str, host.paths))}"))
        click.echo(plain(f"  Backup: {', '.join(map(str, host.backups))}"))
    hook = push.remove(root) if not user and (GIT in hosts or not hosts) else None
    if hook:
        click.echo(plain(f"git: removed the pre-push gate from {hook}"))
    if not unwired and not hook:
        click.echo("No hook to remove in " + ("your own settings." if user else plain(f"{root}.")))
    for title, path in wiring.remaining(root, names):
        click.echo(plain(f"{title} still calls prove-it from {path}"))
