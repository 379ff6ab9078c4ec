"""The places outside genes that have most fragments."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.data.index import Index
from grayling.model.background.agreement import most_by_chance
from grayling.model.background.parts import Parts
from grayling.place.unplaced_origins import LISTED

_LOCUS_GAP = 768  # bases
_FEWEST_IN_PART = 2  # fragments


def top_loci(index: Index, stray: NDArray[np.uint32]) -> list[dict[str, Any]]:
    """The runs of parts outside genes that have most fragments. `stray` has those of each part, by strand."""
    if not stray.size:
        return []
    parts, counts = Parts(index.tables), stray[:, 0] + stray[:, 1]
    at = np.flatnonzero(counts > 0)
    at = at[index.tables.outside_genes(parts.starts[at])]
    usual = len(at) / len(counts) * np.median(counts[at]) if len(at) else 0
    at = at[counts[at] > most_by_chance(np.array(usual)) + _FEWEST_IN_PART]
    starts, ends, owners = parts.starts[at], parts.ends[at], parts.chromosomes[at]
    firsts = np.flatnonzero((starts - np.roll(ends, 1) > _LOCUS_GAP) | (np.diff(owners, prepend=-2) != 0))
    totals, lasts = np.add.reduceat(counts[at].astype(np.int64), firsts), np.r_[firsts[1:], len(at)] - 1
    loci = []
    for run in np.argsort(-totals, kind="stable")[:LISTED]:
        origin = index.tables.sequences["start"][index.tables.transcript_count + (owner := owners[firsts[run]])]
        first, last = int(starts[firsts[run]] - origin), int(ends[lasts[run]] - origin)
        loci.append(
            {"chromosome": index.chromosomes[owner], "start": first + 1, "end": last, "fragments": int(totals[run])}
        )
    return loci
