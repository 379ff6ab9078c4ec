"""Patches: the targets that stand for the background, each where transcripts have fragments at one level of it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling._align import CHANNEL_SHIFT
from grayling.data.arrays import Floats, Indices, heads, overlap
from grayling.model.background.agreement import DNA_SPREAD, RNA_SPREAD
from grayling.model.background.levels import Levels
from grayling.model.background.parts import CELL
from grayling.model.background.scene import Scene
from grayling.model.tables import TARGET

PATCH = np.dtype(
    [
        ("key", "i8"),  # of its first base, as in kernels/weigh/patches.h
        ("length", "i8"),
        ("strand", "i1"),  # of its RNA: 1, -1, or 0 if the library does not tell
        ("level", "f8"),  # fragments a base, before its own are seen
        ("shape", "f8"),  # of the Gamma prior around that
        ("room", "f8"),  # the bases at which a fragment of it fits a transcript too
        ("span", "i8"),  # the gene whose unspliced RNA it mostly is, or -1
        ("unspliced", "f8"),  # the share that is not DNA
    ]
)

_LEAST_EXPECTED = 1e-3  # fragments in a cell


def patches_of(scene: Scene, levels: Levels) -> NDArray[Any]:
    parts, genes = scene.parts, scene.genes
    runs = np.r_[heads(levels.totals, parts.starts // CELL), len(parts)]
    contested = np.searchsorted(runs, np.flatnonzero(scene.shared[levels.channel] > 0), "right")
    contested = contested[heads(contested)]
    firsts = runs[contested - 1]
    starts, ends = parts.starts[firsts], parts.ends[runs[contested] - 1]
    # Reads past a gene's end prove nothing, so what lies beyond the lows and highs is cut off, with DNA alone.
    owners = levels.owners[firsts]
    lows = np.clip(np.r_[genes.starts + scene.reach, 0][owners], starts, ends)
    highs = np.clip(np.r_[genes.ends - scene.reach, 0][owners], lows, ends)
    unspliced = levels.unspliced[firsts, None] * [0, 1, 0]
    totals = np.maximum(levels.totals[firsts, None] - levels.unspliced[firsts, None], 0) + unspliced
    starts, ends = np.stack([starts, lows, highs], axis=1), np.stack([lows, highs, ends], axis=1)
    kept = (ends > starts) & (totals * CELL > _LEAST_EXPECTED)
    starts, ends, totals, shares = starts[kept], ends[kept], totals[kept], unspliced[kept] / totals[kept]

    patches = np.zeros(len(starts), PATCH)
    patches["key"], patches["length"] = levels.channel << CHANNEL_SHIFT | starts, ends - starts
    patches["strand"], patches["room"] = scene.strand_of(levels.channel), _fitting(scene, starts, ends)
    patches["level"], patches["shape"] = totals, 1 / (RNA_SPREAD * shares**2 + DNA_SPREAD)
    patches["span"], patches["unspliced"] = np.r_[genes.spans, -1][owners[np.nonzero(kept)[0]]], shares
    return patches


def patch_targets(patches: NDArray[Any], margin: int) -> NDArray[Any]:
    """Each with `margin` more bases on both sides, since it has the fragments whose middles lie in it."""
    targets = np.zeros(len(patches), TARGET)
    targets["start"] = (patches["key"] & (1 << CHANNEL_SHIFT) - 1) - margin
    targets["length"] = patches["length"] + 2 * margin
    targets["reverse"], targets["unspliced"] = patches["strand"] < 0, True
    return targets


def _fitting(scene: Scene, starts: Indices, ends: Indices) -> Floats:
    """The middles in each interval of fragments that lie inside an exon, or over a transcript's end."""
    exons, tips, reach = scene.tables.exons, scene.tables.ends["position"], scene.reach
    if not len(exons):
        return (ends - starts).astype(np.float64)
    return overlap(starts, ends, np.r_[exons["start"] + reach, tips - reach], np.r_[exons["end"] - reach, tips + reach])
