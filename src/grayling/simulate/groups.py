"""The design of a study with known differences: three groups of four samples."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats


class Preparation(NamedTuple):
    unspliced: float  # its share of the pairs
    genomic: float
    breaks: float  # in 1,000 bases


USUAL, WORSE = Preparation(0.08, 0.003, 0.08), Preparation(0.25, 0.03, 0.4)
GROUPS = {"control": USUAL, "treated": USUAL, "batch": WORSE}  # the last two have the same biology
REPLICATES = 4
_CHANGED = 0.1  # of the genes change their level, and as many swap their two main isoforms
GENE_SD, PREPARATION_SD = 0.15, 0.3  # between samples, in logs


def samples() -> Iterator[tuple[str, str]]:
    return ((f"{group}{number}", group) for group in GROUPS for number in range(1, REPLICATES + 1))


def treat(control: Floats, genes: NDArray[np.intp], random: np.random.Generator) -> Floats:
    treated = control.copy()
    for gene, fate in enumerate(random.random(genes.max() + 1)):
        rows = np.flatnonzero(genes == gene)
        main = rows[np.argsort(-control[rows], kind="stable")[:2]]
        if fate < _CHANGED:
            treated[rows] *= random.uniform(1.5, 3) ** random.choice([-1, 1])
        elif fate < 2 * _CHANGED and control[main[0]] > 1.5 * control[main[-1]]:
            treated[main] = control[main[::-1]]
    return treated
