"""The genome BAM beside STAR's two passes: their costs, and their scores on `total`, indexed with partial.gtf.

With --data, also how far they agree on the real reads of ERR188383.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq
import pysam
from script import new_parser, run, show
from sets.folder import reads_of

from grayling.formats.index import open_index
from grayling.index import junction_fields
from grayling.paper.tools import GRAYLING, Cost, timed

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
            if not (record.is_unmapped or record.is_secondary):
                place = Place(str(record.reference_name), record.reference_start, str(record.cigarstring))
                name = str(record.query_name).partition("/")[0]  # as STAR cuts it
                yield name, record.is_read2, place, record.get_tag("NH") == 1


def score_bam(bam: Path, truths: list[Place], annotated: set[Junction]) -> dict[str, float]:
    """Percentages. `truths` has both mates of pair 0, then of pair 1, and so on. A junction counts from 2 reads up."""
    novel = {row: new for row, true in enumerate(truths) if "N" in true.cigar and (new := true.junctions() - annotated)}
    right, unique, wrong = [0] * len(truths), 0, 0
    shown: Counter[Junction] = Counter()
    for name, second, place, alone in primaries(bam):
        row = 2 * int(name) + second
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


def agreement(ours: Path, theirs: Path) -> dict[str, float]:
    """Where our primary record has their unique reads, in percent."""
    places = {(name, second): (place, alone) for name, second, place, alone in primaries(ours)}
    kinds: Counter[str] = Counter()
    for name, second, place, _ in (each for each in primaries(theirs) if each[3]):
        own, alone = places.get((name, second), (None, False))
        kinds["unaligned" if not own else "same" if own.bases_shared(place) else "other" if alone else "several"] += 1
    return {kind: 100 * count / kinds.total() for kind, count in kinds.most_common()}


def annotated_in(folder: Path) -> set[Junction]:
    index = open_index(folder)
    starts, lengths, _ = junction_fields(index.tables.annotated_junctions)
    edges = [*index.tables.sequences["start"][index.tables.transcript_count :].tolist(), 1 << 62]
    return {
        (name, start - origin, start - origin + length)
        for name, (origin, end) in zip(index.chromosomes, pairwise(edges), strict=True)
        for start, length in zip(starts.tolist(), lengths.tolist(), strict=True)
        if origin <= start < end
    }


def align_both(work: Path, reads: list[Path], threads: int) -> Iterator[tuple[str, Path, Cost]]:
    bam = work / "grayling.bam"
    inputs = ["-i", work / "grayling", "-1", reads[0], "-2", reads[1], "-t", threads, "--device=cpu"]
    yield "Grayling", bam, timed([*GRAYLING, "quant", *inputs, "-o", work / "quant", "--genome-bam", bam])
    inputs = ["--genomeDir", work / "star", "--readFilesIn", *reads, "--readFilesCommand", "zcat"]
    outputs = ["--outFileNamePrefix", work / "star.", "--outSAMtype", "BAM", "SortedByCoordinate"]
    cost = timed(["STAR", "--runThreadN", threads, "--twopassMode", "Basic", *inputs, *outputs])
    yield "STAR", work / "star.Aligned.sortedByCoord.out.bam", cost


def main() -> None:
    parser = new_parser(__doc__, threads=True)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--data", type=Path, help="the data folder: see docs/benchmarks.md")
    arguments = parser.parse_args()
    for folder in arguments.sets:
        genome, gtf, work = folder / "genome.fa", folder / "partial.gtf", folder / "runs/on-genome"
        timed([*GRAYLING, "index", "--genome", genome, "--gtf", gtf, "-o", work / "grayling"])
        star = ["STAR", "--runMode", "genomeGenerate", "--runThreadN", arguments.threads, "--genomeDir", work / "star"]
        inputs = ["--genomeFastaFiles", genome, "--sjdbGTFfile", gtf, "--sjdbOverhang", 99]
        timed([*star, *inputs, "--genomeSAindexNbases", 12, "--outFileNamePrefix", work / "star."])
        columns = pq.read_table(folder / "alignments.parquet", columns=["chrom", "start", "cigar"]).to_pydict()
        truths, annotated = list(map(Place, *columns.values())), annotated_in(work / "grayling")
        for tool, bam, cost in align_both(work, reads_of(folder), arguments.threads):
            show(folder.name, tool, **cost._asdict(), **score_bam(bam, truths, annotated))
    if arguments.data:
        reads = [arguments.data / f"chr20X/ERR188383_chrX_{mate}.fastq.gz" for mate in (1, 2)]
        show("ERR188383", **agreement(*[bam for _, bam, _ in align_both(work, reads, arguments.threads)]))


if __name__ == "__main__":
    run(main)
