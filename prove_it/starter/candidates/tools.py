"""The programs that `enable` may run, and their checking modes. A pattern is matched to a command's joined words."""

import re
from dataclasses import dataclass

from prove_it.starter.stacks import DART, DOTNET, GO, JAVA, NODE, PHP, PYTHON, RUBY, RUST, SHELL, Stack

# In the order of the script. A build is checked only where nothing else compiles the code.
PURPOSES = FORMAT, LINT, TYPES, TESTS, BUILD = ("format", "lint", "types", "tests", "build")


@dataclass(frozen=True)
class Tool:
    start: str
    stack: Stack
    purpose: str
    needs: str = ""  # an argument without which it writes
    refuses: str = ""  # an argument with which it writes, never ends or cannot fail
    related: str = ""  # the arguments that select the tests which a change may break
    thorough: tuple[str, ...] = ()  # the options without which a known failure may hide a new one

    def is_checking(self, command: str) -> bool:
        refused = "|".join(filter(None, [NEVER, self.refuses]))
        has_need = not self.needs or re.search(rf" (?:{self.needs})(?![\w-])", command)
        return bool(has_need) and not re.search(rf" (?:{refused})(?![\w-]|=false)", command)


NEVER = (
    r"--(?:fix[\w-]*|write|apply[\w-]*|in-place|watch(?:All)?|version|help|init|exit-zero|dry-run=\w+"
    r"|no-run|list-?[tT]ests|pdb|ui|inspect[\w-]*)|-V"
    # These rewrite what tests expect, or what a checker overlooks.
    r"|-[\w-]*(?:update|regen)[\w-]*|--(?:add-noqa|add-ignore|suppress-\w+|prune-\w+|remove-unused-ignores|generate-todo)"
)
# Snapshot libraries that have no command line of their own take the order to rewrite from a variable.
REWRITING_VARIABLE = re.compile(r"(?:\w+_)?(?<!NO_)UPDATE(?:_\w+)?=(?!no$|0$|false$)")
# A trial cannot show these, since a tool writes only once there is something to fix.
# A linter, its settings files, the key that makes it write, and the option that overrides that key.
FIXING_SETTINGS = (
    ("ruff", ("pyproject.toml", "ruff.toml", ".ruff.toml"), "fix", "--no-fix"),
    ("ruff", ("pyproject.toml", "ruff.toml", ".ruff.toml"), "fix-only", "--no-fix-only"),
    ("golangci-lint", (".golangci.*",), "fix", "--fix=false"),
    ("standardrb", (".standard.yml",), "fix", "--no-fix"),
)
# Of a build tool's words, those that are neither options nor in its list may be goals such as `deploy`.
_OTHER_GOAL = r"(?!(?:{})(?: |$))[^-\s]\S*"
_MAVEN = _OTHER_GOAL.format(r"clean|compile|test-compile|test|package|verify|\w+:check|pom\.xml")
_GRADLE = _OTHER_GOAL.format(r"clean|build|assemble|check|[\w:-]*[tT]est|\w+Check|detekt|plain")
PYTEST_PLUGIN, UNITTEST_MODULE, GO_PACKAGES = "-p prove_it_related", "-m prove_it_related", "changed_go_packages"

TOOLS = (
    Tool(
        r"py\.?test",
        PYTHON,
        TESTS,
        refuses=r"--co|--collect-only|--basetemp|-f|--inline-snapshot[= ](?!disable|report(?!,)|short)\S+",
        related=PYTEST_PLUGIN,
    ),
    Tool(r"python3 -m unittest", PYTHON, TESTS, related=UNITTEST_MODULE),
    Tool(r"python3 (?:\./)?manage\.py test", PYTHON, TESTS),
    Tool(r"ruff format", PYTHON, FORMAT, needs="--check|--diff"),
    Tool(r"black|isort", PYTHON, FORMAT, needs="--check|--check-only"),
    Tool(r"ruff check|ruff(?= \.)", PYTHON, LINT, refuses="--diff"),
    Tool(r"flake8|pylint|pyflakes|pycodestyle", PYTHON, LINT),
    Tool(r"mypy|(?:based)?pyright|ty check|pyrefly check", PYTHON, TYPES, refuses="--install-types|--createstub"),
    Tool(
        r"jest|(?:react-scripts|craco) test",
        NODE,
        TESTS,
        refuses="-u",
        related='--passWithNoTests --coverage=false --changedSince="$PROVE_IT_BASE"',
    ),
    Tool(
        r"vitest",
        NODE,
        TESTS,
        refuses="-u|-w|watch|dev|bench|init|list",
        related='--passWithNoTests --coverage.enabled=false --changed="$PROVE_IT_BASE"',
    ),
    Tool(r"_?mocha|tape?|uvu|jasmine|borp", NODE, TESTS, refuses="-w|init"),
    Tool(r"ava|bun test", NODE, TESTS, refuses="-w|-u|init"),
    Tool(r"(?:node|tsx)(?: --?[\w=./@:-]+| tsx)* --test", NODE, TESTS, refuses="-e|--eval"),
    Tool(r"prettier|oxfmt", NODE, FORMAT, needs="--check|-c|--list-different|-l", refuses="-w"),
    Tool(r"biome format|dprint check", NODE, FORMAT),
    Tool(r"eslint|oxlint|xo|(?:ts-|semi|neo)?standard|biome (?:check|lint|ci)|next lint", NODE, LINT),
    Tool(r"tsc|tsgo|vue-tsc|svelte-check|tsd", NODE, TYPES, refuses="-w|--clean"),
    Tool(
        r"rollup|tsup|tsdown|unbuild|obuild|esbuild|babel|webpack|(?:vite|next) build",
        NODE,
        BUILD,
        refuses="-w|serve|--serve",
    ),
    Tool(r"go test|gotestsum", GO, TESTS, refuses="-fuzz|-exec|-c", related=GO_PACKAGES),
    Tool(r"gofmt|gofumpt|goimports", GO, FORMAT, needs="-l|-d", refuses="-w"),
    Tool(r"golangci-lint run", GO, LINT, thorough=("--max-same-issues=0", "--max-issues-per-linter=0")),
    Tool(r"staticcheck", GO, LINT),
    Tool(r"go vet", GO, TYPES, refuses="-fix"),
    Tool(r"go build", GO, BUILD, refuses="-o"),
    Tool(r"cargo(?: \+\S+)? (?:test|nextest run)", RUST, TESTS, thorough=("--no-fail-fast",)),
    Tool(r"cargo(?: \+\S+)? fmt", RUST, FORMAT, needs="--check"),
    Tool(r"cargo(?: \+\S+)? clippy", RUST, LINT),
    Tool(r"cargo(?: \+\S+)? (?:build|check)", RUST, BUILD),
    Tool(r"rspec|rails test|ruby -Ilib -Itest -e Dir\[\"test/[*/{},_a-z.]+\"\]\.each \{ \|f\| load f \}$", RUBY, TESTS),
    Tool(r"rubocop|standardrb", RUBY, LINT, refuses=r"-\w*[aAx]\w*|--auto[\w-]*|--safe-auto[\w-]*"),
    Tool(r"srb tc|steep check", RUBY, TYPES, refuses="-a|--autocorrect"),
    Tool(
        r"mvnw?(?=.* (?:test|package|verify)\b)",
        JAVA,
        TESTS,
        refuses=rf"{_MAVEN}|-D\S*(?:[sS]kipTests|test\.skip|ignore)",
    ),
    Tool(r"mvnw?(?=.*:check)", JAVA, LINT, refuses=_MAVEN),
    Tool(
        r"gradlew?(?=.* (?:[\w:-]*[tT]est|check|build)\b)", JAVA, TESTS, refuses=rf"{_GRADLE}|-x|-t|--continuous|--scan"
    ),
    Tool(r"gradlew?(?=.*(?:Check|detekt))", JAVA, LINT, refuses=_GRADLE),
    Tool(r"phpunit|pest|paratest|php artisan test", PHP, TESTS, refuses=r"--(?:migrate|generate)-configuration"),
    Tool(r"php-cs-fixer (?:fix|check)|pint", PHP, FORMAT, needs="--dry-run|check|--test"),
    Tool(r"phpcs", PHP, LINT),
    Tool(r"phpstan|psalm", PHP, TYPES, refuses="--alter|--(?:generate|set)-baseline|-b"),
    Tool(r"dotnet test", DOTNET, TESTS, refuses="--no-build"),  # that would test the last build, not the source
    Tool(r"dotnet format", DOTNET, FORMAT, needs="--verify-no-changes"),
    Tool(r"dotnet build", DOTNET, BUILD, refuses=r"[-/]t(?:arget)?:\S+"),
    Tool(r"(?:dart|flutter) test", DART, TESTS),
    Tool(r"dart format", DART, FORMAT, needs="--output=none|-o none"),
    Tool(r"(?:dart|flutter) analyze", DART, LINT),
    Tool(r"bats", SHELL, TESTS),
    Tool(r"shfmt", SHELL, FORMAT, needs="-d|--diff", refuses="-w"),
    Tool(r"shellcheck", SHELL, LINT),
)
COMPILER = Tool("tsc", NODE, BUILD)  # where it is not told to leave out its output
RAKE_TESTS = Tool("rake", RUBY, TESTS)  # known only by the Rakefile's definition of the task

# These may stand beside a tool in a task. They write nothing that a person would miss.
HELPER = re.compile(
    r"(?:echo|printf|true|false|:|test|set|exit|pwd|ls|cat|grep|diff|wc|head|tail|tr|cut|which|command -v|sleep|uname"
    r"|date|nproc|mkdir|dirname|basename|go (?:list|version|tool cover)|stubtest|codespell(?!.* (?:-w|--write))"
    r"|git (?:diff|ls-files|rev-parse|describe|status|grep)(?!.* (?:--ou|--op|-O))|find(?!.* -(?:delete|exec|ok|f))"
    r"|coverage (?:report|erase|combine|xml|html|json)|(?:rm|rimraf)(?: -\w+| (?:\./)?(?:dist|\.?coverage)/?)+$)(?: |$)"
)


def tool_of(command: str) -> Tool | None:
    return next((tool for tool in TOOLS if re.match(rf"(?:{tool.start})(?: |$)", command)), None)
