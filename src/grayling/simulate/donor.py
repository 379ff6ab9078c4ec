"""The donor's molecules: reference sequences with variants, on two haplotypes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grayling.simulate.bases import Codes, encode

MARGIN = 1024  # unknown bases at both ends of `codes`, so that a read's window never leaves it

_CONTEXT = 16
_LONGEST_INDEL = 6
_CHUNK = 1 << 17


@dataclass(frozen=True)
class Haplotype:
    codes: Codes  # all molecules end to end
    offsets: NDArray[np.int64]  # where each starts, then where the last ends
    edit_ends: NDArray[np.int64]  # the first place in `codes` after each indel
    shifts: NDArray[np.int64]  # 0, then the bases gained up to and with each indel

    def in_reference(self, places: NDArray[np.int64]) -> NDArray[np.int64]:
        """Where places would be without the indels."""
        return places - self.shifts[np.searchsorted(self.edit_ends, places, "right")]


def make_haplotypes(
    sequences: Sequence[bytes], rate: float, random: np.random.Generator, donor: int = 0
) -> list[Haplotype]:
    """Two haplotypes, or one if `rate` is 0.

    A hash of the 16 bases that end at a place decides its variant. So isoforms and unspliced RNA share the variants of
    their exons, even where there is no genome to put them on. With a `donor` from 1 up, `random` decides a
    population's variants, and the donor which of them each haplotype has.
    """
    codes = encode(b"".join([b"N" * MARGIN, *sequences, b"N" * MARGIN]))
    offsets = MARGIN + np.cumsum([0, *map(len, sequences)], dtype=np.int64)
    if not rate:
        return [Haplotype(codes, offsets, np.zeros(0, np.int64), np.zeros(1, np.int64))]

    # A third of the variants are on both haplotypes and a third on each, so that each has two thirds of them.
    places, hashes = _hashed_places(codes, (3 if donor else 1.5) * rate, int(random.integers(2**32)))
    following = np.searchsorted(offsets, places, "right").clip(1, len(offsets) - 1)
    clear = (places - offsets[following - 1] >= _CONTEXT) & (offsets[following] - places > _LONGEST_INDEL)
    clear &= np.diff(places, prepend=0) > _LONGEST_INDEL
    places, hashes = places[clear], hashes[clear]
    traits = (hashes.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)).astype(np.int64)
    carried = [traits % 3 != haplotype for haplotype in range(2)]
    if donor:
        frequencies = (traits / 2**32) ** 2  # a third on average
        salts = np.random.default_rng(donor).integers(2**63, size=2, dtype=np.uint64) | np.uint64(1)
        carried = [traits.astype(np.uint64) * salt / 2.0**64 < frequencies for salt in salts]
    return [_edited(codes, offsets, places[mask], traits[mask] // 3) for mask in carried]


def _hashed_places(codes: Codes, rate: float, salt: int) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    places, hashes = [], []
    for start in range(0, len(codes) - _CONTEXT, _CHUNK):
        words = (codes[start : start + _CHUNK + _CONTEXT - 1] & 3).astype(np.uint32)
        for width in (1, 2, 4, 8):
            words = words[:-width] << np.uint32(2 * width) | words[width:]
        words ^= np.uint32(salt)
        words *= np.uint32(0x9E3779B1)
        words ^= words >> np.uint32(15)
        words *= np.uint32(0x85EBCA6B)
        found = np.flatnonzero(words < np.uint32(rate * 2**32))
        places.append(found + start + _CONTEXT - 1)
        hashes.append(words[found])
    return np.concatenate(places), np.concatenate(hashes)


def _edited(
    codes: Codes, offsets: NDArray[np.int64], places: NDArray[np.int64], traits: NDArray[np.int64]
) -> Haplotype:
    kinds, traits = traits % 16, traits // 16
    substituted = kinds >= 2
    codes = codes.copy()
    codes[places[substituted]] ^= np.array([2, 2, 1, 3], np.uint8)[traits[substituted] % 4]  # half are transitions

    sizes = np.array([1, 1, 1, 2, 2, 3, 4, _LONGEST_INDEL])[traits % 8]
    places, gains = places[~substituted], np.where(kinds == 0, sizes, -sizes)[~substituted]
    # An insertion repeats the bases before it, as slippage does.
    starts, ends = np.r_[0, places - gains], np.r_[places, len(codes)]
    edited = np.concatenate([codes[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)])
    shifts = np.r_[0, np.cumsum(gains)]
    return Haplotype(edited, offsets + shifts[np.searchsorted(places, offsets)], places + shifts[:-1], shifts)
