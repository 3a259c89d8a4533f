"""What `quest run` was asked to do, and with which agent."""

from __future__ import annotations

from collections.abc import Callable

from prove_it.base.record import Record

WAIT, STOP, CRASH = "wait", "stop", "crash"


class AgentExit(Record):
    cost: float | None = None  # in US dollars
    trouble: str = ""  # WAIT, STOP or CRASH; empty if the agent had its try
    cause: str = ""


class Agent(Record):
    command: str | list[str]  # a shell line or an argument vector; it reads the prompt on stdin
    read: Callable[[int, str, str], AgentExit]  # given the exit code, stdout and stderr
    variables: dict[str, str] = {}


class Plan(Record):
    root: str
    name: str  # the list
    agent: Agent
    jobs: int = 1
    branch: str = ""
    setup: str = ""
    limit: int | None = None  # of quests that are given to an agent
    max_seconds: float | None = None
    max_cost: float | None = None
