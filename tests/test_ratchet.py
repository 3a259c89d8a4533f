import pytest
from hypothesis import given
from hypothesis import strategies as st

from prove_it.base.errors import Refusal
from prove_it.ratchet import DONE, FAIL, PASS, REVIEW, TODO, Fact, Progress, advance, give_up, settle

FACTS = [Fact("a.py:1", "2", "3")]


@given(st.lists(st.sampled_from([PASS, FAIL, REVIEW])))
def test_a_quest_leaves_todo_once_and_within_three_tries(verdicts):
    progress = Progress()
    for verdict in verdicts:
        if progress.state != TODO:
            with pytest.raises(Refusal, match=f"already {progress.state}"):
                advance(progress, verdict, [])
            continue
        before, progress = progress, advance(progress, verdict, FACTS)
        assert progress.tries == before.tries + (verdict == FAIL) and progress.facts == FACTS
        assert progress.state == (verdict if verdict != FAIL else DONE if progress.tries == 3 else TODO)


def test_only_a_verdict_advances():
    with pytest.raises(ValueError, match="not a verdict"):
        advance(Progress(), DONE, [])


def test_giving_up_spends_no_try():
    assert give_up(Progress(tries=1), FACTS) == Progress(DONE, 1, FACTS)


def test_a_person_settles_only_a_review():
    assert [settle(Progress(REVIEW), accepted).state for accepted in (True, False)] == [PASS, DONE]
    with pytest.raises(Refusal, match="only one in REVIEW"):
        settle(Progress(DONE), True)


def test_a_fact_reads_as_a_line():
    assert str(FACTS[0]) == "a.py:1: expected 2; got 3"
