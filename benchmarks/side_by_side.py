"""Time and score Grayling beside its peers, on sets from make_set.py. A peer's index is built once."""

import json
import shutil
from itertools import chain
from pathlib import Path

import rigel
from score import score
from script import new_parser, run, show
from sets.folder import bench_of, reads_of

from grayling.errors import GraylingError
from grayling.evaluation.paper import tools
from grayling.evaluation.paper.jobs import installed
from grayling.evaluation.paper.tools import Bench, Cost, Method
from grayling.workflow.config import Paper

LEVELS = {
    "full": tools.FULL,
    "rsem": Method("Grayling rsem, EM", "grayling", ("--evidence=rsem", "--estimator=em", "--device=cpu")),
    "pseudo": tools.LEVELS[-1],
    "bam": tools.WITH_BAM,
}
PEERS = tools.PEERS | {
    "salmon-bias": Method("salmon with bias models", "salmon", ("--seqBias", "--gcBias", "--posBias")),
    "rigel": rigel.RIGEL,
}


def index_once(bench: Bench, peer: str) -> Cost:
    """The cost is written last, so an index that was cut short is built again."""
    record = bench.folder / f"{peer}-index-cost.json"
    if not record.exists():
        record.write_text(json.dumps(rigel.index(bench) if peer == "rigel" else bench.index(peer)))
    return Cost(*json.loads(record.read_text()))


def main() -> None:
    parser = new_parser(__doc__, threads=True)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--peers", nargs="*", default=["kallisto", "salmon2", "salmon2-sketch"], choices=PEERS)
    parser.add_argument("--levels", nargs="+", default=["full"], choices=LEVELS)
    arguments = parser.parse_args()
    methods = [LEVELS[level] for level in arguments.levels] + [PEERS[peer] for peer in arguments.peers]
    peers = list(dict.fromkeys(PEERS[peer].tool for peer in arguments.peers))
    if absent := set(peers) - {*installed(Paper().peers), *filter(shutil.which, ["rigel"])}:
        raise GraylingError(f"{min(absent)} is not on the PATH. benchmarks/install_peers.sh installs it.")
    for folder, bench in [(folder, bench_of(folder, arguments.threads)) for folder in arguments.sets]:
        show(folder.name, "grayling", "index", **bench.index("grayling")._asdict())
        for peer in peers:
            show(folder.name, peer, "index", **index_once(bench, peer)._asdict())
        from_reads = bench.quant_each([each for each in methods if each != rigel.RIGEL], reads := reads_of(folder))
        from_bam = ((each, rigel.quant(bench, reads), 0) for each in methods if each == rigel.RIGEL)
        for method, cost, _ in chain(from_reads, from_bam):
            scores = score(folder / "truth.tsv", bench.table(method))
            show(folder.name, method.name, "quant", **cost._asdict(), **scores)


if __name__ == "__main__":
    run(main)
