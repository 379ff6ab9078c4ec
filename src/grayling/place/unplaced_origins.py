"""What the fragments that align nowhere are: rRNA, adapters and the like, and their commonest sequences."""

import threading
from collections import Counter
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.data.library import Lost
from grayling.io.spool import Spool
from grayling.place.placed import OUTCOMES
from grayling.reads import ReadBatch

LISTED = 10

# A fragment gets the first kind of which it holds a word. Any but rRNA must start so early that no insert is left.
_MARKERS = {
    # Stretches that hardly differ between species, many of them the sites of universal primers.
    "rRNA": (
        # 18S, 5.8S and 28S
        "GTAGTCATATGCTTGTCTCAAAGATTAAGCCATGCA AGGGCAAGTCTGGTGCCAGCAGCCGCGGTAATTCCAGCTCCAATAGCGTATATTAAAGTTG "
        "GCTGAAACTTAAAGGAATTGACGGAAGGGCACCACCAGGAGTGGAGCCTGCGGCTTAATTTGACTCAACACGGG "
        "TGGGTGGTGGTGCATGGCCGTTCTTAGTTGGTGGAG GAGGCAATAACAGGTCTGTGATGCCCTTAGATG "
        "CCCTGCCCTTTGTACACACCGCCCGTCGCTACTACCGATTG "
        "GAAGTAAAAGTCGTAACAAGGTTTCCGTAGGTGAACCTGCGGAAGGATCATTA GAGAAACGGCTACCACATCCAAGGAAGGCAGCAGGCGCGCAAATTACCCA "
        "CAGAGGTGAAATTCTTGGA GGATCACTCGGCTCGTGCGTCGATGAAGAACGCAGC GACCCGCTGAATTTAAGCATAT "
        "GACCCGTCTTGAAACACGGACCAAGGAGTCT "
        "GAAAGACTAATCGAACCATCTAGTAGCTGGTTCCCTCCGAAGTTTCCCTCAGGATAGCTGG GCAGATCTTGGTGGTAGTAGCAAATATTCAA "
        "TAAGGGAAGTCGGCAAACTAGATCCGTAACTTCGGGATAAGGATTGGCTCT "
        "GATGTGATTTCTGCCCAGTGCTCTGAATGTCAAAGTGAAGAAATTCAA "
        "GGGTAAACGGCGGGAGTAACTATGACTCTCTTAAGGTAGCCAAATGCCTCGTCATCTAATTAGTGACGCGCATGAATGGAT "
        "AGCGGGGAAAGAAGACCCTGTTGAGCTTGACTCTAGTCTGGCA GGGGAGTTTGACTGGGGCGGTACA "
        "GGTGTCAGAAAAGTTACCACAGGGATAACTGGCTTGTGGC GCTTTTTGATCCTTCGATGTCGGCTCTTCCTATCATTGTGAAGCA "
        "AGGGAACGTGAGCTGGGTTTAGACCGTCGTGAGACAGGTTAGTTTTACCCTACTGATG "
        # 16S and 23S
        "AGAGTTTGATCCTGGCTCAG CCAGACTCCTACGGGAGGCAGCAGT GTGCCAGCAGCCGCGGTAATACG AACAGGATTAGATACCCTGGTAGTCCACGC "
        "AAACTCAAATGAATTGACGGGGGCCCGCACAAGC GTTGGGTTAAGTCCCGCAACGAGCGCAACCC CTTGTACACACCGCCCGTCACACCA "
        "GTAAGGTAGCGAAATTCCTTGTCGGGTAAGTTCCGACC GGGTTTAGAACGTCGTGAGACAGTTCGGTC"
    ),
    # TruSeq's two, Nextera's and that of small RNA kits
    "adapter": "AGATCGGAAGAGCACACGTCTGAACTCC AGATCGGAAGAGCGTCGTGTAGGGAAAG CTGTCTCTTATACACATCT TGGAATTCTCGGGTGCCAAGG",
    "no_signal": "G" * 16,
    "poly_a": "A" * 16,
}
_WORD = 16
_OPENING_BYTES, _SHORTEST_OPENING = 12, 5
_BUCKET_BITS, _BUCKETS_SEARCHED = 18, 10 * LISTED
_UNPLACED = np.isin(np.arange(256), [OUTCOMES.index(name) for name in OUTCOMES[1:5]])


def is_unplaced(outcomes: NDArray[np.integer]) -> NDArray[np.bool_]:
    return np.asarray(_UNPLACED[outcomes])


class UnplacedOrigins(AbstractContextManager["UnplacedOrigins"]):
    """Any thread may add. The counts are exact, so they do not depend on the order of the reads."""

    def __init__(self) -> None:
        self._spool, self._lock, self._parts = Spool(), threading.Lock(), 0
        self._kinds = np.zeros(len(_MARKERS) + 1, np.int64)
        self._buckets = np.zeros(1 << _BUCKET_BITS, np.uint32)

    def __exit__(self, *error: object) -> None:
        self._spool.__exit__(*error)

    def add(self, batch: ReadBatch, outcomes: NDArray[np.integer]) -> None:
        rows = np.flatnonzero(is_unplaced(outcomes))
        openings, kinds = _align.inspect_lost(batch.mates, rows, _marker_words(), len(_MARKERS))
        buckets = _buckets_of(_keys_of(openings))
        with self._lock:
            self._kinds += np.bincount(kinds, minlength=len(self._kinds))
            _align.count_keys(self._buckets, buckets.view(np.uint8))
            number = self._parts = self._parts + 1
        self._spool.write(number, [openings])

    def summary(self) -> Lost:
        """The unplaced fragments of each kind, and the commonest openings of their first mates."""
        least = max(np.partition(self._buckets, -_BUCKETS_SEARCHED)[-_BUCKETS_SEARCHED], 2)
        counts: Counter[bytes] = Counter()
        for number in self._spool.numbers:
            (openings,) = self._spool.read(number)
            keys = _keys_of(openings)
            rows = np.flatnonzero(self._buckets[_buckets_of(keys)] >= least)
            _, firsts, sizes = np.unique(keys[rows], return_index=True, return_counts=True)
            for opening, size in zip(openings.reshape(-1, 16)[rows[firsts]], sizes.tolist(), strict=True):
                counts[opening[: opening[_OPENING_BYTES]].tobytes()] += size
        common = sorted(
            (-count, bases) for bases, count in counts.items() if count > 1 and len(bases) >= _SHORTEST_OPENING
        )
        return {
            "kinds": dict(zip([*_MARKERS, "other"], self._kinds.tolist(), strict=True)),
            "sequences": [_described(bases) | {"fragments": -count} for count, bases in common[:LISTED]],
        }


def _keys_of(openings: NDArray[np.uint8]) -> NDArray[np.uint64]:
    first, second = openings.view(np.uint64).reshape(-1, 2).T
    mixed = first * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray((mixed ^ mixed >> np.uint64(32) ^ second) * np.uint64(0xBF58476D1CE4E5B9))


def _buckets_of(keys: NDArray[np.uint64]) -> NDArray[np.int64]:
    return (keys >> np.uint64(64 - _BUCKET_BITS)).view(np.int64)


def _described(packed: bytes) -> dict[str, Any]:
    bases = "".join("ACTG"[byte >> shift & 3] for byte in packed for shift in (6, 4, 2, 0))
    words = {bases[at : at + _WORD] for at in range(len(bases))}
    return {"bases": bases, "kind": next((kind for kind in _MARKERS if words & _words_of(kind)), "other")}


@cache
def _words_of(kind: str) -> set[str]:
    stretches = _MARKERS[kind].split()
    if kind in ("rRNA", "poly_a"):
        stretches += [each.translate(str.maketrans("ACGT", "TGCA"))[::-1] for each in stretches]
    return {each[at : at + _WORD] for each in stretches for at in range(len(each) - _WORD + 1)}


@cache
def _marker_words() -> NDArray[np.uint32]:
    digits = str.maketrans("ACTG", "0123")
    rows = [
        (int(word.translate(digits), 4), number) for number, kind in enumerate(_MARKERS) for word in _words_of(kind)
    ]
    return np.array(sorted(rows), np.uint32)
