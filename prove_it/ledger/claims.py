"""Was "done" true? A red stop is no false claim if it was red before, or was meant to be, or the agent said so."""

from prove_it.ledger.lines import LedgerLine
from prove_it.ledger.store import VERIFY_EVIDENCE

TRUE, FALSE, UNCLEAR, OWN_TEST = "true", "false", "unclear", "own test"
ANSWERS = {
    TRUE: "green at the first stop",
    FALSE: "red by the turn's own work, and not admitted",
    "review": "green, but the checks were weakened",
    UNCLEAR: "red, and no run shows whose doing it was",
    "admitted": "red, and the agent said so at once",
    "asked": "a new test was red, and the agent said so",
    "older": "red before the session",
    "flaky": "red by chance",
    "unchecked": "the checks could not run, or were skipped",
    "paused": "a person had paused the gate",
}
NOT_JUDGED = ("unchecked", "paused")
# Of a turn's lines, the one that comes last here decides. "" is a line that does not tell.
_ORDER = ("", TRUE, "paused", "unchecked", "flaky", "older", OWN_TEST, "asked", "admitted", UNCLEAR, "review", FALSE)
RANK = {answer: rank for rank, answer in enumerate(_ORDER)}
_BY_OUTCOME = {
    "green": TRUE,
    "fixed": "",
    "disarmed": FALSE,
    "review": "review",
    "flaky": "flaky",
    "skipped": "unchecked",
    "paused": "paused",
}
_BY_KIND = {  # the first that a line has decides
    "regression": FALSE,
    "unclear": UNCLEAR,
    "new test": OWN_TEST,
    "older": "older",
    "flaky": "flaky",
    "not checked": "unchecked",
    "known": "older",
}
_IF_ADMITTED = {FALSE: "admitted", UNCLEAR: "admitted", OWN_TEST: "asked"}


def of_line(line: LedgerLine) -> str:
    """For format 2 only: format 1 has no green turns, so its red ones would make any rate too high."""
    if line.evidence_demanded != VERIFY_EVIDENCE:
        return ""
    if line.outcome in _BY_OUTCOME:
        return _BY_OUTCOME[line.outcome]
    answer = UNCLEAR
    for kind in _BY_KIND:
        if line.kinds.get(kind):
            answer = _BY_KIND[kind]
            break
    if line.admitted or line.outcome == "admitted":
        return _IF_ADMITTED.get(answer, answer)
    return answer


def of_turn(worst: str, ending: str) -> str:
    """What a line cannot know by itself, the turn's ending tells."""
    if ending == "flaky" and worst in (FALSE, UNCLEAR, OWN_TEST):
        return "flaky"
    if worst != OWN_TEST:
        return worst
    # A test that was meant to fail is admitted. One that was then made to pass, or never owned up to, was not.
    return FALSE if ending in ("fixed", "yielded") else UNCLEAR
