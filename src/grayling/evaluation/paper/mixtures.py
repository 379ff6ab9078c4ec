"""Scores for known blends of two RNAs. Each array has a row for each blend, from none of the first to all."""

import numpy as np

from grayling.data.arrays import Floats

_YIELDS = 2 ** np.linspace(-2, 2, 161)  # of mRNA from a microgram of the first RNA, against the second


def in_order(tpm: Floats, rising: Floats) -> Floats:
    """Whether each column moves at every step in the way of the sign in `rising`."""
    return np.asarray((np.diff(tpm, axis=0) * rising > 0).all(axis=0), np.float64)


def blend_errors(tpm: Floats, mixes: Floats) -> Floats:
    """Each column's relative distance from what its two ends foretell for the blends.

    RNA is blended by mass, and the two hold different shares of mRNA. That one ratio is fitted.
    """
    between = mixes[1:-1, None]

    def errors(ratio: float) -> Floats:
        share = between * ratio / (between * ratio + 1 - between)
        foretold, found = share * tpm[-1] + (1 - share) * tpm[0], tpm[1:-1]
        # A method that finds nothing at all of a column has it wholly wrong.
        distances = np.divide(abs(found - foretold), found + foretold, np.ones_like(found), where=found + foretold > 0)
        return np.asarray(distances.mean(axis=0))

    return min(map(errors, _YIELDS), key=np.sum)


def ratio_errors(tpm: Floats, known: Floats) -> Floats:
    """How far each column's log2 ratio between the two ends is from the known one, after a common shift."""
    floor = 0.01  # TPM, so that a zero is a large error and not an endless one
    errors = np.log2(np.maximum(tpm[-1], floor) / np.maximum(tpm[0], floor)) - np.log2(known[-1] / known[0])
    return np.asarray(abs(errors - np.median(errors)))
