#!/usr/bin/env bash
# Refill captured/ by running the real tools on small broken projects.
# usage: capture.sh NODE_MODULES [python|javascript|go|rust|general]...
# NODE_MODULES holds jest, vitest, mocha, typescript and eslint; the other tools must be on PATH.
set -u
captured=$(cd "$(dirname "$0")" && pwd)/captured
modules=$1
shift
scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT

put() { mkdir -p "$(dirname "$1")" && cat >"$1"; }

capture() {
  local name=$1
  shift
  "$@" 2>&1 </dev/null | sed -E -e "s#$scratch/[a-z]+#/project#g" -e 's#[./][A-Za-z0-9_./-]*/node_modules#/project/node_modules#g' \
    -e 's#[./][A-Za-z0-9_./-]*/(lib/python3|bin/python|src/testing/|src/runtime/)#/usr/\1#g' >"$captured/$name.txt"
}

python_tools() {
  export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
  put shop.py <<'.'
def total(prices):
    return sum(prices) + 1


def price(name):
    return {"tea": 2}[name]


def unused(flag):
    if flag:
        return 1
    return 2
.
  put tests/test_shop.py <<'.'
import pytest

import shop


@pytest.fixture
def till():
    raise RuntimeError("no till")


def test_total():
    print("3 passed, 9 skipped")
    assert shop.total([1, 2]) == 3


class TestPrice:
    @pytest.mark.parametrize("name", ["tea", "oat - milk"])
    def test_known(self, name):
        assert shop.price(name) > 0


def test_till(till):
    assert till


def test_names():
    assert "tea" in ["coffee"], "tea is sold"


def test_does_not_fail():
    assert True


@pytest.mark.skip(reason="later")
def test_later():
    assert False


@pytest.mark.xfail
def test_known_bug():
    assert False


def test_slow():
    assert False
.
  local pytest=(python -m pytest -k 'not slow')
  capture pytest "${pytest[@]}"
  capture pytest-quiet "${pytest[@]}" -q
  capture pytest-quietest "${pytest[@]}" -qq
  capture pytest-verbose "${pytest[@]}" -vv -rA
  capture pytest-colour "${pytest[@]}" --color=yes
  capture pytest-short "${pytest[@]}" --tb=short
  capture pytest-native "${pytest[@]}" --tb=native
  capture pytest-line "${pytest[@]}" --tb=line
  capture pytest-no-traceback "${pytest[@]}" --tb=no
  capture pytest-no-summary "${pytest[@]}" -rs
  capture pytest-xdist "${pytest[@]}" -p xdist -n 2
  capture pytest-green python -m pytest -v -k 'not_fail or later or bug'
  capture pytest-green-quietest python -m pytest -qq -k 'not_fail or later or bug'
  capture pytest-none python -m pytest -q -k nothing
  capture pytest-cov python -m pytest -p pytest_cov -q -k not_fail --cov=shop --cov-report=term-missing --cov-fail-under=90
  capture coverage coverage report -m --fail-under=90
  capture coverage-bare coverage report --fail-under=90
  echo 'import nowhere' | put tests/test_broken.py
  capture pytest-collection python -m pytest -q
  put odd.py <<'.'
def test_long():
    assert list(range(30)) == [*range(20), 0, *range(21, 30)]


def add(a, b):
    """
    >>> add(1, 2)
    3
    """
    return a - b
.
  capture pytest-odd python -m pytest -q --doctest-modules odd.py
  echo 'def (' >syntax.py
  capture pytest-syntax python -m pytest -q syntax.py
  put check_shop.py <<'.'
import unittest

import shop


class Shop(unittest.TestCase):
    def test_total(self):
        """Prices add up."""
        self.assertEqual(shop.total([1, 2]), 3)

    def test_price(self):
        for name in ("tea", "milk"):
            with self.subTest(name=name):
                self.assertTrue(shop.price(name))

    def test_does_not_fail(self):
        self.assertTrue(True)

    @unittest.skip("later")
    def test_later(self):
        self.fail()

    @unittest.expectedFailure
    def test_bug(self):
        self.fail()
.
  capture pytest-subtests python -m pytest -q check_shop.py
  capture unittest python -m unittest check_shop
  capture unittest-verbose python -m unittest -v check_shop
  capture unittest-green python -m unittest -v check_shop -k not_fail -k later -k bug
  capture unittest-import python -m unittest tests.test_broken
  capture traceback python -c 'import shop; shop.price("milk")'
  put typed.py <<'.'
import os


def double(n: int) -> int:
    return "two"


double("one")
print( missing )
.
  capture ruff ruff check --isolated --select F typed.py
  capture ruff-colour env FORCE_COLOR=1 ruff check --isolated --select F typed.py
  capture ruff-concise ruff check --isolated --select F --output-format=concise typed.py
  capture ruff-grouped ruff check --isolated --select F --output-format=grouped typed.py
  capture ruff-format ruff format --isolated --check typed.py
  capture mypy mypy typed.py
  capture mypy-pretty env MYPY_FORCE_COLOR=1 TERM=xterm mypy --pretty --show-column-numbers typed.py
}

javascript_tools() {
  ln -s "$modules" node_modules
  PATH=$modules/.bin:$PATH
  echo '{}' >package.json
  put shop.test.js <<'.'
describe("shop", () => {
  test("adds prices", () => {
    expect(1 + 3).toBe(3);
  });
  test("lists names", () => {
    expect({ name: "tea" }).toEqual({ name: "milk" });
  });
  test("does not fail", () => {});
  test.skip("later", () => {});
  test.todo("some day");
});
test("opens the till", () => {
  throw new TypeError("no till");
});
.
  echo 'require("./nowhere");' >broken.test.js
  put hooked.test.js <<'.'
describe("till", () => {
  beforeEach(() => { throw new Error("no drawer"); });
  test("opens", () => {});
  test("closes", () => {});
});
.
  capture jest jest -i shop
  capture jest-colour jest -i --colors --verbose shop
  capture jest-broken jest -i broken
  for number in $(seq 21); do echo 'test("fine", () => {});' | put "many/$number.test.js"; done
  capture jest-many jest -i shop hooked many
  capture vitest-shared env NO_COLOR=1 vitest run --globals hooked
  capture jest-green jest -i --verbose shop -t 'not fail'
  capture vitest env NO_COLOR=1 vitest run --globals shop
  capture vitest-colour env FORCE_COLOR=1 vitest run --globals --reporter=verbose shop
  capture vitest-broken env NO_COLOR=1 vitest run --globals broken
  capture vitest-green env NO_COLOR=1 vitest run --globals shop -t 'not fail'
  put shop.js <<'.'
const { describe, it } = globalThis.it ? globalThis : require("node:test");
const assert = require("node:assert");
describe("shop", () => {
  it("adds prices", () => {
    assert.strictEqual(1 + 3, 3);
  });
  it("lists names", () => {
    assert.deepStrictEqual({ name: "tea" }, { name: "milk" });
  });
  it("does not fail", () => {});
  it.skip("later", () => {});
});
it("opens the till", () => {
  throw new TypeError("no till");
});
.
  put todo.js <<'.'
const { test } = require("node:test");
test("does not fail", () => {});
test("some day", { todo: true }, () => { throw new Error("not yet"); });
.
  capture node-tap node --test --test-reporter=tap shop.js
  capture node-spec node --test --test-reporter=spec shop.js
  capture node-colour env FORCE_COLOR=1 node --test --test-reporter=spec shop.js
  capture node-green-tap node --test --test-reporter=tap todo.js
  capture node-green-spec node --test --test-reporter=spec todo.js
  capture node-broken node --test --test-reporter=tap broken.test.js
  capture mocha mocha shop.js
  capture mocha-green mocha shop.js -g 'not fail|later'
  printf 'const n: number = "two";\nconsole.log(missing);\n' >typed.ts
  capture tsc tsc --noEmit typed.ts
  capture tsc-pretty tsc --noEmit --pretty typed.ts
  echo 'module.exports = [{ rules: { "no-undef": "error", "no-unused-vars": "error", eqeqeq: "warn" } }];' >eslint.config.js
  printf 'const unused = 1;\nif (missing == 2) {}\n' >lint.js
  echo 'const = ;' >syntax.js
  capture eslint eslint lint.js syntax.js
  capture eslint-colour eslint --color lint.js syntax.js
}

go_tools() {
  printf 'module example.com/shop\n\ngo 1.21\n' >go.mod
  put shop_test.go <<'.'
package shop

import "testing"

func TestTotal(t *testing.T) {
	t.Errorf("Total() = %d, want %d", 4, 3)
}

func TestPrice(t *testing.T) {
	t.Run("tea", func(t *testing.T) { t.Log("fine") })
	t.Run("oat milk", func(t *testing.T) { t.Fatal("expected 2, got 0") })
}

func TestDoesNotFail(t *testing.T) { t.Log("all is well") }

func TestLater(t *testing.T) { t.Skip("later") }
.
  put till/till_test.go <<'.'
package till

import "testing"

func TestOpen(t *testing.T) {
	var drawers []int
	_ = drawers[1]
}
.
  capture go go test .
  capture go-verbose go test -v .
  capture go-json go test -json .
  capture go-panic go test ./till
  capture go-green go test -run 'NotFail|Later' .
  capture go-green-verbose go test -v -run 'NotFail|Later' .
  printf 'package shop\n\nvar n int = missing\n' >shop.go
  capture go-build go test .
}

rust_tools() {
  printf '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
  put src/lib.rs <<'.'
/// ```
/// assert!(shop::total() == 3);
/// ```
pub fn total() -> i32 {
    let spare = 1;
    4
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds_prices() {
        assert_eq!(super::total(), 3);
    }
    #[test]
    fn opens_the_till() -> Result<(), String> {
        Err("no till".into())
    }
    #[test]
    fn does_not_fail() {}
    #[test]
    #[ignore]
    fn later() {}
}
.
  capture cargo env RUST_BACKTRACE=0 cargo test --no-fail-fast
  capture cargo-quiet env RUST_BACKTRACE=1 cargo test -q --no-fail-fast
  capture cargo-colour env RUST_BACKTRACE=0 cargo test --color=always --no-fail-fast -- --color=always
  capture cargo-nocapture env RUST_BACKTRACE=0 cargo test --lib -- --nocapture
  capture cargo-green cargo test --lib -- not_fail later
  echo 'pub fn price() -> i32 { "two" }' >>src/lib.rs
  capture cargo-build cargo build
  capture cargo-build-short cargo build --message-format=short
}

general_tools() {
  git init -q .
  printf 'fine\ntrailing \n' >'my notes.md'
  git add -N .
  capture git-check git diff --check
  printf 'int main(void) {\n  return missing;\n}\n' >main.c
  capture cc cc -c main.c
}

[ $# -gt 0 ] || set -- python javascript go rust general
for group; do
  mkdir "$scratch/$group" && (cd "$scratch/$group" && "${group}_tools")
done
