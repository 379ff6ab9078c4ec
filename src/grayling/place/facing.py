"""Learns how the mates face, by trying each way on the pairs that fit badly facing inward."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from grayling.data.index import SeedTables
from grayling.place.probe import Tried, try_rules
from grayling.place.rules import FEWEST_TURNED, MIXED_SHARE, TURNED_SHARE, Rules
from grayling.reads import Reads

INWARD, MIXED = "inward", "mixed"

_NAMES = {0b11: "outward", 0b10: "same_way", 0b01: "same_way"}  # by the mates that have to be turned
_CLEAR_GAIN = 10  # aligned bases


@dataclass(frozen=True)
class Facing:
    name: str = INWARD
    turned_mates: int = 0


def learn_facing(tables: SeedTables, mates: Sequence[Reads], rules: Rules, inward: Tried) -> Facing:
    own = (inward.alignments["end"].astype(np.int64) - inward.alignments["begin"]).sum(axis=1)
    doubtful = inward.lone | (own - inward.aligned >= _CLEAR_GAIN)
    needed = max(FEWEST_TURNED, TURNED_SHARE * len(inward.rows))
    if doubtful.sum() < needed:
        return Facing()
    chosen = [Reads(reads.text, reads.records[inward.rows[doubtful]]) for reads in mates]

    def wins(turned_mates: int) -> int:
        tried = try_rules(tables, chosen, replace(rules, turned_mates=turned_mates))
        return int(np.sum(~tried.lone & (tried.aligned >= inward.aligned[doubtful][tried.rows] + _CLEAR_GAIN)))

    count, turned_mates = max((wins(turned_mates), turned_mates) for turned_mates in _NAMES)
    if count < needed:
        return Facing()
    # Mates that cover each other face both ways, and speak for neither.
    apart = np.sum(~doubtful & (2 * inward.placements["length"].astype(np.int64) >= own + 2 * _CLEAR_GAIN))
    return Facing(MIXED if apart >= MIXED_SHARE * (apart + count) else _NAMES[turned_mates], turned_mates)
