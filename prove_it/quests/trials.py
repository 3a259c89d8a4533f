"""Run a gate without changing anything: again on stored passes, or on samples whose right verdict is known."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from prove_it.base.errors import Refusal
from prove_it.base.record import Record
from prove_it.quests.gates.contract import Item, Submission, Verdict
from prove_it.quests.judging import Judge, item_of, new_submission, read_text
from prove_it.quests.records import Quest
from prove_it.quests.sources.folder import visible_files
from prove_it.quests.store import Store
from prove_it.quests.validation import SAMPLE, validated
from prove_it.ratchet import PASS, REVIEW, Fact

UNCHECKED = "UNCHECKED"  # the gate was broken: neither a pass nor a failure


class Sample(Record):
    name: str
    good: bool
    item: Item
    submission: Submission


def recheck(judge: Judge, quest: Quest) -> Verdict:
    verdict = _attempt(lambda: judge.check(item_of(quest), judge.stored(quest)))
    # A person has already ruled on this very doubt.
    if verdict.verdict == REVIEW and quest.settled_by.startswith("accepted") and verdict.facts == quest.progress.facts:
        return Verdict(PASS)
    return verdict


def try_sample(judge: Judge, sample: Sample) -> Verdict:
    return _attempt(lambda: judge.check_and_review(sample.item, sample.submission))


def _attempt(check: Callable[[], Verdict]) -> Verdict:
    try:
        return check()
    except Refusal as error:
        return Verdict(UNCHECKED, [Fact("gate", "a verdict", str(error))])


def samples(folder: Path, store: Store, name: str) -> list[Sample]:
    """Every file is a known-good sample, except those under bad/."""
    if not (files := visible_files(folder, "**/*")):
        raise Refusal(
            f"{folder} holds no samples. Put known-good ones in {folder}/good, and any bad ones in {folder}/bad"
        )
    return [_sample(file, file.relative_to(folder), store, name) for file in files]


def _sample(file: Path, relative: Path, store: Store, name: str) -> Sample:
    text = read_text(file)
    if file.suffix.lower() == ".json" and '"submission"' in text:
        complaint = f'{file} is no sample ({{}}). Write it as {{"item": "...", "submission": {{"KEY": "VALUE"}}}}'
        given = validated(SAMPLE, text, complaint)
        names, submission = [given["item"]], new_submission(given["submission"], None, Path.cwd())
    else:
        given, names, submission = {}, [file.stem, file.name], new_submission({}, file, Path.cwd())
    known = [quest for text in names if (quest := store.quest_for(name, text))]
    item = item_of(known[0]) if known else Item(names[0])
    bad = len(relative.parts) > 1 and relative.parts[0].lower() in ("bad", "known-bad", "known_bad")
    return Sample(str(relative), not bad, item.replace(columns=given.get("columns", item.columns)), submission)
