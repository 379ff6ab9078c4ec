"""Reverse-stranded pairs with even coverage: from transcripts, the introns of expressed genes, and between genes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from grayling.errors import GraylingError
from grayling.reference.annotation import Isoform
from sets.fragments import Integers
from sets.genome import COMPLEMENT, LETTERS, LONGEST_FRAGMENT, UNKNOWN, Codes, Genome, mutate

Flags = NDArray[np.bool_]
# From fragments' lengths: their starts in the text, whether they are on its minus strand, and whether they fit.
Draw = Callable[[Integers], tuple[Integers, Flags, Flags]]

_READ_LENGTH, _FRAGMENT_MEAN, _FRAGMENT_SD = 100, 220, 60
_QUALITIES = np.repeat(np.array([37, 25, 11], np.uint8), [243, 9, 4])  # by a random byte
_VARIANT_RATE = 0.001
_PAIRS_AT_ONCE = 20_000
_MOST_ROUNDS = 10_000


def random_levels(genes: list[list[Isoform]], random: np.random.Generator) -> list[float]:
    """In each gene, half of the isoforms are absent and the rest fall off as one over their rank."""
    levels: list[float] = []
    for level, gene in zip(random.lognormal(0, 1, len(genes)), genes, strict=True):
        ranks = np.arange(len(gene))
        levels.extend(level * random.permutation((ranks < len(gene) / 2) / (ranks + 1)))
    return levels


class Library:
    """`sequences` and `levels` have an entry for each isoform, gene by gene, and so has `counts`."""

    def __init__(
        self,
        genome: Genome,
        genes: list[list[Isoform]],
        sequences: list[Codes],
        levels: list[float],
        bias: float,
        random: np.random.Generator,
    ) -> None:
        self._genome, self._bias, self._random = genome.codes, bias, random
        self._text = np.concatenate([genome.codes, *sequences])
        self._lengths = np.array([len(sequence) for sequence in sequences])
        self._starts = len(genome.codes) + np.cumsum(self._lengths) - self._lengths
        self._levels = np.array(levels)
        self.counts = np.zeros(len(sequences), np.int64)

        gene_levels: dict[str, float] = defaultdict(float)
        for isoform, level in zip((isoform for gene in genes for isoform in gene), levels, strict=True):
            gene_levels[isoform.gene] += level
        self._exonic, self._genic = np.zeros((2, len(genome.codes)), bool)
        spans = []
        for gene in genes:
            exons = np.array([exon for isoform in gene for exon in isoform.exons()]) + genome.starts[gene[0].chromosome]
            for start, end in exons:
                self._exonic[start:end] = True
            self._genic[exons.min() : exons.max()] = True
            spans.append((exons.min(), np.ptp(exons), gene_levels[gene[0].gene], gene[0].reverse))
        self._gene_starts, self._gene_lengths, self._gene_levels, self._gene_reverse = (
            np.array(column) for column in zip(*spans, strict=True)
        )

    def fastq(self, pairs: int, mix: Sequence[float]) -> Iterator[tuple[bytes, bytes]]:
        """Records of the first and second mates."""
        for number, mates in enumerate(self.mates(pairs, mix)):
            first, second = (records(reads, number * _PAIRS_AT_ONCE, self._random) for reads in mates)
            yield first, second

    def mates(self, pairs: int, mix: Sequence[float]) -> Iterator[tuple[Codes, Codes]]:
        """A row a read, without errors. `mix` has the shares of transcripts, introns and the rest."""
        windows = np.lib.stride_tricks.sliding_window_view(self._text, _READ_LENGTH)
        draws: dict[str, Draw] = {"transcript": self._mature, "intron": self._intronic, "gap": self._intergenic}
        for done in range(0, pairs, _PAIRS_AT_ONCE):
            counts = self._random.multinomial(min(_PAIRS_AT_ONCE, pairs - done), mix)
            parts = [self._fragments(kind, draws[kind], count) for kind, count in zip(draws, counts, strict=True)]
            starts, lengths, minus = self._random.permutation(np.hstack(parts), axis=1)
            left, right = windows[starts], COMPLEMENT[windows[starts + lengths - _READ_LENGTH][:, ::-1]]
            yield np.where(minus[:, None], left, right), np.where(minus[:, None], right, left)

    def _fragments(self, kind: str, draw: Draw, count: int) -> Integers:
        """Rows of starts, lengths and strands. Those that do not fit are drawn again."""
        found = np.empty((3, 0), np.int64)
        for _ in range(_MOST_ROUNDS):
            if found.shape[1] == count:
                return found
            lengths = self._random.normal(_FRAGMENT_MEAN, _FRAGMENT_SD, count - found.shape[1])
            sizes = lengths.clip(_READ_LENGTH, LONGEST_FRAGMENT).astype(np.int64)
            starts, minus, fits = draw(sizes)
            found = np.hstack([found, np.array([starts, sizes, minus])[:, fits]])
        raise GraylingError(f"The reference has next to no {kind} that can hold a fragment. Change the mix.")

    def _mature(self, sizes: Integers) -> tuple[Integers, Flags, Flags]:
        chosen, offsets = self._places(self._levels, self._lengths, len(sizes))
        fits = offsets + sizes <= self._lengths[chosen]
        if self._bias:
            fits &= self._random.random(len(sizes)) > self._bias * (1 - offsets / self._lengths[chosen])
        np.add.at(self.counts, chosen[fits], 1)
        return self._starts[chosen] + offsets, np.zeros(len(sizes), bool), fits

    def _intronic(self, sizes: Integers) -> tuple[Integers, Flags, Flags]:
        chosen, offsets = self._places(self._gene_levels, self._gene_lengths, len(sizes))
        starts = self._gene_starts[chosen] + offsets
        return starts, self._gene_reverse[chosen], self._outside_exons(starts, sizes, genic=True)

    def _intergenic(self, sizes: Integers) -> tuple[Integers, Flags, Flags]:
        starts = self._random.integers(0, len(self._genome) - LONGEST_FRAGMENT, len(sizes))
        return starts, self._random.random(len(sizes)) < 0.5, self._outside_exons(starts, sizes, genic=False)

    def _places(self, levels: NDArray[np.float64], lengths: Integers, count: int) -> tuple[Integers, Integers]:
        """Molecules by their mass, and a place in each."""
        chosen = self._random.choice(len(levels), count, p=levels * lengths / (levels @ lengths))
        return chosen, self._random.integers(0, lengths[chosen])

    def _outside_exons(self, starts: Integers, sizes: Integers, genic: bool) -> Flags:
        """Judged by each fragment's ends and middle."""
        probes = np.array([starts, starts + sizes // 2, starts + sizes - 1])
        good = (self._genome[probes] != UNKNOWN) & ~self._exonic[probes] & (self._genic[probes] == genic)
        return np.asarray(good.all(axis=0))


def records(reads: Codes, first_number: int, random: np.random.Generator) -> bytes:
    """Variants are drawn for each read, like errors, so that few reads are copies and classes keep growing."""
    codes = reads.flatten()
    qualities = _QUALITIES[random.integers(0, 256, codes.size, np.uint8)]
    # Candidates come at the worst quality's rate, and are thinned to their own.
    worst = 10 ** (_QUALITIES.min() / -10) + _VARIANT_RATE
    places = np.cumsum(random.geometric(worst, int(codes.size * worst))) % codes.size
    rates = 10 ** (qualities[places] / -10) + _VARIANT_RATE
    mutate(codes, places[random.random(len(places)) * worst < rates], random)
    bases, letters = LETTERS[codes].reshape(reads.shape), (qualities + 33).reshape(reads.shape)
    rows = enumerate(zip(bases, letters, strict=True), first_number)
    return b"".join(b"@%09d\n%b\n+\n%b\n" % (number, bytes(read), bytes(scores)) for number, (read, scores) in rows)
