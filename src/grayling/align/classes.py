"""From the table of merged rows to classes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.align.model import LOSSES, NEGLIGIBLE
from grayling.evidence import Classes
from grayling.threads import map_threads


@dataclass(frozen=True)
class SiteCounts:
    """How each class's fragments spread over the sites of align/lumps.py, as a CSR matrix."""

    offsets: NDArray[np.int64]
    sites: NDArray[np.uint32]
    counts: NDArray[np.int64]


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
