"""From a folder of FASTQ files to the rows of a sample sheet.

Names propose the mates and the lanes, and each file's first read confirms them. So replicates that are named x_1 and
x_2 are not taken for mates, nor a copy of a file for another lane.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from grayling.errors import GraylingError
from grayling.io.text import read_lines
from grayling.study.sample_sheet import name_problem, natural

Item = TypeVar("Item")

_FASTQ = re.compile(r"(.+)\.(?:fastq|fq)(?:\.(?:gz|bgz|bz2|xz|zst))?", re.IGNORECASE)
_MATE = re.compile(r"(?:^|[._ -])(R|read[._-]?|)([1-4])P?(?=$|[._ -])", re.IGNORECASE)
_AFTER_MATE = re.compile(r"^_\d{3}(?=$|[._-])")  # Illumina's number of a piece
_TRIMMED = re.compile(r"_val_[12]$")  # Trim Galore's
_LANE = re.compile(r"[._-](?:L|lane[._-]?)(0*\d)(?=$|[._-])", re.IGNORECASE)
_POSITION = re.compile(r"_S\d+$")  # in Illumina's sample sheet
_INDEX_READS = re.compile(r"[._-]I[12](_\d{3})?$")
_UNDETERMINED = re.compile(r"Undetermined(_|$)", re.IGNORECASE)
_ILLUMINA_LANE = re.compile(r"[^:]+:\d+:[^:]+:(\d):")


@dataclass(frozen=True)
class File:
    path: Path
    stem: str
    header: str  # of the first read
    bases: str

    @property
    def read(self) -> str:
        return self.header.split()[0]


@dataclass(frozen=True)
class Run:
    first: File
    second: File | None
    label: str  # the name without its mate

    @property
    def files(self) -> list[File]:
        return [self.first, *filter(None, [self.second])]


@dataclass
class Found:
    samples: dict[str, list[Run]] = field(default_factory=dict)
    left_out: list[tuple[Path, str]] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)

    def leave_out(self, files: Iterable[File], reason: str) -> None:
        self.left_out += [(file.path, reason) for file in files]


def discover(folder: Path) -> Found:
    found = Found()
    runs = [
        run for files in _grouped(_files(folder, found), lambda file: file.path.parent) for run in _runs(files, found)
    ]
    for name, lanes in _named(_without_copies(runs, found), folder, found).items():
        paired = [run for run in lanes if run.second]
        for run in lanes:
            if paired and not run.second:
                found.leave_out(run.files, f"it has no mate, and the other reads of {name} are paired")
        found.samples[name] = paired or lanes
    singles = [name for name, lanes in found.samples.items() if not lanes[0].second]
    if 0 < len(singles) < len(found.samples):
        found.guesses.append(f"Taken as single-end, though other samples are paired: {', '.join(singles)}.")
    return found


def _files(folder: Path, found: Found) -> Iterator[File]:
    walked = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := Path(parent).resolve()) in walked:
            folders.clear()
            continue
        walked.add(real)
        folders[:] = sorted(name for name in folders if name[0] != ".")
        for name in sorted(names, key=natural):
            if name[0] != "." and (match := _FASTQ.fullmatch(name)):
                try:
                    yield _opened(Path(parent, name), _TRIMMED.sub("", match[1]))
                except (GraylingError, OSError) as error:
                    found.left_out.append((Path(parent, name), str(error).rstrip(".")))


def _opened(path: Path, stem: str) -> File:
    if _UNDETERMINED.match(stem) or _INDEX_READS.search(stem):
        raise GraylingError("it holds index reads, or those of no sample")
    if not path.is_file():
        raise GraylingError("it is a broken link, or no plain file")
    lines = filter(None, map(str.strip, read_lines(path)))
    header, bases = next(lines, ""), next(lines, "")
    if not bases or header[0] not in "@>" or not header[1:].strip():
        raise GraylingError("it does not start with a read")
    return File(path, stem, header[1:], bases)


def _runs(files: list[File], found: Found) -> Iterator[Run]:
    """Of the files in one folder."""
    by_name = {(file.stem, file.path.suffix): file for file in files}

    def sibling(file: File, mate: re.Match[str], number: str) -> File | None:
        return by_name.get((file.stem[: mate.start(2)] + number + file.stem[mate.end(2) :], file.path.suffix))

    taken: set[File] = set()
    for file in files:
        for one in reversed([each for each in _MATE.finditer(file.stem) if each[2] == "1"]):
            second, third = sibling(file, one, "2"), sibling(file, one, "3")
            if file not in taken and second and second not in taken and _are_mates(file, second):
                taken |= {file, second}
                if third and _are_mates(file, third):
                    taken.add(third)
                    found.leave_out(
                        [file, second, third], "each fragment has three reads, so one is a UMI or a barcode"
                    )
                else:
                    yield Run(file, second, _without(one))
    for file in (file for file in files if file not in taken):
        mate = [None, *_MATE.finditer(file.stem)][-1]
        if not mate or not (mate[1] or mate.end() == len(file.stem)):
            yield Run(file, None, file.stem)
            continue
        others = [other for number in "1234" if (other := sibling(file, mate, number)) and other != file]
        if others and not mate[1]:
            if mate[2] == "1":
                found.guesses.append(
                    f"{file.path.name} and {others[0].path.name} hold other reads, so they are not mates."
                )
            yield Run(file, None, file.stem)
        elif others:
            found.leave_out([file], f"its first read is not that of {others[0].path.name}, so they are not mates")
        elif mate[2] == "1" or not (mate[1] or mate[2] == "2"):
            yield Run(file, None, _without(mate) if mate[2] == "1" else file.stem)
        else:
            found.leave_out([file], "its first mates are missing")


def _are_mates(first: File, second: File) -> bool:
    one, other = first.read, second.read
    # The SRA may write SRR1.7.1 and SRR1.7.2.
    return one == other or (one[:-1] == other[:-1] and bool(re.search(r"[/._]1$", one)) and other[-1] in "23")


def _without(mate: re.Match[str]) -> str:
    return (mate.string[: mate.start()] + _AFTER_MATE.sub("", mate.string[mate.end() :])).strip("._- ")


def _without_copies(runs: list[Run], found: Found) -> list[Run]:
    """Of runs of one name. The report finds a library that was given under two."""
    originals: dict[tuple[str, str, str], Run] = {}
    for run in sorted(runs, key=lambda run: not run.second):
        original = originals.setdefault((run.label, run.first.header, run.first.bases), run)
        if original is not run:
            found.leave_out(run.files, f"it starts with the same read as {original.first.path}")
    kept = set(originals.values())
    return [run for run in runs if run in kept]


def _named(runs: list[Run], folder: Path, found: Found) -> dict[str, list[Run]]:
    samples: dict[str, list[Run]] = defaultdict(list)
    for alike in _grouped(map(_without_lane, runs), lambda run: _POSITION.sub("", run.label)):
        places = _grouped(alike, lambda run: run.first.path.parent)
        # A sequencer's name is the same sample's in every run. Any other may be given to all, as reads_1.fq.gz is.
        by_sequencer = all(_POSITION.search(run.label) or _LANE.search(run.first.stem) for run in alike)
        clash = any(len({run.label for run in here}) > 1 for here in places)
        for run in alike:
            name = run.label if clash else _POSITION.sub("", run.label)
            if not name or (len(places) > 1 and not by_sequencer):
                name = "_".join([*(run.first.path.parent.relative_to(folder).parts or [folder.name]), name]).strip("_")
            name = "".join(each if not name_problem(f"a{each}") else "_" for each in name).lstrip(" .+()#@-")
            samples[name or "sample"].append(run)
        if len(places) > 1:
            kind = "runs of one sample" if by_sequencer else "different samples, and named after their folders"
            found.guesses.append(f"{alike[0].first.path.name} and its like in other folders were taken as {kind}.")
    return dict(sorted(samples.items(), key=lambda item: natural(item[0])))


def _without_lane(run: Run) -> Run:
    """L1 may also be a larval stage, which the read's own lane can show."""
    lane, stated = [None, *_LANE.finditer(run.label)][-1], _ILLUMINA_LANE.match(run.first.header)
    if not lane or (len(lane[0]) == len("_L1") and stated and stated[1] != lane[1]):
        return run
    return replace(run, label=run.label[: lane.start()] + run.label[lane.end() :])


def _grouped(items: Iterable[Item], key: Callable[[Item], object]) -> list[list[Item]]:
    groups: dict[object, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())
