"""`prove-it init`."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click

from prove_it.base.text import count, one_line, plain
from prove_it.doctor import probe
from prove_it.hosts import NAMES, wiring
from prove_it.starter import repository, script

# -P: a module in the user's project must not stand in for one of ours.
PROVE_IT = (sys.executable, "-P", "-m", "prove_it")
COMMIT = "Commit verify.sh. To share the gate, commit the new host settings too, but not settings.local.json."


@click.command("init")
@click.argument(
    "directory", metavar="[DIR]", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--host", "hosts", multiple=True, type=click.Choice(NAMES), help="Wire this host, not those found. Repeat for more."
)
@click.option("--user", is_flag=True, help="Wire your own settings, for every repository that has a verify.sh.")
@click.option("--convert", is_flag=True, help="Apply the proposed `check` lines to an existing verify.sh.")
def command(directory: Path, hosts: tuple[str, ...], user: bool, convert: bool) -> None:
    """Arm a repository: write verify.sh, wire the hosts, and show a pass and a block.

    An existing verify.sh is kept. Running init again is safe.
    """
    root = repository.root_of(directory)
    planned = script.plan(root, convert)
    wired = wiring.install(root, list(dict.fromkeys(hosts)) or wiring.detect(root), user)
    steps = _create(planned) if isinstance(planned, script.New) else _keep(planned, convert)
    steps += _show_wiring(wired, root)
    repairs, blocks = _show_run(root), _show_block(wired, root)
    _say("\nNext:")
    for number, step in enumerate([*_way_there(root), *repairs, *steps], 1):
        _say(f"  {number}. {step}")
    sys.exit(0 if blocks else 1)


def _say(text: str) -> None:
    click.echo(plain(text))


def _way_there(root: Path) -> list[str]:
    """The other steps call prove-it by name, in the project. Init may have been run from a clone with its own gate."""
    steps = [] if Path.cwd().is_relative_to(root.resolve()) else [f"Go to the project: cd {shlex.quote(str(root))}"]
    if not shutil.which("prove-it"):
        folders = (Path.home() / ".local/bin", Path(sys.executable).parent)
        found = [folder for folder in folders if (folder / "prove-it").exists()][:1]
        steps += [f'Put prove-it on your PATH: export PATH={shlex.quote(str(folder))}:"$PATH"' for folder in found]
    return steps


def _create(new: script.New) -> list[str]:
    """Each of these returns what is left for the user to do."""
    new.write()
    _say(f"Wrote {new.path}, with only the whitespace check on.")
    for stack in new.stacks:
        _say(f"  Found {stack.name} ({stack.tool}): {', '.join(stack.checks) or 'no checks'}")
        if program := stack.missing_program():
            _say(f"    {program} is not on PATH. Install it, or change these commands in verify.sh.")
    if new.untidy:
        _say(
            f"  Exempt from it, as untidy already: {count(len(new.untidy), 'path')} ({one_line(' '.join(new.untidy))})"
        )
    how = "Uncomment the checks that you want in" if any(s.checks for s in new.stacks) else "Add your checks to"
    return [f"{how} verify.sh, and try them: prove-it run", COMMIT]


def _keep(existing: script.Existing, convert: bool) -> list[str]:
    if existing.proposal and convert:
        existing.write()
        _say(f"Converted {existing.path}:\n\n{existing.diff()}\n")
        return [COMMIT]
    _say(f"Kept {existing.path}, which already exists.")
    if existing.obstacle:
        _say(f"  It counts as one check. No conversion to `check` lines is proposed, because {existing.obstacle}.")
    if not existing.proposal:
        return []
    _say(
        f"  It counts as one check. With named checks, an agent would see every failure at once:\n\n{existing.diff()}\n"
    )
    return ["If you want the change above, run init again with --convert."]


def _show_wiring(wired: list[wiring.Wired], root: Path) -> list[str]:
    if not wired:
        _say("No host was found, so no hook is wired and the gate will not fire yet.")
        return [f"Wire your agent: prove-it init --host {'|'.join(NAMES)}"]
    for host in wired:
        paths = ", ".join(str(path.relative_to(root) if path.is_relative_to(root) else path) for path in host.paths)
        _say(f"{host.title}: {'wired' if host.changed else 'already wired'} in {paths}")
        for backup in host.backups:
            _say(f"  Backup: {backup}")
    return [*(step for host in wired for step in host.next_steps), "See that the gate will fire: prove-it doctor"]


def _show_run(root: Path) -> list[str]:
    if not os.access(root / "verify.sh", os.X_OK):
        _say("\nverify.sh is not executable, so the gate is NOT armed.")
        return ["Arm it: chmod +x verify.sh"]
    _say("\n$ prove-it run")
    if subprocess.run([*PROVE_IT, "run"], cwd=root, stdin=subprocess.DEVNULL).returncode == 0:
        _say("verify.sh passes, so an agent may end its turn.")
        return []
    _say("verify.sh is red now. Until it passes, every turn that edits a file is sent back.")
    return ["Get verify.sh to pass: prove-it run"]


def _show_block(wired: list[wiring.Wired], root: Path) -> bool:
    _say("\nA stop in a scratch repository whose verify.sh fails:")
    hooks = {host.title: (host.command, host.host) for host in wired}
    hooks = hooks or {"prove-it hook": (shlex.join([*PROVE_IT, "hook", NAMES[0]]), NAMES[0])}
    causes = {title: probe.failure(hook, name, root, {}) for title, (hook, name) in hooks.items()}
    for title, cause in causes.items():
        _say(f"  {title}: " + (f"NOT blocked ({cause}). Run: prove-it doctor" if cause else "blocked, and sent back"))
    return not any(causes.values())
