"""Score tables of salmon's, kallisto's or RSEM's layout against a set's truth.tsv."""

from pathlib import Path

import numpy as np
from script import new_parser, run, show

from grayling.errors import GraylingError
from grayling.evaluation.compare.truth import read_known
from grayling.evaluation.paper.scores import accuracy, gene_tpm_error, read_estimates
from grayling.io.table import read_table


def score(truth: Path, table: Path) -> dict[str, float | None]:
    known = read_table(truth, ["transcript", "gene", "count"], ["tpm"])
    names, gene_names = ([cells[key] for _, cells in known.rows] for key in ("transcript", "gene"))
    true, genes = read_known(truth, "truth", names), np.unique(gene_names, return_inverse=True)[1]
    counts, tpm = read_estimates(table, names)
    scores = accuracy(counts, true, genes)
    if "tpm" in known.columns:
        try:
            true_tpm = np.array([float(cells["tpm"]) for _, cells in known.rows])
        except ValueError as error:
            raise GraylingError(f"{truth} has a TPM that is not a number ({error}).") from error
        scores["gene_tpm"] = gene_tpm_error(tpm, true_tpm, true, genes)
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
