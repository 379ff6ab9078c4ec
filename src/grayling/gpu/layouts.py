"""The structs that kernels take by value, and the constants that size their work space, as the C++ has them."""

from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from grayling.place.rules import MAX_ADAPTERS

QUICK, THOROUGH, DEEP = range(3)
QUICK_SEEDS = 4
MAX_BAND = 40
MAX_BANDED = 6
RANKS = 64
TALLIES = 6
SCAN_CHUNK = 128
ROW_BYTES = 16
RATIO_BYTES = 64  # for each tile

POINTER = np.dtype(np.uint64)
NUMBER = np.dtype(np.int64)


def _layout(*runs: tuple[str, DTypeLike]) -> np.dtype[Any]:
    return np.dtype([(name, kind) for names, kind in runs for name in names.split()], align=True)


REFERENCE = _layout(
    ("text sequences blocks buckets seeds ends first_ends exons first_exons junctions borders first_borders", POINTER),
    ("transcript_count end_count junction_count border_count bucket_shift seed_length minimizer_length", NUMBER),
)
RULES = _layout(
    ("whole_reads genome_use margin pair_percent single_percent lone_mate_percent least_overlap", NUMBER),
    ("worst_mismatch rescue_words deep_percent holding_loss turned_mates quick_round splice_reach", NUMBER),
    ("adapters", (NUMBER, MAX_ADAPTERS)),
)
BATCH = _layout(("texts records", (POINTER, 2)), ("reads planes unknown fragments", POINTER), ("mates words", NUMBER))
ROUND = _layout(
    ("members searches seeds candidate_offsets hits candidates traceback", POINTER),
    ("placement_offsets edit_offsets placements edits alignments", POINTER),
    ("thorough seed_stride traceback_stride", NUMBER),
)
WORK = _layout(("reference", REFERENCE), ("rules", RULES), ("batch", BATCH), ("round", ROUND))
COUNTERS = _layout(
    ("slots gapped bands rooms", (NUMBER, RANKS)),
    ("members candidates texts rescues band_count retries", NUMBER),
    ("placements edits", (NUMBER, 2)),
)
TABLES = _layout(("counts", (POINTER, TALLIES)))

PLACED = _layout(("fragments placements edits", POINTER))
PATCHES = _layout(("firsts ends", POINTER), ("count first_target stranded", NUMBER))
MODEL = _layout(
    ("text targets target_terms edit_terms length_terms room_terms bias_terms coverage_terms", POINTER),
    ("log_table sum_table rounding overhang_terms allowances first_sites rate_terms", POINTER),
    ("patches", PATCHES),
    ("transcript_count level strands leak_term off_center_term doubts_partial paired site_base", NUMBER),
    ("active_bias typical_length read_is_fragment noise_per_base", NUMBER),
)

PROBLEM = _layout(
    ("component_targets component_chunks chunk_tiles chunk_slots tile_rows row_slots row_weights class_noise", POINTER),
    ("slot_targets target_slot_offsets target_slots inverse_lengths", POINTER),
)
SETTINGS = _layout(("max_passes", np.int32), ("tolerance prior", np.float64), ("weights", POINTER))
PROGRESS = _layout(("fragments objective bound", np.float64), ("passes done converged", np.int32))
TIER = _layout(("offsets components", POINTER), ("size", NUMBER))
TREE = _layout(
    ("chunks segments slots targets groups bundles components", TIER),
    ("tile_chunks entry_rows entry_tiles", POINTER),
    ("tile_count", NUMBER),
)
REPLICATES = _layout(
    ("counts background rates ratios log_likelihoods segments slots targets", POINTER),
    ("target_sums group_sums bundle_sums states done", POINTER),
)
SOLVE = _layout(("problem", PROBLEM), ("settings", SETTINGS), ("tree", TREE), ("replicates", REPLICATES))


def fields_of(owner: object, layout: np.dtype[Any]) -> dict[str, Any]:
    """The attributes of `owner` that have the names of the layout's fields."""
    return {name: getattr(owner, name) for name in layout.names or ()}


class Struct:
    """A struct in host memory. It keeps alive the device arrays that it points at; a launch takes a copy of it."""

    def __init__(self, layout: np.dtype[Any]) -> None:
        self.fields = np.zeros(1, layout)
        # CuPy passes a NumPy array of one item by value. It would describe named fields anew at each launch.
        self.packed = self.fields.view(f"V{layout.itemsize}")
        self._held: dict[tuple[str, ...], Any] = {}

    def set(self, **values: Any) -> Self:
        """A dictionary sets fields of an inner struct, a list fills an array of pointers, and None is null."""
        self._fill(self.fields, (), values)
        return self

    def _fill(self, part: NDArray[Any], path: tuple[str, ...], values: dict[str, Any]) -> None:
        for name, value in values.items():
            field = part[name]
            if isinstance(value, dict):
                self._fill(field, (*path, name), value)
            elif field.dtype != POINTER:
                field[0] = value
            else:
                self._held[*path, name] = value
                if isinstance(value, list):
                    field[0, : len(value)] = [array.data.ptr for array in value]
                else:
                    field[0] = 0 if value is None else value.data.ptr
