"""How far the genome BAM agrees with STAR's on the real reads of ERR188383. Both get a set's partial.gtf."""

from collections import Counter
from pathlib import Path

from script import new_parser, run, show

from grayling.evaluation.paper.splicing import primaries
from grayling.evaluation.paper.tools import PEERS, WITH_BAM, Bench
from grayling.workflow.config import ReferenceFiles


def agreement(ours: Path, theirs: Path) -> dict[str, float]:
    """Where our primary record has their unique reads, in percent."""
    places = {(name, second): (place, alone) for name, second, place, alone in primaries(ours)}
    kinds: Counter[str] = Counter()
    for name, second, place, _ in (each for each in primaries(theirs) if each[3]):
        own, alone = places.get((name, second), (None, False))
        kinds["unaligned" if not own else "same" if own.bases_shared(place) else "other" if alone else "several"] += 1
    return {kind: 100 * count / kinds.total() for kind, count in kinds.most_common()}


def main() -> None:
    parser = new_parser(__doc__, threads=True, data=True)
    parser.add_argument("set", type=Path)
    arguments = parser.parse_args()
    files = ReferenceFiles.model_validate(
        {"genome": str(arguments.set / "genome.fa"), "gtf": str(arguments.set / "partial.gtf")}
    )
    bench, methods = Bench(arguments.set / "runs/on-genome", files, arguments.threads), [WITH_BAM, PEERS["star"]]
    for method in methods:
        bench.index(method.tool)
        bench.quant(method, [arguments.data / f"chr20X/ERR188383_chrX_{mate}.fastq.gz" for mate in (1, 2)])
    show("ERR188383", **agreement(*map(bench.bam, methods)))


if __name__ == "__main__":
    run(main)
