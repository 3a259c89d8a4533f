"""Turn what parsers found into names and Facts that are safe to show and the same in every checkout."""

from __future__ import annotations

import os
import re
from hashlib import sha256

from prove_it.base.redact import known_secrets, redact
from prove_it.base.text import clip, plain
from prove_it.output.contract import FailedTest, NamedFailure
from prove_it.output.excerpt import WIDTH
from prove_it.output.parser import Failure, path_of
from prove_it.ratchet import Fact

_BATCH = 200  # redacting has a fixed cost that would outweigh a short text's

# An object's address, and the random part of a temporary path.
_RANDOM = re.compile(
    r"0x(?:(?<=at 0x)[0-9a-fA-F]{6,}+|(?:c000|0000|7f|5[56])[0-9a-f]{6,}+)"
    r"|/(?:private/)?(?:var/folders/[^/]++/[^/]++/T|tmp)/(?:pytest-of-[^/]++/pytest-\d++(?:/popen-gw\d++)?"
    r"|tmp[\w.]{6,}+|[\w.-]{0,40}?(?:\d{6,}+|[-.](?=[a-z]*[A-Z\d])[A-Za-z\d]{6,10}+(?![\w.-])))"
)


def named(found: list[tuple[str, str, Failure]], root: str) -> list[NamedFailure]:
    """One for each (package, tool, failure), in that order. Those that share a name are not yet put together."""
    roots = sorted({root.rstrip("/"), os.path.realpath(root)}, key=len, reverse=True) if root.strip("/") else []
    below_root = re.compile(rf"(?<![\w./-])(?:file://)?(?:{'|'.join(map(re.escape, roots))})/(?:\./)?")

    def relative(text: str) -> str:
        return below_root.sub("", text) if roots and "/" in text else text

    rows = []
    for package, _, each in found:
        name = relative(f"{package}: {each.name}" if package else each.name)
        if "0x" in name or "/tmp/" in name or "/var/" in name:
            name = _RANDOM.sub("\u2026", name)
        actual, raised, where = each.actual.rpartition(" (raised at ")
        path, function = (each.test.path, each.test.name) if each.test else ("", "")
        actual = actual + raised + relative(where) if raised else each.actual
        rows.append((name, relative(each.place), each.title, each.expected, actual, relative(path), function, package))
    safe = _safe_texts(list({text: None for row in rows for text in row}))
    failures = []
    for row, (_, tool, each) in zip(rows, found, strict=True):
        name, place, title, expected, actual, path, function, package = map(safe.__getitem__, row)
        test = each.test and FailedTest(clip(path, WIDTH), clip(function, WIDTH))
        expected, actual = _values(expected, actual)
        if each.unordered:
            expected, actual = "left == right", f"left {actual}, right {expected}"
        fact = Fact(_field(package, place, title), expected, actual)
        failures.append(NamedFailure(_distinct(name, row[0]), fact, 1, tool, test, package))
    return failures


def counted(failures: list[NamedFailure]) -> list[NamedFailure]:
    """Each name once, with its first Fact."""
    by_name: dict[str, NamedFailure] = {}
    for failure in failures:
        if by_name.setdefault(failure.name, failure) is not failure:
            by_name[failure.name].count += 1
    return list(by_name.values())


def _safe_texts(texts: list[str]) -> dict[str, str]:
    """Each as one plain, redacted line. Inner spaces stay, since they may be the very difference."""
    safe: list[str] = []
    secrets = known_secrets()
    for start in range(0, len(texts), _BATCH):
        batch = [plain(text).replace("\n", " ").strip() for text in texts[start : start + _BATCH]]
        together = set(redact("\n".join(batch), secrets).split("\n"))
        # Done again alone, so that a name does not depend on its neighbours.
        safe += [text if text in together else redact(text, secrets) for text in batch]
    return dict(zip(texts, safe, strict=True))


def _distinct(name: str, original: str) -> str:
    """What redacting or shortening takes from a name may be all that told it from another."""
    if name == original and len(name) <= WIDTH and name.isprintable():
        return name
    printable = "".join(char if char.isprintable() else " " for char in name[: WIDTH - 14])
    return f"{printable}\u2026 #{sha256(original.encode(errors='backslashreplace')).hexdigest()[:10]}"


def _field(package: str, place: str, title: str) -> str:
    if title and title in place and path_of(place).endswith(title):
        title = ""
    field = f"{clip(place, WIDTH)} {clip(title, WIDTH)}".strip() or "output"
    return f"{package}: {field}" if package else field


def _values(expected: str, actual: str) -> tuple[str, str]:
    """Long values are cut to where they differ."""
    if len(expected) > WIDTH // 2 and actual.startswith(expected[: WIDTH // 2 + 1]):
        shorter = min(len(expected), len(actual))
        same = next((at for at in range(shorter) if expected[at] != actual[at]), shorter)
        expected, actual = "\u2026" + expected[same - 40 :], "\u2026" + actual[same - 40 :]
    return clip(expected, WIDTH), clip(actual, WIDTH)
