"""What passes between the estimate of a whole study, its tests and its report."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from grayling.data.arrays import Floats

Unit = Literal["genes", "transcripts", "usage"]

CALLED = 0.05  # the false discovery rate at which differences are counted and drawn


@dataclass(frozen=True)
class Joint:
    """Each matrix has a row for each transcript, and a column for each sample."""

    samples: list[str]
    transcripts: list[str]
    gene_ids: list[str]  # none if the index has no genes
    symbols: list[str | None]  # of those
    genes: NDArray[np.int32]  # each transcript's
    counts: Floats
    lengths: Floats  # effective
    ambiguity: Floats  # each transcript's variance in a sample, over that of counting
    strength: float  # the added fragments for a gene

    def by_gene(self, values: Floats) -> Floats:
        return np.stack([np.bincount(self.genes, column) for column in values.T], axis=1).astype(np.float64)


@dataclass(frozen=True)
class Account:
    """How a contrast was tested."""

    column: str
    level: str
    reference: str
    blocks: list[str]
    samples: dict[str, str]  # each one's group, those of the reference first
    estimated_together: int  # samples
    strength: float
    tester: str  # the library and its release
    warnings: list[str]
    switch: dict[str, Any] | None  # the surest: its `gene`, and by isoform the `shares` in each sample


@dataclass(frozen=True)
class Differences:
    account: Account
    tables: dict[Unit, pa.Table]  # by rising p, with the untested last

    @property
    def headline(self) -> str:
        said = {"genes": "genes differ", "transcripts": "transcripts differ", "usage": "genes switch isoforms"}
        parts = (f"{len(self.called(unit)):,} of {len(self.tested(unit)):,} {said[unit]}" for unit in self.tables)
        return f"At a false discovery rate of {CALLED:.0%}, {', '.join(parts)}"

    def called(self, unit: Unit) -> pa.Table:
        table = self.tables[unit]
        return table.slice(0, np.count_nonzero(table["fdr"].to_numpy() < CALLED))

    def tested(self, unit: Unit) -> pa.Table:
        table = self.tables[unit]
        return table.slice(0, len(table) - table["p"].null_count)
