"""The factors of the likelihood. Each learns from the subset as EM shares it out, and writes itself into the model."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats, Indices
from grayling.data.library import Learned
from grayling.model.subset import Expectation, Subset
from grayling.model.tables import Model

FEW, MANY = 10, 1000  # fragments of a transcript, between which its say grows with them
SETTLED = 0.02  # nats by which a term may still move in the last turn


def says_of(counts: Floats) -> Floats:
    """The weight of each fragment of transcripts that have so many. EM can move a few to wherever they fit the terms
    best, and among many, a transcript's quirks outweigh chance."""
    return counts / (counts + FEW) / (1 + counts / MANY)


@dataclass
class Draft:
    """The model as the terms so far have left it. The arrays after `lengths` have an entry for every target."""

    model: Model
    wanted: Indices  # the targets whose effective lengths have to be right
    learned: Learned
    curves: dict[str, list[float]] = field(default_factory=dict)
    lengths: Floats = field(init=False)  # of fragments, as probabilities from length 0
    effective: Floats = field(init=False)
    logs: Floats = field(init=False)  # the factor of a fragment that depends on its target alone
    overhang_logs: Floats | float = 0  # and the further one, if it hangs over an end
    patch_logs: Floats | float = 0  # as `logs`, for the background's patches

    @property
    def target_lengths(self) -> NDArray[np.int32]:
        return np.ascontiguousarray(self.model.targets["length"])

    def set(self, **tables: Any) -> None:
        self.model = replace(self.model, **tables)


class Term:
    def learn(self, draft: Draft, subset: Subset, expectation: Expectation) -> float:
        """`expectation` is the subset's under `draft`. Returns by how many nats a typical fragment's factor moved."""
        return 0

    def tabulate(self, draft: Draft) -> None:
        raise NotImplementedError

    def describe(self, draft: Draft) -> None:
        """Add to the last draft what users are told of the term."""
