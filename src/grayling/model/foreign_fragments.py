"""Fragments that a transcript may have by accident: on the wrong strand, or fitting only in part.

At the library's usual rate they are its own. Far above that, they are from RNA that the index lacks, such as an
antisense transcript, or unspliced RNA where the genome is not indexed. Then none of them counts for it.
"""

import numpy as np
from numpy.typing import NDArray

from grayling.model.strand import Strand

LEAKED, PARTIAL = 1, 2  # the kernels' `Allowance`

_ALWAYS_PARTIAL = 0.15  # a share that variants, a longer end or a new isoform give to many a transcript
_MOST_VOTES = 100


def allowed_accidents(tallies: NDArray[np.int64], strand: Strand) -> NDArray[np.uint8]:
    """`tallies` is the survey's, by transcript."""
    totals, partial = tallies.sum(axis=(1, 2)), tallies[:, 1].sum(axis=1)
    wrong = tallies[:, :, int(strand.strandedness == "forward")].sum(axis=1)
    leaked = _is_usual(wrong, (totals - wrong) * strand.leak / (1 - strand.leak))
    # The median over transcripts, in which those with few fragments have little say.
    shares, votes = partial / np.maximum(totals, 1), np.minimum(totals, _MOST_VOTES) + 1e-9
    usual = np.quantile(shares, 0.5, weights=votes, method="inverted_cdf")
    own = _is_usual(partial, usual * totals) | (shares <= _ALWAYS_PARTIAL)
    return np.asarray(LEAKED * leaked + PARTIAL * own, np.uint8)


def _is_usual(observed: NDArray[np.int64], expected: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Rates differ from gene to gene, so twice the usual one passes."""
    return np.asarray(observed <= 2 * expected + 3 * np.sqrt(expected))
