"""How many fragments each base of the genome gives. It tells which of a fragment's loci is the likeliest."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grayling.data.evidence import Evidence
from grayling.data.index import SeedTables

_STRAND_SHIFT = 40
_FLOOR = 0.1  # fragments in a megabase that has no RNA


@dataclass(frozen=True)
class Levels:
    """The `Levels` of native/bam/choose.h."""

    edges: NDArray[np.int64]
    bits: NDArray[np.float32]


def levels_of(tables: SeedTables, evidence: Evidence, counts: NDArray[np.float64]) -> Levels:
    rates = np.zeros(tables.transcript_count + tables.span_count)
    rates[: len(counts)] = counts / evidence.targets.effective_lengths[: len(counts)]
    edges, changes = [np.zeros(1, np.int64)], [np.zeros(1)]
    for rows, targets in (tables.exons, "transcript"), (tables.spans, "target"):
        for antisense, lacking in (False, "reverse"), (True, "forward"):
            if evidence.library.strandedness != lacking:
                strands = ((rows["reverse"] != 0) != antisense).astype(np.int64) << _STRAND_SHIFT
                edges += [strands | rows["start"], strands | rows["end"]]
                changes += [rates[rows[targets]], -rates[rows[targets]]]
    distinct, places = np.unique(np.concatenate(edges), return_inverse=True)
    sums = np.cumsum(np.bincount(places, np.concatenate(changes)))
    # Rounded, so that equal levels tie whatever error the sums have gathered.
    return Levels(distinct, np.log2(np.maximum(sums, 0) + _FLOOR / 1e6).round(2).astype(np.float32))
