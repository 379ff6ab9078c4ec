"""The samples' sketches side by side, at the sites where any of them clearly has a variant."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.data.evidence import BIN_BASES, Sketch

Singles = NDArray[np.float32]

LEAST_DEPTH = 8
BOTH_COPIES = 0.9  # the least fraction of reads with a homozygous variant
_FEWEST_READS, _CARRIED = 3, 0.3
_MOST_SITES = 20_000


@dataclass(frozen=True)
class Genotypes:
    """A row for each sample, and a column for each site."""

    reads: Singles  # with the variant; 0 stands for too few to be kept
    depths: Singles  # 0 where it is not well covered
    bases: NDArray[np.int64]  # the variant of each site
    # For each sample, over all its sites:
    covered: NDArray[np.int64]  # bases
    variants: NDArray[np.int64]

    @cached_property
    def fractions(self) -> Singles:
        return np.asarray(self.reads / np.maximum(self.depths, 1), np.float32)

    @cached_property
    def carries(self) -> NDArray[np.bool_]:
        return _carries(self.reads, self.depths)

    def discordance(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """For each two samples: at how many sites they clearly differ, and of how many where either has the variant.

        What all samples have on both copies is left out. It is mostly the reference's own rare base, or a pseudogene's
        difference from its parent, and would make strangers look alike.
        """
        deep, fractions = self.depths >= LEAST_DEPTH, self.fractions
        deep &= (deep & (fractions < BOTH_COPIES)).any(axis=0)
        carries = self.carries & deep
        lacks, pure, half = (
            deep & (fractions < 0.04),
            deep & (fractions > 0.96),
            carries & (fractions <= 1 - _CARRIED),
        )

        def both(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> NDArray[np.float64]:
            return (first.astype(np.float32) @ second.T.astype(np.float32)).astype(np.float64)

        differing, seen = both(carries, lacks) + both(pure, half), both(carries, deep)
        return differing + differing.T, seen + seen.T - both(carries, carries)


def side_by_side(sketches: Sequence[Sketch]) -> Genotypes:
    carried = [sketch.sites[_carries(sketch.sites["reads"], sketch.sites["depth"])] for sketch in sketches]
    everyones = np.concatenate(carried)
    keys, owners = np.unique(_keys(everyones, "place"), return_inverse=True)
    keys = np.sort(
        keys[np.argsort(-np.bincount(owners, np.minimum(everyones["depth"], 50)), kind="stable")[:_MOST_SITES]]
    )
    bins = keys >> 32 << 32 | (keys & 0xFFFFFFFF) // (4 * BIN_BASES)
    reads, depths = np.zeros((2, len(sketches), len(keys)), np.float32)
    for row, sketch in enumerate(sketches):
        found, at = _look_up(_keys(sketch.bins, "number"), bins)
        depths[row, found] = sketch.bins["depth"][at]
        found, at = _look_up(_keys(sketch.sites, "place"), keys)
        reads[row, found], depths[row, found] = sketch.sites["reads"][at], sketch.sites["depth"][at]
    covered = [BIN_BASES * np.count_nonzero(sketch.bins["depth"] >= LEAST_DEPTH) for sketch in sketches]
    return Genotypes(reads, depths, keys & 3, np.array(covered), np.array(list(map(len, carried))))


def _carries(reads: NDArray[Any], depths: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray((depths >= LEAST_DEPTH) & (reads >= np.maximum(_FEWEST_READS, _CARRIED * depths)))


def _keys(records: NDArray[Any], field: str) -> NDArray[np.int64]:
    return np.asarray(records["transcript"].astype(np.int64) << 32 | records[field])


def _look_up(keys: NDArray[np.int64], wanted: NDArray[np.int64]) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    at = np.searchsorted(keys, wanted)
    found = np.append(keys, -1)[at] == wanted
    return found, at[found]
