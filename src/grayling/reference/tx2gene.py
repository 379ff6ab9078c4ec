"""Transcript-to-gene tables. They come with or without a header and in any column order, so content decides."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from grayling.errors import GraylingError
from grayling.io.bounded import bounded_lines
from grayling.io.table import plain_name, read_rows
from grayling.reference.names import match_names, short_name, without_version

# Headers of the gene column, best first.
_GENE_HEADERS = [
    re.compile(pattern) for pattern in (r"(ensembl)?gene(stable)?id(version)?", r"(ens)?genes?", r"gene(name|symbol)")
]
_HEADER_WITHIN = 100  # rows
_SAMPLE_ROWS = 1000
_NO_GENE = ("", "NA", "#N/A")


def read_tx2gene(path: Path, transcripts: Sequence[str]) -> dict[str, str]:
    """The gene of each of `transcripts` that the table lists."""
    with bounded_lines(path) as lines:
        return _genes(path, read_rows(path, lines), transcripts)


def _genes(path: Path, table: Iterator[tuple[int, list[str]]], transcripts: Sequence[str]) -> dict[str, str]:
    stems = {*transcripts, *map(without_version, transcripts)}

    def is_transcript(cell: str) -> bool:
        return cell in stems or without_version(short_name(cell)) in stems

    # The first rows that name a transcript choose the columns. No others are kept.
    above: list[list[str]] = []
    rows: list[tuple[int, list[str]]] = []
    for line, cells in table:
        if len(cells) > 1 and any(map(is_transcript, cells)):
            rows.append((line, cells))
            if len(rows) == _SAMPLE_ROWS:
                break
        elif len(cells) > 1 and not rows and len(above) < _HEADER_WITHIN:
            above.append(cells)
    if not rows and not above:
        raise GraylingError(f"{path} needs two columns, transcript and gene, separated by tabs, commas or semicolons.")
    if not rows:
        raise no_common_identifier(path, next(filter(None, above[-1])), transcripts[0])

    hits = Counter(column for _, cells in rows for column, cell in enumerate(cells) if is_transcript(cell))
    column = min(hits, key=lambda column: (-hits[column], column))
    rows = [(line, cells) for line, cells in rows if column < len(cells) and is_transcript(cells[column])]
    gene_column = _gene_column(above, rows[0][1], column)

    genes: dict[str, str] = {}
    for line, cells in chain(rows, table):
        if column >= len(cells) or not is_transcript(cells[column]):
            continue
        name, gene = short_name(cells[column]), cells[gene_column] if gene_column < len(cells) else ""
        if gene in _NO_GENE:
            continue
        if not gene.isprintable():
            raise GraylingError(
                f"{path}, line {line:,}: the gene {gene[:50]!r} has a character that is unprintable or not UTF-8."
            )
        if genes.setdefault(name, gene) != gene:
            raise GraylingError(
                f"{path}, line {line:,} puts {name} in the gene {gene}, but an earlier line puts it in {genes[name]}. "
                "Keep one of the two."
            )
    matches = match_names(transcripts, genes)
    if not matches:
        raise GraylingError(
            f"{path} gives no transcript a gene: line {rows[0][0]:,} has {rows[0][1][:3]}, and the FASTA has "
            f"{transcripts[0]}. Is the gene empty, or are there several versions of each transcript?"
        )
    return {name: genes[listed] for name, listed in matches.items()}


def no_common_identifier(path: Path, theirs: str, ours: str) -> GraylingError:
    return GraylingError(
        f"{path} has no transcript identifier in common with the FASTA: it has {theirs!r}, and the FASTA has "
        f"{ours!r}. Take both files from the same source and release."
    )


def _gene_column(above: list[list[str]], first_row: list[str], transcript_column: int) -> int:
    for pattern in _GENE_HEADERS:
        for cells in reversed(above):
            # R leaves the row names' column out of the header.
            shift = int(len(cells) == len(first_row) - 1 and first_row[0].isdigit())
            for column, cell in enumerate(cells, shift):
                if column != transcript_column and pattern.fullmatch(plain_name(cell)):
                    return column
    others = [column for column, cell in enumerate(first_row) if cell and column != transcript_column]
    return next((column for column in others if column > transcript_column), others[-1] if others else 1)
