"""Judge the intervals in a sample's folder against a set's truth: those of transcripts, and of genes.

`grayling compare` has the rivals. This adds the genes, and the chance of presence: `worst_tenth` is its greatest
distance from the share that did give a fragment, over the tenths of its range that hold 200 or more.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa
from script import new_parser, run, show

from grayling import load_genes, load_transcripts
from grayling.data.arrays import Floats
from grayling.evaluation.compare.intervals import judge_limits
from grayling.evaluation.compare.truth import read_known

_FEWEST = 200


def judge(table: pa.Table, expected: Floats, given: Floats) -> dict[str, float | None]:
    low, high, counts, chances = (table[name].to_numpy() for name in ("count_low", "count_high", "count", "p_present"))
    tenths = np.minimum(10 * chances, 9).astype(np.int64)
    sizes, errors = np.bincount(tenths), np.bincount(tenths, chances - (given > 0))
    worst = max(np.abs(errors[sizes >= _FEWEST]) / sizes[sizes >= _FEWEST], default=None)
    return judge_limits(low, high, counts, expected) | {"worst_tenth": worst}


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("truth", type=Path, help="of a set, with its column expected")
    arguments = parser.parse_args()
    transcripts, genes = load_transcripts(arguments.folder), load_genes(arguments.folder)
    names = transcripts["name"].to_pylist()
    given, expected = (read_known(arguments.truth, kind, names) for kind in ("truth", "expected"))
    show("transcripts", **judge(transcripts, expected, given))
    rows = {gene: row for row, gene in enumerate(genes["gene"].to_pylist())}
    owners = [rows[gene or name] for gene, name in zip(transcripts["gene"].to_pylist(), names, strict=True)]
    show("genes", **judge(genes, *(np.bincount(owners, each).astype(np.float64) for each in (expected, given))))


if __name__ == "__main__":
    run(main)
