"""Fragments' alignments to the genome, in the layouts of native/align/loci.h."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from grayling.kernels.source import layout
from grayling.place.rules import Rules
from grayling.reads import ReadBatch

NO_LOCI, EASY_LOCI, ALL_LOCI, FINAL_LOCI, WITH_FUSIONS = range(5)  # which of them a Placer keeps

RUN, LOCUS, BLOCK = (layout("native/align/loci.h", name) for name in ("LocusRun", "Locus", "Block"))


@dataclass(frozen=True)
class Loci:
    """A batch of fragments in input order. Each points at its loci, and those at their blocks."""

    runs: NDArray[Any]  # RUN
    loci: NDArray[Any]  # LOCUS
    blocks: NDArray[Any]  # BLOCK

    @classmethod
    def from_bytes(cls, runs: NDArray[np.uint8], loci: NDArray[np.uint8], blocks: NDArray[np.uint8]) -> "Loci":
        return cls(runs.view(RUN), loci.view(LOCUS), blocks.view(BLOCK))

    def arrays(self) -> list[NDArray[Any]]:
        return [self.runs, self.loci, self.blocks]

    def replacing(self, rows: NDArray[np.intp], others: "Loci") -> "Loci":
        pairs = zip(self.arrays(), others.arrays(), strict=True)
        both = Loci.from_bytes(*(np.concatenate([own.view(np.uint8), other.view(np.uint8)]) for own, other in pairs))
        runs, late = np.split(both.runs, [len(self.runs)])
        late["first"] += len(self.loci)
        both.loci["first_block"][len(self.loci) :] += len(self.blocks)
        runs[rows] = late
        return Loci(runs, both.loci, both.blocks)


class LociSink(Protocol):
    rules: Rules  # is set to those of the second pass

    def add(self, batch: ReadBatch, loci: Loci, waiting: NDArray[np.intp]) -> None:
        """From the first pass, on any thread. A fragment that needs a search of its own has no loci."""

    def add_late(self, number: int, loci: Loci) -> None:
        """From the second pass, for the rows of that batch that waited."""

    def add_copies(self, number: int, rows: NDArray[np.intp]) -> None:
        """The rows of that batch whose UMIs show them to be copies."""
