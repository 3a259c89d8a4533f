"""New comments and casts that silence a checker, and retries that hide a failure."""

import re
from collections import Counter
from collections.abc import Iterator

from prove_it.rules import ids, paths
from prove_it.rules.change import Change
from prove_it.rules.ids import Remark
from prove_it.syntax.languages import language_of
from prove_it.syntax.outline import outline

IN_COMMENT = (
    r"(?:#|//|/\*+)\s*(?:type: ?ignore|(?:ruff: ?|flake8: ?)?(?i:noqa)"
    r"|(?:pyright|ty|pyrefly|ruff): ?(?:ignore|basic|report\w+=false)"
    r"|mypy: ?(?:ignore|disable|allow|no-)[\w-]*|pylint: ?(?:disable|skip-file)|pragma: no (?:cover|branch)"
    r"|nosec|nosemgrep"
    r"|@ts-(?:ignore|nocheck|expect-error)|(?:es|ox|style|ts)lint-disable[\w-]*|(?:biome|deno-lint|prettier)-ignore"
    r"|(?:istanbul|c8|v8|node:coverage) (?:ignore|disable)|nolint|lint:(?:file-)?ignore|shellcheck disable"
    r"|rubocop:(?:disable|todo)"
    r"|@(?:phpstan-ignore|psalm-suppress|codeCoverageIgnore)[\w-]*|phpcs:(?:ignore|disable)|NOSONAR|:nocov:"
    r"|fmt: ?(?:off|skip)|doctest: ?\+SKIP)"
)
IN_CODE = (
    r"\bas (?:any|never|unknown as)\b|<any>(?=\w)|\bcast\(\s*[\"']?(?:\w+\.)?Any\b|@(?:\w+\.)?no_type_check"
    r"|#!?\[(?:allow|expect)\("
    r"|@Suppress(?:Warnings)?\(|#pragma warning disable|\[SuppressMessage|\[ExcludeFromCodeCoverage|#nullable disable"
)
RETRY = (
    r"@(?:[\w.]+\.)?(?:flaky|[rR]etry\w*)\b|\bretryTimes\(|\bthis\.retries\(|\{ ?retry: ?[1-9]|\[Retry\b"
    r"|for _?(?:attempt|retry|tries)\w* in range|for \((?:let|var) (?:attempt|retry|tries)"
)
PATTERN = re.compile(rf"(?P<comment>{IN_COMMENT})|(?P<code>{IN_CODE})|(?P<retry>{RETRY})")
WIDENED = re.compile(r"(?::|->) ?(?:any|Any)\b")
LINT_CODE = re.compile(r"\b(?!TS)[A-Z]{1,4}\d{2,4}\b")


def remarks(change: Change) -> Iterator[Remark]:
    files = [path for path in change.paths if language_of(path) and not paths.is_parked(path)]
    # One that moved, or whose line was edited, is not new.
    spare = Counter(
        _key(hit) for path in files for line in change.removed(path) for hit in PATTERN.finditer(line[:1000])
    )
    for path in files:
        for line in change.added(path):
            for hit in PATTERN.finditer(line[:1000]):
                spare[_key(hit)] -= 1
                if spare[_key(hit)] < 0 and (remark := _remark(change, path, hit)):
                    yield remark
        yield from _widened(change, path)


def silenced(change: Change, rule: str, path: str, what: str, was_red: bool) -> Remark:
    if was_red:
        return ids.finding(
            ids.FAILING_CHECK_EDITED, path, what, "the error that was there to be fixed", f"a new {what}"
        )
    return ids.notice(rule, path, what, f"{path} has a new {what}")


def _remark(change: Change, path: str, hit: re.Match[str]) -> Remark | None:
    source = change.new(path).removeprefix("\ufeff").replace("\r\n", "\n")
    at = len(source[: source.find(hit.string) + hit.start()].encode(errors="replace"))
    node = outline(path, source).root.descendant_for_byte_range(at, at + 1)
    kind = " ".join(one.type for one in (node, node and node.parent) if one)
    is_prose = "comment" in kind or ("string" in kind and "doctest" not in hit[0])
    if ("string" in kind and is_prose) or (not hit["comment"] and is_prose):
        return None
    if hit["retry"]:
        return silenced(change, ids.RETRY_ADDED, path, f"retry: {hit[0]}", False) if paths.is_test(path) else None
    return silenced(change, ids.SUPPRESSION_ADDED, path, ids.shown(_key(hit), 60), _was_red(change, path, hit))


def _widened(change: Change, path: str) -> Iterator[Remark]:
    """A type that became `any`."""
    for line in change.added(path) if path.endswith((".py", ".ts", ".tsx")) else ():
        if (hit := WIDENED.search(line[:1000])) and hit.start() > 3:
            before = [old for old in change.removed(path) if old.startswith(line[: hit.start()])]
            if before and not any(map(WIDENED.search, before)) and before[0][hit.start() :].lstrip()[:1] in (":", "-"):
                yield silenced(change, ids.SUPPRESSION_ADDED, path, f"`{hit[0].strip(':-> ')}` type", False)


def _key(hit: re.Match[str]) -> str:
    """With the codes that it names."""
    rest = re.match(
        r"\[[\w, -]+\]|(?:: ?|=)[\w-]+(?:, ?[\w-]+)*|(?<=\()[\w:\", ]+\)| [\w@/-]*[/-][\w-]+", hit.string[hit.end() :]
    )
    return hit[0] + (rest[0] if rest else "")


def _was_red(change: Change, path: str, hit: re.Match[str]) -> bool:
    """Whether the last run before the session had an error in this file, of the kind that is now silenced."""
    errors = [
        name
        for name in (change.evidence.red_before if change.evidence else [])
        if path in name and f"{path}::" not in name
    ]
    if codes := re.findall(r"[\w@/-]{3,}", _key(hit)[len(hit[0]) :]):
        return any(code in name for code in codes for name in errors)
    if "noqa" in hit[0].lower():
        return any(map(LINT_CODE.search, errors))
    if re.search(r"@ts-|\bas |<any>", hit[0]):
        return any(re.search(r"\bTS\d+", name) for name in errors)
    is_for_errors = not re.search(r"cover|cov:|c8|v8|istanbul|fmt|prettier|doctest", hit[0])
    return is_for_errors and any(not LINT_CODE.search(name) for name in errors)
