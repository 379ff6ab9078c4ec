"""A small reference and awkward reads, made from a seed, on which a GPU must give the CPU's answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from grayling.data.index import Index
from grayling.reads import MAX_READ_LENGTH, Lane
from grayling.reference.genome import reverse_complement
from grayling.reference.indexing import make_index
from grayling.reference.records import Reference, Transcript
from grayling.simulate import Protocol, draw_expression, simulate_library, simulate_reference
from grayling.simulate.bases import decode

_GENES = 12
_READ_LENGTH = 100
_REPEAT_COPIES = 600  # with both mates, enough candidates to go to the host


@dataclass(frozen=True)
class Trial:
    index: Index
    fastq: list[bytes]  # for each mate

    def lanes(self, folder: Path, paired: bool = True) -> list[Lane]:
        """Writes the reads as one lane, after an empty one."""
        lanes = []
        for number, texts in enumerate([[b"", b""], self.fastq]):
            paths = [folder / f"lane{number}_{mate + 1}.fq" for mate in range(1 + paired)]
            for path, text in zip(paths, texts, strict=False):
                path.write_bytes(text)
            lanes.append(Lane(paths[0], paths[1] if paired else None))
        return lanes


def make_trial(fragments: int, seed: int = 1, longest: int = MAX_READ_LENGTH) -> Trial:
    """About this many pairs, with gaps, adapters, noise, repeats, Ns, tails, and lengths from none to `longest`."""
    random = np.random.default_rng(seed)
    reference, _ = simulate_reference(_GENES, seed)
    protocol = Protocol(fragments, read_length=_READ_LENGTH, fragment_mean=200, error_rate=0.01, variants=0.01)
    draws = iter(random.integers([30, _READ_LENGTH, 12], size=(2 * fragments, 3)).tolist())
    pairs = [
        [_spoiled(mate.bases[row].tobytes(), mate.qualities[row].tobytes(), *next(draws)) for mate in batch.mates]
        for batch in simulate_library(reference, draw_expression(reference, "dense", seed), protocol, seed)
        for row in range(len(batch))
    ]
    repeat, flanks = (decode(random.integers(4, size=size).astype(np.uint8)) for size in (160, 20 * _REPEAT_COPIES))
    copies = [flanks[at : at + 20] + repeat for at in range(0, len(flanks), 20)]
    pairs += [[(bases, b"F" * len(bases)) for bases in pair] for pair in _odd_pairs(reference, repeat, longest)]
    transcripts = [each for at, each in enumerate(reference.transcripts) if at % 4]  # so that some junctions are new
    transcripts += [Transcript(f"copy{at}", None, None, copy) for at, copy in enumerate(copies)]
    order = random.permutation(len(pairs)).tolist()
    fastq = [b"".join(b"@read%d\n%s\n+\n%s\n" % (at, *pairs[at][mate]) for at in order) for mate in range(2)]
    return Trial(make_index(replace(reference, transcripts=transcripts)), fastq)


def _odd_pairs(reference: Reference, repeat: bytes, length: int) -> Iterator[tuple[bytes, bytes]]:
    longest = max((transcript.sequence for transcript in reference.transcripts), key=len)
    for fragment in repeat, repeat[20:], longest[:150], longest[-150:]:
        yield fragment[:_READ_LENGTH], reverse_complement(fragment)[:_READ_LENGTH]
    yield longest[:length], reverse_complement(longest[:length])
    yield from [(b"", b""), (b"N" * 64, b"N" * 128), (b"A" * _READ_LENGTH, b"T" * _READ_LENGTH)]


def _spoiled(bases: bytes, qualities: bytes, kind: int, at: int, size: int) -> tuple[bytes, bytes]:
    spoiled = {
        0: bases[:at],
        1: bases[:at] + b"N" * size + bases[at + size :],
        2: bases[:at] + bases[at + size :],
        3: bases[:at] + bases[:size][::-1] + bases[at:],
        4: bases[:at] + b"A" * len(bases),
        5: bases.lower(),
    }.get(kind, bases)[: len(bases)]
    return spoiled, qualities[: len(spoiled)]
