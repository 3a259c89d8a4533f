"""Write the ledger as a page or a spreadsheet.

A format is a module with `write(report, file)` and `is_export(path)`, and a row below.
"""

import importlib
import os
from types import ModuleType

from prove_it.base.errors import Refusal
from prove_it.base.exports import exporting, require_replaceable
from prove_it.base.files import Draft
from prove_it.ledger.report import LedgerReport

FORMATS = {".html": "page", ".htm": "page", ".xlsx": "workbook", ".csv": "table"}


def check_target(target: str, ledger: str, force: bool) -> None:
    both_exist = os.path.exists(target) and os.path.exists(ledger)
    if os.path.realpath(target) == os.path.realpath(ledger) or (both_exist and os.path.samefile(target, ledger)):
        raise Refusal(f"{target} is the ledger itself; export to another file, such as ledger.html")
    if _suffix(target) not in FORMATS:
        raise Refusal(f"cannot tell the format of {target}; end its name with .html, .xlsx or .csv")
    if not os.path.isdir(folder := os.path.dirname(target) or "."):
        raise Refusal(f"the folder {folder} does not exist; create it, or export elsewhere")
    require_replaceable(target, _format(target).is_export, force)


def export(report: LedgerReport, target: str) -> None:
    with exporting(target), Draft(target) as file:
        _format(target).write(report, file)


def _format(target: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{FORMATS[_suffix(target)]}")


def _suffix(target: str) -> str:
    return os.path.splitext(target)[1].lower()
