import re
import shlex
import shutil
import subprocess
import sys

import pytest

from prove_it.output import read, rerun_command

COMMANDS = {
    "pytest-subtests": "pytest check_shop.py::Shop::test_price check_shop.py::Shop::test_total",
    "pytest-collection": "pytest tests/test_broken.py",
    "unittest": "python -m unittest check_shop.Shop.test_price check_shop.Shop.test_total",
    "jest": "npx jest ./shop.test.js -t '(adds prices|lists names|opens the till)'",
    "vitest-broken": "npx vitest run broken.test.js",
    "node-spec": "node --test shop.js",
    "go": "go test example.com/shop -run '^(TestTotal|TestPrice)$'",
    "cargo": "cargo test --no-fail-fast -- --exact tests::adds_prices tests::opens_the_till",
    "nextest": "cargo nextest run --no-fail-fast -- --exact tests::opens_the_till tests::adds_prices",
    "rspec": "rspec spec/shop_spec.rb -e 'Shop adds prices' -e 'Shop at night opens the till'",
    "phpunit-first": "vendor/bin/phpunit --filter '::(testAddsPrices)\\b'",
    "maven": "mvn test -Dsurefire.failIfNoSpecifiedTests=false"
    " '-Dtest=shop.ShopTest#opensTheTill,shop.ShopTest#addsPrices'",
    "maven-parameters": "mvn test -Dsurefire.failIfNoSpecifiedTests=false"
    " '-Dtest=shop.ShopTest#isSold,shop.ShopTest#isSold[*]'",
    "maven-jupiter": "mvn test -Dsurefire.failIfNoSpecifiedTests=false '-Dtest=#isSold'",
    "dotnet": "dotnet test --filter"
    " 'FullyQualifiedName~Shop.ShopTests.AddsPrices|FullyQualifiedName~Shop.ShopTests.OpensTheTill'",
    "mypy": "",
    "turbo": "",
}


@pytest.mark.parametrize("name", COMMANDS)
def test_commands(name, captured, log):
    assert rerun_command(read(log(captured(name)), "/project").failures) == COMMANDS[name]


def test_the_command_runs_just_those_tests_whatever_their_parameters(tmp_path, log):
    texts = ["fine", "$(touch x) 'a'", "a] - b"]
    test = f"import pytest\n@pytest.mark.parametrize('t', {texts})\ndef test_t(t): assert t == 'fine'"
    (tmp_path / "test_a.py").write_text(test)

    def run(command):
        return read(log(subprocess.run(["sh", "-c", command], cwd=tmp_path, capture_output=True, check=False).stdout))

    command = [sys.executable, "-m", "pytest", "-q", "."]
    again = run(rerun_command(run(shlex.join(command)).failures, command))
    assert (again.counts.ran, again.counts.failed, (tmp_path / "x").exists()) == (2, 2, False)


@pytest.fixture
def twice(tmp_path, log):
    """Writes the files, runs the command, and then runs its rerun line. Gives the counts of the second run."""

    def run(line):
        done = subprocess.run(["sh", "-c", f"exec 2>&1; {line}"], cwd=tmp_path, capture_output=True, check=False)
        return read(log(done.stdout), str(tmp_path))

    def counts(files, line):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        failures = run(line).failures
        again = run(re.sub(r"^python ", f"{shlex.quote(sys.executable)} ", rerun_command(failures, shlex.split(line))))
        assert [each.name for each in again.failures] == [each.name for each in failures]
        return again.counts.ran, again.counts.failed

    return counts


@pytest.mark.parametrize(
    "line",
    [
        "{} discover -s tests",
        "{} discover -v -k test_a -ktest_b --start-directory=tests -p 'test_*.py'",
        "{} discover tests",
        "{} discover -s tests/unit -t tests",
        "sh -c '{} discover -s tests'",
        "{} tests.unit.test_shop",
    ],
)
def test_unittest_is_run_again_from_where_it_was_discovered(twice, line):
    test = "import unittest\nclass T(unittest.TestCase):\n  def test_a(self): self.fail()\n  def test_c(self): pass\n"
    files = {"tests/unit/__init__.py": "", "tests/unit/test_shop.py": test}
    assert twice(files, line.format(f"{sys.executable} -m unittest")) == (1, 1)


@pytest.mark.skipif(not shutil.which("rake"), reason="needs Ruby")
@pytest.mark.parametrize("line", ["rake test", "sh -c 'rake test'", "ruby -Ilib -r./test/test_b test/test_a.rb"])
def test_test_unit_is_run_again(twice, line, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    test = """require "test/unit"; require "shop"
    class {} < Test::Unit::TestCase
      data("x y" => 1)
      test("it's (a/b) $HOME") {{ flunk }}
      def test_a = flunk
      def test_ab = assert(true)
    end"""
    files = {"test/test_a.rb": test.format("A"), "test/test_b.rb": test.format("B"), "lib/shop.rb": ""}
    assert twice({**files, "Rakefile": 'require "rake/testtask"; Rake::TestTask.new'}, line) == (4, 4)
