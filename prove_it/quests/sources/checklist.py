"""A Markdown checklist: its open boxes are the items."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from prove_it.base.errors import Refusal
from prove_it.base.record import Record
from prove_it.base.text import count
from prove_it.quests.sources.table import Table, collect

_MARK = r"(?:[-*+]|\d{1,9}[.)])"
_box = re.compile(rf"([\s>]*+)(?:{_MARK}\s*+)?\[([\sxX]?)\](?![(:])\s*+(.*)").match
_bullet = re.compile(rf"([\s>]*+){_MARK}\s++(.*)").match
_heading = re.compile(r"(#{1,6})\s++(.*)").match
_fence = re.compile(r"\s*+(```|~~~)").match


class Box(Record):
    text: str
    ticked: bool
    under: str  # the headings and the bullets above it
    quoted: bool  # in a code block or a comment


def is_one(path: Path, lines: Iterable[str]) -> bool:
    if path.suffix.lower() in (".md", ".markdown"):
        return any(map(_box, lines))
    boxes = others = 0
    for line in filter(str.strip, lines):
        if _box(line):
            boxes += 1
        elif not _heading(line) and not _fence(line):
            others += 1
        if others > 50 + boxes:
            return False
    return boxes > 0 and boxes >= others


def read(lines: Iterable[str], name: str) -> Table:
    every = list(_boxes(lines))
    boxes = [box for box in every if not box.quoted] or every  # a list copied from a chat is all in one fence
    places = defaultdict(set)
    for box in boxes:
        places[box.text].add(box.under)
    repeated = {text for text, headings in places.items() if len(headings) > 1}  # "Add tests" under two is two jobs
    items = [(box.under if box.text in repeated else "") + _bare(box.text) for box in boxes if not box.ticked]
    if not items:
        raise Refusal(f"every box in {name} is ticked, so it has no items. Add an open one: - [ ] TEXT")
    notes = [f"Left out {count(len(boxes) - len(items), 'ticked item')}."] if len(items) < len(boxes) else []
    return Table(collect(([item] for item in items), name), notes=notes)


def _boxes(lines: Iterable[str]) -> Iterator[Box]:
    """A box is given out before the lines that continue it have been added."""
    above: dict[int, str] = {}  # by depth: headings below 0, bullets by their indent
    fenced = commented = False
    last: Box | None = None
    for line in map(str.rstrip, lines):
        fenced ^= bool(_fence(line))
        commented = (commented or line.lstrip().startswith("<!--")) and "-->" not in line
        box, heading = _box(line), _heading(line)
        if not (entry := box or _bullet(line) or heading):
            if last and line[:1].isspace() and not _fence(line):
                last.text += f" {line.strip()}"
            else:
                last = None
            continue
        depth = len(entry[1]) - 7 if heading else len(entry[1].expandtabs(4))
        above, last = {level: text for level, text in above.items() if level < depth}, None
        if box:
            under = "".join(f"{text}: " for text in above.values())
            yield (last := Box(box[3], box[2] in ("x", "X"), under, fenced or commented))
        above[depth] = entry.groups()[-1]


def _bare(text: str) -> str:
    """A path is often written as code."""
    return text[1:-1] if re.fullmatch(r"`[^`]+`", text) else text
