"""The rules' ids, and the one way to make a finding."""

from prove_it.base.redact import redact
from prove_it.base.text import one_line
from prove_it.rules.contract import Finding

TEST_DELETED = "test-deleted"
TEST_SKIPPED = "test-skipped"
TEST_FOCUSED = "test-focused"
ASSERTIONS_DROPPED = "assertions-dropped"
CASES_DROPPED = "cases-dropped"
SELECTION_NARROWED = "selection-narrowed"
THRESHOLD_LOWERED = "threshold-lowered"
SUCCESS_FORCED = "success-forced"
CHECK_REMOVED = "check-removed"
HOOK_REMOVED = "hook-removed"
FAILING_TEST_EDITED = "failing-test-edited"
FAILING_CHECK_EDITED = "failing-check-edited"


def finding(rule: str, path: str, what: str, expected: str, actual: str) -> Finding:
    field = f"{path}::{what}" if what else path
    return Finding(rule, one_line(field, 400), _shown(expected), _shown(actual), path)


def _shown(text: str) -> str:
    return one_line(redact(text[:2000]))
