"""Whether a sample's UMIs can tell its molecules apart, and what to say if they cannot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FEWEST_MOLECULES = 30  # with fewer, their UMIs may be alike, or like the reference, by chance
FEWEST_UMIS = 50
TEMPLATED_SHARE = 0.75  # random bases match the reference one time in four
HIDDEN_SHARE = 0.03
FEWEST_HIDDEN = 5


@dataclass(frozen=True)
class Chances:
    """That two molecules have the same UMI, and UMIs one base apart."""

    same: float
    adjacent: float

    @classmethod
    def of(cls, letters: NDArray[np.int64]) -> "Chances":
        """From how often each position holds each letter, since UMIs are seldom evenly random."""
        alike = np.sum((letters / letters.sum(axis=1, keepdims=True)) ** 2, axis=1)
        return cls(float(alike.prod()), float(alike.prod() * np.sum((1 - alike) / alike)))


def source_warning(molecules: int, chances: Chances, templated_share: float) -> str | None:
    """Whether what was taken for the UMI is none."""
    effect = "so distinct molecules that have the same ends were counted as one, and counts are too low."
    if molecules < FEWEST_MOLECULES:
        return None
    if templated_share > TEMPLATED_SHARE:
        return (
            f"The UMIs are part of the RNA: {templated_share:.0%} of their bases match the reference, {effect} "
            "Are they on the other mate, or already moved to the names (--umi name)?"
        )
    if chances.same > 1 / FEWEST_UMIS:
        return (
            f"The UMIs hardly vary: {chances.same:.0%} of all molecules share any one, {effect} "
            "Does --umi point at a sample's barcode or a spacer?"
        )
    return None


def saturation_warning(
    kept: NDArray[np.int64], hidden: NDArray[np.float64], names: Sequence[str], length: int
) -> str | None:
    """From each transcript's molecules: those that were kept, and about how many were taken for copies."""
    crowded = np.flatnonzero((hidden >= FEWEST_HIDDEN) & (hidden > HIDDEN_SHARE * (kept + hidden)))
    if not len(crowded):
        return None
    leaders = ", ".join(names[number] for number in crowded[np.argsort(-hidden[crowded], kind="stable")[:3]])
    return (
        f"UMIs of {length} bases saturate on {len(crowded):,} of the transcripts, led by {leaders}. So many of their "
        f"molecules have the same ends that their counts, or their isoforms', are probably over {HIDDEN_SHARE:.0%} "
        "too low. Only a longer UMI can tell these molecules apart."
    )
