import csv
import json
import os
import re
import resource
from datetime import datetime

import openpyxl
import pytest
from click.testing import CliRunner

from prove_it.cli import cli
from prove_it.ledger.export import workbook
from tests.ledger.support import AWKWARD, AWKWARD_SHOWN, line, month, two_models, write
from tests.support import prove_it


def export(*arguments):
    return CliRunner().invoke(cli, ["ledger", "export", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("name", ["out.html", "out.XLSX", "out.csv"])
@pytest.mark.parametrize("lines", [[], month()], ids=len)
def test_an_export_is_owner_only_even_over_an_open_file(tmp_path, name, lines):
    write(*lines)
    (target := tmp_path / name).touch(0o644)
    assert export(target).output.startswith(f"Wrote {len(lines)} lines")
    assert (target.stat().st_mode & 0o777, list(tmp_path.iterdir())) == (0o600, [target])


@pytest.mark.parametrize("name", ["out.html", "out.xlsx", "out.csv"])
def test_only_an_earlier_export_is_replaced_unless_forced(tmp_path, name):
    write(*month())
    target = tmp_path / name
    openpyxl.Workbook().save(target) if name == "out.xlsx" else target.write_text("time,repo\n1,2\n")
    before = target.read_bytes()
    assert "--force" in export(target).output and target.read_bytes() == before
    assert [export(target, "--force").exit_code, export(target).exit_code] == [0, 0]


def test_an_export_of_format_1_is_an_earlier_export(tmp_path):
    write(*two_models())
    header = "time,repo,host,outcome,turn_ended,tries,claim,actual,admission,failed_checks,facts,evidence_demanded"
    (target := tmp_path / "out.csv").write_text(f"\ufeff{header},exit_code,session,turn,ts\r\n")
    assert export(target).exit_code == 0
    rows = list(csv.DictReader(target.read_text("utf-8-sig").splitlines()))
    assert [rows[2][key] for key in ("model", "done", "kinds")] == ["large-2", "false", "1 regression"]
    assert rows[1]["notices"] == "test_total now expects 24"


def test_csv_rows_are_filtered_and_stay_text(tmp_path):
    write(line(1, claim=AWKWARD), line(1, "fixed"), line(2, host="codex"))
    export(tmp_path / "out.csv", "--host", "claude")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        caught, fixed = csv.DictReader(file)
    assert (caught["claim"], caught["facts"]) == ("'" + AWKWARD_SHOWN, "test_total: expected 42; got 41")
    assert (caught["outcome"], caught["turn_ended"], fixed["outcome"]) == ("blocked", "fixed", "fixed")


def test_the_workbook_has_rows_and_a_summary_and_no_formula(tmp_path):
    write(*month(), line(7, claim=AWKWARD, actual=["x" * 50_000], repo="=A1", host="#N/A", failed=["=B2"]))
    export(tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    header, *rows = book["Rows"].values
    last = dict(zip(header, rows[-1], strict=True))
    assert (len(rows), last["claim"], len(last["actual"])) == (14, AWKWARD_SHOWN, 32_767)
    assert last["time"] == datetime(2026, 3, 2, 12)
    assert {("catches", 9), ("yielded", 1), ("tests", 6), ("=A1", 1)} <= {row[:2] for row in book["Summary"].values}
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n", "d"}


def test_a_numeric_turn_keeps_more_than_the_15_digits_of_a_number_cell(tmp_path):
    write(line(1) | {"turn": 1234567890123456789})
    export(tmp_path / "out.xlsx")
    header, row = openpyxl.load_workbook(tmp_path / "out.xlsx")["Rows"].values
    assert row[header.index("turn")] == "1234567890123456789"


def test_the_page_holds_a_claim_as_data(tmp_path):
    write(line(1, claim=AWKWARD))
    export(tmp_path / "out.html")
    page = (tmp_path / "out.html").read_text()
    data = re.search('(?s)id="data">(.*?)</script>', page)[1]
    assert json.loads(data)["lines"][0]["claim"] == AWKWARD_SHOWN
    assert "<" not in data
    assert not re.search(r"https?:|\b(src|href)=|url\(|@import", page)


@pytest.mark.parametrize("link", [None, "symlink_to", "hardlink_to"])
def test_never_over_the_ledger(tmp_path, link):
    ledger = write(line(1))
    before, target = ledger.read_bytes(), tmp_path / "out.csv" if link else ledger
    if link:
        getattr(target, link)(ledger)
    result = export(target)
    assert (result.exit_code, ledger.read_bytes()) == (2, before)
    assert "is the ledger itself" in result.output


@pytest.mark.parametrize(
    ("name", "said"), [("out.pdf", ".html, .xlsx or .csv"), ("no/out.csv", "does not exist"), ("dir.csv", "regular")]
)
def test_a_bad_target_is_refused(tmp_path, name, said):
    (tmp_path / "dir.csv").mkdir()
    result = export(tmp_path / name)
    assert (result.exit_code, said in result.output) == (2, True)


def test_more_rows_than_a_sheet_holds_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 12)
    write(*month())
    assert "13 lines do not fit" in export(tmp_path / "out.xlsx").output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "lxml"), [("out.csv", "True"), ("out.html", "True"), ("out.xlsx", "True"), ("out.xlsx", "False")]
)
@pytest.mark.parametrize("lines", [1, 300])
def test_lack_of_space_leaves_the_earlier_export(tmp_path, name, lxml, lines):
    write(*map(line, range(lines)))
    (target := tmp_path / name).write_text("earlier")
    variables = {"HOME": os.environ["HOME"], "OPENPYXL_LXML": lxml, "PYTHONDONTWRITEBYTECODE": "1"}
    done = prove_it(
        "ledger",
        "export",
        target,
        "--force",
        env=variables,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)),
    )
    assert done.returncode == 2
    assert re.fullmatch("Error: cannot write .*free some space.*\n", done.stderr)
    assert (target.read_text(), list(tmp_path.iterdir())) == ("earlier", [target])
