"""Follow a call into the script or task that it runs."""

import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from prove_it.rules import paths
from prove_it.rules.commands import programs
from prove_it.rules.commands.programs import Invocation
from prove_it.rules.commands.tasks import tasks
from prove_it.syntax.documents import Unparsable

Place = tuple[str, str]  # a file, and a task in it
Read = Callable[[str], str]
TASK_FILES = {"make": ("Makefile", "makefile", "GNUmakefile", "justfile", "Justfile"), "npm": ("package.json",)}


def target(call: Invocation, caller: str, read: Read) -> Place | None:
    runner, _, task = call.program.partition(" ")
    if runner in TASK_FILES:
        candidates = [(file, task) for file in TASK_FILES[runner]]
    else:  # a script, perhaps below a folder that a variable names
        candidates = [(re.sub(r"^\$(?:\w+|.*[})])/", "", call.program), "")]
    for file, name in candidates:
        for path in dict.fromkeys((posixpath.normpath(posixpath.join(posixpath.dirname(caller), file)), file)):
            if paths.is_task_file(path) and not path.startswith(("..", "/")):
                with suppress(Unparsable):
                    found = tasks(path, read(path))
                    if name in found or (runner == "make" and not name and found):
                        return path, name if name in found else next(iter(found))
    return None


def followed(call: Invocation, caller: str, read: Read, seen: set[Place]) -> Iterator[Invocation]:
    """The calls that do the work. The places that it passes through are added to `seen`."""
    place = target(call, caller, read)
    if not place or paths.is_check_program(place[0]):
        seen.update(filter(None, [place]))
        yield call
    elif place not in seen and len(seen) < 200:
        seen.add(place)
        for step in tasks(place[0], read(place[0]))[place[1]]:
            outer = call.step
            inner = replace(outer, words=step.words, masked=outer.masked or step.masked)
            yield from followed(programs.call(inner), place[0], read, seen)
