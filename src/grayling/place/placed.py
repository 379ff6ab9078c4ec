"""Placed fragments, in the layouts of kernels/placed.h."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.kernels.source import constant, layout
from grayling.reads.batch import Umis

_HEADER = "kernels/placed.h"
QUALITIES, TIERS, EDIT_VALUES = (constant(_HEADER, name) for name in ("QUALITIES", "SAMPLE_LEVELS", "EDIT_VALUES"))
OUTCOMES = ["assigned", "too_short", "no_seed", "repetitive", "low_score", "genome", "wrong_strand"]
WAITING = len(OUTCOMES) + 2  # the outcome, after the first pass, of a fragment that waits for the second
HANDED = WAITING + 1  # and of one that a GPU leaves to the host
MISMATCH, INSERTION, DELETION, CLIP = range(4)
RIGHT_READ = 1 << 15  # in an edit's place
ANTISENSE, LONE, LONE_REVERSE, OVERHANG, OFF_CENTER, NOVEL = 1, 2, 4, 8, 16, 32

FRAGMENT, PLACEMENT, EDIT = (layout(_HEADER, name) for name in ("Fragment", "Placement", "Edit"))
MATE_ALIGNMENT = layout(_HEADER, "MateAlignment")


@dataclass(frozen=True)
class Placed:
    """A batch of fragments in input order. Each points at its placements, and those at their edits."""

    fragments: NDArray[Any]  # FRAGMENT
    placements: NDArray[Any]  # PLACEMENT
    edits: NDArray[Any]  # EDIT
    umis: Umis | None = None  # of each fragment, until its copies are dropped

    @classmethod
    def from_bytes(
        cls, fragments: NDArray[np.uint8], placements: NDArray[np.uint8], edits: NDArray[np.uint8]
    ) -> "Placed":
        return cls(fragments.view(FRAGMENT), placements.view(PLACEMENT), edits.view(EDIT))

    def only(self, rows: NDArray[np.intp]) -> "Placed":
        return replace(self, fragments=self.fragments.take(rows), umis=self.umis and self.umis.only(rows))

    def replacing(self, rows: NDArray[np.intp], others: "Placed") -> "Placed":
        """With the fragments of `others` in these rows. Their placements come last."""
        both, count = Placed.joined([self, others]), len(self.fragments)
        both.fragments[rows] = both.fragments[count:]
        return replace(self, fragments=both.fragments[:count], placements=both.placements, edits=both.edits)

    @classmethod
    def joined(cls, parts: list["Placed"]) -> "Placed":
        def as_bytes(name: str) -> NDArray[np.uint8]:  # which NumPy copies several times as fast as records
            return np.concatenate([np.zeros(0, np.uint8), *(getattr(part, name).view(np.uint8) for part in parts)])

        whole = cls.from_bytes(*map(as_bytes, ("fragments", "placements", "edits")))
        fragments = placements = edits = 0
        for part in parts:
            whole.fragments["first_placement"][fragments:][: len(part.fragments)] += placements
            whole.placements["first_edit"][placements:][: len(part.placements)] += edits
            fragments += len(part.fragments)
            placements += len(part.placements)
            edits += len(part.edits)
        return whole
