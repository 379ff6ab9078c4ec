"""How fragments lie on their transcripts. Each one has a bounded say, since a few can hold most of a library."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from grayling.options import Strandedness

FEWEST_FOR_STRAND = 50

_MOST_VOTES = 50  # fragments of one transcript
_LARGEST_LEAK = 0.2
LEAST_LEAK = 1e-4
_LEAST_ONE_WAY = 0.3  # of the transcripts; DNA covers the silent ones both ways
_MAJORITY = 4  # to one, of those that lie one way
_WELL_COVERED = 20
_ROUNDS = 60


@dataclass(frozen=True)
class Strand:
    strandedness: Strandedness  # as stated, or else as detected
    detected: Strandedness
    leak: float  # the share of a transcript's fragments on the other strand; 0 where those never count
    # Of the well-covered transcripts:
    forward: int
    reverse: int
    both: int


def learn_strand(votes: NDArray[np.int64], stated: Strandedness | Literal["auto"]) -> Strand:
    """`votes` has each transcript's fragments in sense and in antisense."""
    totals = votes.sum(axis=1)
    detected, leak = _mixture(votes[totals > 0]) if totals.sum() >= FEWEST_FOR_STRAND else ("unstranded", 0.0)
    strandedness = detected if stated == "auto" else stated
    leak *= strandedness == detected
    shares = votes[totals >= _WELL_COVERED, 0] / totals[totals >= _WELL_COVERED]
    reverse, _, both, _, forward = np.histogram(shares, [0, 0.1, 0.3, 0.7, 0.9, 1])[0].tolist()
    return Strand(strandedness, detected, leak, forward, reverse, both)


def leaked_shares(votes: NDArray[np.int64], strand: Strand) -> NDArray[np.float64]:
    """For each transcript, the share of its fragments on the wrong strand that the leak explains. The rest are from
    antisense RNA that the index lacks. Rates differ from gene to gene, so twice the usual one passes."""
    wrong = votes[:, int(strand.strandedness == "forward")]
    expected = (votes.sum(axis=1) - wrong) * strand.leak / (1 - strand.leak)
    return np.asarray(np.minimum((2 * expected + 3 * np.sqrt(expected)) / (wrong + 1e-9), 1))


def _mixture(votes: NDArray[np.int64]) -> tuple[Strandedness, float]:
    """EM over three kinds of transcript: those read forward, those read in reverse, and those read both ways."""
    capped = np.rint(votes * np.minimum(_MOST_VOTES / votes.sum(axis=1, keepdims=True), 1)).astype(np.int64)
    sizes = np.bincount(capped @ [_MOST_VOTES + 1, 1])
    sense, antisense = np.divmod(np.flatnonzero(sizes), _MOST_VOTES + 1)
    sizes = sizes[sizes > 0]
    shares, leak = np.full((3, 1), 1 / 3), 0.05
    for _ in range(_ROUNDS):
        chances = np.array([[1 - leak], [leak], [0.5]])
        members = shares * chances**sense * (1 - chances) ** antisense + 1e-300
        members *= sizes / members.sum(axis=0)
        shares = members.sum(axis=1, keepdims=True) / sizes.sum()
        leaked = (members[0] @ antisense + members[1] @ sense + 0.5) / (
            members[:2].sum(axis=0) @ (sense + antisense) + 1
        )
        leak = float(np.clip(leaked, LEAST_LEAK, _LARGEST_LEAK))
    forward, reverse, _ = shares.ravel()
    if max(forward, reverse) < max(_LEAST_ONE_WAY, _MAJORITY * min(forward, reverse)):
        return "unstranded", 0.0
    return "forward" if forward > reverse else "reverse", leak
