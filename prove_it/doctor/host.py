"""One host: is the hook wired, does its command work, will the host run it, and has it?"""

import time
from collections.abc import Iterator
from pathlib import Path

from prove_it.base.errors import Refusal
from prove_it.doctor import probe
from prove_it.gate import health
from prove_it.hosts.setup import setup
from prove_it.hosts.setup.contract import Note, Setup
from prove_it.hosts.setup.sources import Source, find_sources
from prove_it.run.limits import Limits


def diagnose(name: str, root: Path) -> list[Note]:
    """Empty if the host is not wired."""
    host, rewire = setup(name), f"Run: prove-it init --host {name}"
    try:
        sources = find_sources(host, root)
        if not sources:
            return []
        return [
            Note("ok", f"wired in {', '.join(str(source.path) for source in sources)}"),
            *_events(host, sources, rewire),
            *_commands(host, sources, root, rewire),
            *host.diagnose(root),
            _last_fired(name, root),
        ]
    except Refusal as error:
        return [Note("fault", str(error))]


def _events(host: Setup, sources: list[Source], rewire: str) -> Iterator[Note]:
    missing = [event for event in host.TIMEOUTS if not any(event in source.handlers for source in sources)]
    if missing:
        yield Note("fault" if host.STOP_EVENT in missing else "warning", f"no hook for {', '.join(missing)}", rewire)
    deadline = Limits.from_environment().timeout
    for source in sources:
        for handler in source.handlers.get(host.STOP_EVENT, ()):
            given = handler.get("timeout")
            seconds = given / host.UNITS_PER_SECOND if isinstance(given, int | float) else host.DEFAULT_TIMEOUT
            if seconds <= deadline:
                text = f"the timeout in {source.path} is {seconds:g} s, but a run may take {deadline:g} s"
                yield Note("fault", text, rewire)
            if handler.get("async"):
                yield Note("fault", f"the hook in {source.path} is async, so it cannot block", rewire)


def _commands(host: Setup, sources: list[Source], root: Path, rewire: str) -> Iterator[Note]:
    distinct = {handler["command"]: each for each in sources for handler in each.handlers.get(host.STOP_EVENT, ())}
    for command, source in distinct.items():
        what = "the plugin's command" if source.variables else "the installed command"
        if cause := probe.failure(command, host.STOP_EVENT, root, source.variables):
            yield Note("fault", f"{what} did not block a failing verify.sh: {cause}", rewire)
        else:
            yield Note("ok", f"{what} blocks a failing verify.sh")


def _last_fired(name: str, root: Path) -> Note:
    when = health.last_fired(str(root)).get(name)
    if not when:
        fix = f"Give the agent a prompt, then run doctor again. If you do not use it: prove-it uninstall --host {name}"
        return Note("warning", "the hook has never fired here", fix)
    return Note("ok", f"the hook last fired at {time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(when))}")
