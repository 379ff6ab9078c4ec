"""A whole library, batch by batch, with the origin of every fragment."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from grayling.reference.genome import reverse_complement as reverse_complement_text
from grayling.reference.records import GeneSpan, Reference
from grayling.simulate.bases import Codes, reverse_complement
from grayling.simulate.donor import make_haplotypes
from grayling.simulate.fragments import Fragmenter, draw_lengths
from grayling.simulate.lumps import Lumps
from grayling.simulate.options import Protocol, generator
from grayling.simulate.sequencer import Mate, Sequencer

_BATCH_SIZE = 100_000
_TRIES = 8  # for each fragment, which leaves an expected count a small part of a count's variance
_REVERSE_SHARE = {"unstranded": 0.5, "forward": 0.0, "reverse": 1.0}


@dataclass(frozen=True)
class Batch:
    first_number: int
    sources: NDArray[np.int64]  # the reference's transcripts, then its spans, then noise
    starts: NDArray[np.int64]  # from 0, in the sense of the source, as the reference has it
    lengths: NDArray[np.int64]
    reverse: NDArray[np.bool_]  # the first mate is antisense
    mates: list[Mate]
    source_names: NDArray[np.bytes_]

    def __len__(self) -> int:
        return len(self.sources)

    def fastq(self) -> list[bytes]:
        """The FASTQ text of each mate. A read is named NUMBER:SOURCE:START:LENGTH:STRAND."""

        def text(characters: bytes) -> NDArray[np.uint8]:
            return np.broadcast_to(np.frombuffer(characters, np.uint8), (len(self), len(characters)))

        # Fields are laid out at fixed widths, padded with zeros that are then dropped.
        names = self.source_names[self.sources].view(np.uint8).reshape(len(self), -1)
        numbers = _digits(self.first_number + np.arange(len(self)))
        strands = np.where(self.reverse, ord("-"), ord("+")).astype(np.uint8)[:, None]
        colon, newline = text(b":"), text(b"\n")
        fields = [numbers, colon, names, colon, _digits(self.starts), colon, _digits(self.lengths), colon, strands]
        header = np.hstack([text(b"@"), *fields, newline])
        records = (np.hstack([header, bases, text(b"\n+\n"), qualities, newline]) for bases, qualities in self.mates)
        return [each.tobytes().replace(b"\0", b"") for each in records]


class _Molecules(NamedTuple):
    sources: NDArray[np.int64]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int64]
    heads: Codes  # a read's length from the 5' end
    tails: Codes  # the same from the 3' end, on the other strand


def simulate_library(
    reference: Reference, expression: NDArray[np.float64], protocol: Protocol, seed: int = 1, sample: int = 1
) -> Iterator[Batch]:
    """Reads from transcripts whose numbers of molecules are in the proportions of `expression`."""
    random = generator(seed, "library", sample)
    copies, fragmenters = _prepared(reference, expression, protocol, seed, sample)
    present = np.flatnonzero(copies)
    spliced, haplotypes = present < len(expression), [each.haplotype for each in fragmenters]
    sequencers = [Sequencer(protocol, mate, random) for mate in range(1 + protocol.paired)]
    names = [each.name for each in reference.transcripts] + [f"unspliced/{span.gene}" for span in reference.spans]
    source_names = np.array([name.encode() for name in [*names, "noise"]])

    def from_rna(number: int, count: int, mature: bool) -> _Molecules:
        haplotype = haplotypes[number]
        molecules, starts, lengths = fragmenters[number].draw(
            copies[present] * (spliced == mature), count, mature, random
        )
        windows = sliding_window_view(haplotype.codes, protocol.read_length)
        places = haplotype.in_reference(starts) - haplotype.in_reference(haplotype.offsets[molecules])
        tails = reverse_complement(windows[starts + lengths - protocol.read_length])
        return _Molecules(present[molecules], places, lengths, windows[starts], tails)

    def from_noise(count: int) -> _Molecules:
        heads, tails = random.integers(4, size=(2, count, protocol.read_length), dtype=np.uint8)
        lengths = draw_lengths(protocol, count, random).clip(protocol.read_length)
        return _Molecules(np.full(count, len(names)), np.zeros(count, np.int64), lengths, heads, tails)

    unspliced_share = 0 if spliced.all() else protocol.unspliced
    shares = [unspliced_share, protocol.noise, max(0, 1 - unspliced_share - protocol.noise)]
    for done in range(0, protocol.fragments, _BATCH_SIZE):
        size = min(_BATCH_SIZE, protocol.fragments - done)
        unspliced, noise, mature = random.multinomial(size, shares).tolist()
        parts = [from_noise(noise)]
        for count, kind in ((mature, True), (unspliced, False)):
            split = random.multinomial(count, np.full(len(haplotypes), 1 / len(haplotypes))).tolist()
            parts += [from_rna(number, share, kind) for number, share in enumerate(split)]
        order = random.permutation(size)
        sources, starts, lengths, heads, tails = (np.concatenate(column)[order] for column in zip(*parts, strict=True))
        reverse = random.random(size) < _REVERSE_SHARE[protocol.strandedness]
        heads[reverse], tails[reverse] = tails[reverse], heads[reverse]
        mates = [each.read(codes, lengths, random) for each, codes in zip(sequencers, (heads, tails), strict=False)]
        yield Batch(done + 1, sources, starts, lengths, reverse, mates, source_names)


def expected_counts(
    reference: Reference, expression: NDArray[np.float64], protocol: Protocol, seed: int, given: NDArray[np.int64]
) -> NDArray[np.float64]:
    """What each transcript gives on average, in a first sample in which they gave these fragments."""
    copies, fragmenters = _prepared(reference, expression, protocol, seed, 1)
    present, expected, random = np.flatnonzero(copies), np.zeros(len(copies)), generator(seed, "expected")
    tries = (_TRIES * np.pad(given, (0, len(copies) - len(given)))[present] + 4 * _TRIES) // len(fragmenters)
    for each in fragmenters:
        masses = copies[present] * each.yields(tries, random) * (present < len(expression))
        expected[present] += masses * given.sum() / masses.sum() / len(fragmenters)
    return expected[: len(expression)]


def _prepared(
    reference: Reference, expression: NDArray[np.float64], protocol: Protocol, seed: int, sample: int
) -> tuple[NDArray[np.float64], list[Fragmenter]]:
    """The copies of each transcript and span; and for each haplotype of those that have any, what cuts it."""
    copies = np.r_[expression, _unspliced_copies(reference, expression, seed) * bool(protocol.unspliced)]
    variants, sequences = (
        generator(seed, "donor", 0 if protocol.donor else sample),
        _sequences(reference, np.flatnonzero(copies)),
    )
    return copies, [
        Fragmenter(
            each, protocol, Lumps(each.codes, protocol.lumps, generator(seed, "lumps")) if protocol.lumps else None
        )
        for each in make_haplotypes(sequences, protocol.variants, variants, protocol.donor)
    ]


def _unspliced_copies(reference: Reference, expression: NDArray[np.float64], seed: int) -> NDArray[np.float64]:
    """In proportion to each gene's transcripts, by a factor that differs between genes."""
    totals: dict[str | None, float] = {}
    for transcript, share in zip(reference.transcripts, expression.tolist(), strict=True):
        totals[transcript.gene] = totals.get(transcript.gene, 0) + share
    factors = generator(seed, "unspliced").lognormal(0, 0.7, len(reference.spans))
    return np.multiply([totals.get(span.gene, 0.0) for span in reference.spans], factors)


def _sequences(reference: Reference, sources: NDArray[np.int64]) -> list[bytes]:
    def unspliced(span: GeneSpan) -> bytes:
        sequence = reference.chromosomes[span.chromosome][span.start : span.end]
        return reverse_complement_text(sequence) if span.reverse else sequence

    count = len(reference.transcripts)
    return [
        reference.transcripts[source].sequence if source < count else unspliced(reference.spans[source - count])
        for source in sources.tolist()
    ]


def _digits(numbers: NDArray[np.int64]) -> NDArray[np.uint8]:
    """Decimal digits in rows of one width, with zero bytes in place of leading zeros."""
    powers = 10 ** np.arange(len(str(numbers.max())) - 1, -1, -1)
    leading = numbers[:, None] // powers
    return np.where((leading > 0) | (powers == 1), leading % 10 + ord("0"), 0).astype(np.uint8)
