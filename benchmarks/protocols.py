"""Accuracy beside salmon on two other kinds of library, both on the `clean` set's reference.

single  the set's first mates alone, with each tool's default fragment length
biased  stranded 2 x 150 reads with GC and 3' bias from `grayling simulate`, written as a set beside `clean`
"""

from pathlib import Path

from score import score
from script import new_parser, positive, run, seed, show
from sets.folder import bench_of, reads_of
from side_by_side import index_once

from grayling.evaluation.paper.tools import FULL, GRAYLING, PEERS, Method, timed

BIASED = "--read-length 150 --fragment-mean 280 --strandedness reverse --gc-bias 1"
BIASED += " --three-prime-bias 0.5 --sequence-bias 0 --variants 0 --samples 1"
SALMON_DEFAULTS = PEERS["salmon"]._replace(fragments=(250, 25))
SALMON_BIAS = Method("salmon with GC and position", "salmon", ("--gcBias", "--posBias"))


def make_biased(clean: Path, folder: Path, pairs: int, seed: int) -> None:
    reference = ["--transcripts", clean / "transcripts.fa", "--tx2gene", clean / "tx2gene.tsv"]
    timed([*GRAYLING, "simulate", *reference, *BIASED.split(), "--fragments", pairs, "--seed", seed, "-o", folder])
    for mate, path in enumerate(reads_of(folder), 1):
        (folder / f"sample1_{mate}.fq.gz").rename(path)
    (folder / "sample1_truth.tsv").rename(folder / "truth.tsv")


def compare(name: str, folder: Path, reads: list[Path], peers: list[Method], threads: int) -> None:
    bench = bench_of(folder, threads)
    bench.index("grayling")
    index_once(bench, "salmon")
    for method, _, _ in bench.quant_each([FULL, *peers], reads):
        show(name, method.name, **score(folder / "truth.tsv", bench.table(method)))


def main() -> None:
    parser = new_parser(__doc__, threads=True)
    parser.add_argument("clean", type=Path)
    parser.add_argument("--pairs", type=positive, default=1_500_000, help="of the biased library")
    parser.add_argument("--seed", type=seed, default=1)
    arguments = parser.parse_args()
    clean, biased = arguments.clean, arguments.clean.resolve().with_name(f"biased-{arguments.seed}")
    compare("single", clean, reads_of(clean)[:1], [SALMON_DEFAULTS], arguments.threads)
    make_biased(clean, biased, arguments.pairs, arguments.seed)
    compare("biased", biased, reads_of(biased), [PEERS["salmon"], SALMON_BIAS], arguments.threads)


if __name__ == "__main__":
    run(main)
