import re

from tests.support import PROJECT


def test_no_group_is_repeated_possessively():
    """Python 3.11.2, as in Debian 12, mismatches `(?:x)++`. The atomic group `(?>(?:x)+)` means the same."""
    possessive_group = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    assert [path for path in (PROJECT / "prove_it").rglob("*.py") if possessive_group.search(path.read_text())] == []
