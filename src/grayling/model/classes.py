"""From the table of merged rows to classes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.data.arrays import Floats, heads
from grayling.data.evidence import Classes
from grayling.model.background import Background
from grayling.model.tables import LOSSES, NEGLIGIBLE, nearest_codes
from grayling.threads import map_threads


@dataclass(frozen=True)
class SiteCounts:
    """How each class's fragments spread over the sites of model/terms/lumps.py, as a CSR matrix."""

    offsets: NDArray[np.int64]
    sites: NDArray[np.uint32]
    counts: NDArray[np.int64]


def add_strays(table: _align.ClassTable, background: Background, effective_lengths: Floats) -> None:
    """Adds the fragments that fit no transcript, and yet count for a gene or for its unspliced RNA."""
    spans = np.flatnonzero(background.unspliced)
    entries = (len(background.genes) + spans << 8).astype(np.uint32)
    table.add(np.arange(len(spans) + 1), entries, background.unspliced[spans].astype(np.uint64))

    members = np.flatnonzero(np.r_[background.continuing, 0][background.genes])
    members = members[np.argsort(background.genes[members], kind="stable")]
    firsts = heads(background.genes[members])
    offsets, logs = np.r_[firsts, len(members)], np.log(effective_lengths[members])
    # With weights in proportion to their lengths, they say nothing of which isoform there is more of.
    losses = np.repeat(np.maximum.reduceat(logs, firsts), np.diff(offsets)) - logs
    entries = (members << 8 | nearest_codes(losses)).astype(np.uint32)
    table.add(offsets, entries, background.continuing[background.genes[members[firsts]]].astype(np.uint64))


def take_classes(table: _align.ClassTable, threads: int) -> tuple[Classes, SiteCounts]:
    """Empties `table`. The classes come in ascending order, whatever order their fragments came in."""
    shards = map_threads(table.take, range(_align.SHARDS), threads)
    sizes, entries, counts, noise_codes, *by_site = (np.concatenate(parts) for parts in zip(*shards, strict=True))
    del shards
    weights = np.exp(-LOSSES).astype(np.float32)[entries[::4]]  # an entry's low byte is its code
    targets = entries.view(np.uint32)
    targets >>= 8
    noise = np.exp(64.0 - np.arange(256)).astype(np.float32)
    noise[NEGLIGIBLE] = 0
    classes = Classes(_offsets(sizes), targets.view(np.int32), weights, counts.view(np.int64), noise[noise_codes])
    return classes, SiteCounts(_offsets(by_site[0]), by_site[1].view(np.uint32), by_site[2].view(np.int64))


def _offsets(sizes: NDArray[np.uint8]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(sizes.view(np.uint32), dtype=np.int64)])
