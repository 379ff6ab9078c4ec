"""Any tool's counts, and measures of their error and agreement."""

import csv
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats
from grayling.errors import GraylingError
from grayling.evaluation.compare.errors import present, relative_differences
from grayling.io.text import read_lines

_RARE = 1, 50
_SURELY_PRESENT = 10  # true fragments of a transcript
_WELL_MEASURED = 100  # true fragments of a gene
_LEAST_RATIO = 1e-3  # so that a gene with no estimate has a finite error
_RESAMPLES = 400
_COLUMNS = {"NumReads": "TPM", "est_counts": "tpm", "expected_count": "TPM"}  # salmon's, kallisto's and RSEM's


def read_estimates(table: Path, names: list[str]) -> tuple[Floats, Floats]:
    """Counts and TPM in the order of `names`. A transcript that the tool left out has 0."""
    rows = csv.DictReader(read_lines(table), delimiter="\t", quoting=csv.QUOTE_NONE)
    try:
        (count,) = _COLUMNS.keys() & set(rows.fieldnames or [])
        found = {next(iter(row.values())): (float(row[count]), float(row[_COLUMNS[count]])) for row in rows}
    except (KeyError, TypeError, ValueError):
        raise GraylingError(f"{table}, line {rows.line_num} is not as salmon, kallisto or RSEM write it.") from None
    if strangers := found.keys() - set(names):
        raise GraylingError(f"{table} reports {min(strangers)}, which is not a transcript of the reference.")
    counts, tpms = np.array([found.get(name, (0, 0)) for name in names], np.float64).T
    return counts, tpms


def accuracy(counts: Floats, true: Floats, genes: NDArray[np.intp]) -> dict[str, float | None]:
    """`genes` has the number of each transcript's gene."""
    rare = (_RARE[0] <= true) & (true <= _RARE[1]) & (np.bincount(genes)[genes] > 1)
    sure = true >= _SURELY_PRESENT
    return {
        "mard": mard(counts, true),
        "rare_mard": mard(counts[rare], true[rare]),
        "gene_mard": mard(*(np.bincount(genes, each).astype(np.float64) for each in (counts, true))),
        "spearman": spearman(present(counts), true),
        "misplaced_percent": float(100 * np.abs(counts - true).sum() / true.sum()),
        "lost_percent": 100 * float(np.mean(present(counts)[sure] == 0)) if sure.any() else None,
    }


def gene_tpm_error(tpm: Floats, true_tpm: Floats, true: Floats, genes: NDArray[np.intp]) -> float | None:
    """The mean absolute log2 error about its median, over the genes that have enough `true` fragments."""
    estimated, level, fragments = (np.bincount(genes, each) for each in (tpm, true_tpm, true))
    if not (measured := (fragments >= _WELL_MEASURED) & (level > 0)).any():
        return None
    errors = np.log2(estimated[measured] / level[measured] + _LEAST_RATIO)
    return float(np.abs(errors - np.median(errors)).mean())


def mard(first: Floats, second: Floats) -> float | None:
    return float(relative_differences(first, second).mean()) if len(first) else None


def spearman(first: Floats, second: Floats) -> float | None:
    """None if either side is constant."""
    if not np.ptp(first) or not np.ptp(second):
        return None
    return float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])


def _ranks(values: Floats) -> Floats:
    _, which, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(ties) - (ties - 1) / 2)[which]
    return ranks


def interval(sums: Floats, sizes: Floats) -> tuple[float, float]:
    """A 95% bootstrap interval of sums.sum() / sizes.sum(). Rows (replicates) and columns (genes) are both redrawn."""
    used = sizes.any(axis=0)
    sums, sizes = sums[:, used], sizes[:, used]
    generator = np.random.default_rng(0)
    rows, columns = (generator.multinomial(count, np.full(count, 1 / count), _RESAMPLES) for count in sums.shape)
    totals, counts = (((rows @ each) * columns).sum(axis=1) for each in (sums, sizes))
    low, high = np.quantile(totals[counts > 0] / counts[counts > 0], [0.025, 0.975])
    return float(low), float(high)
