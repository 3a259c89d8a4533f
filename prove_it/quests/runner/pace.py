"""What the workers share: the limits, the waits, and why the run is stopping."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable

from prove_it.base.text import count
from prove_it.quests.runner.plan import Plan
from prove_it.quests.wording import duration

FIRST_WAIT, LONGEST_WAIT = 5, 900  # seconds; it doubles while a rate limit lasts
SET_ASIDE_IN_A_ROW = 5  # more than these, and one for each job, is no longer the items' fault


class Pace:
    def __init__(self, plan: Plan, say: Callable[[str], None]) -> None:
        self.plan, self.say, self.began = plan, say, time.monotonic()
        self.cost: float | None = None
        self.settled = 0
        self.running: dict[str, str] = {}  # each busy worker's item
        self.set_aside: dict[int, str] = {}  # the quests that could not be tried, and why
        self.failure = ""  # why nothing more can be done
        self._started: set[int] = set()
        self._streak, self._wait, self._wait_until = 0, 0, 0.0
        self._lock, self._failed = threading.Lock(), threading.Event()

    def seconds(self) -> float:
        return time.monotonic() - self.began

    def seconds_allowed(self) -> float:
        return (self.plan.max_seconds or math.inf) - self.seconds()

    def stop_cause(self) -> str:
        """Why no further agent may start; empty if one may."""
        if self.failure:
            return self.failure
        if self.seconds_allowed() <= 0:
            return "--max-time is used up"
        if self.plan.max_cost and (self.cost or 0) >= self.plan.max_cost:
            return "--max-cost is used up"
        return ""

    def is_full(self) -> bool:
        return len(self._started) >= (self.plan.limit or math.inf)

    def admit(self, quest_id: int) -> bool:
        """Count a quest towards --limit. False if that leaves no room for it."""
        with self._lock:
            if not self.is_full():
                self._started.add(quest_id)
            return quest_id in self._started

    def seconds_left(self, remaining: int) -> float | None:
        """At the speed so far."""
        if not self.settled:
            return None
        if self.plan.limit:
            remaining = min(remaining, self.plan.limit - len(self._started) + len(self.running))
        return max(min(self.seconds() / self.settled * remaining, self.seconds_allowed()), 0)

    def spend(self, cost: float | None) -> None:
        if cost is not None:
            with self._lock:
                self.cost = (self.cost or 0) + cost

    def judged(self, settled: bool) -> None:
        with self._lock:
            self.settled += settled
            self._streak = 0

    def give_up_on(self, quest_id: int, cause: str, suspicious: bool = True) -> None:
        with self._lock:
            self.set_aside[quest_id] = cause
            self._streak += suspicious
            if self._streak >= SET_ASIDE_IN_A_ROW + self.plan.jobs:
                self.fail(f"{count(self._streak, 'quest')} in a row could not be tried. The last: {cause}")

    def fail(self, cause: str) -> None:
        self.failure = self.failure or cause
        self._failed.set()

    def hold_off(self, cause: str) -> None:
        """A rate limit is the account's, so every worker waits."""
        with self._lock:
            if time.monotonic() >= self._wait_until:
                self._wait = min(2 * self._wait or FIRST_WAIT, LONGEST_WAIT)
                self._wait_until = time.monotonic() + self._wait
                self.say(f"Waiting {duration(self._wait)}, at no try: {cause}")

    def carry_on(self) -> None:
        self._wait = 0

    def wait(self, at_least: float = 0) -> None:
        seconds = max(self._wait_until - time.monotonic(), at_least)
        self._failed.wait(max(min(seconds, self.seconds_allowed()), 0))
