"""How far the sample is from the reference, and how many reads that costs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from grayling.data.index import SeedTables
from grayling.place.placed import QUALITIES
from grayling.place.probe import Tried, try_rules
from grayling.place.rules import FEWEST_FOR_DIVERGENCE, Rules
from grayling.reads import Reads
from grayling.reads.batch import LENGTH, QUALITY, SEQUENCE, TEXT_PADDING

_TRUSTED_QUALITY = 20  # lower ones say little about the donor, and are often far from the true rate of miscalls
_WHOLE = 0.9  # the share of a fragment's bases that must align
_MOST_VOTES = 10  # fragments of one target, which may be a pseudogene that stands in for an abundant gene
_SIMULATED = 600  # fragments


@dataclass(frozen=True)
class Divergence:
    rate: float  # mismatches for each base, beyond those that the qualities explain
    rates: NDArray[np.float64]  # the same for each fragment that aligns from end to end, with all its mates


def measure_divergence(mates: Sequence[Reads], tried: Tried) -> Divergence | None:
    """Reads from other copies of a repeat would raise a plain mean, so this one grows from the best fragments."""
    whole = tried.aligned >= _WHOLE * tried.bases
    if whole.sum() < FEWEST_FOR_DIVERGENCE:
        return None
    shares = _quality_shares(mates, tried.rows[whole])
    least = min(_TRUSTED_QUALITY, int(np.searchsorted(np.cumsum(shares), 0.5)))
    trusted = shares[least:].sum()
    miscalls = np.dot(shares[least:], 10 ** (-np.arange(least, QUALITIES) / 10)) / trusted
    counts = np.bincount(tried.mismatch_owners, tried.mismatch_qualities >= least, len(whole))[whole]
    bases = tried.aligned[whole] * trusted
    _, owners, sizes = np.unique(tried.placements["target"][whole], return_inverse=True, return_counts=True)
    votes = np.minimum(_MOST_VOTES / sizes, 1)[owners]
    rate = np.quantile(counts / bases, 0.25, weights=votes, method="inverted_cdf")
    for _ in range(8):
        typical = counts <= rate * bases + 3 * np.sqrt(rate * bases) + 1
        rate = counts @ (votes * typical) / (bases @ (votes * typical))
    complete = ~tried.lone[whole] | (len(mates) == 1)
    return Divergence(max(float(rate - miscalls), 0), (counts / bases - miscalls)[complete])


def lost_share(tables: SeedTables, tried: Tried, rules: Rules, divergence: float) -> float:
    """Of fragments like those of `tried`, copied from the reference with this many changes, the share not placed."""
    chosen = np.flatnonzero(tried.placements["target"] < tables.transcript_count)
    if not len(chosen):
        return 0
    chosen = np.resize(chosen, _SIMULATED)
    placements, alignments = tried.placements[chosen], tried.alignments[chosen]
    starts = tables.sequences["start"][placements["target"]] + placements["start"]
    lengths = np.minimum((alignments["end"] - alignments["begin"]).max(axis=1), placements["length"])
    steps, random = np.arange(lengths.max()), np.random.default_rng(0)
    strands = [
        _codes_at(tables, starts[:, None] + steps),
        _codes_at(tables, (starts + placements["length"] - 1)[:, None] - steps) ^ 2,
    ]
    mates = [
        _reads_of(codes ^ random.integers(1, 4, codes.shape) * (random.random(codes.shape) < divergence), lengths)
        for codes in strands[: alignments.shape[1]]
    ]
    return 1 - len(try_rules(tables, mates, replace(rules, turned_mates=0, quick_round=True)).rows) / _SIMULATED


def _quality_shares(mates: Sequence[Reads], rows: NDArray[np.intp]) -> NDArray[np.float64]:
    counts = np.zeros(QUALITIES)
    for reads in mates:
        records = reads.records[rows].astype(np.int64)
        offsets = records[:, LENGTH, None] * np.arange(1, 50, 2) // 50  # 25 places along each read
        letters = reads.text[(records[:, QUALITY, None] + offsets)[records[:, LENGTH] > 0]]
        counts += np.bincount(np.clip(letters.ravel(), 33, 32 + QUALITIES) - 33, minlength=QUALITIES)
    return np.asarray(counts / counts.sum())


def _codes_at(tables: SeedTables, positions: NDArray[np.int64]) -> NDArray[np.int64]:
    words, shifts = tables.text[positions >> 6], (positions & 63).astype(np.uint64)
    return np.asarray((words["low"] >> shifts & 1) + 2 * (words["high"] >> shifts & 1), np.int64)


def _reads_of(codes: NDArray[np.int64], lengths: NDArray[np.uint16]) -> Reads:
    count, width = codes.shape
    letters = np.frombuffer(b"ACTG", np.uint8)[codes].ravel()
    records = np.zeros((count, LENGTH + 1), np.uint32)
    records[:, SEQUENCE], records[:, QUALITY], records[:, LENGTH] = np.arange(count) * width, len(letters), lengths
    return Reads(np.append(letters, np.full(width + TEXT_PADDING, ord("I"), np.uint8)), records)
