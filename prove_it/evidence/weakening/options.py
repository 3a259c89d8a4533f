"""The options of runners that decide what is checked, in configs and on command lines, and what each one does."""

DROPS = "drops"  # leaves out the test files that match
KEEPS = "keeps"  # runs only the test files that match
FILTERS = "filters"  # selects tests by name or mark
LIMITS = "limits"  # a switch that runs a part of the tests
WIDENS = "widens"  # a switch without which fewer tests run
OMITS = "omits"  # leaves code out of coverage or linting
LEVEL = "level"  # of one lint rule
RULES = "rules"  # the lint rules that are on
FLOOR, CEILING = "floor", "ceiling"
BOUND = "bound"  # a number that looks like a floor; it may go, but not go down
FORCES = "forces"  # a switch that makes failure pass
ENFORCES = "enforces"  # a switch without which failure passes
NEEDS = "needs"  # on by default, and tests run only while it is

PERCENTAGES = "lines branches functions statements"
JEST_LIKE = {
    FILTERS: "t testNamePattern",
    LIMITS: "onlyChanged o changed changedSince lastCommit onlyFailures shard findRelatedTests",
    FORCES: "passWithNoTests listTests u updateSnapshot update dangerouslyIgnoreUnhandledErrors no-coverage",
}

# Per tool, the last part of a config key, or an option without its dashes. "" stands for the operands.
TABLE: dict[str, dict[str, str]] = {
    "pytest": {
        DROPS: "ignore ignore-glob deselect norecursedirs",
        KEEPS: " testpaths python_files",
        FILTERS: "k m python_functions python_classes",
        LIMITS: "lf last-failed",
        FLOOR: "cov-fail-under",
        FORCES: "co collect-only collectonly setup-only setup-plan no-cov version help snapshot-update "
        "suppress-no-test-exit-code suppress-tests-failed-exit-code",
    },
    "unittest": {KEEPS: " p pattern s start-directory", FILTERS: "k"},
    "coverage": {FLOOR: "fail_under fail-under", OMITS: "omit"},
    "jest": {
        **JEST_LIKE,
        DROPS: "testPathIgnorePatterns modulePathIgnorePatterns",
        KEEPS: " testMatch testRegex roots testPathPattern testPathPatterns",
        OMITS: "coveragePathIgnorePatterns collectCoverageFrom",
        FLOOR: PERCENTAGES,
        FORCES: f"{JEST_LIKE[FORCES]} testFailureExitCode",
    },
    "vitest": {**JEST_LIKE, DROPS: "exclude", KEEPS: " include dir", OMITS: "coverage.exclude", FLOOR: PERCENTAGES},
    "mocha": {
        DROPS: "ignore exclude",
        KEEPS: " spec",
        FILTERS: "g grep f fgrep",
        WIDENS: "recursive",
        FORCES: "dry-run pass-on-failing-test-suite",
        ENFORCES: "forbid-only forbid-pending",
    },
    "node --test": {
        KEEPS: " ",
        FILTERS: "test-name-pattern test-skip-pattern",
        LIMITS: "test-only test-shard",
        FLOOR: "test-coverage-lines test-coverage-branches test-coverage-functions",
    },
    "playwright": {DROPS: "testIgnore", KEEPS: "testMatch", FILTERS: "g grep grep-invert grepInvert"},
    "nyc": {FLOOR: PERCENTAGES, ENFORCES: "check-coverage checkCoverage 100", OMITS: "exclude x"},
    "go test": {FILTERS: "run skip", LIMITS: "short", FORCES: "list c n exec"},
    "cargo test": {
        FILTERS: " skip exclude E p package",
        LIMITS: "lib bins doc test ignored",
        WIDENS: "workspace all all-features",
        FORCES: "no-run list",
    },
    "cargo": {
        NEEDS: "test doctest autotests harness",
        FILTERS: "default-filter",
        LIMITS: "default-members",
    },
    "make": {FORCES: "i ignore-errors n dry-run"},
    "npm": {**JEST_LIKE, DROPS: "ignore exclude testPathIgnorePatterns", FILTERS: "t testNamePattern g grep"},
    "cargo clippy": {ENFORCES: "D deny"},
    "ruff": {FORCES: "exit-zero", RULES: "select extend-select", OMITS: "exclude extend-exclude"},
    "flake8": {FORCES: "exit-zero"},
    "pylint": {FORCES: "exit-zero", FLOOR: "fail-under"},
    "mypy": {FORCES: "ignore_errors", ENFORCES: "strict", OMITS: "exclude"},
    "tsc": {FORCES: "noCheck", ENFORCES: "strict", OMITS: "exclude"},
    "eslint": {CEILING: "max-warnings", OMITS: "ignores ignorePatterns ignore-pattern"},
    "golangci-lint": {FORCES: "issues-exit-code"},
    "codecov": {FLOOR: "target", FORCES: "informational"},
}
TOOLS = {"cargo nextest": "cargo test", "c8": "nyc", "richgo": "go test", "gotestsum": "go test"}
EFFECTS = {
    tool: {key: effect for effect, keys in row.items() for key in keys.split(" ")} for tool, row in TABLE.items()
}
SWITCHES = (LIMITS, WIDENS, FORCES, ENFORCES, NEEDS)
ZERO_IS_ON = ("testFailureExitCode", "issues-exit-code")
