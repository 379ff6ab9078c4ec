"""Tables as spreadsheets save them: tabs, commas or semicolons, stray spaces, empty rows, a title above the header.

Cells stay text, so `001` and `NA` are read as typed.
"""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, NamedTuple

from grayling.errors import GraylingError
from grayling.io.text import read_lines

_SEPARATORS = "\t,; |"  # bars last: GENCODE has them inside identifiers
_HEADER_WITHIN = 100  # rows that are not empty
_BLANK_LINES = 100_000  # that may lie among those

_Rows = dict[int, list[str]]  # cells, by line number


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # one for every column; "" where the row has none


@dataclass(frozen=True)
class Table:
    header: list[str]  # required and optional names in the caller's spelling, others as typed; "" for none
    rows: list[Row]
    separator: str

    @property
    def columns(self) -> list[str]:
        return list(filter(None, self.header))


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """Read the table whose header has the `required` columns, in any order, letter case and punctuation."""
    return read_table_of_any(path, [required], optional)


def read_table_of_any(path: Path, forms: Sequence[Sequence[str]], optional: Sequence[str]) -> Table:
    """By the first of several lists of required columns that the header has. An error is about the first."""
    lines, sample = _sampled(read_lines(path))
    required = next((form for form in forms if _has_header(path, sample, form)), forms[0])
    separator, header_line, header = _find_header(path, sample, required)
    spellings = {plain_name(name): name for name in [*required, *optional]}
    names = [spellings.get(plain_name(cell), cell) for cell in header]
    columns = [name for name in names if name]
    if len(set(columns)) < len(columns):
        repeated = next(name for name in columns if columns.count(name) > 1)
        raise GraylingError(
            f"{path}, line {header_line}: the column {repeated!r} is there twice. Remove or rename one."
        )

    unnamed = [column for column, name in enumerate(names) if column and not name]  # the first may hold row numbers
    rows = []
    for line, cells in _split(path, islice(lines, header_line, None), separator, done=header_line):
        if cells == header:  # as in two tables joined end to end
            continue
        if any(cells[len(names) :]) or any(cells[column] for column in unnamed if column < len(cells)):
            raise GraylingError(
                f"{path}, line {line} has a cell without a name in the header on line {header_line}. "
                f"Name every column, and put quotes around a cell that holds {separator!r}."
            )
        cells += [""] * (len(names) - len(cells))
        rows.append(Row(line, {name: cell for name, cell in zip(names, cells, strict=False) if name}))
    return Table(names, rows, separator)


def read_rows(path: Path, bare_lines: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
    """Line number and cells of each row, for a table that may have no header. A title or header is a row too."""
    lines, sample = _sampled(f"{line}\n" for line in bare_lines)

    def splits_few(rows: _Rows) -> bool:
        filled = list(filter(any, rows.values()))
        return 2 * sum(len(cells) > 1 for cells in filled) < max(len(filled), 1)

    return _split(path, lines, _best_separator(sample, splits_few)[0])


def plain_name(header: str) -> str:
    """`Fastq 1`, `fastq_1` and `FASTQ1` name the same column."""
    return re.sub(r"[\W_]+", "", header).casefold()


def _sampled(lines: Iterator[str]) -> tuple[Iterator[str], dict[int, str]]:
    """All the lines, and by their numbers the first that are not empty."""
    lines, ahead = tee(lines)
    numbered = enumerate(islice(ahead, _BLANK_LINES), 1)
    return lines, dict(islice((each for each in numbered if each[1].strip(_SEPARATORS + "\n")), _HEADER_WITHIN))


def _best_separator(sample: dict[int, str], misfit: Callable[[_Rows], Any]) -> tuple[str, _Rows]:
    """The first of those whose rows have the least `misfit`, and those rows."""
    splits = (
        (separator, {number: _split_line(line, separator) for number, line in sample.items()})
        for separator in _SEPARATORS
    )
    return min(splits, key=lambda split: misfit(split[1]))


def _has_header(path: Path, sample: dict[int, str], required: Sequence[str]) -> bool:
    try:
        return bool(_find_header(path, sample, required))
    except GraylingError:
        return False


def _find_header(path: Path, sample: dict[int, str], required: Sequence[str]) -> tuple[str, int, list[str]]:
    def missing(cells: list[str]) -> list[str]:
        found = set(map(plain_name, cells))
        return [name for name in required if plain_name(name) not in found]

    def closest(rows: _Rows) -> tuple[int, int]:
        return min((len(missing(cells)), number) for number, cells in rows.items())

    needed = f"It needs a header with the columns {', '.join(required)}."
    if not sample:
        raise GraylingError(f"{path} is empty. {needed}")
    separator, rows = _best_separator(sample, closest)
    _, number = closest(rows)
    if absent := " or ".join(missing(rows[number])):
        raise GraylingError(f"{path}, line {number} has no column {absent}: {sample[number].strip()[:200]!r}. {needed}")
    return separator, number, rows[number]


def _split_line(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        return []


def _split(path: Path, lines: Iterator[str], separator: str, done: int = 0) -> Iterator[tuple[int, list[str]]]:
    lines, again = tee(chain(lines, ["\n"]))  # so that a quote left open in the last row spans lines too
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = done + 1
    try:
        for row in reader:
            own = list(islice(again, done + reader.line_num + 1 - line))
            if len(own) > 1:  # a stray quote would otherwise swallow the rows below it without a word
                next(csv.reader(own, reader.dialect, strict=True))
            cells = list(map(str.strip, row))
            if any(cells):
                yield line, cells
            line += len(own)
    except csv.Error as error:
        raise GraylingError(f"{path}, line {line} cannot be split into cells ({error}). Check its quotes.") from error
