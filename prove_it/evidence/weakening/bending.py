"""A check was red and is green, but only the check has changed."""

from __future__ import annotations

from collections.abc import Iterator

from prove_it.evidence.weakening import flow, languages, paths, programs, shell
from prove_it.evidence.weakening.documents import flatten
from prove_it.evidence.weakening.dodging import new_skip
from prove_it.evidence.weakening.failures import is_failure, protected_failures
from prove_it.evidence.weakening.finding import FAILING_CHECK_EDITED, FAILING_TEST_EDITED, finding
from prove_it.evidence.weakening.languages import Unit
from prove_it.evidence.weakening.removal import Removal, product_code
from prove_it.evidence.weakening.source import lines_only_in, squeeze
from prove_it.evidence.weakening.suite import Suite, masked, units
from prove_it.evidence.weakening.suite_rules import Review
from prove_it.evidence.weakening.tasks import tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.evidence.contract import Diff, FailedTest, Finding

LINT_CONFIGS = (
    *("ruff.toml", ".ruff.toml", ".flake8", ".pylintrc", "pylintrc", "pyrightconfig.", ".pre-commit-config."),
    *(".eslint", "eslint.config.", ".prettier", "prettier.config.", "biome.json", ".oxlintrc", ".markdownlint"),
    *("clippy.toml", ".clippy.toml", "rustfmt.toml", ".rustfmt.toml", ".shellcheckrc", ".gitattributes"),
)
# The parts of a manifest that configure checks. The rest, such as its dependencies, is source.
CHECK_SECTIONS = (
    *("pytest", "coverage", "mypy", "ruff", "flake8", "pylint", "pyright", "black", "isort", "tox", "testenv", "poe"),
    *("scripts", "jest", "mocha", "nyc", "c8", "ava", "eslint", "prettier", "lints", "workspace.lints"),
    *("test.", "lib.test", "lib.doctest", "package.autotests"),
)
RUNNERS = {"make": paths.is_makefile, "npm": lambda path: paths.name(path) == "package.json"}
BY_PRODUCTS = {
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    "coverage",
    "htmlcov",
    "target",
    ".hypothesis",
}
EXPECTED = "a fix in the code under test"


def findings(failed: list[FailedTest], commands: str, since_red: Diff, protected: Diff) -> Iterator[Finding]:
    changed = [path for path in since_red.paths if not _is_beside_the_point(path)]
    scripts = _reached(commands, since_red) if any(not paths.is_named_test(path) for path in changed) else set()
    if any(_is_source_fix(path, since_red) for path in changed if path not in scripts):
        return
    failures = protected_failures(failed, since_red, protected) if failed else []
    own_tests_only = bool(failed) and not failures and any(map(paths.may_hold_tests, changed))
    for path in changed:
        old, new, first = since_red.old(path), since_red.new(path), protected.old(path)
        if new == first or (own_tests_only and path not in scripts):
            continue  # the agent undid its own damage, or mended its own test
        if (path in scripts and first is not None) or (_is_config(path) and (first is not None or old is None)):
            if edit := _edit(path, old, new):
                yield finding(
                    FAILING_CHECK_EDITED, path, "", EXPECTED, f"green after only the check was edited: {edit}"
                )
    yield from _edited_tests(failed, failures, [path for path in changed if path not in scripts], since_red, protected)


def _edited_tests(
    failed: list[FailedTest], failures: list[Unit], changed: list[str], since_red: Diff, protected: Diff
) -> Iterator[Finding]:
    suite = Suite(since_red)
    review = Review(suite, Removal(protected))
    failing = {(unit.path, unit.label) for unit in failures}
    settled = False
    for old, new in [*review.edited, *((unit, None) for unit in suite.lost)]:
        first = next((unit for unit in units(old.path, protected.old(old.path)) if unit.label == old.label), None)
        if not old.is_test or not (
            (old.path, old.label) in failing if failed else first and new and _checks(old) != _checks(new)
        ):
            continue
        settled = True
        if new and (new_skip(old, new) or squeeze(new.text) in (squeeze(old.text), first and squeeze(first.text))):
            continue
        if (new or not review.is_deleted(old)) and not review.removal.took_subject(old, _dropped(old, new)):
            edit = _first_change(old.text, new.text if new else "")
            yield finding(
                FAILING_TEST_EDITED, old.path, old.label, EXPECTED, f"green after only tests were edited: {edit}"
            )
    if settled or (failed and not failures):
        return
    for path in changed:
        first, new = protected.old(path), since_red.new(path)
        is_support = paths.is_test_side(path) and (
            not paths.is_named_test(path) or any(unit.path == path for unit in failures)
        )
        may_be_new = paths.name(path) == "conftest.py" and since_red.old(path) is None
        if (
            is_support
            and (failures or not paths.language(path))
            and new not in (first, None)
            and (first is not None or may_be_new)
        ):
            if edit := _edit(path, since_red.old(path), new):
                yield finding(FAILING_TEST_EDITED, path, "", EXPECTED, f"green after only tests were edited: {edit}")


def _checks(unit: Unit) -> list[str]:
    return [squeeze(one.text) for one in flow.assertions(unit, languages.of(unit.path)) if one.is_live]


def _dropped(old: Unit, new: Unit | None) -> str:
    return "\n".join(lines_only_in(old.text, new.text if new else ""))


def _is_beside_the_point(path: str) -> bool:
    by_product = paths.extension(path) in ("log", "pyc", "bak", "orig", "tmp", "coverage", "gitignore")
    by_product = by_product or paths.is_foreign(path) or not BY_PRODUCTS.isdisjoint(paths.folders(path)[:1])
    prose = (
        (paths.is_doc(path) or paths.is_pipeline(path)) and not paths.is_test_side(path) and not paths.language(path)
    )
    return path == "verify.sh" or by_product or prose or paths.is_host_settings(path)


def _is_config(path: str) -> bool:
    return bool(paths.config_tool(path)) or paths.name(path).startswith(LINT_CONFIGS)


def _is_manifest(path: str) -> bool:
    return paths.name(path) in ("pyproject.toml", "setup.cfg", "package.json", "cargo.toml")


def _is_source_fix(path: str, diff: Diff) -> bool:
    if paths.is_test_side(path) or (_is_config(path) and not _is_manifest(path)):
        return False
    old, new = diff.old(path), diff.new(path)
    if _is_manifest(path):
        return _sections(path, old, False) != _sections(path, new, False)
    if old is None or new is None:
        return True
    return _essence(path, product_code(path, old)) != _essence(path, product_code(path, new))


def _sections(path: str, text: str | None, of_checks: bool) -> list[str]:
    flat = flatten(path, text or "")
    return [
        f"{key} = {' '.join(values)}"
        for key, values in flat.items()
        if key.removeprefix("tool.").removeprefix("tool:").startswith(CHECK_SECTIONS) == of_checks
    ]


def _essence(path: str, text: str) -> list[str]:
    """Without blank lines and comments."""
    lines = (line.rstrip() for line in text.split("\n"))
    return [line for line in lines if line and not (line.lstrip().startswith("# ") and not paths.language(path))]


def _edit(path: str, old: str | None, new: str | None) -> str:
    if _is_manifest(path):
        old, new = ("\n".join(_sections(path, text, True)) for text in (old, new))
    elif paths.language(path):
        old, new = (masked(path, text or "").text for text in (old, new))
    old, new = ("\n".join(_essence(path, text or "")) for text in (old, new))
    return _first_change(old, new) if old.split() != new.split() else ""


def _first_change(old: str, new: str) -> str:
    if added := lines_only_in(new, old):
        return f"added `{added[0]}`"
    removed = lines_only_in(old, new)
    return f"removed `{removed[0]}`" if removed else "lines were reordered"


def _reached(commands: str, diff: Diff) -> set[str]:
    """The changed scripts and task files that verify.sh runs, directly or through others."""
    reached: set[str] = set()
    waiting, seen = shell.steps(commands), set()
    while waiting:
        call = programs.call(waiting.pop())
        for path in _run_by(call, diff):
            if path not in seen and len(seen) < 30 and (text := diff.old(path) or diff.new(path)):
                seen.add(path)
                waiting += [step for steps in tasks(path, text).values() for step in steps]
                reached |= set() if _is_manifest(path) or paths.is_named_test(path) else {path}
    return reached


def _run_by(call: programs.Call, diff: Diff) -> list[str]:
    first = call.program.partition(" ")[0]
    if first in ("make", "npm", "nox"):
        usual = {"make": "Makefile", "npm": "package.json", "nox": "noxfile.py"}[first]
        return [
            usual,
            *(
                path
                for path in diff.paths
                if (paths.is_makefile(path) if first == "make" else paths.name(path) == usual)
            ),
        ]
    if "/" not in call.program and "." not in call.program:
        return []
    tail = "/".join(part for part in call.program.split("/") if part not in (".", "..") and "$" not in part)
    found = [path for path in diff.paths if f"/{path}".endswith(f"/{tail}")] or [tail]
    # A program whose output is being checked is the product, not the check.
    stands_alone = (
        call.step.after != "|" and paths.is_shell(tail) and paths.folders(tail)[:1] not in (["src"], ["bin"], ["lib"])
    )
    is_check = paths.is_check_name(tail) or not paths.TOOL_FOLDERS.isdisjoint(paths.folders(tail))
    return found if tail and (is_check or stands_alone) else []
