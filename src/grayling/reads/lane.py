"""The files of one sequencing lane, and the checks that their reads belong together."""

import stat
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from grayling import _reads
from grayling.errors import GraylingError
from grayling.reads.batch import Reads
from grayling.reads.file import ReadFile, quoted

TELLING_READS = 4  # fewer may look alike by chance


@dataclass(frozen=True)
class Lane:
    first: Path
    second: Path | None = None
    interleaved: bool = False
    umi: str | None = None  # as the option, and the same for all lanes of a sample

    @property
    def paired(self) -> bool:
        return self.second is not None or self.interleaved

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.first,) if self.second is None else (self.first, self.second)


def lanes_of(first: Sequence[Path], second: Sequence[Path], interleaved: bool, umi: str | None = None) -> list[Lane]:
    if second and len(second) != len(first):
        raise GraylingError(
            f"the files of first and second mates number {len(first)} and {len(second)}, but each lane needs both."
        )
    return [Lane(one, other, interleaved, umi) for one, other in zip_longest(first, second)]


def check_lanes(lanes: Sequence[Lane]) -> None:
    """Refuse what is wrong before any file is opened, so that a mistake in the last lane shows at once."""
    if not lanes:
        raise GraylingError("no read files were given.")
    seen: dict[tuple[int, int], Path] = {}
    for lane in lanes:
        if lane.second is not None and lane.interleaved:
            raise GraylingError(f"{lane.first} cannot both be interleaved and have its mates in {lane.second}.")
        if lane.paired != lanes[0].paired:
            paired, single = (lane, lanes[0]) if lane.paired else (lanes[0], lane)
            raise GraylingError(
                f"{paired.first} has paired reads, but {single.first} has single reads.\n"
                "The lanes of a sample must be of one kind: quantify the two kinds as separate samples."
            )
        for path in lane.paths:
            identity = _identity(path)
            if identity in seen:
                alias = "" if seen[identity] == path else f" (it is the same file as {seen[identity]})"
                raise GraylingError(f"{path} is given twice{alias}. Each mate of each lane needs a file of its own.")
            seen[identity] = path


def _identity(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError as error:
        raise GraylingError(f"{path} cannot be read: {error.strerror}.") from error
    if stat.S_ISDIR(status.st_mode):
        raise GraylingError(f"{path} is a folder, not a file of reads.")
    return status.st_dev, status.st_ino


def refuse_unannounced_pairs(file: ReadFile) -> None:
    """Interleaved pairs, read as single reads, would count each fragment twice."""
    head = file.head
    first, second = head.deinterleave()
    pairs = _matching_names(first, second)
    # Names that are all alike, or that only count up (SRR1.1, SRR1.2, SRR1.3), match too, but give pairs one name.
    if len(head) >= TELLING_READS and pairs == len(second) == len(set(map(first.name, range(pairs)))):
        raise GraylingError(
            f"{file.path} holds interleaved pairs (it starts with {quoted(head.name(0))} and {quoted(head.name(1))}).\n"
            "Pass --interleaved, or split it into one file for each mate."
        )


def refuse_copies(first: ReadFile, second: ReadFile) -> None:
    one, other = first.head, second.head
    rows = range(min(len(one), len(other)))
    if all(one.sequence(row) == other.sequence(row) for row in rows) and (
        len(set(map(one.sequence, rows))) >= TELLING_READS
    ):
        raise GraylingError(f"{first.path} and {second.path} start with the same reads. Is one a copy of the other?")


def pair_files(files: Sequence[ReadFile], first: Reads, second: Reads, before: int) -> tuple[Reads, Reads]:
    """Check reads from two files against each other, `before` records into each."""
    row = _matching_names(first, second)
    if row < min(len(first), len(second)):
        error = GraylingError(
            f"the mates are out of step at record {before + row + 1:,}: {files[0].path} has {quoted(first.name(row))}, "
            f"but {files[1].path} has {quoted(second.name(row))}.\n"
            "Are the two files from one run, and were they trimmed and sorted together?"
        )
        raise files[0].stream.damage() or files[1].stream.damage() or error
    if len(first) != len(second):
        shorter, longer = files if len(first) < len(second) else reversed(files)
        raise GraylingError(
            f"{shorter.path} ends after {before + row:,} reads, but {longer.path} goes on.\n"
            "Were the two files trimmed separately, or is one cut short?"
        )
    return first, second


def pair_interleaved(file: ReadFile, reads: Reads, before: int) -> tuple[Reads, Reads]:
    first, second = reads.deinterleave()
    row = _matching_names(first, second)
    if row < len(first):
        follower = f"is followed by {quoted(second.name(row))}" if row < len(second) else "is the last"
        raise file.stream.damage() or GraylingError(
            f"{file.path}: record {before + 2 * row + 1:,} ({quoted(first.name(row))}) has no mate: it {follower}.\n"
            "With --interleaved, each read must be followed by its mate."
        )
    return first, second


def _matching_names(first: Reads, second: Reads) -> int:
    return _reads.match_names(first.text, first.records, second.text, second.records)
