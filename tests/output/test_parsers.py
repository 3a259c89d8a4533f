import pytest

from prove_it.output import read
from prove_it.output.parser import contrast

PASS = "it to pass"
PYTEST = [
    ("tests/test_shop.py:8 test_till", PASS, "RuntimeError: no till"),
    ("tests/test_shop.py:13 test_total", "3", "4"),
    ("tests/test_shop.py:19 TestPrice.test_known[oat - milk]", PASS, "KeyError: 'oat - milk' (raised at shop.py:6)"),
    ("tests/test_shop.py:27 test_names", PASS, "AssertionError: tea is sold"),
]
JEST = [
    ("shop.test.js:3 shop > adds prices", "3", "4"),
    ("shop.test.js:6 shop > lists names", '"name": "milk"', '"name": "tea"'),
    ("shop.test.js:13 opens the till", PASS, "TypeError: no till"),
]
RUST_EQUAL = ("src/lib.rs:13 tests::adds_prices", "left == right", "left 4, right 3")
NO_TILL = "TypeError: no till"
COVERAGE = ("total coverage", "at least 90%", "38%")
FACTS = {
    "pytest pytest-quiet pytest-quietest pytest-verbose pytest-colour pytest-short pytest-native pytest-xdist"
    " pytest-no-summary": PYTEST,
    "pytest-collection": [("tests/test_broken.py:1", PASS, "ModuleNotFoundError: No module named 'nowhere'")],
    "pytest-syntax": [("syntax.py:1", PASS, "SyntaxError: invalid syntax")],
    "pytest-odd": [
        ("odd.py:7 odd.add", "3", "-1"),
        ("odd.py:2 test_long", "[0, 1, 2, 3, 4, 5, ...]", "[0, 1, 2, 3, 4, 5, ...] (At index 20 diff: 20 != 0)"),
    ],
    "pytest-line": [
        ("tests/test_shop.py test_till", PASS, "RuntimeError: no till"),
        PYTEST[1],
        ("shop.py:6 TestPrice.test_known[oat - milk]", PASS, "KeyError: 'oat - milk'"),
        PYTEST[3],
    ],
    "unittest unittest-verbose": [
        ("check_shop.py:14 test_price (name='milk')", PASS, "KeyError: 'milk' (raised at shop.py:6)"),
        ("check_shop.py:9 test_total", "3", "4"),
    ],
    "traceback": [("shop.py:6", PASS, "KeyError: 'milk'")],
    "coverage pytest-cov": [COVERAGE, ("shop.py:2", "every line covered", "38%, missing lines 2, 6, 10-12")],
    "coverage-bare": [COVERAGE, ("shop.py", "every line covered", "38%, 5 statements missed")],
    "ruff ruff-colour ruff-concise ruff-grouped": [
        ("typed.py:1", "no F401", "F401 `os` imported but unused"),
        ("typed.py:9", "no F821", "F821 Undefined name `missing`"),
    ],
    "ruff-format": [("typed.py:9", "no problem", "unformatted: File would be reformatted")],
    "mypy mypy-pretty": [
        ("typed.py:5", '"int"', '"str" (Incompatible return value type [return-value])'),
        ("typed.py:8", '"int"', '"str" (Argument 1 to "double" [arg-type])'),
        ("typed.py:9", "no problem", 'Name "missing" is not defined  [name-defined]'),
    ],
    "jest jest-colour vitest vitest-colour": JEST,
    "jest-broken": [("broken.test.js:1", PASS, "Cannot find module './nowhere' from 'broken.test.js'")],
    "vitest-shared": [(f"hooked.test.js:2 till > {title}", PASS, "Error: no drawer") for title in ("opens", "closes")],
    "node-spec node-colour": [
        ("shop.js:5 shop > adds prices", "3", "4"),
        ("shop.js:8 shop > lists names", "{ name: 'milk' }", "{ name: 'tea' }"),
        ("shop.js:14 opens the till", PASS, "TypeError [Error]: no till"),
    ],
    "node-tap": [
        ("shop.js:5 shop > adds prices", "3", "4"),
        ("shop.js:8 shop > lists names", "name: 'milk'", "name: 'tea'"),
        ("shop.js:14 opens the till", PASS, "no till"),
    ],
    "mocha": [
        ("shop.js:14 opens the till", PASS, "TypeError: no till"),
        ("shop.js:5 shop > adds prices", "3", "4"),
        ("shop.js:8 shop > lists names", '"name": "milk"', '"name": "tea"'),
    ],
    "tsc tsc-pretty": [
        ("typed.ts:1", "'number'", "'string' (TS2322)"),
        ("typed.ts:2", "no TS2304", "TS2304: Cannot find name 'missing'."),
    ],
    "eslint eslint-colour": [
        ("lint.js:1", "no problem", "'unused' is assigned a value but never used [no-unused-vars]"),
        ("lint.js:2", "no problem", "'missing' is not defined [no-undef]"),
        ("syntax.js:1", "no problem", "Parsing error: Unexpected token ="),
    ],
    "go go-verbose go-json": [
        ("shop_test.go:6 TestTotal", "3", "4 (Total())"),
        ("shop_test.go:11 TestPrice/oat_milk", "2", "0"),
    ],
    "go-build": [("./shop.go:3", "no problem", "undefined: missing")],
    "cargo cargo-quiet cargo-colour": [
        RUST_EQUAL,
        ("tests::opens_the_till", PASS, 'Error: "no till"'),
        ("src/lib.rs:1 src/lib.rs - total (line 1)", PASS, "assertion failed: shop::total() == 3"),
    ],
    "cargo-nocapture": [RUST_EQUAL, ("tests::opens_the_till", PASS, "a failure")],
    "cargo-build cargo-build-short": [("src/lib.rs:25", "`i32`", "`&str` (error[E0308]: mismatched types)")],
    "bun": [("shop.test.js:4 shop > adds prices", "3", "4"), ("shop.test.js:10 opens the till", PASS, NO_TILL)],
    "playwright playwright-dot playwright-line": [
        ("shop.spec.js:4 shop > adds prices", "3", "4"),
        ("shop.spec.js:10 opens the till", PASS, NO_TILL),
    ],
    "nextest": [RUST_EQUAL, ("tests::opens_the_till", PASS, 'Error: "no till"')],
    "rspec rspec-documentation": [
        ("spec/shop_spec.rb:2 Shop adds prices", "3", "4"),
        ("spec/shop_spec.rb:4 Shop at night opens the till", PASS, "RuntimeError: no till"),
    ],
    "minitest minitest-verbose": [
        ("test/shop_test.rb:3 ShopTest#test_adds_prices", "3", "4"),
        ("test/shop_test.rb:4 ShopTest#test_opens_the_till", PASS, "RuntimeError: no till"),
    ],
    "test-unit test-unit-verbose test-unit-rake": [
        ("test/test_shop.rb:4 TestShop#test_adds_prices", "3", "4 (with tax)"),
        ("test/test_shop.rb:7 TestShop#test_is_open", PASS, "<false> is not true."),
        ("test/test_shop.rb:6 TestShop#test_opens_the_till", PASS, "RuntimeError: no till"),
        (
            "test/test_shop.rb:13 TestShop::at night#test: lists (some) names[oat milk]",
            r'"a\n" + "c"',
            r'"a\n" + "b"',
        ),
    ],
    "phpunit": [
        ("tests/ShopTest.php:3 ShopTest::testAddsPrices", "3", "4"),
        ("tests/ShopTest.php:4 ShopTest::testOpensTheTill", PASS, "RuntimeException: no till"),
        ("tests/ShopTest.php:6 ShopTest::testNames with data set #1", "'tea'", "'milk'"),
    ],
    "maven maven-quiet gradle-full": [
        ("ShopTest.java:4 ShopTest.addsPrices", "3", "4"),
        ("ShopTest.java:5 ShopTest.opensTheTill", PASS, "java.lang.IllegalStateException: no till"),
    ],
    "dotnet dotnet-normal": [
        ("ShopTests.cs:6 Shop.ShopTests.AddsPrices", "3", "4 (Values differ)"),
        ("ShopTests.cs:7 Shop.ShopTests.OpensTheTill", PASS, "no till"),
    ],
    "turbo nx": [(f"{package}:test: shop.test.js:1 adds", "3", "4") for package in ("api", "web")],
    "git-check": [("my notes.md:2", "no problem", "trailing whitespace.")],
}
TITLES = ("adds prices", "lists names", "opens the till")
TESTS = {
    "pytest pytest-verbose pytest-colour pytest-line pytest-no-traceback pytest-no-summary pytest-xdist": [
        ("tests/test_shop.py", name) for name in ("test_till", "test_total", "test_known", "test_names")
    ],
    "pytest-collection unittest-import": [("tests/test_broken.py", "")],
    "unittest pytest-subtests": [("check_shop.py", "test_price"), ("check_shop.py", "test_total")],
    "jest": [("./shop.test.js", title) for title in TITLES],
    "jest-many": [("./shop.test.js", title) for title in TITLES]
    + [("./hooked.test.js", "opens"), ("./hooked.test.js", "closes")],
    "vitest": [("shop.test.js", title) for title in TITLES],
    "vitest-broken node-broken": [("broken.test.js", "")],
    "node-tap node-spec mocha": [("shop.js", title) for title in TITLES],
    "go go-verbose go-json": [("shop_test.go", "TestTotal"), ("shop_test.go", "TestPrice")],
    "go-panic": [("till/till_test.go", "TestOpen")],
    "cargo": [("src/lib.rs", "adds_prices"), ("", "opens_the_till"), ("src/lib.rs", "total")],
    "mypy traceback coverage node-green-tap node-green-spec cargo-green": [],
}


def each(table):
    return [pytest.param(name, wanted, id=name) for names, wanted in table.items() for name in names.split()]


def facts(reading):
    return sorted((fact.field, fact.expected, fact.actual) for fact in reading.facts)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(("name", "wanted"), each(FACTS))
def test_facts(name, wanted, line_end, captured, log):
    reading = read(log(captured(name).replace(b"\n", line_end)), "/project")
    assert facts(reading) == sorted(wanted)
    assert reading.total == len(wanted)


@pytest.mark.parametrize(("name", "wanted"), each(TESTS))
def test_failed_tests(name, wanted, captured, log):
    assert sorted((test.path, test.name) for test in read(log(captured(name)), "/project").tests) == sorted(wanted)


@pytest.mark.parametrize(("name", "wanted"), each(FACTS))
def test_tools_in_one_output_do_not_disturb_each_other(name, wanted, captured, log):
    for other in ("pytest", "unittest", "jest", "vitest", "node-spec", "mocha", "go", "cargo", "ruff"):
        if not name.startswith(other.partition("-")[0]):
            both = sorted({*wanted, *facts(read(log(captured(other)), "/project"))})
            assert facts(read(log(captured(name), captured(other)), "/project")) == both
            assert facts(read(log(captured(other), captured(name)), "/project")) == both


@pytest.mark.parametrize("name", ["pytest", "cargo", "jest", "mypy"])
def test_a_failure_that_is_printed_twice_is_one_fact(name, captured, log):
    assert facts(read(log(captured(name) * 2))) == facts(read(log(captured(name))))


def test_what_the_facts_say_is_not_said_again(captured, log):
    names = (
        "ruff",
        "mypy",
        "jest-many",
        "vitest",
        "node-tap",
        "node-spec",
        "go-verbose",
        "go-panic",
        "cargo",
        "eslint",
    )
    assert {name: read(log(captured(name))).lines for name in names} == {name: [] for name in names}


def test_the_first_failure_comes_with_its_source_line(captured, log):
    assert read(log(captured("pytest"))).lines[0] == ">       assert shop.total([1, 2]) == 3"


def test_paths_stay_as_printed_without_a_root(captured, log):
    assert read(log(captured("traceback"))).facts[0].field == "/project/shop.py:6"


def test_a_coverage_table_is_no_failure_unless_coverage_failed(captured, log):
    table = captured("coverage").rpartition(b"Coverage failure")[0]
    assert read(log(table, "FAIL: src is broken\n")).facts == []


def test_warnings_are_facts_only_if_nothing_else_went_wrong(log):
    warning = "main.c:3:1: warning: unused variable\n"
    assert facts(read(log(warning))) == [("main.c:3", "no problem", "warning: unused variable")]
    assert read(log(warning, "FAIL: src is broken\n")).facts == []


@pytest.mark.parametrize(
    ("line", "field"),
    [
        ("src/app.py:3:print(secretive)", "src/app.py:3"),
        ("Makefile:12: *** missing separator.  Stop.", "Makefile:12"),
        ("bin/deploy:4:1: quote this", "bin/deploy:4"),
        ("README.md:7:81 MD013 line too long", "README.md:7"),
        ("Would reformat: src/app.py", "src/app.py"),
        ("12:30:45 starting", None),
        ("2027/01/02 12:30:45 starting", None),
        ("example.com:443: connection reset", None),
        ("127.0.0.1:8080: listening", None),
        ("http://localhost:3000 is up", None),
        ("src/app.py:3: note: see above", None),
    ],
)
def test_any_file_and_line(line, field, log):
    assert [fact.field for fact in read(log(line)).facts] == ([field] if field else [])


@pytest.mark.parametrize(
    ("message", "expected", "actual"),
    [
        ("AssertionError: assert 'a  b' == 'a b'", "'a b'", "'a  b'"),
        ("assert None is True", "True", "None"),
        ("assert 1 != 1", PASS, "assert 1 != 1"),
        ("assert 'a == b' == 'c'", PASS, "assert 'a == b' == 'c'"),
        ("AssertionError: Lists differ: [1] != [2]", "[2]", "[1]"),
        ("AssertionError: expected 4 to be greater than 5", PASS, "AssertionError: expected 4 to be greater than 5"),
        ('Expected: "a", got: "b"', '"a"', '"b"'),
    ],
)
def test_expected_and_actual_are_taken_apart_only_when_clear(message, expected, actual):
    assert contrast(message) == (expected, actual)


def test_long_sides_of_assert_eq_are_cut_to_where_they_differ(captured, log):
    same = b"x" * 400
    text = captured("cargo").replace(b"left: 4", b"left: " + same + b"4").replace(b"right: 3", b"right: " + same + b"3")
    assert read(log(text)).facts[0].actual == "left \u2026{0}4, right \u2026{0}3".format("x" * 40)
