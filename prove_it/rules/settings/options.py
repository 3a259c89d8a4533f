"""The options of runners that decide what is checked, in configs and on command lines, and what each one does."""

DROPS = "drops"  # leaves out the test files that match
KEEPS = "keeps"  # runs only the test files that match
FILTERS = "filters"  # selects tests by name or mark
LIMITS = "limits"  # a switch that runs a part of the tests
WIDENS = "widens"  # a switch without which fewer tests run
OMITS = "omits"  # leaves code out of coverage or linting
LEVEL = "level"  # of one lint rule
RULES = "rules"  # the lint rules that are on
WAIVES = "waives"  # the lint rules that are off
SCOPE = "scope"  # the paths that are linted, measured or built for testing
FLOOR, CEILING = "floor", "ceiling"
BOUND = "bound"  # a number that looks like a floor; it may go, but not go down
CAP = "cap"  # one that looks like a ceiling; it may go, but not go up
RETRIES = "retries"  # runs a failed test again
FORCES = "forces"  # a switch that makes failure pass
ENFORCES = "enforces"  # a switch without which failure passes
NEEDS = "needs"  # on by default, and tests run only while it is

PERCENTAGES = "lines branches functions statements"
JEST_LIKE = {
    FILTERS: "t testNamePattern",
    LIMITS: "onlyChanged o changed changedSince lastCommit onlyFailures shard findRelatedTests",
    ENFORCES: "coverage collectCoverage typecheck",
    FORCES: "passWithNoTests listTests u updateSnapshot update dangerouslyIgnoreUnhandledErrors no-coverage",
}

# Per tool, the last part of a config key, or an option without its dashes. "" stands for the operands.
TABLE: dict[str, dict[str, str]] = {
    "pytest": {
        DROPS: "ignore ignore-glob deselect norecursedirs",
        KEEPS: " testpaths python_files",
        FILTERS: "k m python_functions python_classes",
        LIMITS: "lf last-failed",
        SCOPE: "cov",
        FORCES: "co collect-only collectonly setup-only setup-plan no-cov snapshot-update "
        "fixtures cache-show h V cov-reset regen-all "
        "suppress-no-test-exit-code suppress-tests-failed-exit-code",
    },
    "unittest": {KEEPS: " p pattern s start-directory", FILTERS: "k"},
    "coverage": {OMITS: "omit", SCOPE: "source include", WAIVES: "exclude_lines exclude_also", ENFORCES: "branch"},
    "jest": {
        **JEST_LIKE,
        DROPS: "testPathIgnorePatterns modulePathIgnorePatterns",
        KEEPS: " testMatch testRegex roots testPathPattern testPathPatterns",
        OMITS: "coveragePathIgnorePatterns collectCoverageFrom",
        FLOOR: PERCENTAGES,
        FILTERS: f"{JEST_LIKE[FILTERS]} selectProjects ignoreProjects",
        LIMITS: f"{JEST_LIKE[LIMITS]} f",
        FORCES: f"{JEST_LIKE[FORCES]} testFailureExitCode showConfig clearCache collectTests",
    },
    "vitest": {
        **JEST_LIKE,
        DROPS: "exclude",
        KEEPS: " include dir",
        OMITS: "coverage.exclude",
        SCOPE: "coverage.include",
        FLOOR: PERCENTAGES,
        FILTERS: f"{JEST_LIKE[FILTERS]} tagsFilter",
        LIMITS: f"{JEST_LIKE[LIMITS]} typecheck.only",
        ENFORCES: f"{JEST_LIKE[ENFORCES]} coverage.enabled 100 coverage.100",
    },
    "mocha": {
        DROPS: "ignore exclude",
        KEEPS: " spec",
        FILTERS: "g grep f fgrep",
        WIDENS: "recursive",
        FORCES: "dry-run pass-on-failing-test-suite",
        ENFORCES: "check-leaks",
    },
    "ava": {FILTERS: "m match", FORCES: "u update-snapshots"},
    "node --test": {
        KEEPS: " ",
        FILTERS: "test-name-pattern test-skip-pattern",
        LIMITS: "test-only test-shard",
        FLOOR: "test-coverage-lines test-coverage-branches test-coverage-functions",
    },
    "playwright": {DROPS: "testIgnore", KEEPS: "testMatch", FILTERS: "g grep grep-invert grepInvert"},
    "nyc": {FLOOR: PERCENTAGES, ENFORCES: "check-coverage checkCoverage 100", OMITS: "exclude x", SCOPE: "include"},
    "go test": {FILTERS: "run skip", LIMITS: "short", FORCES: "list c n exec count", ENFORCES: "race"},
    "cargo test": {
        FILTERS: " skip exclude E filterset p package",
        LIMITS: "lib bins bin doc test tests example examples benches ignored no-default-features",
        WIDENS: "workspace all all-features all-targets",
        FORCES: "no-run list",
        OMITS: "ignore-filename-regex exclude-files",
    },
    "cargo": {
        NEEDS: "test doctest autotests harness",
        FILTERS: "default-filter required-features",
        LIMITS: "default-members",
        SCOPE: "members",
    },
    "rspec": {
        KEEPS: " pattern P",
        DROPS: "exclude-pattern",
        FILTERS: "t tag e example",
        LIMITS: "only-failures next-failure",
        FORCES: "dry-run failure-exit-code",
    },
    "phpunit": {KEEPS: " ", FILTERS: "group exclude-group testsuite", FORCES: "list-tests"},
    "dotnet test": {FORCES: "list-tests"},
    "mvn": {
        FORCES: "DskipTests Dmaven.test.skip Dmaven.test.failure.ignore fn fail-never",
        FILTERS: "Dtest Dgroups DexcludedGroups pl projects",
    },
    "gradle": {FILTERS: "x tests exclude-task", FORCES: "m dry-run"},
    "make": {FORCES: "i ignore-errors n dry-run just-print recon t touch"},
    "npm": {
        **JEST_LIKE,
        DROPS: "ignore exclude testPathIgnorePatterns",
        KEEPS: " ",
        FILTERS: "t testNamePattern g f",
        FORCES: f"{JEST_LIKE[FORCES]} if-present dry-run",
    },
    "cargo clippy": {ENFORCES: "D deny", WAIVES: "A allow cap-lints", WIDENS: "workspace all all-targets"},
    "cargo fmt": {ENFORCES: "check"},
    "go vet": {SCOPE: " "},
    "prettier": {ENFORCES: "check c list-different l", SCOPE: " "},
    "black": {ENFORCES: "check", SCOPE: " "},
    "shellcheck": {WAIVES: "e exclude severity S", SCOPE: " "},
    "pyright": {LEVEL: "typeCheckingMode", SCOPE: " include", OMITS: "exclude ignore"},
    "ruff": {
        RULES: "select extend-select",
        OMITS: "exclude extend-exclude",
        SCOPE: " ",
        ENFORCES: "check diff",
        FORCES: "e add-noqa add-ignore show-files",
    },
    "flake8": {RULES: "select", OMITS: "exclude extend-exclude", SCOPE: " "},
    "pylint": {SCOPE: " ", OMITS: "ignore-paths ignore-patterns", WAIVES: "d", LIMITS: "E errors-only"},
    "mypy": {FORCES: "ignore_errors", OMITS: "exclude", SCOPE: " files"},
    "tsc": {FORCES: "noCheck", OMITS: "exclude", SCOPE: "include"},
    "eslint": {OMITS: "ignores ignorePatterns ignore-pattern", WAIVES: "rule", FORCES: "suppress-all", SCOPE: " "},
    "golangci-lint": {
        FORCES: "issues-exit-code",
        RULES: "enable",
        WAIVES: "D",
        NEEDS: "tests",
        OMITS: "paths skip-dirs skip-files exclude-dirs exclude-files",
        LIMITS: "n new new-from-rev new-from-merge-base fast-only",
        SCOPE: " ",
    },
    "codecov": {FLOOR: "target", FORCES: "informational", OMITS: "ignore"},
    "other coverage": {FLOOR: f"{PERCENTAGES} total file package", OMITS: "paths exclude exclude-files"},
}
# What the name of an option that is not in the table gives away, for any tool.
BY_NAME = {
    FLOOR: r"(?i).*fail.?under.*|(?:min(?:imum)?.?cov|cov\w*.(?:min|threshold)).*",
    CEILING: r"max.(?:warnings|complexity)",
    FORCES: r"(?i)exit.?zero|no.?fail|(?:ignore|allow).(?:run.)?fail(?:ures?)?|no.strict.*",
    RETRIES: r"reruns|retry|retries|flake-finder|rerun-fails",
    ENFORCES: r"(?:xfail_)?strict(?![-_](?:config|markers)).*|(?:disallow|forbid)[-_].*|noImplicit.*",
    WAIVES: r"(?:extend.)?(?:ignore|per.file.ignores)|disable(?:.error.code)?",
}
FILTER_NAME = r"(?i)(?:.*[-.])?(?:skip|exclude|ignore|deselect|filter|grep|only|project)(?:-(?:tests?|tags?|dirs?))?"
IDLE_OPTIONS = ("--version", "--help", "--fix-only", "--markers")  # with one of these, nothing is judged
LINTERS = ("ruff", "flake8", "pylint", "mypy", "golangci-lint")
TOOLS = {"c8": "nyc", "mvnw": "mvn", "gradlew": "gradle", "richgo": "go test", "gotestsum": "go test"} | dict.fromkeys(
    ("cargo nextest", "cargo llvm-cov", "cargo tarpaulin"), "cargo test"
)
EFFECTS = {
    tool: {key: effect for effect, keys in row.items() for key in keys.split(" ")} for tool, row in TABLE.items()
}
SWITCHES = (LIMITS, WIDENS, FORCES, ENFORCES, NEEDS)
# How the names end of those switches that a value of 0 turns on.
ZERO_IS_ON = ("testFailureExitCode", "failure-exit-code", "issues-exit-code", "-count")
TAKES_DASHES = ("jest", "vitest", "npm")  # --pass-with-no-tests is --passWithNoTests
# Other ways to write an option, as a pattern and its plain form. A NUL stands before each word.
SPELLINGS = {
    "pytest": ((r"\0(?:-o|--override-ini)[\0=](\w+=)", "\0--\\1"), (r"\0(-[km])(?=\w)", "\0\\1\0")),
    "cargo clippy": ((r"\0(-[AD])(?=\w)", "\0\\1\0"),),
    "go test": ((r"\0-test\.", "\0-"),),
}
