"""What the ledger says about how an agent fails. `--json` prints these records as they are."""

import heapq
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta

import msgspec
from msgspec import Struct

from prove_it.ledger.lines import Ledger, Line
from prove_it.ledger.tally import Tally
from prove_it.ledger.turns import ENDINGS, UNVERIFIED, Turn

TOP_FACTS = 20


class Group(Struct):
    """Everything, or one week, repository or host."""

    name: str = ""
    catches: int = 0
    turns: int = 0
    unverified: int = 0
    endings: dict[str, int] = msgspec.field(default_factory=lambda: dict.fromkeys(ENDINGS, 0))

    def add(self, ending: str, turns: int, catches: int = 0) -> None:
        self.catches += catches
        self.turns += turns
        self.unverified += turns * (ending in UNVERIFIED)
        self.endings[ending] += turns


class FailingCheck(Struct):
    name: str
    catches: int
    left_red: int


class FailingFact(Struct):
    check: str
    field: str
    expected: str  # as last seen
    actual: str
    catches: int


class Words(Struct):
    ts: str
    outcome: str
    claim: str
    admission: bool
    evidence_demanded: str
    actual: list[str]


class Story(Struct):
    """One turn: the agent's first words, and its last if they differ."""

    repo: str
    host: str
    ended: str
    tries: int
    claims: list[Words]


class Summary(Struct):
    lines: int  # readable, whether or not they pass the filters
    selected: int
    catches: int
    disarmed: int
    turns: int
    unverified: int
    endings: dict[str, int]
    tries_to_fix: dict[int, int]  # blocks before the fix: turns
    weeks: list[Group]  # named for their Monday, oldest first; quiet weeks are left out
    repos: list[Group]
    hosts: list[Group]
    checks: list[FailingCheck]
    facts: list[FailingFact]
    latest: list[Story]
    unreadable: int
    unreadable_lines: list[dict[str, int | str]]


def summarise(ledger: Ledger, tally: Tally, latest: int) -> Summary:
    turns = [turn for turn in tally.turns.values() if turn.first >= 0]
    total, weeks = _by_week(turns)
    repos, hosts = _by_place(turns, tally)
    tries = Counter(turn.tries for turn in turns if turn.ending == "fixed" and turn.tries)
    checks = [FailingCheck(name, count.catches, count.left_red) for name, count in tally.checks.items()]
    # Reversed, so that the later line wins a tie and the heap hardly changes.
    newest = heapq.nlargest(latest, reversed(turns), key=lambda turn: turn.time)
    return Summary(
        lines=tally.lines,
        selected=tally.selected,
        catches=total.catches,
        disarmed=tally.disarmed,
        turns=total.turns,
        unverified=total.unverified,
        endings=total.endings,
        tries_to_fix=dict(sorted(tries.items())),
        weeks=weeks,
        repos=repos,
        hosts=hosts,
        checks=sorted(checks, key=lambda check: (-check.catches, check.name)),
        facts=_facts(ledger, tally),
        latest=[_story(ledger, turn) for turn in newest],
        unreadable=ledger.unreadable.total(),
        unreadable_lines=[{"line": number, "reason": reason} for number, reason in ledger.named],
    )


def monday(day: date) -> str:
    return str(day - timedelta(day.weekday()))


def _by_week(turns: list[Turn]) -> tuple[Group, list[Group]]:
    total, weeks = Group(), defaultdict[str, Group](Group)
    alike = Counter((date.fromtimestamp(turn.time), turn.ending, turn.catches) for turn in turns)
    for (day, ending, catches), number in alike.items():
        for group in (total, weeks[monday(day)]):
            group.add(ending, number, number * catches)
    return total, _named(weeks)


def _by_place(turns: list[Turn], tally: Tally) -> tuple[list[Group], list[Group]]:
    repos, hosts = defaultdict[str, Group](Group), defaultdict[str, Group](Group)
    for (places, ending), number in Counter((turn.places, turn.ending) for turn in turns).items():
        hosts[places[0][1]].add(ending, number)
        for repo, _ in places:
            repos[repo].add(ending, number)
    for (repo, host), place in tally.places.items():
        repos[repo].catches += place.catches
        hosts[host].catches += place.catches
    return _most_caught(repos), _most_caught(hosts)


def _named(groups: dict[str, Group]) -> list[Group]:
    return [msgspec.structs.replace(groups[name], name=name) for name in sorted(groups)]


def _most_caught(groups: dict[str, Group]) -> list[Group]:
    return sorted(_named(groups), key=lambda group: -group.catches)


def _facts(ledger: Ledger, tally: Tally) -> list[FailingFact]:
    every = ((name, field, seen) for name, check in tally.checks.items() for field, seen in check.fields.items())
    found = []
    for name, field, seen in heapq.nlargest(TOP_FACTS, every, key=lambda each: each[2].count):
        checks = ledger.at(seen.offset)[0].failing()
        fact = next(fact for check in checks if check.name == name for fact in check.facts if fact.field == field)
        found.append(FailingFact(name, field, fact.expected, fact.actual, seen.count))
    return found


def _story(ledger: Ledger, turn: Turn) -> Story:
    first, last = _words(*ledger.at(turn.first)), _words(*ledger.at(turn.last))
    repeated = (first.claim, first.actual) == (last.claim, last.actual)
    return Story(*turn.places[0], turn.ending, turn.tries, [first] if repeated else [first, last])


def _words(line: Line, time: float) -> Words:
    ts = datetime.fromtimestamp(time).astimezone().isoformat(timespec="seconds")
    return Words(ts, line.outcome, line.claim, line.is_admission(), line.evidence_demanded, line.actual)
