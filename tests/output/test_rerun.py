import shlex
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
