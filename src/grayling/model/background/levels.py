"""The background's level in every part of the genome."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats, Indices, highest_of, ranges
from grayling.model.background.scene import Scene
from grayling.model.background.unspliced import Unspliced


@dataclass(frozen=True)
class Levels:
    """On one channel, for each part."""

    channel: int
    totals: Floats  # fragments a base
    unspliced: Floats  # those of them that are not DNA
    owners: NDArray[np.int32]  # the gene whose unspliced RNA that mostly is, or -1

    def unspliced_shares(self, parts: Indices) -> Floats:
        return self.unspliced[parts] / np.maximum(self.totals[parts], 1e-30)


def levels_on(channel: int, scene: Scene, dna: Floats, unspliced: Unspliced) -> Levels:
    """Where genes overlap, each one's witnesses have seen the RNA of all, so the highest level stands."""
    genes, exons, introns = scene.genes, scene.genes.exons, scene.genes.introns
    owners, heights = np.r_[exons.genes, introns.genes], np.r_[unspliced.exon_levels, unspliced.intron_levels]
    kept = np.flatnonzero((heights > 0) & (scene.channels[owners] == channel))
    starts, ends = np.r_[exons.starts, introns.starts][kept], np.r_[exons.ends, introns.ends][kept]
    # Levels change only at borders.
    pieces, borders = ranges(scene.parts.border_at(starts), scene.parts.border_at(ends))
    owners, heights = owners[kept][pieces], heights[kept][pieces]
    levels, chosen = np.zeros(len(scene.parts.borders)), np.zeros(len(scene.parts.borders), np.int32)
    np.maximum.at(levels, borders, heights)
    # A gene inside another has to stand out from its host before the RNA is taken for its own.
    best = highest_of(heights * (genes.ends - genes.starts)[owners] ** 0.25, borders)
    chosen[borders[best]] = owners[best] + 1
    levels = scene.parts.spread(levels.astype(np.float32))
    return Levels(channel, levels + dna, levels, scene.parts.spread(chosen) - 1)
