"""The steps that a piece of shell runs, with its functions, its variables and `sh -c` written out."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from prove_it.syntax import shell
from prove_it.syntax.shell import HARMLESS, Command

FLAGGED = re.compile(r"(?i)\w*(?:fail|status|err|rc|code|bad)\w*\+?=(?:[1-9]|\$\?|true|\$?\(.*)$")
MOST = 2000


@dataclass(frozen=True)
class ShellStep:
    words: tuple[str, ...]
    masked: str = ""  # why its failure would go unnoticed
    conditions: tuple[str, ...] = ()
    label: str = ""  # the NAME of the `check` line that runs it
    options: tuple[str, ...] = ()  # of that line

    def __str__(self) -> str:
        return " ".join(self.words)

    @property
    def fails(self) -> bool:
        """Whether it ends the script badly, or notes a failure for later."""
        is_exit = self.words[0] in ("exit", "return") and self.words[1:2] not in ((), ("0",))
        return is_exit or self.words == ("false",) or bool(FLAGGED.match(self.words[0][:60]))


def steps(text: str, errexit: bool = False) -> list[ShellStep]:
    script = _Script(text.replace("\r\n", "\n"), errexit)
    found = [step for command in script.bodies.get("", []) for step in script.run(command, ShellStep(()), ())]
    # A library's functions are called from elsewhere, and a script that runs its own arguments may call any.
    is_open = not any(step.words[0] != "set" for step in found) or any(
        step.words[0][:2] in ("$@", "$1", "${") for step in found
    )
    for name, body in script.bodies.items():
        if name not in (*script.called, "", "check"):
            is_named = (
                is_open
                or len(re.findall(rf"(?<![\w-]){re.escape(name)}\s*(?:\(\)|$|[\"';)]|EXIT|ERR)", text, re.MULTILINE))
                > 1
            )
            around = ShellStep((), "" if is_named else f"{name} is never called")
            found += [step for command in body for step in script.run(command, around, (name,))]
    return found


def masking(found: list[ShellStep], why: str) -> list[ShellStep]:
    return [replace(step, masked=step.masked or why) for step in found]


class _Script:
    def __init__(self, text: str, errexit: bool) -> None:
        self.text, self.count = text, 0
        self.bodies: dict[str, list[Command]] = {}
        self.called: set[str] = set()
        commands = shell.commands(text, errexit)
        for command in commands:
            self.bodies.setdefault(command.function, []).append(command)
        settings = [one.assignments[0].partition("=") for one in commands if one.assignments and not one.words]
        times = Counter(name for name, _, _ in settings)
        self.variables = {
            name: value for name, _, value in settings if times[name] == 1 and not re.search(r"[$(]", value)
        }
        aliases = (one.words[-1].partition("=") for one in commands if one.words[:1] == ["alias"])
        self.stubs = {name for name, _, body in aliases if body in HARMLESS}
        self.stubs |= {name for name, body in self.bodies.items() if name and all(map(_is_harmless, body))}

    def run(self, command: Command, around: ShellStep, callers: tuple[str, ...]) -> Iterator[ShellStep]:
        self.count += 1
        words = self._expanded([*command.assignments, *command.words])
        if not words or self.count > MOST:
            return
        masked = around.masked or command.masked or self._unread(command)
        step = ShellStep(words, masked, around.conditions + command.conditions, around.label, around.options)
        if command.words[:1] == ["check"] and len(command.words) > 2:
            step = self._declared(step)
        name = next((word for word in step.words if "=" not in word), "")
        if name in self.stubs:
            self.called.add(name)
            yield replace(step, masked=step.masked or f"{name} is redefined to do nothing")
        elif name in self.bodies and name and name not in callers:
            self.called.add(name)
            if len(step.words) > 1:  # it may be a wrapper that runs its arguments
                yield replace(step, words=("env", "-", *step.words[1:]) if self._is_wrapper(name) else step.words)
            for inner in self.bodies[name]:
                yield from self.run(inner, step, (*callers, name))
        elif step.words[-3:-2] in (("sh",), ("bash",)) and re.fullmatch(r"-\w*c", step.words[-2]):
            for one in steps(step.words[-1], errexit="e" in step.words[-2]):
                conditions = step.conditions + one.conditions
                yield replace(step, words=one.words, masked=step.masked or one.masked, conditions=conditions)
        else:
            yield step

    def _declared(self, step: ShellStep) -> ShellStep:
        at = step.words.index("check")
        label, *rest = step.words[at + 1 :]
        start = next((index for index, word in enumerate(rest) if not word.startswith("--")), len(rest))
        masked = step.masked or ("check is redefined to do nothing" if "check" in self.stubs else "")
        return ShellStep(
            (*step.words[:at], *rest[start:]) or (":",), masked, step.conditions, label, tuple(rest[:start])
        )

    def _is_wrapper(self, name: str) -> bool:
        return any(word in ("$@", "$*") for command in self.bodies[name] for word in command.words[:2])

    def _unread(self, command: Command) -> str:
        """As in `pytest || status=$?`, where nothing looks at the status again."""
        following = command.node.next_named_sibling
        kept = re.fullmatch(rb"(\w+)=(?:\$\?|1)", following.text or b"") if following else None
        if kept and not re.search(rf"\b{kept[1].decode()}\b(?!=)", self.text):
            return f"{kept[0].decode()} is never read"
        return ""

    def _expanded(self, words: list[str]) -> tuple[str, ...]:
        """With the variables that the script sets once, to plain text."""
        found = []
        for word in words[:300]:
            value = (
                re.sub(r"\$\{?(\w+)\}?", lambda use: self.variables.get(use[1], use[0]), word) if "$" in word else word
            )
            found += value.split() if word[:1] == "$" and value != word else [value]
        return tuple(found)


def _is_harmless(command: Command) -> bool:
    return not command.words or command.words[0] in HARMLESS or command.words in shell.SUCCEEDS
