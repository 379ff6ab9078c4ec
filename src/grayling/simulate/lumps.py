"""Lumpy coverage. A place's luck follows from the bases around it, so isoforms share the lumps of their exons."""

import numpy as np
from numpy.typing import NDArray

from grayling.simulate.bases import Codes

_WORD = 8
# Standard deviations of the log chance of one end of a fragment. Real reads have about these, at a strength of 1.
_FROM_BASE_TO_BASE, _BETWEEN_STRETCHES = 0.9, 0.2
_HALF_WIDTHS = (60, 200)  # bases; a library's lumps have one in this range
_PEAK = 2.2  # standard deviations, above which every fragment is kept


class Lumps:
    """Of molecules that lie end to end in `codes`. Equal streams of `random` give equal lumps on equal bases."""

    def __init__(self, codes: Codes, strength: float, random: np.random.Generator) -> None:
        self._fine, self._broad = _FROM_BASE_TO_BASE * min(strength, 1), _BETWEEN_STRETCHES * strength
        self._reach = int(random.integers(*_HALF_WIDTHS))
        self._starting, self._ending, smooth = random.standard_normal((3, 4**_WORD), np.float32)
        words = (codes & 3).astype(np.uint16)
        for width in (1, 2, 4):
            words = words[:-width] << np.uint16(2 * width) | words[width:]
        self._words, self._sums = words, (smooth - smooth.mean())[words]
        np.cumsum(self._sums, out=self._sums)

    def chances(self, firsts: NDArray[np.int64], lasts: NDArray[np.int64]) -> NDArray[np.float64]:
        """That fragments with these first and last bases are kept."""
        fine = self._starting[self._words[firsts]] + self._ending[self._words[lasts]]
        broad = sum(self._sums[ends + self._reach] - self._sums[ends - self._reach] for ends in (firsts, lasts))
        peak = _PEAK * np.sqrt(2) * np.hypot(self._fine, self._broad)
        return np.asarray(np.exp(self._fine * fine + self._broad * broad / np.sqrt(2 * self._reach) - peak))
