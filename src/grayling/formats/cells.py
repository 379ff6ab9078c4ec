"""Names as cells of text tables, which spreadsheets and CSV readers must take as they are."""

import re

_MISREAD = re.compile(r'[=@"]|[+-](?![\d.]*$)')
_FORMULA = re.compile(r"[=@]|[+-].*[(|]", re.DOTALL)


def as_text(name: str) -> str:
    """A spreadsheet would run `=A1` or `+dex` as a formula, and a leading quote swallows the rows below it."""
    return f"'{name}" if _MISREAD.match(name) else name


def without_formula(value: str) -> str:
    """For a sheet's own values, of which `-/-` and `+dex` must reach a design formula as they were typed."""
    return f"'{value}" if _FORMULA.match(value) else value
