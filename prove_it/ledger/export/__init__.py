"""Write the ledger as a page or a spreadsheet. A format is a module with `write(report, file)`, and a row below."""

import importlib
import os

from prove_it.base.errors import Refusal
from prove_it.base.exports import exporting
from prove_it.ledger.drafts import replacing
from prove_it.ledger.report import Report

FORMATS = {".html": "page", ".htm": "page", ".xlsx": "workbook", ".csv": "table"}


def check_target(target: str, ledger: str) -> None:
    both_exist = os.path.exists(target) and os.path.exists(ledger)
    if os.path.realpath(target) == os.path.realpath(ledger) or (both_exist and os.path.samefile(target, ledger)):
        raise Refusal(f"{target} is the ledger itself; export to another file, such as ledger.html")
    if _suffix(target) not in FORMATS:
        raise Refusal(f"cannot tell the format of {target}; end its name with .html, .xlsx or .csv")
    if not os.path.isdir(folder := os.path.dirname(target) or "."):
        raise Refusal(f"the folder {folder} does not exist; create it, or export elsewhere")
    if os.path.exists(target) and not os.path.isfile(target):
        raise Refusal(f"{target} is not a regular file; choose another name")


def export(report: Report, target: str) -> None:
    write = importlib.import_module(f"{__name__}.{FORMATS[_suffix(target)]}").write
    with exporting(target), replacing(target) as file:
        write(report, file)


def _suffix(target: str) -> str:
    return os.path.splitext(target)[1].lower()
