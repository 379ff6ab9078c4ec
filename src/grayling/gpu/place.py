"""The place step for one batch: the phases of kernels/place/batch.h, without the fragments that have most hits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.gpu import device
from grayling.gpu.device import Array
from grayling.gpu.layouts import COUNTERS, DEEP, MAX_BAND, MAX_BANDED, PLACED, QUICK, QUICK_SEEDS, THOROUGH, WORK
from grayling.gpu.source import DeviceReads
from grayling.kernels.structs import Struct, fields_of
from grayling.place.placed import EDIT, FRAGMENT, PLACEMENT, Placed
from grayling.place.rules import Rules
from grayling.reads.batch import LENGTH

COUNTER_COPIES = 32

_LIGHT_RANKS = 9  # these have under 16 hits, which hold up no launch
_SLOT_BYTES = 64  # offsets, tickets and orders
_JOB_BYTES = 8
_BESIDE_CANDIDATE = 8 + _JOB_BYTES + PLACEMENT.itemsize  # its hit, its job and its output


@dataclass(frozen=True)
class DevicePlaced:
    """As `Placed`. A fragment whose outcome is none of OUTCOMES has no placement, and counts for nothing."""

    fragments: Array
    placements: Array
    edits: Array

    def __len__(self) -> int:
        return int(self.fragments.size) // FRAGMENT.itemsize

    @classmethod
    def of(cls, placed: Placed) -> "DevicePlaced":
        return cls(**device.upload_fields(fields_of(placed, PLACED) | {"edits": placed.edits.view(np.uint8)}))

    def arrays(self) -> list[Array]:
        return [self.fragments, self.placements, self.edits]

    def struct(self) -> Struct:
        return Struct(PLACED).set(**fields_of(self, PLACED))


@dataclass(frozen=True)
class Part:
    """What one round made."""

    placed: DevicePlaced
    subset: DevicePlaced  # the same fragments, with the placements of the fit's subset alone
    rows: Array  # of the fragments, in the batch


class BatchPlacer:
    """Seeds, candidates and tracebacks each take at most `share` bytes. A round waits twice, and once more for gaps."""

    def __init__(
        self, reference: dict[str, Any], sizes: dict[str, int], rules: Rules, mates: Sequence[DeviceReads], share: int
    ) -> None:
        self._launch = device.kernels_of("place").launch
        self._sizes, self._share = sizes, share
        self._rounds = [QUICK] * rules.quick_round + [THOROUGH] + [DEEP] * bool(rules.deep_percent)
        self.fragments = device.empty(len(mates[0]) * FRAGMENT.itemsize)  # in the batch's order
        self._mates, self._count = len(mates), len(mates[0])
        self._longest = max(int(reads.records[:, LENGTH].max(initial=0)) for reads in mates)
        reads, words = self._count * self._mates, self._longest // 64 + 3
        batch = {
            "texts": [mate.device_text for mate in mates],
            "records": [mate.device_records for mate in mates],
            "reads": device.empty(reads * sizes["read"]),
            "planes": device.empty(4 * reads * words, np.uint64),
            "unknown": device.empty(2 * reads * words, np.uint64),
            "fragments": self.fragments,
            "mates": self._mates,
            "words": words,
        }
        on_device = device.upload_fields(fields_of(rules, WORK["rules"]))
        self._work = Struct(WORK).set(reference=reference, rules=on_device, batch=batch)

    def place(self, lowest_tier: int, handed_share: float, base_counts: Array) -> list[Part]:
        """Each fragment ends up in one of the parts, or HELD, or HANDED: in each round up to `handed_share` of those
        that are left, more if their candidates do not fit, and all that may have a new join or lie where the sample
        has diverged. `base_counts` holds COUNTER_COPIES of the survey's."""
        parts: list[Part] = []
        if not (left := self._count):
            return parts
        self._run("pack_read", self._count * self._mates)
        self._run("start_fragment", self._count)
        for depth in self._rounds:
            members = device.empty(left, np.uint32)
            self._run("list_retries", self._count, _new_counters(), members)
            stride = self._longest // 3 + 4 if depth else QUICK_SEEDS
            slot_bytes = self._mates * (self._sizes["search"] + stride * self._sizes["seed"] + _SLOT_BYTES)
            left = 0
            for group in _slices(members, self._share // slot_bytes):
                counters = _new_counters()
                order, room = self._seed(group, depth, stride, handed_share, counters)
                if order.size:
                    self._align(order, room, depth, counters)
                    part, retries = self._record(order, lowest_tier, counters)
                    parts.append(part)
                    left += retries
                self._work.set(round=dict.fromkeys(["searches", "seeds", "hits", "candidates"]))
            if not left:
                break
        self._run("count_bases", self._count * self._mates, lowest_tier, COUNTER_COPIES, base_counts)
        return parts

    def _run(self, phase: str, count: int, *arguments: Any) -> None:
        self._launch(phase, count, self._work, *arguments)

    def _seed(self, members: Array, depth: int, stride: int, handed_share: float, counters: Array) -> tuple[Array, int]:
        """Returns the slots that stay, by falling number of hits, and the room that their candidates need."""
        count, reads = members.size, members.size * self._mates
        self._work.set(
            round={
                "members": members,
                "searches": device.empty(reads * self._sizes["search"]),
                "seeds": device.empty(reads * stride * self._sizes["seed"]),
                "candidate_offsets": device.empty(reads, np.uint32),
                "placement_offsets": device.empty(count, np.uint32),
                "edit_offsets": device.empty(count, np.uint32),
                "thorough": depth,
                "seed_stride": stride,
            }
        )
        for phase in "choose_seeds", "open_buckets", "count_hits", "reserve_candidates":
            self._run(phase, reads)
        tickets = device.empty(count, np.uint64)
        self._run("rank_slots", count, counters, tickets)
        totals = _read(counters)
        slots, rooms = np.cumsum(
            [totals["slots"]["lengths"], totals["rooms"]], axis=1, dtype=np.int64
        )  # up to each rank
        highest = min(
            max(int(np.searchsorted(slots, count * (1 - handed_share))), _LIGHT_RANKS - 1),
            int(np.count_nonzero(rooms * (self._sizes["candidate"] + _BESIDE_CANDIDATE) <= self._share)) - 1,
        )
        order = device.empty(int(slots[highest]), np.uint32)
        self._run("order_slots", count, counters, tickets, count - order.size, order)
        return order, int(rooms[highest])

    def _align(self, order: Array, room: int, depth: int, counters: Array) -> None:
        count, reads = order.size, order.size * self._mates
        hits, candidates = device.empty(room, np.uint64), device.empty(room * self._sizes["candidate"])
        self._work.set(round={"hits": hits, "candidates": candidates})
        self._run("list_hits", reads, order)
        self._run("screen_hits", reads, order)
        jobs = device.empty(room * _JOB_BYTES)
        self._run("list_texts", reads, order, counters, jobs)
        self._run("verify_texts", room, counters, jobs)
        self._run("copy_verdicts", reads, order)
        if depth:
            self._run("plan_rescues", count, order, counters, jobs)
            self._run("run_rescues", room // 2, counters, jobs)
            self._run("finish_rescues", reads, order)
            self._open_gaps(order, min(room, MAX_BANDED * reads), jobs, counters)
        self._run("select_placements", count, order)

    def _open_gaps(self, order: Array, most: int, jobs: Array, counters: Array) -> None:
        count, stride = order.size * self._mates, (self._longest + 1) * MAX_BAND
        tickets, reads = device.empty(max(count, most), np.uint64), device.empty(count, np.uint32)
        self._run("rank_gaps", count, order, counters, tickets)
        self._run("order_gaps", count, order, counters, tickets, reads)
        self._run("plan_gaps", count, reads, counters, jobs, tickets)
        if not (bands := int(_read(counters)["band_count"])):
            return
        ordered, at_once = device.empty(bands * _JOB_BYTES), min(max(self._share // stride, 1), bands)
        self._launch("order_bands", bands, counters, jobs, tickets, ordered)
        self._work.set(round={"traceback": device.empty(at_once * stride), "traceback_stride": stride})
        for some in _slices(ordered, at_once * _JOB_BYTES):
            self._run("align_bands", some.size // _JOB_BYTES, some)
        self._work.set(round={"traceback": None})
        self._run("finish_gaps", count, order)

    def _record(self, order: Array, lowest_tier: int, counters: Array) -> tuple[Part, int]:
        """And how many fragments are left to the next round."""
        self._run("allot_output", order.size, order, counters, lowest_tier)
        totals = _read(counters)
        sizes = (totals["placements"] * PLACEMENT.itemsize).tolist(), (totals["edits"] * EDIT.itemsize).tolist()
        placements, edits = (device.empty(sum(each)) for each in sizes)
        fragments, rows = device.empty(order.size * FRAGMENT.itemsize), device.empty(order.size, np.uint32)
        self._work.set(round={"placements": placements, "edits": edits})
        self._run("record_placements", order.size, order, counters, lowest_tier, fragments, rows)
        self._work.set(round=dict.fromkeys(["placements", "edits"]))
        subset = DevicePlaced(fragments, placements[: sizes[0][0]], edits[: sizes[1][0]])
        return Part(DevicePlaced(fragments, placements, edits), subset, rows), int(totals["retries"])


def _new_counters() -> Array:
    return device.zeros(COUNTERS.itemsize, np.uint8)


def _read(counters: Array) -> NDArray[Any]:
    return device.download(counters).view(COUNTERS).reshape(())


def _slices(items: Array, size: int) -> list[Array]:
    size = max(size, 1)
    return [items[first : first + size] for first in range(0, items.size, size)]
