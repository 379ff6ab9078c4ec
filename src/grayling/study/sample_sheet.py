"""The sample sheet, as nf-core/rnaseq has it: sample, fastq_1, fastq_2, strandedness. Rows with one name are lanes."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grayling.errors import GraylingError
from grayling.io.table import Row, Table, plain_name, read_table_of_any

_REQUIRED = ["sample", "fastq_1"]
_OPTIONAL = ["fastq_2", "strandedness"]
_STRANDEDNESS = ["auto", "unstranded", "forward", "reverse"]
# A name becomes a folder, a column of the matrices and a word in the commands that Snakemake sends to a cluster.
_NAME = re.compile(r"\w[\w .+()#@-]*")
_LONGEST_NAME = 200  # bytes, which leaves room for suffixes within the 255 of a file name
_ID_COLUMNS = ["transcript_id", "gene_id"]
_READS_FILE = re.compile(r"\.(fastq|fq)(\.\w+)?$", re.IGNORECASE)
_BAM_COLUMNS = ["bam", "transcriptome_bam"]  # the second is nf-core's
_FORMS = [_REQUIRED, *(["sample", column] for column in _BAM_COLUMNS)]
_ADDRESS = re.compile(r"[a-z][a-z0-9+]+://")
_MOST_PROBLEMS = 50


@dataclass(frozen=True)
class Sample:
    first: list[str]  # one file for each lane
    second: list[str]  # as many, or none
    strandedness: str
    columns: dict[str, str]  # the further ones; where lanes differ, their values joined
    bam: str | None = None  # alignments to transcripts, in place of reads

    @property
    def files(self) -> list[str]:
        return [self.bam] if self.bam else self.first + self.second


FileProblem = Callable[[str, str], str | None]  # given a sample's name, and a file of it


def read_sample_sheet(path: Path, file_problem: FileProblem = lambda name, file: None) -> dict[str, Sample]:
    """Samples by name, in the sheet's order. The error has one line for each mistake."""
    return _samples(path, read_table_of_any(path, _FORMS, _OPTIONAL), file_problem)


def _samples(path: Path, table: Table, file_problem: FileProblem) -> dict[str, Sample]:
    if not table.rows:
        raise GraylingError(f"{path} has a header but no samples.")
    # Beside reads, a column of BAM files is a further one like any other.
    unused = {_bam_column(row) for row in table.rows} | {*_REQUIRED, *_OPTIONAL}
    further = [column for column in table.columns if column not in unused]
    lanes = _lanes(table)

    problems = [problem for row in table.rows for problem in _row_problems(row, file_problem)]
    problems += [problem for name, rows in lanes.items() if name for problem in _lane_problems(name, rows)]
    problems += _clashes(lanes)
    if "fastq_2" not in table.columns:
        line, cells = table.rows[0]
        problems += [
            (line, f"the column {column!r} holds reads. If these are the second mates, name it fastq_2")
            for column in further
            if _READS_FILE.search(cells[column])
        ]
    if problems:
        lines = [f"{path}, line {line}: {problem}" for line, problem in sorted(problems)]
        if len(lines) > _MOST_PROBLEMS:
            lines[_MOST_PROBLEMS:] = [f"and {len(lines) - _MOST_PROBLEMS:,} more"]
        raise GraylingError("\n".join(lines))
    return {name: _sample(rows, further) for name, rows in lanes.items()}


def read_further_columns(path: Path) -> dict[str, dict[str, str]]:
    """By sample. The sheet need not name any reads."""
    table = read_table_of_any(path, [*_FORMS, ["sample"]], _OPTIONAL)
    if any(set(form) <= set(table.columns) for form in _FORMS):
        return {name: sample.columns for name, sample in _samples(path, table, lambda name, file: None).items()}
    further = [column for column in table.columns if column not in _REQUIRED + _OPTIONAL]
    return {name: _sample(rows, further).columns for name, rows in _lanes(table).items()}


def _lanes(table: Table) -> dict[str, list[Row]]:
    lanes: dict[str, list[Row]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for row in table.rows:
        lanes[spellings.setdefault(composed(row.cells["sample"]), row.cells["sample"])].append(row)
    return lanes


def name_problem(name: str) -> str | None:
    if not name:
        return "the sample name is empty"
    if name.startswith(".") or "/" in name or "\\" in name:
        return f"the sample name {name!r} would lead out of its results folder. Use no slash and no leading dot"
    # Accents, and the vowels of many scripts, are marks on the letter before them.
    if not _NAME.fullmatch(name[0] + "".join(each for each in name[1:] if unicodedata.category(each)[0] != "M")):
        return f"the sample name {name!r} must start with a letter or digit, and hold only those, spaces and _.+-()#@"
    if len(name.encode()) > _LONGEST_NAME:
        return f"the sample name is longer than {_LONGEST_NAME} bytes"
    if name in _ID_COLUMNS:
        return f"{name} is the name of the matrices' first column. Rename the sample"
    return None


def composed(name: str) -> str:
    """The same for names that look the same. macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in ("", "na", "n/a", "nan", "unknown")


def natural(text: str) -> tuple[list[tuple[str, int, str]], str]:
    """A key by which patient_2 comes before patient_10."""
    parts = re.findall(r"([^0-9]*)0*([0-9]*)", text.casefold())
    return [(letters, len(digits), digits) for letters, digits in parts], text


def is_remote(path: str) -> bool:
    return bool(_ADDRESS.match(path))


def typed_path(text: str) -> str:
    """With `~` expanded. A `~name` that is no user stays as typed, where pathlib would raise."""
    return text if is_remote(text) else str(Path(os.path.expanduser(text)))  # noqa: PTH111


def _sample(rows: list[Row], further: list[str]) -> Sample:
    return Sample(
        first=[file for row in rows if (file := _file(row, "fastq_1")) and not _bam_column(row)],
        second=[file for row in rows if (file := _file(row, "fastq_2"))],
        strandedness=_strandedness(rows[0]),
        columns={
            column: ", ".join(dict.fromkeys(row.cells[column] for row in rows if row.cells[column]))
            for column in further
        },
        bam=_file(rows[0], _bam_column(rows[0]) or "") or None,
    )


def _bam_column(row: Row) -> str | None:
    """Where the row has a BAM file in place of reads."""
    if first := _file(row, "fastq_1"):
        return "fastq_1" if first.lower().endswith((".bam", ".sam")) else None
    named = (column for column in row.cells if plain_name(column) in map(plain_name, _BAM_COLUMNS))
    return next((column for column in named if _file(row, column)), None)


def _file(row: Row, column: str) -> str:
    cell = row.cells.get(column, "")
    # R writes an empty cell as NA.
    return "" if cell in ("", "NA") else typed_path(cell)


def _strandedness(row: Row) -> str:
    return row.cells.get("strandedness", "").lower() or "auto"


def _row_problems(row: Row, file_problem: FileProblem) -> Iterator[tuple[int, str]]:
    if problem := name_problem(row.cells["sample"]):
        yield row.line, problem
    if not _file(row, "fastq_1") and not _bam_column(row):
        yield row.line, "fastq_1 is empty"
    if _bam_column(row) and _file(row, "fastq_2"):
        yield row.line, "fastq_2 must be empty beside a BAM file, which has both mates"
    for column in (_bam_column(row) or "fastq_1", "fastq_2"):
        if (file := _file(row, column)) and (problem := file_problem(row.cells["sample"], file)):
            yield row.line, f"{column}: {problem}"
    if _strandedness(row) not in _STRANDEDNESS:
        yield row.line, f"strandedness should be one of {', '.join(_STRANDEDNESS)}, not {row.cells['strandedness']!r}"


def _lane_problems(name: str, rows: list[Row]) -> Iterator[tuple[int, str]]:
    seen: dict[Path, int] = {}
    for row in rows:
        if row is not rows[0] and (_bam_column(row) or _bam_column(rows[0])):
            yield (
                row.line,
                f"{name} is on line {rows[0].line} too, but a BAM file must be a sample's only row. Join BAM files "
                "with `samtools cat`, or give the reads of all lanes",
            )
        elif bool(_file(row, "fastq_2")) != bool(_file(rows[0], "fastq_2")):
            yield (
                row.line,
                f"{name} has both paired and single-end lanes (see line {rows[0].line}), which need a model each. "
                "Give the single-end ones another sample name, and add the two columns of counts afterward; or "
                "empty fastq_2, to use first mates alone",
            )
        if _strandedness(row) != _strandedness(rows[0]):
            yield row.line, f"{name} has another strandedness on line {rows[0].line}"
        for file in filter(None, (_file(row, "fastq_1"), _file(row, "fastq_2"))):
            earlier = seen.get(Path(file).absolute())
            if earlier == row.line:
                yield row.line, f"{file} is given as both mates"
            elif earlier:
                yield row.line, f"{file} is already in {name} on line {earlier}, so its reads would count twice"
            seen[Path(file).absolute()] = row.line


def _clashes(lanes: dict[str, list[Row]]) -> Iterator[tuple[int, str]]:
    first_spelling: dict[str, str] = {}
    for name, rows in lanes.items():
        other = first_spelling.setdefault(composed(name).casefold(), name)
        if other != name:
            yield rows[0].line, f"{name} and {other} differ only in letter case, so some disks give them one folder"
