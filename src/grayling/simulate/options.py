"""How a simulated library is made, and where its randomness comes from."""

import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from grayling.errors import GraylingError
from grayling.options import Options, Strandedness, option

SHORTEST_FRAGMENT = 20


@dataclass(frozen=True)
class Protocol(Options):
    """The defaults have a little of everything; `plain` has sequencing errors alone."""

    fragments: int = option(50_000, "Reads or pairs in each sample.", ge=0)
    paired: bool = True
    read_length: int = option(75, "Reads longer than their fragment run into the adapter.", ge=20, le=1000)
    strandedness: Strandedness = option("reverse", "The strand of the first mate.")
    fragment_mean: float = option(220, "Mean fragment length.", ge=SHORTEST_FRAGMENT, le=1000)
    fragment_sd: float = option(60, "Its standard deviation.", ge=0, le=500)
    error_rate: float = option(0.003, "Sequencing errors for each base; qualities state it truly.", ge=0, le=0.2)
    variants: float = option(0.001, "Donor variants for each base; one in eight is an indel.", ge=0, le=0.05)
    # At 1, 12 PCR cycles leave a fifth as much of 70% GC as of 45%.
    gc_bias: float = option(0.6, "Loss of GC-rich and AT-rich fragments in PCR; 1 is strong.", ge=0, le=10)
    three_prime_bias: float = option(0.25, "Breaks for each kb before poly-A selection; 0.5 is strong.", ge=0, le=20)
    # At 1, the best priming site is 15 times as likely as the worst.
    sequence_bias: float = option(0.6, "Uneven priming by random hexamers; 1 is strong.", ge=0, le=2)
    unspliced: float = option(0.08, "Share of unspliced RNA (none with --transcripts).", ge=0, le=1)
    noise: float = option(0.01, "Share of random reads.", ge=0, le=1)
    lumps: float = 0  # rises and falls of coverage that no bias explains; 1 is as in real reads
    donor: int = 0  # from 1 up, a member of the seed's population; else each sample has variants of its own

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.unspliced + self.noise <= 1:
            raise GraylingError("The unspliced and noise shares add up to more than 1. Lower one of them.")

    @classmethod
    def plain(cls, **changes: Any) -> Self:
        flaws = ("variants", "gc_bias", "three_prime_bias", "sequence_bias", "unspliced", "noise")
        return cls(**{"strandedness": "unstranded", **dict.fromkeys(flaws, 0), **changes})


def generator(seed: int, purpose: str, sample: int = 0) -> np.random.Generator:
    """Each purpose has a stream of its own, so that changing one option leaves the rest of a simulation as it was."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), sample])
