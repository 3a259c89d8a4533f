"""The ledger as CSV."""

import codecs
import csv
from typing import BinaryIO

from prove_it.base.cells import csv_text
from prove_it.ledger.report import COLUMNS, LedgerReport, is_header


def write(report: LedgerReport, file: BinaryIO) -> None:
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))  # without the BOM, Excel garbles all but ASCII
    writer.writerow(COLUMNS)
    writer.writerows([csv_text(cell) if isinstance(cell, str) else cell for cell in row] for row in report.rows())


def is_export(path: str) -> bool:
    with open(path, encoding="utf-8-sig") as file:
        return is_header(file.readline(1000).rstrip("\n").split(","))
