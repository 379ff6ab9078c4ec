"""How far a molecule's copies share their ends.

A *site* is what is left of the fragments that have the same ends and UMI, and a *family* is the sites of one UMI in one
locus. Its molecules are Poisson, by how common that UMI is in the other loci. Each has one site, and then each further
one with the chance `scatter`. That is 0 where RNA is cut before it is amplified, and every site is a molecule.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grayling import _umi

_LARGEST = 16  # larger families count as this
_STEPS, _COLUMNS = 4, 104  # of the census: in an octave, and in all
_MOST_EXPECTED = 0.25  # where chance gives more sites than this, a slight error in a UMI's frequency would mislead
_DOUBT = 4  # in log likelihood; the least scatter within this of the best is taken


class Frequencies(NamedTuple):
    """As in native/umi/scatter.h. The default weight leaves the counts no say."""

    counts: NDArray[np.uint32]
    total: float
    even: float
    weight: float = 1e18


def pairs_within_loci(sites: NDArray[np.uint64], frequencies: Frequencies) -> NDArray[np.float64]:
    """The ordered pairs of sites that share a family, and those that share a locus."""
    sizes, expected = _families_of(sites, frequencies)
    return np.array([sizes @ sizes, sizes @ np.rint(expected / frequencies.even)])


def weighted(frequencies: Frequencies, within_loci: NDArray[np.float64]) -> Frequencies:
    """The counts get as much say as different loci share more UMIs than even ones would, as with a kit's fixed list."""
    counts = frequencies.counts[frequencies.counts > 0].astype(np.float64)
    alike, pairs = np.array([counts @ counts, frequencies.total**2]) - within_loci
    excess = alike / max(pairs, 1) - frequencies.even - 1 / len(frequencies.counts)
    return frequencies._replace(weight=1 / excess) if excess > 0 else frequencies


def census_of(sites: NDArray[np.uint64], frequencies: Frequencies) -> NDArray[np.int64]:
    """Families by their size, and by the sites that chance would give."""
    sizes, expected = _families_of(sites, frequencies)
    telling = expected < _MOST_EXPECTED
    steps = np.minimum(_STEPS * np.log2(_MOST_EXPECTED / expected[telling]), _COLUMNS - 1).astype(np.int64)
    cells = (np.minimum(sizes[telling], _LARGEST).astype(np.int64) - 1) * _COLUMNS + steps
    return np.bincount(cells, minlength=_LARGEST * _COLUMNS).reshape(_LARGEST, _COLUMNS)


def _families_of(sites: NDArray[np.uint64], frequencies: Frequencies) -> NDArray[np.float64]:
    return _umi.list_families(sites, frequencies).view(np.float64).reshape(-1, 2).T


def learn_scatter(census: NDArray[np.int64]) -> float:
    scatters = np.linspace(0, 0.995, 400)[:, None] ** 2
    expected = _MOST_EXPECTED * 2 ** (-np.arange(_COLUMNS) / _STEPS)  # the top of each step, to be safe
    likelihoods = sum(
        np.log(np.maximum(chances, 1e-300)) @ counts
        for chances, counts in zip(_size_chances(expected * (1 - scatters), scatters), census, strict=False)
    )
    return float(scatters[np.argmax(likelihoods >= np.max(likelihoods) - _DOUBT), 0])


def _size_chances(molecules: NDArray[np.float64], scatter: NDArray[np.float64]) -> Iterator[NDArray[np.float64]]:
    """Of 1, 2 and more sites, given that there are any: the recursion of the Pólya-Aeppli distribution."""
    before, last = np.zeros_like(molecules), 1 / np.expm1(molecules)
    for size in range(1, _LARGEST + 1):
        ahead = (2 * scatter * (size - 1) + molecules * (1 - scatter)) * last
        before, last = last, (ahead - scatter**2 * (size - 2) * before) / size
        yield last
