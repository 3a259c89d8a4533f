"""What a gate may ask about the other quests of its list. Most gates never do, so each answer opens the store anew."""

from __future__ import annotations

import json

from prove_it.base.record import Record
from prove_it.quests.gates.contract import Doubt
from prove_it.quests.store import open_store
from prove_it.ratchet import Fact


class Neighbours(Record):
    root: str
    name: str
    item: str

    def passed_with(self, field: str, value: str) -> list[str]:
        wanted = value.strip().casefold()
        query = "SELECT item, answer FROM quests WHERE list = ? AND state = 'PASS' AND settled_by = '' AND item != ?"
        with open_store(self.root) as store:
            answers = ((item, json.loads(text) or {}) for item, text in store.db.execute(query, (self.name, self.item)))
            return [item for item, answer in answers if answer.get(field, "").strip().casefold() == wanted]

    def items_among(self, texts: list[str]) -> set[str]:
        if not texts:
            return set()
        query = "SELECT 1 FROM quests WHERE list = ? AND item = ?"
        with open_store(self.root) as store:
            return {
                text for text in texts if text.isprintable() and store.db.execute(query, (self.name, text)).fetchone()
            }

    def doubts(self) -> list[Doubt]:
        query = "SELECT item, facts, state FROM quests WHERE list = ? AND (state = 'REVIEW' OR settled_by != '')"
        with open_store(self.root) as store:
            return [
                Doubt(item, Fact(**fact), accepted=state == "PASS")
                for item, facts, state in store.db.execute(query, (self.name,))
                for fact in json.loads(facts)
            ]
