"""The likelihood as the integer tables of kernels/weigh/weigh.h."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grayling._align import BIAS_BINS, BIAS_TERMS, decay_bin
from grayling.data.index import SeedTables
from grayling.kernels.source import constant, layout
from grayling.kernels.structs import HostStruct, host_struct
from grayling.options import MAX_FRAGMENT, EvidenceLevel, Strandedness
from grayling.place.placed import EDIT_VALUES

_HEADER = "kernels/weigh/weigh.h"
NAT, COVERAGE_STEPS, NEGLIGIBLE = (constant(_HEADER, name) for name in ("NAT", "COVERAGE_STEPS", "NEGLIGIBLE"))
DECAY_BINS = decay_bin(2**31) + 1
MOST_TARGETS = 2**24 - 1
LEVELS: list[EvidenceLevel] = ["pseudo", "rsem", "full"]
STRANDS: dict[Strandedness, int] = {"forward": 1, "reverse": 2, "unstranded": 3}
TARGET, MODEL = layout(_HEADER, "Target"), layout(_HEADER, "Model")

# A weight is rounded to one of these losses against its fragment's best, in nats, and dropped past the last.
# Where the optimum is nearly flat, small differences among the large weights decide it. Farther down the steps widen,
# because every further value makes more classes.
LOSSES = np.concatenate([np.arange(0, 2, 1 / 32), [2, 2.75, 3.5, 4.5, 6, 8, 10, 12.5, 15]])
_TABLE_LOSSES = np.arange(1024) * 8 / NAT


def fixed(logs: ArrayLike) -> NDArray[np.int32]:
    return np.asarray(np.rint(np.multiply(logs, NAT)), np.int32)


def nearest_codes(losses: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.searchsorted((LOSSES[1:] + LOSSES[:-1]) / 2, losses)


def _rounding() -> NDArray[np.uint8]:
    return np.where(LOSSES[-1] + 1 < _TABLE_LOSSES, NEGLIGIBLE, nearest_codes(_TABLE_LOSSES)).astype(np.uint8)


@dataclass(frozen=True)
class Patches:
    """The kernels' `Patches`."""

    firsts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    ends: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    count: int = 0
    first_target: int = 0
    stranded: bool = False


@dataclass(frozen=True)
class Model:
    """A value for each member of the kernels' `Model`, which says what they mean."""

    text: NDArray[Any]
    targets: NDArray[Any]  # TARGET
    level: int
    strands: int
    target_terms: NDArray[np.int32]
    edit_terms: NDArray[np.int32] = field(default_factory=lambda: np.zeros(4 * EDIT_VALUES, np.int32))
    length_terms: NDArray[np.int32] = field(default_factory=lambda: np.zeros(MAX_FRAGMENT + 1, np.int32))
    room_terms: NDArray[np.int32] = field(default_factory=lambda: np.zeros(MAX_FRAGMENT + 1, np.int32))
    bias_terms: NDArray[np.int32] = field(default_factory=lambda: np.zeros(BIAS_TERMS * BIAS_BINS, np.int32))
    coverage_terms: NDArray[np.int32] = field(default_factory=lambda: np.zeros(COVERAGE_STEPS + 1, np.int32))
    log_table: NDArray[np.int32] = field(default_factory=lambda: fixed(np.log1p((np.arange(256) + 0.5) / 256)))
    sum_table: NDArray[np.int32] = field(default_factory=lambda: fixed(np.log1p(np.exp(-_TABLE_LOSSES))))
    rounding: NDArray[np.uint8] = field(default_factory=_rounding)
    overhang_terms: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))
    leaked: NDArray[np.uint8] = field(default_factory=lambda: np.zeros(0, np.uint8))
    patches: Patches = field(default_factory=Patches)
    leak_term: int = 0
    off_center_term: int = 0
    paired: bool = False
    active_bias: int = 0
    typical_length: int = 1
    read_is_fragment: bool = False
    noise_per_base: int = round(np.log(4) * NAT)

    @cached_property
    def struct(self) -> HostStruct:
        return host_struct(self, MODEL)

    @cached_property
    def transcript_count(self) -> int:
        return int(np.count_nonzero(self.targets["unspliced"] == 0))


def target_table(tables: SeedTables, with_unspliced: bool) -> NDArray[Any]:
    transcripts = tables.sequences[: tables.transcript_count]
    spans = tables.spans[: None if with_unspliced else 0]
    targets = np.zeros(len(transcripts) + len(spans), TARGET)
    targets["start"] = np.concatenate([transcripts["start"], spans["start"]])
    targets["length"] = np.concatenate([transcripts["end"], spans["end"]]) - targets["start"]
    targets["reverse"][len(transcripts) :] = spans["reverse"]
    targets["unspliced"][len(transcripts) :] = True
    return targets
