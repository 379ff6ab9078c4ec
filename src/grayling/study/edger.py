"""edgeR's quasi-likelihood tests, by the library edgePython. Matrices have a column for each sample."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats, Mask

_FEWEST = 3  # rows, from which edgeR can learn how much they vary


@dataclass(frozen=True)
class Tested:
    """NaN for the rows that have too few fragments."""

    changes: Floats  # log2
    p: Floats

    @cached_property
    def fdr(self) -> Floats:
        from scipy.stats import false_discovery_control

        rates, known = self.p.copy(), ~np.isnan(self.p)
        rates[known] = false_discovery_control(self.p[known])
        return rates


def use_threads(threads: int) -> None:
    import numba

    numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))


def relative(lengths: Floats) -> Floats:
    """To each row's geometric mean."""
    return np.asarray(lengths / np.exp(np.log(lengths).mean(axis=1, keepdims=True)))


def library_sizes(counts: Floats, lengths: Floats, design: Floats) -> Floats:
    """By the trimmed mean of log ratios, over counts with the `relative` lengths taken out."""
    import edgepython

    kept = edgepython.filter_by_expr(counts, design)
    evened = (counts / lengths)[kept if kept.sum() >= _FEWEST and counts[kept].sum(axis=0).all() else slice(None)]
    return np.asarray(edgepython.calc_norm_factors(evened) * evened.sum(axis=0))


def test_levels(counts: Floats, lengths: Floats, sizes: Floats, design: Floats) -> Tested:
    """Of the design's last column."""
    import edgepython

    changes, p = np.full((2, len(counts)), np.nan)
    if (kept := _expressed(counts, sizes, design)).any():
        table = edgepython.glm_ql_ftest(_fit(counts[kept], lengths[kept] * sizes, design))["table"]
        changes[kept], p[kept] = table["logFC"], table["PValue"]
    return Tested(changes, p)


def test_usage(counts: Floats, genes: NDArray[np.int32], sizes: Floats, design: Floats) -> Tested:
    """The changes are of each isoform against its gene, and p is for each gene. This test takes one offset a sample,
    so the lengths must be out of the counts."""
    import edgepython

    changes, p = np.full(len(counts), np.nan), np.full(genes.max() + 1, np.nan)
    rows = np.flatnonzero(_expressed(counts, sizes, design))
    if np.count_nonzero(np.bincount(genes[rows]) > 1):
        fit = _fit(counts[rows], np.tile(sizes, (len(rows), 1)), design)
        found = edgepython.diff_splice(fit, geneid=genes[rows], exonid=rows, verbose=False)
        changes[found["genes"]["ExonID"]] = found["coefficients"] / np.log(2)
        p[found["gene.genes"]["GeneID"]] = found["gene.p.value"]
    return Tested(changes, p)


def _expressed(counts: Floats, sizes: Floats, design: Floats) -> Mask:
    import edgepython

    # The stringent preset is for edgeR's earlier tests, which low counts misled.
    kept = edgepython.filter_by_expr(counts, design, lib_size=sizes, preset="moderate")
    return np.asarray(kept & (kept.sum() >= _FEWEST))


def _fit(counts: Floats, scales: Floats, design: Floats) -> Any:
    import edgepython

    return edgepython.glm_ql_fit(counts, design, offset=np.log(scales), robust=True)
