"""A gene's isoforms on one axis, with the introns shortened."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from grayling.explain.account import Account


@dataclass(frozen=True)
class Exons:
    place: str
    spans: dict[str, NDArray[np.float64]]  # by isoform: the start and end of each exon, from 0 to 1

    @classmethod
    def of(cls, accounts: Sequence[Account]) -> Self | None:
        account = next((account for account in accounts if account.exons), None)
        if account is None:
            return None
        # Isoforms on another chromosome, as of a gene on both X and Y, are laid after the others.
        bounds = {
            name: np.c_[own["start"], own["start"] + own["length"]]
            + (own["chromosome"].astype(np.int64) << 40)[:, None]
            for name, own in account.exons.items()
        }
        every = np.concatenate(list(bounds.values()))
        edges = np.unique(every)
        is_exonic = ((every[:, :1] <= edges[:-1]) & (edges[:-1] < every[:, 1:])).any(axis=0)
        sizes = np.diff(edges).astype(np.float64)
        sizes[~is_exonic] = sizes[is_exonic].sum() / 2 / max(np.count_nonzero(~is_exonic), 4)
        places = np.r_[0, np.cumsum(sizes)] / sizes.sum()
        first = next(iter(account.exons.values()))[0]
        here = edges[edges >> 40 == first["chromosome"]] & (1 << 40) - 1
        strand = "reverse strand (5' is right)" if first["reverse"] else "forward strand (5' is left)"
        place = f"{account.chromosomes[first['chromosome']]}:{here[0] + 1:,}-{here[-1]:,}, {strand}"
        return cls(place, {name: places[np.searchsorted(edges, own)] for name, own in bounds.items()})
