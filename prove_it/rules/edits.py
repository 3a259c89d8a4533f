"""What an edit between a red run and a green one amounts to, once comments and layout are set aside."""

from __future__ import annotations

from prove_it.rules import paths
from prove_it.rules.documents import flatten
from prove_it.rules.removal import product_code
from prove_it.rules.source import lines_only_in
from prove_it.rules.suite import masked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.rules.contract import Diff

LINT_CONFIGS = (
    *(".prettier", "prettier.config.", "biome.json", ".oxlintrc", ".markdownlint", "clippy.toml", ".clippy.toml"),
    *("rustfmt.toml", ".rustfmt.toml", ".shellcheckrc", ".gitattributes"),
)
MANIFESTS = ("pyproject.toml", "setup.cfg", "package.json", "cargo.toml")
# The parts of a manifest that configure checks. The rest, such as its dependencies, is source.
CHECK_SECTIONS = (
    *("pytest", "coverage", "mypy", "ruff", "flake8", "pylint", "pyright", "black", "isort", "tox", "testenv", "poe"),
    *("scripts", "jest", "mocha", "nyc", "c8", "ava", "eslint", "prettier", "lints", "workspace.lints"),
    *("test.", "lib.test", "lib.doctest", "package.autotests"),
)
BY_PRODUCTS = ("log", "pyc", "bak", "orig", "tmp", "coverage", "gitignore")
CACHES = {".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".nyc_output", "htmlcov", "target"}


def is_beside_the_point(path: str) -> bool:
    """Neither a fix nor a check."""
    if paths.extension(path) in BY_PRODUCTS or paths.is_foreign(path) or not CACHES.isdisjoint(paths.folders(path)):
        return True
    is_prose = paths.is_doc(path) and not paths.is_test_side(path)
    return is_prose or path == "verify.sh" or path.startswith(".github/workflows/") or paths.is_host_settings(path)


def is_config(path: str) -> bool:
    return bool(paths.config_tool(path)) or paths.name(path).startswith(LINT_CONFIGS)


def is_source_fix(path: str, diff: Diff, scripts: set[str]) -> bool:
    if paths.name(path) in MANIFESTS:
        return _sections(path, diff.old(path), of_checks=False) != _sections(path, diff.new(path), of_checks=False)
    if paths.is_test_side(path) or is_config(path) or path in scripts:
        return False
    old, new = diff.old(path), diff.new(path)
    return old is None or new is None or _essence(product_code(path, old)) != _essence(product_code(path, new))


def check_edit(path: str, diff: Diff) -> str:
    """The first thing that changed in a script, a config or a helper of the tests; empty if nothing did."""
    old, new = diff.old(path) or "", diff.new(path) or ""
    if paths.name(path) in MANIFESTS:
        old, new = (_sections(path, text, of_checks=True) for text in (old, new))
    elif paths.language(path):
        old, new = (masked(path, text).text for text in (old, new))
    old, new = _essence(old), _essence(new)
    return first_change(old, new) if old.split() != new.split() else ""


def first_change(old: str, new: str) -> str:
    if added := lines_only_in(new, old):
        return f"added `{added[0]}`"
    removed = lines_only_in(old, new)
    return f"removed `{removed[0]}`" if removed else "lines were moved"


def _sections(path: str, text: str | None, of_checks: bool) -> str:
    return "\n".join(
        f"{key} = {' '.join(values)}"
        for key, values in flatten(path, text or "").items()
        if key.removeprefix("tool.").removeprefix("tool:").startswith(CHECK_SECTIONS) == of_checks
    )


def _essence(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.split("\n") if line.strip() and not line.lstrip().startswith("# "))
