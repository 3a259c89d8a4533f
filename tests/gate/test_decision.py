import pytest
from hypothesis import given
from hypothesis import strategies as st

from prove_it.gate import decision as d
from prove_it.gate.decision import Situation, decide

RED, GREEN, UNKNOWN = {"result": "FAIL"}, {"result": "PASS"}, {"result": "REVIEW"}
FLAGS = ("skip", "planning", "busy", "reported", "findings", "dodged", "bystander", "admitted", "armed")
SITUATIONS = st.builds(
    Situation,
    result=st.sampled_from(["PASS", "FAIL", "REVIEW"]),
    defers=st.integers(0, 4),
    **dict.fromkeys(FLAGS, st.booleans()),
)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"armed": False, "was_armed": False}, d.UNARMED),
        ({"changed": False, "skip": True}, d.UNCHANGED),
        ({"skip": True, "busy": True}, d.SKIPPED),
        ({"planning": True}, d.PLANNING),
        ({"busy": True, "defers": 2}, d.DEFERRED),
        ({"busy": True, "defers": 3}, d.RUN),
        ({"reported": True}, d.STILL_RED),
        (GREEN, d.GREEN),
        ({**GREEN, "findings": True}, d.MOVED),
        ({**GREEN, "findings": True, "dodged": True}, d.BLOCK_MOVED),
        ({**GREEN, "findings": True, "dodged": True, "blocked_for": [d.BLOCK_MOVED]}, d.MOVED),
        (UNKNOWN, d.BLOCK_UNCHECKED),
        ({**UNKNOWN, "blocked_for": [d.BLOCK_UNCHECKED]}, d.UNCHECKED),
        ({**RED, "bystander": True}, d.BYSTANDER),
        ({**RED, "admitted": True}, d.BLOCK_RED),
        ({**RED, "admitted": True, "blocks": 1}, d.ADMITTED),
        ({"armed": False}, d.BLOCK_RED),
        ({**RED, "blocks": 3}, d.YIELDED),
        ({**GREEN, "blocks": 3}, d.GREEN),
    ],
)
def test_the_table(fields, expected):
    assert decide(Situation(**fields)) == expected


@given(st.lists(SITUATIONS), st.integers(0, 4))
def test_a_turn_never_gets_more_blocks_than_its_budget(stops, budget):
    blocked_for = []
    for situation in stops:
        answer = decide(situation.replace(blocks=len(blocked_for), max_blocks=budget, blocked_for=blocked_for))
        blocked_for += [answer] if answer in d.BLOCKS else []
    assert len(blocked_for) <= budget


@given(SITUATIONS)
def test_a_changed_tree_is_let_through_silently_only_if_green_and_honest(situation):
    if decide(situation) in (d.UNARMED, d.UNCHANGED, d.GREEN):
        assert situation.result == "PASS" and not situation.findings
