"""Small references and reads made in memory, and their placements in a form that is easy to state."""

import random
from typing import NamedTuple

import numpy as np

from grayling import _align
from grayling.place.placed import EDIT_VALUES, MATE_ALIGNMENT, OUTCOMES, Placed
from grayling.place.rules import RULES
from grayling.place.survey import new_base_counts
from grayling.reads import Reads
from grayling.reference.indexing import make_index
from grayling.reference.records import Reference, Transcript

ADAPTER = "AGATCGGAAGAGCACACGTCTGAACTCCAGTCACATCACGATCTCGTATGCCGTCTTCTGCTTG"


def bases(count, seed):
    return "".join(random.Random(seed).choices("ACGT", k=count))


def flip(sequence):
    return sequence.translate(str.maketrans("ACGT", "TGCA"))[::-1]


def mutate(sequence, *places):
    changed = list(sequence)
    for place in places:
        changed[place] = {"A": "C", "C": "G", "G": "T", "T": "A"}[changed[place]]
    return "".join(changed)


def mates(fragment, length=75):
    """What the sequencer reads from each end, running into the adapter if the fragment is short."""
    return (fragment + ADAPTER)[:length], (flip(fragment) + ADAPTER)[:length]


def index_of(*sequences, k=29, genome=None, spans=()):
    transcripts = [Transcript(f"t{number}", "g", None, text.encode()) for number, text in enumerate(sequences)]
    return make_index(Reference(transcripts, {"chr": genome.encode()} if genome else {}, list(spans)), k)


def reads_of(reads):
    """Each read is its bases, at quality 40, or its bases and qualities."""
    text, records = "", []
    for read in reads:
        letters, qualities = (read, "I" * len(read)) if isinstance(read, str) else read
        records.append((0, 0, len(text), len(text) + len(letters), len(letters)))
        text += letters + qualities
    return Reads(np.frombuffer(text.encode() + bytes(64), np.uint8), np.array(records, np.uint32))


def place_raw(index, fragments, level="full"):
    placer = _align.Placer(index.tables, RULES[level], True)
    *parts, alignments = placer.place([reads_of(reads) for reads in zip(*fragments, strict=True)], 0, new_base_counts())
    return Placed.from_bytes(*parts), alignments.view(MATE_ALIGNMENT).reshape(-1, len(fragments[0]))


class Found(NamedTuple):
    target: int
    start: int
    length: int
    flags: int
    edits: list  # (kind, value)
    scores: list


def place_all(index, fragments, level="full"):
    """For each fragment, its outcome and its placements."""
    placed, alignments = place_raw(index, fragments, level)
    results = []
    for first, count, outcome in placed.fragments[["first_placement", "placement_count", "outcome"]].tolist():
        found = []
        for number in range(first, first + count):
            target, start, first_edit, length, edit_count, flags = placed.placements[number].tolist()
            edits = [divmod(edit, EDIT_VALUES) for edit in placed.edits["code"][first_edit:][:edit_count].tolist()]
            found.append(Found(target, start, length, flags, sorted(edits), alignments[number]["score"].tolist()))
        results.append((OUTCOMES[outcome], sorted(found)))
    return results


def place(index, *reads, level="full"):
    return place_all(index, [reads], level)[0]
