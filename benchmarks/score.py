"""Score tables of salmon's, kallisto's or RSEM's layout against a set's truth.tsv."""

from pathlib import Path

import numpy as np
from script import new_parser, run, show

from grayling.compare.truth import read_known
from grayling.errors import GraylingError
from grayling.formats.table import read_table
from grayling.paper.scores import accuracy, present, read_estimates

_SURELY_PRESENT = 10  # true pairs of a transcript
_WELL_MEASURED = 100  # true pairs of a gene
_LEAST_RATIO = 1e-3  # so that a gene with no estimate has a finite error


def score(truth: Path, table: Path) -> dict[str, float | None]:
    known = read_table(truth, ["transcript", "gene", "count"], ["tpm"])
    names, gene_names = ([cells[key] for _, cells in known.rows] for key in ("transcript", "gene"))
    true, genes = read_known(truth, "truth", names), np.unique(gene_names, return_inverse=True)[1]
    counts, tpm = read_estimates(table, names)
    scores = accuracy(counts, true, genes)
    if (sure := true >= _SURELY_PRESENT).any():
        scores["lost_percent"] = 100 * float(np.mean(present(counts)[sure] == 0))
    if "tpm" in known.columns and (measured := np.bincount(genes, true) >= _WELL_MEASURED).any():
        try:
            true_tpm = [float(cells["tpm"]) for _, cells in known.rows]
        except ValueError as error:
            raise GraylingError(f"{truth} has a TPM that is not a number ({error}).") from error
        errors = np.log2(np.bincount(genes, tpm)[measured] / np.bincount(genes, true_tpm)[measured] + _LEAST_RATIO)
        scores["gene_tpm"] = float(np.abs(errors - np.median(errors)).mean())
    return scores


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("truth", type=Path)
    parser.add_argument("tables", type=Path, nargs="+")
    arguments = parser.parse_args()
    for table, scores in [(table, score(arguments.truth, table)) for table in arguments.tables]:
        show(table, **scores)


if __name__ == "__main__":
    run(main)
