"""More copies of a genome's repeats, as a larger genome would have them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sets.genome import COMPLEMENT, LETTERS, UNKNOWN, Codes, mutate

_WORD, _FEWEST_COPIES = 19, 5  # a repeat is made of words this long and this frequent
_MARGIN = 10  # bases kept on each side of a repeat
_SHARED_DIVERGENCE, _OWN_DIVERGENCE = 0.01, 0.15
_CONTEXT = 5
_BLOCK = 1 << 18
_TABLE_BITS, _MIX = 30, np.uint64(0x9E3779B97F4A7C15)


def repeat_copies(genome: Codes, times: int, random: np.random.Generator) -> Iterator[tuple[str, bytes]]:
    """`times - 1` copies of all repeats. Like new members, they keep what a family shares and lose the rest."""
    frequent = _frequent_words(genome)
    kept = np.roll(_covered(frequent, _WORD + 2 * _MARGIN), -_MARGIN) & (genome != UNKNOWN)
    repeats, shared = genome[kept], _covered(frequent, _WORD)[kept]
    kinds = [(np.flatnonzero(shared), _SHARED_DIVERGENCE), (np.flatnonzero(~shared), _OWN_DIVERGENCE)]
    for number in range(1, times):
        yield f"copy{number}", LETTERS[_drifted(repeats.copy(), kinds, random)].tobytes()


def genome_copies(genome: Codes, random: np.random.Generator) -> Iterator[Codes]:
    """The genome, and then any number of others that share nothing with it but the families of its repeats.

    Outside those, a base becomes its complement or stays, by a lot for each context. So a copy has the original's GC
    content from place to place, and its duplications, about three times as diverged.
    """
    yield genome
    frequent = _frequent_words(genome)
    shared = _covered(frequent, _WORD)
    kept = np.roll(_covered(frequent, _WORD + 2 * _MARGIN), -_MARGIN)
    kinds = [(np.flatnonzero(shared), _SHARED_DIVERGENCE), (np.flatnonzero(kept & ~shared), _OWN_DIVERGENCE)]
    contexts = np.minimum(_contexts(genome), _contexts(COMPLEMENT[genome[::-1]])[::-1])
    while True:
        turned = (random.random(4**_CONTEXT) < 0.5)[contexts] & ~kept
        yield _drifted(np.where(turned, COMPLEMENT[genome], genome), kinds, random)


def _drifted(codes: Codes, kinds: list[tuple[NDArray[np.intp], float]], random: np.random.Generator) -> Codes:
    for places, rate in kinds:
        steps = np.cumsum(random.geometric(rate, int(len(places) * rate)))
        mutate(codes, places[steps[steps < len(places)]], random)
    return codes


def _contexts(codes: Codes) -> NDArray[np.uint16]:
    """The word that each base is the middle of."""
    words = np.zeros(len(codes), np.uint16)
    for offset in range(_CONTEXT):
        words <<= 2
        words |= np.roll(codes, _CONTEXT // 2 - offset) & 3
    return words


def _frequent_words(genome: Codes) -> NDArray[np.bool_]:
    """Whether one starts at each place."""
    blocks = (genome[start : start + _BLOCK + _WORD - 1] for start in range(0, len(genome) - _WORD, _BLOCK))
    words = np.concatenate([np.minimum(_words(block), _words(COMPLEMENT[block[::-1]])[::-1]) for block in blocks])
    ordered = np.sort(words)
    later = ordered[_FEWEST_COPIES - 1 :]
    table = np.zeros(1 << _TABLE_BITS, bool)
    table[_slots(np.unique(later[later == ordered[: len(later)]]))] = True
    found = np.zeros(len(genome), bool)
    found[: len(words)] = table[_slots(words)]
    found &= (genome != UNKNOWN) & np.roll(found, 1)  # two in a row, since one may be a collision in the table
    return found


def _words(codes: Codes) -> NDArray[np.uint64]:
    """Two bits a base. An unknown base counts as A."""
    bits = (codes & 3).astype(np.uint64)
    words = np.zeros(len(codes) - _WORD + 1, np.uint64)
    for offset in range(_WORD):
        words <<= np.uint64(2)
        words |= bits[offset : offset + len(words)]
    return words


def _slots(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return words * _MIX >> np.uint64(64 - _TABLE_BITS)


def _covered(starts: NDArray[np.bool_], length: int) -> NDArray[np.bool_]:
    """True for `length` places from each true one."""
    totals = np.cumsum(starts, dtype=np.int32)
    totals[length:] -= totals[:-length].copy()
    return totals > 0
