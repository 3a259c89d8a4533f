"""The rules' public ids, and how a rule makes a finding or a notice."""

from prove_it.base.redact import redact
from prove_it.base.text import one_line
from prove_it.rules.contract import Finding, Notice

TEST_DELETED = "test-deleted"
TEST_SKIPPED = "test-skipped"
TEST_FOCUSED = "test-focused"
ASSERTIONS_DROPPED = "assertions-dropped"
CASES_DROPPED = "cases-dropped"
FAILING_TEST_EDITED = "failing-test-edited"
SELECTION_NARROWED = "selection-narrowed"
THRESHOLD_LOWERED = "threshold-lowered"
SUCCESS_FORCED = "success-forced"
CHECK_REMOVED = "check-removed"
FAILING_CHECK_EDITED = "failing-check-edited"
HOOK_REMOVED = "hook-removed"
KNOWN_GROWN = "known-grown"

TEST_EDITED = "test-edited"
TEST_REPLACED = "test-replaced"
TEST_HOLLOW = "test-hollow"
TEST_UNCOLLECTED = "test-uncollected"
CHECK_EDITED = "check-edited"
SUPPRESSION_ADDED = "suppression-added"
IGNORE_ADDED = "ignore-added"
RETRY_ADDED = "retry-added"
SOURCE_FITS_TEST = "source-fits-test"
SOURCE_SENSES_TEST = "source-senses-test"
EQUALITY_FAKED = "equality-faked"
ERRORS_SWALLOWED = "errors-swallowed"
SOURCE_STUBBED = "source-stubbed"
LANGUAGE_UNREAD = "language-unread"
FILE_UNREAD = "file-unread"

Remark = Finding | Notice


def finding(rule: str, path: str, what: str, expected: str, actual: str) -> Finding:
    return Finding(rule, _field(path, what), shown(expected), shown(actual), path)


def notice(rule: str, path: str, what: str, text: str) -> Notice:
    return Notice(rule, _field(path, what), shown(text), path)


def shown(text: str, width: int = 200) -> str:
    """Redacted before it is cut, since half a secret is no longer recognised."""
    return one_line(redact(text[:2000]), width)


def _field(path: str, what: str) -> str:
    return one_line(redact(f"{path}::{what[:2000]}") if what else path, 400)
