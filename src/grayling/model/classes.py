"""From the table of merged rows to classes."""

import numpy as np

from grayling import _align
from grayling.data.arrays import Floats, heads
from grayling.data.evidence import Classes
from grayling.model.background import Background
from grayling.model.tables import LOSSES, NEGLIGIBLE, nearest_codes
from grayling.threads import map_threads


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


def take_classes(table: _align.ClassTable, threads: int) -> Classes:
    """Empties `table`. The classes come in ascending order, whatever order their fragments came in."""
    shards = map_threads(table.take, range(_align.SHARDS), threads)
    sizes, entries, counts, noise_codes = (np.concatenate(parts) for parts in zip(*shards, strict=True))
    del shards
    weights = np.exp(-LOSSES).astype(np.float32)[entries[::4]]  # an entry's low byte is its code
    targets = entries.view(np.uint32)
    targets >>= 8
    noise = np.exp(64.0 - np.arange(256)).astype(np.float32)
    noise[NEGLIGIBLE] = 0
    offsets = np.concatenate([[0], np.cumsum(sizes.view(np.uint32), dtype=np.int64)])
    return Classes(offsets, targets.view(np.int32), weights, counts.view(np.int64), noise[noise_codes])
