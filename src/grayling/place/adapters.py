"""Learns adapters from what reads hold beyond their alignments."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grayling.place import rules
from grayling.place.probe import Tried
from grayling.reads import Reads

OPEN_TAIL = "A" * 16  # as an adapter, it ends a read at any long run of A

_MOST_AT_ONE_END = 2
_CONTEXT = 5  # aligned bases
_SHARED_WORD = 8  # a read with this many bases of an adapter is explained by it
_AGREEMENT = 0.7  # of the reads, for an adapter to go on by a base
_TAIL = re.compile(r".{0,5}?A{8,}(?:.A{4,})*")
_PLAIN = bytes(b"ACGTT"[b"ACGTU".index(code & 0xDF)] if code & 0xDF in b"ACGTU" else ord("N") for code in range(256))
_COMPLEMENTS = str.maketrans("ACGT", "TGCA")


@dataclass(frozen=True)
class Adapters:
    """The commonest first. Those at the front of reads are given as their reverse complements."""

    at_back: list[str]
    at_front: list[str]

    @property
    def commonest(self) -> str | None:
        """As it appears in the reads."""
        found = [adapter for adapter in self.at_back if adapter != OPEN_TAIL]
        found += [_flipped(adapter) for adapter in self.at_front if adapter != OPEN_TAIL]
        return found[0] if found else None


class _Overhang(NamedTuple):
    context: str  # the last aligned bases
    tail: int  # the length of the poly-A tail that follows them, if any
    rest: str


def learn_adapters(mates: Sequence[Reads], tried: Tried) -> Adapters:
    return Adapters(*(_learn(_overhangs(mates, tried, front), len(tried.rows)) for front in (False, True)))


def is_illuminas(adapter: str) -> bool:
    return any(
        adapter[: rules.SHORTEST_ADAPTER] == known[: rules.SHORTEST_ADAPTER] for known in rules.ILLUMINA_ADAPTERS
    )


def _flipped(sequence: str) -> str:
    return sequence.translate(_COMPLEMENTS)[::-1]


def _overhangs(mates: Sequence[Reads], tried: Tried, front: bool) -> list[_Overhang]:
    found = []
    for reads, aligned in zip(mates, tried.alignments.T, strict=True):
        lengths = reads.records[tried.rows, -1].astype(np.int64)
        sizes = np.where(aligned["reverse"] == front, lengths - aligned["end"], aligned["begin"])
        chosen = (aligned["end"] > aligned["begin"]) & (sizes >= rules.SHORTEST_ADAPTER)
        for row, size in zip(tried.rows[chosen].tolist(), sizes[chosen].tolist(), strict=True):
            read = reads.sequence(row).translate(_PLAIN).decode()
            read = _flipped(read) if front else read
            tail = match.end() if (match := _TAIL.match(read[-size:])) else 0
            found.append(_Overhang(read[-size - _CONTEXT : -size], tail, read[-size:][tail:]))
    return found


def _learn(overhangs: list[_Overhang], fragments: int) -> list[str]:
    adapters: list[str] = []
    while len(adapters) < _MOST_AT_ONE_END and (adapter := _commonest_adapter(overhangs)):
        adapters.append(adapter)
        words = re.compile("|".join(adapter[at : at + _SHARED_WORD] for at in range(len(adapter) - _SHARED_WORD + 1)))
        overhangs = [overhang for overhang in overhangs if not words.search(overhang.context + overhang.rest)]
    open_tails = sum(1 for overhang in overhangs if overhang.tail and len(overhang.rest) >= _SHARED_WORD)
    return adapters + [OPEN_TAIL] * (open_tails >= max(rules.FEWEST_ADAPTER_READS, rules.OPEN_TAIL_SHARE * fragments))


def _commonest_adapter(overhangs: list[_Overhang]) -> str | None:
    words = Counter(overhang.rest[: rules.SHORTEST_ADAPTER] for overhang in overhangs)
    for word, count in sorted(words.items(), key=lambda item: (-item[1], item[0])):
        if count < rules.FEWEST_ADAPTER_READS:
            break
        if len(word) < rules.SHORTEST_ADAPTER or "N" in word or len(set(word)) < 3:
            continue
        holders = [overhang for overhang in overhangs if overhang.rest.startswith(word)]
        contexts = Counter((overhang.context, overhang.tail) for overhang in holders)
        if len(contexts) >= rules.FEWEST_ADAPTER_CONTEXTS and 2 * max(contexts.values()) <= count:
            return _extended(word, [overhang.rest for overhang in holders])
    return None


def _extended(word: str, holders: list[str]) -> str:
    for at in range(len(word), rules.LONGEST_ADAPTER):
        votes = Counter(holder[at] for holder in holders if len(holder) > at)
        base = max("ACGT", key=votes.__getitem__)
        if votes[base] < max(rules.FEWEST_ADAPTER_READS / 2, _AGREEMENT * votes.total()):
            break
        word += base
    # A tail takes an adapter's leading A with it.
    return ("A" + word)[: rules.LONGEST_ADAPTER] if is_illuminas("A" + word) else word
