"""From a reference to its packed text and seed tables."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.data.index import AMBIGUOUS, EXON, EXTENT, PLANES, SPAN, Index, SeedTables, blocks_of
from grayling.errors import GraylingError
from grayling.options import IndexOptions
from grayling.reference.records import GeneSpan, Reference
from grayling.threads import map_threads

_END_PADDING = 4096  # a read, its mate and a band of gaps may hang over either end of the text
_SPACING = 16  # zeros between sequences, so that a fragment's context does not depend on the next sequence
_STEP = 1 << 22  # bases in one native call: short enough for Ctrl-C
_BASES_PER_BUCKET = 32
_LEAST_CHECK_BITS = 10  # then about one lookup in 300 finds another k-mer, which alignment rejects

Seeded = Callable[[float], None]  # called from any thread, with the share of the work on seeds that was just done


def make_index(
    reference: Reference, k: int = IndexOptions.k, threads: int = 1, seeded: Seeded = lambda share: None
) -> Index:
    """Empties `reference.chromosomes`, so that a genome's letters are gone before its seeds take memory."""
    transcripts, chromosomes = reference.transcripts, list(reference.chromosomes)
    # A second copy keeps its name and length, which a BAM's header or a user's table may have, and fits no read.
    letters = [b"N" * len(each.sequence) if each.name in reference.copies else each.sequence for each in transcripts]
    letters += reference.chromosomes.values()
    reference.chromosomes.clear()
    sequences = _lay_out(np.array([len(sequence) for sequence in letters], np.int64))
    text, ambiguous = _pack(letters, sequences, threads)
    del letters

    chromosome_starts = dict(zip(chromosomes, sequences["start"][len(transcripts) :].tolist(), strict=True))
    spans = sorted(reference.spans, key=lambda span: (chromosome_starts[span.chromosome] + span.start, span.gene))
    tables = SeedTables(
        text=text,
        sequences=sequences,
        blocks=blocks_of(sequences, len(text)),
        buckets=np.zeros(_bucket_count(int(sequences["end"][-1])) + 1, np.uint32),
        seeds=np.zeros(0, np.uint64),
        spans=_span_table(spans, chromosome_starts, len(transcripts)),
        exons=_exon_table(reference, chromosome_starts),
        transcript_count=len(transcripts),
        seed_length=k,
        minimizer_length=_minimizer_length(k),
        seed_bytes=(seed_bytes := _seed_bytes(64 * len(text))),
        check_bits=8 * seed_bytes - _place_bits(64 * len(text)),
    )
    sequence_hash = hashlib.sha256()
    for transcript in transcripts:
        sequence_hash.update(transcript.sequence)
    names = [transcript.name for transcript in transcripts]
    genes = [transcript.gene for transcript in transcripts] + [span.gene for span in spans]
    return Index(
        tables=_with_seeds(tables, threads, seeded),
        ambiguous=ambiguous,
        names=names + [f"unspliced:{span.gene}:{span.chromosome}:{'+-'[span.reverse]}" for span in spans],
        genes=genes,
        categories=[transcript.category for transcript in transcripts] + [span.category for span in spans],
        chromosomes=chromosomes,
        hashes={
            "sequence_hash": sequence_hash.hexdigest(),
            "name_hash": hashlib.sha256("".join(names).encode()).hexdigest(),
        },
        symbols=reference.symbols,
        biotypes=reference.biotypes,
        left_out=reference.left_out,
        references=list(map(reference.origins.get, genes)) if reference.origins else [],
    )


def table_bytes(bases: int, k: int) -> float:
    """About the size of the text, the buckets and the seeds."""
    window = k - _minimizer_length(k) + 1
    return bases / 4 + 4 * _bucket_count(bases) + _seed_bytes(bases) * bases * 2 / (window + 1)


def _minimizer_length(k: int) -> int:
    return max(k - 10, 15) | 1


def _place_bits(bases: int) -> int:
    return bases.bit_length() + 1


def _seed_bytes(bases: int) -> int:
    return max(-(-(_place_bits(bases) + _LEAST_CHECK_BITS) // 8), 5)


def _bucket_count(bases: int) -> int:
    return 1 << max(bases // _BASES_PER_BUCKET, 2).bit_length()


def _lay_out(lengths: NDArray[np.int64]) -> NDArray[Any]:
    room = (lengths + _SPACING + 63) // 64 * 64
    sequences = np.zeros(len(lengths), EXTENT)
    sequences["start"] = _END_PADDING + np.cumsum(room) - room
    sequences["end"] = sequences["start"] + lengths
    return sequences


def _pack(letters: list[bytes], sequences: NDArray[Any], threads: int) -> tuple[NDArray[Any], NDArray[Any]]:
    text = np.zeros((int(sequences["end"][-1]) + _END_PADDING) // 64 + 1, PLANES)
    pieces = [
        (start, offset, memoryview(sequence)[offset : offset + _STEP])
        for start, sequence in zip(sequences["start"].tolist(), letters, strict=True)
        for offset in range(0, len(sequence), _STEP)
    ]
    # Threads pay only for long pieces: on short ones they would queue for the interpreter.
    runs = [_align.pack_sequence(text, *piece) for piece in pieces if len(piece[2]) < _STEP]
    long_pieces = [piece for piece in pieces if len(piece[2]) == _STEP]
    runs += map_threads(lambda piece: _align.pack_sequence(text, *piece), long_pieces, threads)
    return text, np.sort(np.concatenate(runs).view(AMBIGUOUS), order="start")


def _span_table(spans: list[GeneSpan], chromosome_starts: dict[str, int], first_target: int) -> NDArray[Any]:
    table = np.zeros(len(spans), SPAN)
    table["start"] = [chromosome_starts[span.chromosome] + span.start for span in spans]
    table["end"] = [chromosome_starts[span.chromosome] + span.end for span in spans]
    table["reach"] = np.maximum.accumulate(table["end"])
    table["target"] = first_target + np.arange(len(spans))
    table["reverse"] = [span.reverse for span in spans]
    return table


def _exon_table(reference: Reference, chromosome_starts: dict[str, int]) -> NDArray[Any]:
    """Without the transcripts whose exons do not add up to their sequence, as those of another release may not."""

    def rows() -> Iterator[tuple[int, int, int, bool]]:
        for number, transcript in enumerate(reference.transcripts):
            isoform = None if transcript.name in reference.copies else reference.isoforms.get(transcript.name)
            if isoform and (origin := chromosome_starts.get(isoform.chromosome)) is not None:
                exons = isoform.exons()
                if sum(end - start for start, end in exons) == len(transcript.sequence):
                    yield from ((origin + start, origin + end, number, isoform.reverse) for start, end in exons)

    return np.fromiter(rows(), EXON)


def _with_seeds(tables: SeedTables, threads: int, seeded: Seeded) -> SeedTables:
    def run(share: float, work: Callable[[Any], None], parts: Sequence[Any]) -> None:
        def step(part: Any) -> None:
            work(part)
            seeded(share / len(parts))

        map_threads(step, parts, threads)

    buckets = tables.buckets
    # Bucket b's cursor is buckets[b + 1]: it starts at the bucket's start, and writing leaves it at the bucket's end.
    cursors = buckets[1:]
    starts = range(0, int(tables.sequences["end"][-1]), _STEP)
    run(0.3, lambda start: _align.deal_seeds(tables, cursors, start, start + _STEP, False), starts)
    total = int(cursors.sum(dtype=np.int64))
    if total >= 2**32 - 1:
        raise GraylingError(
            f"The reference has {total:,} seeds, and an index holds {2**32 - 2:,} (about 24 Gb). Leave out the genome."
        )
    buckets[0] = 1  # the first entry is not used
    cursors[:] = np.cumsum(buckets[:-1], dtype=np.uint32)
    filled = replace(tables, seeds=np.zeros(tables.seed_words(total + 1), np.uint64))
    run(0.5, lambda start: _align.deal_seeds(filled, cursors, start, start + _STEP, True), starts)
    step = _STEP // _BASES_PER_BUCKET
    parts = [buckets[first : first + step + 1] for first in range(0, len(cursors), step)]
    run(0.2, lambda part: _align.sort_buckets(filled, part), parts)
    return filled
