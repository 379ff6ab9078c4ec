"""A genome BAM against the reads' true alignments."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
import pysam

from grayling.errors import GraylingError
from grayling.reference.annotation import Isoform

Junction = tuple[str, int, int]


class Place(NamedTuple):
    chromosome: str
    start: int
    cigar: str

    def operations(self) -> Iterator[tuple[str, int, int, int]]:
        """Each one's kind, its start in the read and on the genome, and its size."""
        offset, position = 0, self.start
        for digits, kind in re.findall(r"(\d+)(\D)", self.cigar):
            yield kind, offset, position, (size := int(digits))
            offset, position = offset + size * (kind in "MIS"), position + size * (kind in "MDN")

    def junctions(self) -> set[Junction]:
        return {(self.chromosome, at, at + size) for kind, _, at, size in self.operations() if kind == "N"}

    def bases_shared(self, other: "Place") -> int:
        ones, others = ([each[1:] for each in place.operations() if each[0] == "M"] for place in (self, other))
        return (self.chromosome == other.chromosome) * sum(
            max(min(offset + size, their_offset + their_size) - max(offset, their_offset), 0)
            for offset, at, size in ones
            for their_offset, their_at, their_size in others
            if at - offset == their_at - their_offset
        )


def primaries(bam: Path) -> Iterator[tuple[str, bool, Place, bool]]:
    """Each aligned read's name, whether it is a second mate, its place, and whether that is its only one."""
    with pysam.AlignmentFile(str(bam)) as file:
        for record in file:
            if not (record.is_unmapped or record.is_secondary or record.is_supplementary):
                place = Place(str(record.reference_name), record.reference_start, str(record.cigarstring))
                name = str(record.query_name).partition("/")[0]  # as STAR cuts it
                yield name, record.is_read2, place, record.get_tag("NH") == 1


def score_bam(bam: Path, truths: list[Place], annotated: set[Junction]) -> dict[str, float]:
    """Percentages. `truths` has both mates of pair 0, then of pair 1, and so on. A junction counts from 2 reads up."""
    novel = {row: new for row, true in enumerate(truths) if "N" in true.cigar and (new := true.junctions() - annotated)}
    right, unique, wrong = [0] * len(truths), 0, 0
    shown: Counter[Junction] = Counter()
    for name, second, place, alone in primaries(bam):
        row = 2 * int(name) + second if name.isdecimal() else len(truths)
        if row >= len(truths):
            raise GraylingError(f"The read {name} has no true alignment. Pairs must be named 0, 1, 2 and so on.")
        right[row] = place.bases_shared(truths[row])
        unique, wrong = unique + alone, wrong + (alone and not right[row])
        if alone and "N" in place.cigar:
            shown.update(place.junctions() - annotated)
    real = Counter(junction for new in novel.values() for junction in new)
    found, findable = ({junction for junction, reads in each.items() if reads > 1} for each in (shown, real))
    length = truths[0].bases_shared(truths[0])
    shares = {
        "bases": (sum(right), length * len(truths)),
        "novel_bases": (sum(right[row] for row in novel), length * len(novel)),
        "wrong": (wrong, unique),
        "recall": (len(found & findable), len(findable)),
        "precision": (len(found & real.keys()), len(found)),
    }
    return {name: 100 * part / whole for name, (part, whole) in shares.items() if whole}


def read_places(path: Path) -> list[Place]:
    try:
        columns = pq.read_table(path).select(["chrom", "start", "cigar"]).to_pydict()
    except (pa.ArrowException, KeyError) as error:
        raise GraylingError(f"{path} is no Parquet table with the columns chrom, start and cigar: {error}") from None
    return list(map(Place, *columns.values()))


def junctions_of(isoforms: Iterable[Isoform]) -> set[Junction]:
    return {(each.chromosome, end, start) for each in isoforms for (_, end), (start, _) in pairwise(each.exons())}
