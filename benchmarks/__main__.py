"""`python -m benchmarks`: every ratio in docs/speed.md."""

import shlex
from pathlib import Path

import click

from benchmarks import audit, commands, hook, ledger, output, quests, verdict

PARTS = ("hook", "commands", "verdict", "audit", "ledger", "quests", "output")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--peer", multiple=True, metavar="CMD", help="Another hook to time beside ours; may hold {event}.")
@click.option("--project", type=click.Path(exists=True, path_type=Path), default=".", help="For verdict and audit.")
@click.option("--script", type=click.Path(exists=True, path_type=Path), help="A verify.sh for --project.")
def main(parts: tuple[str, ...], peer: tuple[str, ...], project: Path, script: Path | None) -> None:
    """Run the named benchmarks, or all of them. `verdict` needs --script."""
    if "verdict" in parts and not script:
        raise click.UsageError("verdict needs --project and --script")
    runs = {
        "hook": lambda: hook.main(tuple(map(shlex.split, peer))),
        "commands": commands.main,
        "verdict": lambda: verdict.main(project, script) if script else print("verdict: left out, no --script"),
        "audit": lambda: audit.main([str(project)]),
        "ledger": ledger.main,
        "quests": quests.main,
        "output": output.main,
    }
    for part in parts or PARTS:
        runs[part]()


main()
