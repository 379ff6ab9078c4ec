"""How many planted fusions Grayling and STAR show, and how many false ones, among the reads of a set such as `total`.

Each fusion joins the first exons of one transcript to the last of another gene's, and each of its pairs spans the join.
A junction is shown if two split reads have it, to the base.
"""

import random
import shutil
from collections import Counter
from pathlib import Path

from script import new_parser, positive, run, seed, show
from sets.data import Annotated, read_human
from sets.folder import bench_of, create_reads, reads_of
from sets.fragments import READ_LENGTH

from grayling.evaluation.paper.tools import WITH_BAM, timed
from grayling.reference.annotation import Isoform
from grayling.reference.genome import reverse_complement, spliced_sequence

Junction = frozenset[tuple[str, int]]  # the first base past each side, counted from 1

_MEAN, _SD, _FLANK = 230, 40, 400
_MISCALLS = 0.003
# What STAR-Fusion gives STAR for finding chimeras.
_STAR_OPTIONS = (
    "--chimSegmentMin 12 --chimJunctionOverhangMin 8 --chimOutJunctionFormat 1 --alignSJDBoverhangMin 10 "
    "--alignMatesGapMax 100000 --alignIntronMax 100000 --alignSJstitchMismatchNmax 5 -1 5 5 "
    "--chimMultimapScoreRange 3 --chimScoreJunctionNonGTAG -4 --chimMultimapNmax 20 --chimNonchimScoreDropMin 10 "
    "--peOverlapNbasesMin 12 --peOverlapMMp 0.1 --outSAMtype BAM SortedByCoordinate --readFilesCommand zcat"
)


def half(human: Annotated, is_first: bool, chance: random.Random) -> tuple[Isoform, bytes, tuple[str, int]]:
    """The bases before an intron's donor, or after its acceptor, and that end of the intron."""
    while True:
        isoform = chance.choice(human.isoforms)
        exons, rna = isoform.exons()[:: -1 if isoform.reverse else 1], spliced_sequence(isoform, human.genome)
        count = chance.randint(1, len(exons))
        cut = sum(end - start for start, end in exons[:count])
        bases = rna[:cut][-_FLANK:] if is_first else rna[cut:][:_FLANK]
        if count < len(exons) and len(bases) == _FLANK:
            start, end = exons[count - is_first]
            return isoform, bases, (isoform.chromosome, end + 1 if is_first != isoform.reverse else start)


def plant(human: Annotated, count: int, pairs: int, chance: random.Random) -> dict[Junction, list[bytes]]:
    """Each fusion's fragments."""
    fusions: dict[Junction, list[bytes]] = {}
    while len(fusions) < count:
        (one, left, donor), (other, right, acceptor) = half(human, True, chance), half(human, False, chance)
        if one.gene != other.gene:
            sizes = [min(max(round(chance.gauss(_MEAN, _SD)), READ_LENGTH), _FLANK) for _ in range(pairs)]
            fusions[frozenset([donor, acceptor])] = [
                (left + right)[_FLANK - chance.randrange(1, size) :][:size] for size in sizes
            ]
    return fusions


def write_reads(source: Path, paths: list[Path], fragments: list[bytes], chance: random.Random) -> None:
    for mate, (given, path) in enumerate(zip(reads_of(source), paths, strict=True)):
        with create_reads(path) as file:
            for number, fragment in enumerate(fragments):
                read = (fragment if mate else reverse_complement(fragment))[:READ_LENGTH]
                read = bytes(chance.choice(b"ACGT") if chance.random() < _MISCALLS else base for base in read)
                file.write(b"@fusion%d\n%b\n+\n%b\n" % (number, read, b"F" * len(read)))
        with path.open("ab") as file, given.open("rb") as rest:
            shutil.copyfileobj(rest, file)


def shown_in(table: Path) -> set[Junction]:
    rows = [line.split("\t") for line in table.read_text().splitlines()[1:] if not line.startswith("#")]
    reads = Counter(frozenset([(row[0], int(row[1])), (row[3], int(row[4]))]) for row in rows if row[6] != "-1")
    return {junction for junction, count in reads.items() if count >= 2}


def main() -> None:
    parser = new_parser(__doc__, threads=True, data=True)
    parser.add_argument("set", type=Path)
    parser.add_argument("--fusions", type=positive, default=20)
    parser.add_argument("--pairs", type=positive, default=20, help="of each fusion")
    parser.add_argument("--seed", type=seed, default=1)
    arguments = parser.parse_args()
    bench, chance = bench_of(arguments.set, arguments.threads), random.Random(arguments.seed)
    fusions = plant(read_human(arguments.data), arguments.fusions, arguments.pairs, chance)
    (folder := bench.folder / "fusions").mkdir(parents=True, exist_ok=True)
    write_reads(arguments.set, reads := reads_of(folder), [each for own in fusions.values() for each in own], chance)
    for tool in "grayling", "star":
        if not (bench.folder / tool).exists():
            bench.index(tool)
        table = folder / f"{tool}.Chimeric.out.junction"
        if tool == "grayling":
            cost = bench.quant(WITH_BAM, reads, f"--chimeras={table}")
        else:
            given = "--genomeDir", bench.folder / tool, "--readFilesIn", *reads, "--runThreadN", bench.threads
            cost = timed(["STAR", *given, "--outFileNamePrefix", folder / "star.", *_STAR_OPTIONS.split()])
        shown = shown_in(table)
        show(tool, found=len(shown & fusions.keys()), false=len(shown - fusions.keys()), **cost._asdict())


if __name__ == "__main__":
    run(main)
