"""Other people's text as the content of a spreadsheet cell."""

from prove_it.base.text import plain

CELL_LIMIT = 32_767  # Excel counts UTF-16 code units, so an emoji is two
_FORMULA_PREFIXES = ("=", "+", "-", "@")


def xlsx_text(text: str) -> str:
    """Text that XML can hold and Excel can open. Set the cell's `data_type` to "s", or a leading = makes a formula."""
    text = plain(text).replace("\ufffe", "").replace("\uffff", "")
    if len(text) <= CELL_LIMIT // 2 or len(units := text.encode("utf-16-le")) <= 2 * CELL_LIMIT:
        return text
    return units[: 2 * (CELL_LIMIT - 1)].decode("utf-16-le", "ignore") + "…"


def csv_text(text: str) -> str:
    """CSV has no cell types, so text that a spreadsheet would run gets a leading apostrophe."""
    text = xlsx_text(text)
    return xlsx_text("'" + text) if text.startswith("\t") or text.lstrip().startswith(_FORMULA_PREFIXES) else text
