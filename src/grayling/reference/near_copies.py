"""Finds near copies of genes, introns included, from a sample of words that depends on content alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grayling.reference.genome import reverse_complement

_WORD = 24  # bases, read as three 8-byte numbers
_MOTIF = b"CATG"  # a word is sampled if it starts with enough of this
_MOST_WORDS = 8_000_000
_LEAST_WORDS = 6
_LEAST_SHARE = 0.5  # of a gene's words: what remains at 3% divergence
_STEP = 1 << 18
_UPPER = np.uint64(0xDFDFDFDFDFDFDFDF)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Region(NamedTuple):
    chromosome: str
    start: int
    end: int

    def holds_most_of(self, other: "Region") -> bool:
        return 2 * (min(self.end, other.end) - max(self.start, other.start)) > other.end - other.start


def find_likenesses(
    genes: Sequence[Region], suspects: Sequence[str], chromosomes: dict[str, bytes]
) -> Iterator[tuple[int, Region]]:
    """The number of a gene and the place of a copy, for each copy on one of the `suspects`."""
    if not genes or not suspects:
        return
    size = sum(gene.end - gene.start for gene in genes) + 2 * sum(len(chromosomes[name]) for name in suspects)
    motif = next((_MOTIF[:length] for length in (2, 3) if size < _MOST_WORDS * 4**length), _MOTIF)
    both = ((name, reverse) for name in suspects for reverse in (False, True))
    sampled = [
        _words(reverse_complement(chromosomes[name]) if reverse else chromosomes[name], motif) for name, reverse in both
    ]
    strands = np.repeat(np.arange(len(sampled)), [len(places) for _, places in sampled])
    words, places = map(np.concatenate, zip(*sampled, strict=True))
    order = np.argsort(words, kind="stable")
    words, places, strands = words[order], places[order], strands[order]

    for number, (chromosome, start, end) in enumerate(genes):
        own, offsets = _words(chromosomes[chromosome][start:end], motif)
        lows, highs = np.searchsorted(words, own), np.searchsorted(words, own, "right")
        needed = max(_LEAST_WORDS, _LEAST_SHARE * len(own))
        if np.count_nonzero(highs > lows) < needed:
            continue
        counts = np.minimum(highs - lows, 100)  # of a repeat, a few places do
        hits = np.arange(counts.sum()) + np.repeat(lows - np.cumsum(counts) + counts, counts)
        which = np.repeat(np.arange(len(own)), counts)
        for strand in np.flatnonzero(np.bincount(strands[hits]) >= needed).tolist():
            here = strands[hits] == strand
            origins = places[hits[here]] - offsets[which[here]]  # where the gene would start
            near = np.abs(origins - np.sort(origins)[len(origins) // 2]) <= (end - start) // 4
            if len(np.unique(which[here][near])) >= needed:
                name = suspects[strand // 2]
                length, (first, last) = len(chromosomes[name]), origins[near][[0, -1]].tolist()
                low, high = max(first, 0), min(last + end - start, length)
                yield number, Region(name, length - high, length - low) if strand % 2 else Region(name, low, high)


def _words(sequence: bytes, motif: bytes) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    """The hash and place of each sampled word."""
    count, letters = len(sequence) - _WORD + 1, np.frombuffer(sequence, np.uint8)
    found = [np.zeros(0, np.int64)]
    for first in range(0, count, _STEP):
        size = min(_STEP, count - first)
        upper = letters[first : first + size + len(motif)] & 0xDF
        starts = upper[:size] == motif[0]
        for offset, base in enumerate(motif[1:], 1):
            starts &= upper[offset : offset + size] == base
        found.append(first + np.flatnonzero(starts))
    places = np.concatenate(found)
    eights = np.ndarray(max(len(sequence) - 7, 0), "<u8", sequence, strides=(1,))
    words = np.zeros(len(places), np.uint64)
    for offset in range(0, _WORD, 8):
        words = (words ^ words >> np.uint64(29) ^ eights[places + offset] & _UPPER) * _MIX
    return words, places
