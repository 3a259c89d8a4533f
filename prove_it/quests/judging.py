"""Put one submission to a list's gate and reviewers. Nothing is stored here."""

from __future__ import annotations

from pathlib import Path

from prove_it.base.errors import Refusal
from prove_it.base.text import clip, plain
from prove_it.quests import pins
from prove_it.quests.gates import built_in
from prove_it.quests.gates.command import CommandGate
from prove_it.quests.gates.contract import CONTENT, FILE, Context, Gate, Item, Submission, Verdict, without_path
from prove_it.quests.process import commands_end_with_us
from prove_it.quests.records import Quest, QuestList
from prove_it.quests.validation import FIELDS, MAX_VALUE, validated
from prove_it.ratchet import PASS, REVIEW, Fact

REVIEWERS = "reviewers"  # the rule behind a verdict that reviewers gave
GENERAL_QUESTION = "Does the submission do what the brief asks for this item?"
MAX_FACTS = 20
FACT_WIDTH = 1000


class Objection(Verdict):
    """A REVIEW that comes from the reviewers, not from the gate."""


def gate_of(quests: QuestList, root: Path) -> Gate:
    terms = quests.terms
    return built_in(terms.gate) if terms.gate else CommandGate(terms.command, root / quests.directory)


def new_submission(fields: dict[str, str], file: Path | None, cwd: Path) -> Submission:
    if file and {FILE, CONTENT} & set(fields):
        raise Refusal(f"--file sets the fields {FILE} and {CONTENT} itself. Give one or the other")
    fields = fields | ({FILE: str(file.absolute()), CONTENT: read_text(file)} if file else {})
    complaint = "this submission is malformed ({}). Give KEY=VALUE in UTF-8, with a key of letters, digits, _ . or -"
    return Submission(validated(FIELDS, fields, complaint), cwd)


def read_text(file: Path) -> str:
    try:
        with file.open(encoding="utf-8-sig") as stream:
            text = stream.read(MAX_VALUE + 1)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Refusal(f"{file} is not UTF-8 text. Save it as that, or hand the gate its path as KEY=PATH")
    if len(text) > MAX_VALUE:
        raise Refusal(f"{file} has more than {MAX_VALUE:,} characters. Hand the gate its path as KEY=PATH")
    return text


def item_of(quest: Quest) -> Item:
    return Item(quest.item, quest.columns, quest.data)


class Judge:
    """Raises Refusal whenever it could not check: that is neither a pass nor a failure."""

    def __init__(self, quests: QuestList, root: str) -> None:
        self.quests, self.root = quests, Path(root)
        pins.require_unchanged(quests, self.root)
        self.gate = gate_of(quests, self.root)

    def stored(self, quest: Quest) -> Submission:
        if quest.answer is None:
            raise Refusal(f"quest {quest.id} is {quest.progress.state}, but no submission is on record for it")
        return Submission(quest.answer, self.root / quest.cwd)

    @commands_end_with_us()
    def check(self, item: Item, submission: Submission) -> Verdict:
        """The deterministic gate alone."""
        guide = self.quests.guide
        if missing := [name for name in guide["required"] if name not in submission.fields]:
            wanted = ", ".join("--file" if name == CONTENT else f"{name}=" for name in missing)
            raise Refusal(f"the submission lacks {wanted}. No try was spent. After the id, give: {guide['usage']}")
        verdict = self.gate.check(item, submission, Context(self.root, self.quests.options, self.quests.terms.timeout))
        pins.require_unchanged(self.quests, self.root)  # it may have been swapped while it ran
        return verdict.replace(facts=_bounded(verdict.facts))

    @commands_end_with_us()
    def check_and_review(self, item: Item, submission: Submission) -> Verdict:
        """Reviewers see only what the gate has passed, and all they can do is ask for a review."""
        verdict, guide = self.check(item, submission), self.quests.guide
        if verdict.verdict != PASS or not self.quests.terms.reviewers:
            return verdict
        from prove_it.quests.reviewers import objections

        request = {
            "item": {"text": item.text, "columns": item.columns} if item.columns else item.text,
            "brief": guide["prompt"] if guide["brief"] is None else guide["brief"],
            "questions": guide["questions"] or [GENERAL_QUESTION],
            "submission": without_path(submission.fields),
        }
        issues = objections(self.quests.terms.reviewers, request, self.root / self.quests.directory)
        facts = [Fact(REVIEWERS, "no objection", issue) for issue in issues]
        return Objection(REVIEW, _bounded(facts), REVIEWERS) if issues else verdict


def _bounded(facts: list[Fact]) -> list[Fact]:
    kept = [Fact(*(clip(plain(part), FACT_WIDTH) for part in vars(fact).values())) for fact in facts[:MAX_FACTS]]
    if len(facts) > MAX_FACTS:
        kept.append(Fact("further facts", "none", f"{len(facts) - MAX_FACTS} more, not shown"))
    return kept
