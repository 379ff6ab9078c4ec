"""Names as cells of text tables, which spreadsheets and CSV readers must take as they are."""

import re

_MISREAD = re.compile(r'[=@"]|[+-](?![\d.]*$)')
_DOUBTFUL_START = re.compile(r'\n[=@"+-]')


def as_text(cell: str) -> str:
    """A spreadsheet would run `=A1` or `+dex` as a formula, and a leading quote swallows the rows below it."""
    return f"'{cell}" if _MISREAD.match(cell) else cell


def as_texts(cells: list[str]) -> list[str]:
    return list(map(as_text, cells)) if _DOUBTFUL_START.search("\n" + "\n".join(cells)) else cells
