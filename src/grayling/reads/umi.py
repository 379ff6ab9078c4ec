"""Takes each fragment's UMI from the start of its reads, or from its name."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from grayling import _umi
from grayling._umi import UNKNOWN, NameFault
from grayling.errors import GraylingError
from grayling.options import MAX_UMI_BASES, UMI_IN_NAME
from grayling.reads.batch import LENGTH, ROW_BITS, SEQUENCE, Reads, Umis
from grayling.reads.file import ReadFile, quoted
from grayling.reads.lane import Lane

SHORTEST_ALIGNED = 18  # a mate with fewer bases after its UMI cannot be placed

_CODES = np.full(256, UNKNOWN, np.uint8)
_CODES[list(b"ACTUGactug")] = [0, 1, 2, 2, 3] * 2

_NAME_CAUSES = {
    NameFault.MISSING: "has no UMI at the end of its name. Expected NAME_UMI, NAME:UMI or NAME:UMI+UMI before any "
    "space, with 4 bases or more.",
    NameFault.AMBIGUOUS: "has a name that ends in two fields of bases, so its UMI is ambiguous. Join the parts of one "
    "UMI with '+', and take a barcode out.",
    NameFault.OTHER_LENGTH: "has a UMI of {found} bases in its name, but the first read's has {expected}.",
}


class UmiReader:
    """`judge` needs one thread at a time, and comes before `take` for each lane."""

    def __init__(self, umi: str, lane: Lane) -> None:
        self._named = umi.lower() == UMI_IN_NAME
        first, _, second = ("" if self._named else umi.upper()).partition("+")
        if second and not lane.paired:
            raise GraylingError(f"--umi {umi} has a pattern for the second mate, but {lane.first} has single reads.")
        self._patterns = [first, second][: 1 + lane.paired]
        self._offsets = [[at for at, letter in enumerate(pattern) if letter == "N"] for pattern in self._patterns]
        self._length = sum(map(len, self._offsets))
        self._aligned: list[int] = []  # the mates that hold more than a UMI; none until some reads are judged

    def judge(self, lane: Lane, files: Sequence[ReadFile]) -> None:
        """Learn from the sample's first reads what all must keep to: which mates to align, and the UMI's length."""
        heads = files[0].head.deinterleave() if lane.interleaved else [file.head for file in files]
        if self._aligned or not files[0].head:
            return
        if self._named:
            *_, self._length = _umi.read_names(heads[0], np.zeros(0, np.uint8), 0)
            if self._length > MAX_UMI_BASES:
                raise _fault(lane, 0, 0, heads[0], 0, f"has a UMI of more than the limit of {MAX_UMI_BASES} bases.")
        bare = []
        for mate, (head, pattern) in enumerate(zip(heads, self._patterns, strict=True)):
            longest = int(head.records[:, LENGTH].max(initial=0))
            if 0 < longest <= pattern.rfind("N"):
                raise _fault(lane, mate, 0, head, 0, f"and those after it are too short for the UMI pattern {pattern}.")
            bare.append(bool(pattern) and longest < len(pattern) + SHORTEST_ALIGNED)
        self._aligned = [mate for mate in range(len(bare)) if all(bare) or not bare[mate]]

    def take(self, lane: Lane, mates: Sequence[Reads], before: int, batch: int) -> tuple[tuple[Reads, ...], Umis]:
        """The reads to align, and their UMIs. `before` records of each file came before these."""
        numbers = np.arange(len(mates[0]), dtype=np.uint64) + (batch << ROW_BITS)
        if self._named:
            nowhere = np.full((self._length, 2), -1, np.int32)
            return tuple(mates), Umis(self._from_names(lane, mates[0], before), nowhere, lane.paired, numbers)
        # A fragment that lacks part of its UMI cannot meet its copies. It loses all its bases, and so is too short.
        whole = np.ones(len(mates[0]), np.bool_)
        for reads, pattern in zip(mates, self._patterns, strict=True):
            whole &= reads.records[:, LENGTH] > pattern.rfind("N")
        codes, origins = [], []
        left: list[Reads] = []
        for mate, (reads, pattern, offsets) in enumerate(zip(mates, self._patterns, self._offsets, strict=True)):
            places = reads.records[:, SEQUENCE, None] + np.array(offsets, np.int64)
            codes.append(_CODES[reads.text.take(places, mode="clip")])
            origins += [(len(left) if mate in self._aligned else -1, len(pattern) - offset) for offset in offsets]
            lengths = reads.records[:, LENGTH]
            if mate in self._aligned:
                left.append(reads.without_first(np.where(whole, np.minimum(lengths, len(pattern)), lengths)))
            elif len(long := np.flatnonzero(lengths >= len(pattern) + SHORTEST_ALIGNED)):
                cause = "has bases to align after its UMI, but the first reads of this mate have none."
                remedy = "To leave them out, add X to the pattern for each."
                raise _fault(lane, mate, before, reads, int(long[0]), f"{cause} {remedy}")
        return tuple(left), Umis(np.hstack(codes), np.array(origins, np.int32), len(left) == 2, numbers)

    def _from_names(self, lane: Lane, reads: Reads, before: int) -> NDArray[np.uint8]:
        codes = np.empty((len(reads), self._length), np.uint8)
        row, fault, found = _umi.read_names(reads, codes, self._length)
        if fault is not NameFault.NONE:
            raise _fault(lane, 0, before, reads, row, _NAME_CAUSES[fault].format(found=found, expected=self._length))
        return codes


def _fault(lane: Lane, mate: int, before: int, reads: Reads, row: int, cause: str) -> GraylingError:
    path, record = (lane.first, 2 * row + mate) if lane.interleaved else (lane.paths[mate], row)
    name = reads.name(row)
    shown = quoted(name) if len(name) <= 60 else f"...{quoted(name[-60:])}"  # the end is what matters here
    return GraylingError(f"{path}: record {before + record + 1:,} ({shown}) {cause}")
