"""One submission, from the gate's verdict to the ratchet."""

from __future__ import annotations

from prove_it.base.errors import Refusal
from prove_it.base.record import Record
from prove_it.quests import leases
from prove_it.quests.gates.contract import Submission, Verdict
from prove_it.quests.judging import Judge, Objection, item_of
from prove_it.quests.place import portable
from prove_it.quests.records import Quest, QuestList, Worker
from prove_it.quests.store import Store
from prove_it.ratchet import FAIL, PASS, TODO, advance


class Receipt(Record):
    verdict: Verdict
    quest: Quest
    quests: QuestList
    worker: Worker  # named as on the quest's lease
    counts: dict[str, int]


def submit(store: Store, quest_id: int, submission: Submission, worker: Worker) -> Receipt:
    quest = store.quest(quest_id)
    advance(quest.progress, PASS, [])  # a settled quest is refused before its gate runs
    quests = store.one_list(quest.list_name)
    verdict = Judge(quests, store.root).check_and_review(item_of(quest), submission)
    with store.writing():  # the gate ran unlocked, so read everything again
        quest = store.quest(quest_id)
        require_same_gate(store, quests)
        worker = worker.replace(name=leases.worker_name(store, quest_id))
        quest, verdict = _apply(quest, verdict, quests)
        leases.engage(store, quests.name, worker)
        if quest.progress.state == TODO:
            leases.renew(store, quest_id)
        else:
            leases.credit_progress(store, quest_id, worker)
        store.save(quest.replace(answer=submission.fields, cwd=portable(submission.cwd, store.root)))
        return Receipt(verdict, quest, quests, worker, store.counts(quests.name))


def require_same_gate(store: Store, before: QuestList) -> None:
    now = store.one_list(before.name)
    if (now.terms, now.options, now.pins) != (before.terms, before.options, before.pins):
        raise Refusal("a person changed the gate while it ran. Nothing changed; run the same command again")


def _apply(quest: Quest, verdict: Verdict, quests: QuestList) -> tuple[Quest, Verdict]:
    progress = advance(quest.progress, verdict.verdict, verdict.facts, quests.terms.tries)
    if isinstance(verdict, Objection) and not quest.objected:
        sent_back = quest.progress.replace(facts=verdict.facts)  # once, and at no try
        return quest.replace(progress=sent_back, objected=True), verdict.replace(verdict=FAIL)
    return quest.replace(progress=progress), verdict
