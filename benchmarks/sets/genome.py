"""A genome as one array of codes: 0 to 3 for A, C, G and T, and 4 for all else."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from grayling.reference.annotation import Isoform
from grayling.reference.fasta import read_fasta

Codes = NDArray[np.uint8]

UNKNOWN = 4
LETTERS = np.frombuffer(b"ACGTN", np.uint8)
COMPLEMENT = np.array([3, 2, 1, 0, UNKNOWN], np.uint8)
LONGEST_FRAGMENT = 500
_CODES = bytes(b"ACGT".index(letter) if letter in b"ACGT" else UNKNOWN for letter in bytes(range(256)).upper())


@dataclass(frozen=True)
class Genome:
    codes: Codes  # unknown bases follow each chromosome, so that no fragment spans two
    starts: dict[str, int]

    @classmethod
    def join(cls, chromosomes: dict[str, bytes]) -> Self:
        parts = [encode(bases + b"N" * LONGEST_FRAGMENT) for bases in chromosomes.values()]
        starts = np.cumsum([0, *map(len, parts[:-1])]).tolist()
        return cls(np.concatenate(parts), dict(zip(chromosomes, starts, strict=True)))


def encode(sequence: bytes) -> Codes:
    return np.frombuffer(sequence.translate(_CODES), np.uint8)


def read_chromosomes(path: Path) -> dict[str, bytes]:
    return {name: sequence for name, _, sequence in read_fasta(path)}


def by_gene(isoforms: list[Isoform]) -> list[list[Isoform]]:
    """A gene that lies on two chromosomes or strands counts as two."""
    genes: dict[tuple[str, str, bool], list[Isoform]] = defaultdict(list)
    for isoform in isoforms:
        genes[isoform.gene, isoform.chromosome, isoform.reverse].append(isoform)
    return list(genes.values())


def mutate(codes: Codes, places: NDArray[np.int64], random: np.random.Generator) -> None:
    places = places[codes[places] != UNKNOWN]
    codes[places] = (codes[places] + random.integers(1, 4, len(places), np.uint8)) % 4
