"""One host: is the hook wired, does its command work, will the host run it, and has it?"""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from prove_it.base.errors import Refusal
from prove_it.doctor import probe
from prove_it.gate import health
from prove_it.hosts import wiring
from prove_it.hosts.handlers import command_of
from prove_it.hosts.setup import setup
from prove_it.hosts.setup.contract import Note, Setup
from prove_it.hosts.setup.sources import HookSource, find_sources, sources_among
from prove_it.run.limits import Limits


def diagnose(name: str, root: Path) -> list[Note]:
    """Empty if the host is not wired."""
    host = setup(name)
    try:
        sources = find_sources(host, root)
        if not sources:
            return []
        return [
            Note("ok", f"wired in {_paths(sources)}"),
            *_events(host, sources),
            *_timeouts(host, sources),
            *_commands(host, sources, root),
            *host.diagnose(root),
            *_caveats(host),
            _last_fired(name, root, f" If you do not use it: prove-it uninstall --host {name}"),
        ]
    except Refusal as error:
        return [Note("fault", str(error))]


def diagnose_unwired(name: str, root: Path) -> list[Note]:
    """A host that is present may run another's hooks. Nobody asked for that, so nothing here is a fault."""
    host = setup(name)
    try:
        sources = sources_among(host, host.borrowed_files(root))
        if not sources:
            return [Note("warning", "present, but not wired", _rewire(host))]
        obstacles = [replace(note, level="warning") for note in host.diagnose(root) if note.level != "ok"]
    except Refusal as error:
        return [Note("warning", str(error))]
    return [Note("ok", f"it runs the hooks in {_paths(sources)}"), *obstacles, *_caveats(host), _last_fired(name, root)]


def _paths(sources: list[HookSource]) -> str:
    return ", ".join(str(source.path) for source in sources)


def _rewire(host: Setup) -> str:
    return f"Run: prove-it init --host {host.row.name}"


def _caveats(host: Setup) -> list[Note]:
    return [Note("warning", caveat) for caveat in wiring.caveats(host)]


def _events(host: Setup, sources: list[HookSource]) -> Iterator[Note]:
    missing = [event for event in host.timeouts if not any(event in source.handlers for source in sources)]
    everywhere = any(source.path == host.user_file() for source in sources)
    fix = _rewire(host) + (" --user" if everywhere else "")
    if host.row.stop_event in missing:
        yield Note("fault", f"no hook for {', '.join(missing)}", fix)
    elif missing:
        yield Note("warning", f"no hook for {', '.join(missing)}, so some work can go unseen", fix)


def _timeouts(host: Setup, sources: list[HookSource]) -> Iterator[Note]:
    deadline = Limits.from_environment().timeout
    for source in sources:
        for handler in source.handlers.get(host.row.stop_event, ()):
            given = handler.get("timeoutSec", handler.get("timeout"))
            seconds = host.row.seconds(given) if isinstance(given, int | float) else host.default_timeout
            if seconds <= deadline:
                text = f"the timeout in {source.path} is {seconds:g} s, but a run may take {deadline:g} s"
                yield Note("fault", text, "Upgrade the plugin." if source.variables else _rewire(host))
            if handler.get("async"):
                yield Note("fault", f"the hook in {source.path} is async, so it cannot block", _rewire(host))


def _commands(host: Setup, sources: list[HookSource], root: Path) -> Iterator[Note]:
    stop = host.row.stop_event
    by_command = {command_of(handler): source for source in sources for handler in source.handlers.get(stop, ())}
    for command, source in by_command.items():
        what = "the plugin's command" if source.variables else "the installed command"
        if cause := probe.failure(command, host.row.name, root, source.variables):
            yield Note("fault", f"{what} did not block a failing verify.sh: {cause}", _rewire(host))
        else:
            yield Note("ok", f"{what} blocks a failing verify.sh")


def _last_fired(name: str, root: Path, way_out: str = "") -> Note:
    when = health.last_fired(str(root)).get(name)
    if not when:
        fix = f"Give the agent a prompt, then run doctor again.{way_out}"
        return Note("warning", "the hook has never fired here", fix)
    return Note("ok", f"the hook last fired at {time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(when))}")
