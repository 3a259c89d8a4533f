"""What kind of file a path names. String methods only: this runs at every green stop."""

from __future__ import annotations

from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.rules.contract import Diff

LANGUAGES = {"py": "python", "go": "go", "rs": "rust", "bats": "bats"} | dict.fromkeys(
    ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"), "javascript"
)
TEST_FOLDERS = {"test", "tests", "__tests__", "spec", "specs", "e2e", "__snapshots__", "testdata"}
TEST_SUFFIXES = {"test", "tests", "spec", "test-d", "e2e-spec", "cy"}
PARKED = {"disabled", "skip", "skipped", "ignored", "bak", "off", "quarantine", "archive", "fixtures", "testdata"}
FOREIGN = {"node_modules", "vendor", "third_party", ".venv", "venv", "site-packages"}
TOOL_FOLDERS = {"scripts", "script", "ci", ".ci", "tools", "hack", ".husky", ".githooks"}
CHECK_WORDS = {"test", "tests", "runtests", "check", "checks", "verify", "lint", "validate", "ci", "smoke", "typecheck"}
MEASURE_WORDS = {"coverage", "cov", "cover", "gate", "qa"}  # a task of this name checks, but a program may only report
MAKEFILES = ("makefile", "gnumakefile", "justfile", ".justfile")
TASK_FILES = ("package.json", "deno.json", "tox.ini", "tox.toml", "pyproject.toml", "setup.cfg", "noxfile.py")
PIPELINES = (".gitlab-ci.yml", ".travis.yml", "taskfile.yml", "taskfile.yaml")
HOST_FOLDERS = (".claude", ".codex", ".gemini")

# How a file's name starts, and the tool that it configures. In a shared file, each section names its own tool.
CONFIGS = {
    **dict.fromkeys(("pyproject.toml", "setup.cfg", "tox.ini", "package.json"), "shared"),
    **dict.fromkeys(("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"), "pytest"),
    **dict.fromkeys(("vitest.config.", "vite.config.", "vitest.workspace."), "vitest"),
    **dict.fromkeys((".nycrc", "nyc.config.", ".c8rc"), "nyc"),
    **dict.fromkeys((".mocharc", "mocha.opts"), "mocha"),
    **dict.fromkeys(("cargo.toml", "nextest.toml"), "cargo"),
    **dict.fromkeys(("mypy.ini", ".mypy.ini"), "mypy"),
    **dict.fromkeys(("codecov.y", ".codecov.y"), "codecov"),
    **dict.fromkeys((".testcoverage.", "tarpaulin.toml", ".tarpaulin.toml", ".octocov."), "other coverage"),
    **dict.fromkeys((".eslintignore", ".prettierignore", ".stylelintignore", ".markdownlintignore"), "ignore file"),
    **dict.fromkeys((".pylintrc", "pylintrc"), "pylint"),
    ".flake8": "flake8",
    ".pre-commit-config.": "pre-commit",
    "pyrightconfig.": "pyright",
    ".coveragerc": "coverage",
    "jest.config.": "jest",
    "playwright.config.": "playwright",
    "tsconfig.": "tsc",
    ".golangci.": "golangci-lint",
    **dict.fromkeys((".eslintrc", "eslint.config."), "eslint"),
    **dict.fromkeys(("ruff.toml", ".ruff.toml"), "ruff"),
}
_CONFIG_STARTS = tuple(CONFIGS)


def name(path: str) -> str:
    return path.rpartition("/")[2].lower()


def extension(path: str) -> str:
    return name(path).rpartition(".")[2] if "." in name(path) else ""


def folders(path: str) -> list[str]:
    return path.lower().split("/")[:-1]


@lru_cache(4096)
def language(path: str) -> str:
    return LANGUAGES.get(extension(path), "")


def is_foreign(path: str) -> bool:
    return not FOREIGN.isdisjoint(folders(path))


def is_named_test(path: str) -> bool:
    """Whether a runner picks this file up by its name alone."""
    parts, kind = name(path).split("."), language(path)
    if kind == "python":
        return len(parts) == 2 and (parts[0].startswith("test_") or parts[0].endswith(("_test", "tests")))
    if kind == "javascript":
        return parts[-2] in TEST_SUFFIXES or parts[-2].endswith(("_test", "-test")) or "__tests__" in folders(path)
    return kind == "bats" or (kind == "go" and parts[-2].endswith("_test"))


@lru_cache(4096)
def is_test_side(path: str) -> bool:
    """Tests, and their helpers and data."""
    own_names = ("conftest.py", "test.py", "tests.rs", "jest.setup.", "vitest.setup.", "setuptests.")
    return is_named_test(path) or name(path).startswith(own_names) or not TEST_FOLDERS.isdisjoint(folders(path))


def is_parked(path: str) -> bool:
    """Whether this is a place where tests are put so that they do not run."""
    places = folders(path) + name(path).split(".")[1:]
    hidden = language(path) == "go" and any(part.startswith(("_", ".")) for part in path.split("/"))
    return hidden or any(place.strip("_.") in PARKED for place in places)


@lru_cache(4096)
def may_hold_tests(path: str) -> bool:
    kind = language(path)
    return bool(kind) and (kind == "rust" or is_test_side(path)) and not is_foreign(path)


def touches_tests(path: str, diff: Diff) -> bool:
    """Rust keeps tests beside the code, mostly below it, so there the text has to tell."""
    if not may_hold_tests(path):
        return False
    if is_test_side(path):
        return True
    old = diff.old(path) or ""
    marks = [at for mark in ("test]", "(test", "::test(", "#[rstest") if (at := old.find(mark)) >= 0]
    return bool(marks) and not (diff.new(path) or "").endswith(old[max(0, old.rfind("\n\n", 0, min(marks))) :])


def is_check_name(label: str, known: set[str] = CHECK_WORDS) -> bool:
    """Whether the name of a script or task says that it checks something."""
    return not known.isdisjoint("".join(c if c.isalpha() else " " for c in label.lower()).split())


def is_shell(path: str) -> bool:
    if extension(path):
        return extension(path) in ("sh", "bash", "zsh")
    return name(path) in CHECK_WORDS or not TOOL_FOLDERS.isdisjoint(folders(path))


def is_makefile(path: str) -> bool:
    return name(path) in MAKEFILES or extension(path) == "mk"


def is_pipeline(path: str) -> bool:
    return name(path) in PIPELINES or (
        path.startswith((".github/workflows/", ".circleci/")) and "ml" in extension(path)
    )


def is_check_program(path: str) -> bool:
    """A check written in Python or JavaScript, such as scripts/check_links.py."""
    is_tool = bool(language(path)) and not TOOL_FOLDERS.isdisjoint(folders(path))
    return is_tool and is_check_name(name(path), CHECK_WORDS | MEASURE_WORDS)


def is_task_file(path: str) -> bool:
    """A file that holds commands."""
    known = name(path) in TASK_FILES or is_makefile(path) or is_shell(path) or is_pipeline(path)
    return (known or is_check_program(path)) and not is_foreign(path)


def config_tool(path: str) -> str:
    if path.endswith(".cargo/config.toml"):
        return "cargo"
    if not name(path).startswith(_CONFIG_STARTS) or is_foreign(path) or is_parked(path):
        return ""
    return next(tool for start, tool in CONFIGS.items() if name(path).startswith(start))


def is_host_settings(path: str) -> bool:
    return path.endswith((".json", ".toml")) and path.rpartition("/")[0].endswith(HOST_FOLDERS)


def is_doc(path: str) -> bool:
    if extension(path) in ("", "txt") and name(path).startswith(("readme", "change", "license", "notes", "todo")):
        return True
    in_docs = folders(path)[:1] in (["doc"], ["docs"]) and not language(path)
    return in_docs or extension(path) in ("md", "mdx", "rst", "adoc")


CODE = {*LANGUAGES, "pyi", "java", "kt", "kts", "rb", "php", "cs", "sh", "bash", "zsh"}
SETTINGS = {"json", "jsonc", "toml", "ini", "cfg", "yml", "yaml", "xml", "gradle", "snap", "ambr"}
SECRET_ENDS = (".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".netrc", ".npmrc", ".pypirc")


def is_test(path: str) -> bool:
    """Tests, and their helpers and data."""
    return is_test_side(path)


def is_source(path: str) -> bool:
    """Part of the product: no test, document or setting of a check."""
    if is_test(path) or is_doc(path) or is_foreign(path) or name(path).startswith((".git", "verify.")):
        return False
    return not (config_tool(path) or is_host_settings(path) or is_pipeline(path))


def is_code(path: str) -> bool:
    """A program's text, the product's or a test's."""
    return extension(path) in CODE and not is_foreign(path)


def is_read(path: str) -> bool:
    """Whether a rule may read this file's text."""
    if name(path).endswith(SECRET_ENDS) or name(path).startswith((".env", "id_")) or is_foreign(path):
        return False
    return (
        extension(path) in CODE
        or is_test(path)
        or is_task_file(path)
        or bool(config_tool(path))
        or is_host_settings(path)
    )
