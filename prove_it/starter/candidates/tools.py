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

    def is_checking(self, command: str) -> bool:
        refused = "|".join(filter(None, [NEVER, self.refuses]))
        has_need = not self.needs or re.search(rf" (?:{self.needs})(?![\w-])", command)
        return bool(has_need) and not re.search(rf" (?:{refused})(?![\w-]|=false)", command)


NEVER = (
    r"--(?:fix[\w-]*|write|apply[\w-]*|in-place|watch(?:All)?|[\w-]*update[\w-]*|version|help|init|exit-zero|dry-run=\w+"
    r"|no-run|list-?[tT]ests|pdb|ui|inspect[\w-]*)|-V"
)
# Of a build tool's words, those that are neither options nor in its list may be goals such as `deploy`.
_OTHER_GOAL = r"(?!(?:{})(?: |$))[^-\s]\S*"
_MAVEN = _OTHER_GOAL.format(r"clean|compile|test-compile|test|package|verify|\w+:check|pom\.xml")
_GRADLE = _OTHER_GOAL.format(r"clean|build|assemble|check|[\w:-]*[tT]est|\w+Check|detekt|plain")
PYTEST_PLUGIN, UNITTEST_MODULE, GO_PACKAGES = "-p prove_it_related", "-m prove_it_related", "changed_go_packages"

TOOLS = (
    Tool(r"py\.?test", PYTHON, TESTS, "", r"--co|--collect-only|--basetemp|--force-regen|-f", PYTEST_PLUGIN),
    Tool(r"python3 -m unittest", PYTHON, TESTS, related=UNITTEST_MODULE),
    Tool(r"python3 (?:\./)?manage\.py test", PYTHON, TESTS),
    Tool(r"ruff format", PYTHON, FORMAT, "--check|--diff"),
    Tool(r"black|isort", PYTHON, FORMAT, "--check|--check-only"),
    Tool(r"ruff check|ruff(?= \.)", PYTHON, LINT, "", "--add-noqa"),
    Tool(r"flake8|pylint|pyflakes|pycodestyle", PYTHON, LINT),
    Tool(r"mypy|(?:based)?pyright|ty check|pyrefly check", PYTHON, TYPES, "", "--install-types|--createstub"),
    Tool(
        r"jest|(?:react-scripts|craco) test",
        NODE,
        TESTS,
        "",
        "-u",
        '--passWithNoTests --coverage=false --changedSince="$PROVE_IT_BASE"',
    ),
    Tool(
        r"vitest",
        NODE,
        TESTS,
        "",
        "-u|-w|watch|dev|bench|init|list",
        '--passWithNoTests --coverage.enabled=false --changed="$PROVE_IT_BASE"',
    ),
    Tool(r"_?mocha|ava|tape?|uvu|jasmine|borp|bun test", NODE, TESTS, "", "-w|init"),
    Tool(r"(?:node|tsx)(?: --?[\w=./@:-]+| tsx)* --test", NODE, TESTS, "", "-e|--eval"),
    Tool(r"prettier|oxfmt", NODE, FORMAT, "--check|-c|--list-different|-l", "-w"),
    Tool(r"biome format|dprint check", NODE, FORMAT),
    Tool(r"eslint|oxlint|xo|(?:ts-|semi|neo)?standard|biome (?:check|lint|ci)|next lint", NODE, LINT),
    Tool(r"tsc|tsgo|vue-tsc|svelte-check|tsd", NODE, TYPES, "", "-w|--clean"),
    Tool(
        r"rollup|tsup|tsdown|unbuild|obuild|esbuild|babel|webpack|(?:vite|next) build",
        NODE,
        BUILD,
        "",
        "-w|serve|--serve",
    ),
    Tool(r"go test|gotestsum", GO, TESTS, "", "-update|-fuzz|-exec|-c", GO_PACKAGES),
    Tool(r"gofmt|gofumpt|goimports", GO, FORMAT, "-l|-d", "-w"),
    Tool(r"golangci-lint run|staticcheck", GO, LINT),
    Tool(r"go vet", GO, TYPES, "", "-fix"),
    Tool(r"go build", GO, BUILD, "", "-o"),
    Tool(r"cargo(?: \+\S+)? (?:test|nextest run)", RUST, TESTS),
    Tool(r"cargo(?: \+\S+)? fmt", RUST, FORMAT, "--check"),
    Tool(r"cargo(?: \+\S+)? clippy", RUST, LINT),
    Tool(r"cargo(?: \+\S+)? (?:build|check)", RUST, BUILD),
    Tool(r"rspec|rails test|ruby -Ilib -Itest -e Dir\[\"test/[*/{},_a-z.]+\"\]\.each \{ \|f\| load f \}$", RUBY, TESTS),
    Tool(r"rubocop|standardrb", RUBY, LINT, "", r"-[aAx]|--auto[\w-]*|--safe-auto[\w-]*|--regenerate-todo"),
    Tool(r"srb tc|steep check", RUBY, TYPES, "", "-a|--autocorrect"),
    Tool(
        r"mvnw?(?=.* (?:test|package|verify)\b)", JAVA, TESTS, "", rf"{_MAVEN}|-D\S*(?:[sS]kipTests|test\.skip|ignore)"
    ),
    Tool(r"mvnw?(?=.*:check)", JAVA, LINT, "", _MAVEN),
    Tool(r"gradlew?(?=.* (?:[\w:-]*[tT]est|check|build)\b)", JAVA, TESTS, "", rf"{_GRADLE}|-x|-t|--continuous|--scan"),
    Tool(r"gradlew?(?=.*(?:Check|detekt))", JAVA, LINT, "", _GRADLE),
    Tool(r"phpunit|pest|paratest|php artisan test", PHP, TESTS, "", r"--(?:migrate|generate)-configuration"),
    Tool(r"php-cs-fixer (?:fix|check)|pint", PHP, FORMAT, "--dry-run|check|--test"),
    Tool(r"phpcs", PHP, LINT),
    Tool(r"phpstan|psalm", PHP, TYPES, "", "--alter|--(?:generate|set)-baseline|-b"),
    Tool(r"dotnet test", DOTNET, TESTS, "", "--no-build"),  # that would test the last build, not the source
    Tool(r"dotnet format", DOTNET, FORMAT, "--verify-no-changes"),
    Tool(r"dotnet build", DOTNET, BUILD, "", r"[-/]t(?:arget)?:\S+"),
    Tool(r"(?:dart|flutter) test", DART, TESTS),
    Tool(r"dart format", DART, FORMAT, "--output=none|-o none"),
    Tool(r"(?:dart|flutter) analyze", DART, LINT),
    Tool(r"bats", SHELL, TESTS),
    Tool(r"shfmt", SHELL, FORMAT, "-d|--diff", "-w"),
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
