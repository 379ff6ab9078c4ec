"""What the kernels take for granted of an index. Checksums do not show that it was Grayling that wrote the file."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling import _align
from grayling.data.index import Index, SeedTables, blocks_of
from grayling.threads import map_threads

_PADDING = 4096  # bases at each end of the text
_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can hold these, but UTF-8 cannot
_PIECE = 1 << 20  # seeds or buckets


def is_consistent(index: Index, threads: int = 1) -> bool:
    return all(_facts(index)) and _seeds_fit(index.tables, threads)


def _facts(index: Index) -> Iterator[object]:
    """Each may rely on those before it."""
    tables = index.tables
    count, sequences, spans, exons = tables.transcript_count, tables.sequences, tables.spans, tables.exons
    numbers = count, tables.seed_length, tables.minimizer_length, tables.seed_bytes, tables.check_bits
    yield all(type(number) is int for number in numbers)
    yield tables.minimizer_length in range(15, 24, 2) and 0 <= tables.seed_length - tables.minimizer_length < 16
    yield tables.seed_length <= 32
    yield _holds(index.chromosomes, str) and 0 < count == len(sequences) - len(index.chromosomes)
    yield _holds(index.names, str) and len(index.names) == count + len(spans)
    for labels in index.genes, index.categories:
        yield _holds(labels, str, type(None)) and len(labels) == len(index.names)
    yield _holds(index.references, str, type(None)) and len(index.references) in (0, len(index.names))
    for texts in index.hashes, index.symbols, index.biotypes:
        yield isinstance(texts, dict) and _holds(list(texts.values()), str)

    starts, ends = sequences["start"], sequences["end"]
    yield _ascends(np.r_[_PADDING, sequences.view("<i8"), 64 * len(tables.text) - _PADDING])
    yield (starts < ends)[:count].all() and not (starts % 64).any() and (ends - starts).max() < 2**31
    yield np.array_equal(tables.blocks, blocks_of(sequences, len(tables.text)))
    yield len(tables.buckets) > 2 and (len(tables.buckets) - 1).bit_count() == 1
    yield 5 <= tables.seed_bytes <= 8 and 0 < tables.check_bits < 8 * tables.seed_bytes - int(ends[-1]).bit_length()
    yield tables.buckets[0] >= (tables.seed_bytes < 8) and tables.seed_words(int(tables.buckets[-1])) == len(
        tables.seeds
    )

    homes = np.searchsorted(starts, spans["start"], "right") - 1
    yield ((homes >= count) & (spans["end"] <= ends[homes])).all()
    for rows in spans, exons:
        yield (
            (rows["start"] >= 0) & (rows["start"] < rows["end"]) & (rows["end"] < 2**36) & (rows["reverse"] < 2)
        ).all()
    yield _ascends(spans["start"]) and np.array_equal(spans["reach"], np.maximum.accumulate(spans["end"]))
    yield np.array_equal(spans["target"], count + np.arange(len(spans)))
    yield _ascends(exons["transcript"]) and (exons["transcript"] < count).all()
    homes, inner = np.searchsorted(starts, exons["start"], "right") - 1, np.diff(exons["transcript"]) == 0
    yield ((homes >= count) & (exons["end"] <= ends[homes])).all()
    yield ((np.diff(homes) == 0) & (exons["end"][:-1] < exons["start"][1:]))[inner].all()
    spliced = np.bincount(exons["transcript"], exons["end"] - exons["start"], count)
    yield ((spliced == 0) | (spliced == (ends - starts)[:count])).all()
    runs = index.ambiguous
    yield _ascends(np.r_[0, runs["start"], ends[-1]]) and ((runs["letter"] >= 65) & (runs["letter"] <= 90)).all()


def _seeds_fit(tables: SeedTables, threads: int) -> bool:
    first, last, end = int(tables.buckets[0]), int(tables.buckets[-1]), int(tables.sequences["end"][-1])

    def fit(start: int) -> bool:
        within = _align.seeds_lie_within(tables, max(start, first), min(start + _PIECE, last), _PADDING, end)
        return within and _ascends(tables.buckets[start : start + _PIECE + 1])

    return all(map_threads(fit, range(0, max(last, len(tables.buckets)), _PIECE), threads))


def _holds(items: object, *kinds: type) -> bool:
    if not (isinstance(items, list) and set(map(type, items)) <= set(kinds)):
        return False
    text = "".join(filter(None, items))
    return text.isascii() or not _SURROGATE.search(text)


def _ascends(values: NDArray[Any]) -> bool:
    return bool((values[:-1] <= values[1:]).all())
