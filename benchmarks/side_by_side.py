"""Time and score Grayling beside its peers, on sets from make_set.py. A peer's index is built once."""

import json
from pathlib import Path

from score import score
from script import new_parser, run, show
from sets.folder import bench_of, reads_of

from grayling.errors import GraylingError
from grayling.paper import tools
from grayling.paper.jobs import installed
from grayling.paper.tools import Bench, Cost, Method
from grayling.workflow.config import Paper

LEVELS = {
    "full": tools.FULL,
    "rsem": Method("Grayling rsem, EM", "grayling", ("--evidence=rsem", "--estimator=em", "--device=cpu")),
    "pseudo": tools.LEVELS[-1],
    "bam": tools.WITH_BAM,
}
PEERS = tools.PEERS | {
    "salmon-bias": Method("salmon with bias models", "salmon", ("--seqBias", "--gcBias", "--posBias"))
}


def index_once(bench: Bench, peer: str) -> Cost:
    """The cost is written last, so an index that was cut short is built again."""
    record = bench.folder / f"{peer}-index-cost.json"
    if not record.exists():
        record.write_text(json.dumps(bench.index(peer)))
    return Cost(*json.loads(record.read_text()))


def main() -> None:
    parser = new_parser(__doc__, threads=True)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--peers", nargs="*", default=["kallisto", "salmon2", "salmon2-sketch"], choices=PEERS)
    parser.add_argument("--levels", nargs="+", default=["full"], choices=LEVELS)
    arguments = parser.parse_args()
    methods = [LEVELS[level] for level in arguments.levels] + [PEERS[peer] for peer in arguments.peers]
    peers = list(dict.fromkeys(PEERS[peer].tool for peer in arguments.peers))
    if absent := set(peers) - set(installed(Paper().peers)):
        raise GraylingError(f"{min(absent)} is not on the PATH. benchmarks/install_peers.sh installs it.")
    for folder, bench in [(folder, bench_of(folder, arguments.threads)) for folder in arguments.sets]:
        show(folder.name, "grayling", "index", **bench.index("grayling")._asdict())
        for peer in peers:
            show(folder.name, peer, "index", **index_once(bench, peer)._asdict())
        for method, cost, _ in bench.quant_each(methods, reads_of(folder)):
            scores = score(folder / "truth.tsv", bench.table(method))
            show(folder.name, method.name, "quant", **cost._asdict(), **scores)


if __name__ == "__main__":
    run(main)
