"""The place step for one batch: the phases of kernels/place/batch.h, in parts that fit the memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.align.placed import FRAGMENT, OUTCOMES, PLACEMENT, Placed
from grayling.align.rules import Rules
from grayling.gpu import device
from grayling.gpu.device import Array
from grayling.gpu.layouts import DEEP, MAX_BAND, QUICK, QUICK_SEEDS, RULES, THOROUGH, WORK, Struct, fields_of
from grayling.gpu.source import DeviceReads
from grayling.reads.batch import LENGTH, Umis

COUNTER_COPIES = 32

_REPEAT_BITS = 10  # one thread with 2 ** this many candidates would hold up a launch of ordinary reads
_MOST_OUTPUT = 1 << 28  # bytes in one part; the host holds them too, and later weighs them together
_SLOT_BYTES = 128  # offsets, keys, orders and prefix sums


class BatchPlacer:
    """Seeds, candidates, tracebacks and output each take at most `share` bytes, or what one fragment needs."""

    def __init__(
        self, reference: dict[str, Any], sizes: dict[str, int], rules: Rules, mates: Sequence[DeviceReads], share: int
    ) -> None:
        self._launch = device.kernels_of("place").launch
        self._sizes, self._share = sizes, share
        self._rounds = [QUICK] * rules.quick_round + [THOROUGH] + [DEEP] * bool(rules.deep_percent)
        self._fragments = device.empty(len(mates[0]) * FRAGMENT.itemsize)
        self._mates, self._count = len(mates), len(mates[0])
        self._longest = max(int(reads.records[:, LENGTH].max(initial=0)) for reads in mates)
        reads, words = self._count * self._mates, self._longest // 64 + 3
        batch = {
            "texts": [mate.device_text for mate in mates],
            "records": [mate.device_records for mate in mates],
            "reads": device.empty(reads * sizes["read"]),
            "planes": device.empty(4 * reads * words, np.uint64),
            "unknown": device.empty(2 * reads * words, np.uint64),
            "fragments": self._fragments,
            "mates": self._mates,
            "words": words,
        }
        self._work = Struct(WORK).set(reference=reference, rules=fields_of(rules, RULES), batch=batch)

    def place(self, umis: Umis | None = None) -> Iterator[Placed]:
        """Each fragment that is not held is in one of the parts, in no particular order."""
        if not self._count:
            return
        self._run("pack_read", self._count * self._mates)
        self._run("start_fragment", self._count)
        for thorough in self._rounds:
            retries = device.empty(self._count, np.bool_)
            self._run("flag_retries", self._count, retries)
            members = device.positions_of(retries, True).astype(np.uint32)
            stride = self._longest // 3 + 4 if thorough else QUICK_SEEDS
            slot_bytes = self._mates * (self._sizes["search"] + stride * self._sizes["seed"]) + _SLOT_BYTES
            for group in _slices(members, self._share // slot_bytes):
                for order in self._seed(group, thorough, stride):
                    for slots, placed in self._finish(order, thorough):
                        yield replace(placed, umis=self._umis_of(group, slots, umis)) if umis else placed

    def fragments(self) -> NDArray[Any]:
        """Every FRAGMENT as it stands, in the batch's order."""
        return device.download(self._fragments).view(FRAGMENT)

    def count_bases(self, lowest_tier: int, counts: Array) -> None:
        """After `place`. `counts` holds COUNTER_COPIES of the survey's table."""
        self._run("count_bases", self._count * self._mates, lowest_tier, COUNTER_COPIES, counts)

    def _run(self, phase: str, count: int, *arguments: Any) -> None:
        self._launch(phase, count, self._work, *arguments)

    def _umis_of(self, members: Array, slots: Array, umis: Umis) -> Umis:
        """Those of the fragments that were just recorded: the ones in `slots` that are left to no later round."""
        rows = device.download(members)[device.download(slots)]
        return umis.only(rows[self.fragments()["outcome"][rows] < len(OUTCOMES)])

    def _seed(self, members: Array, thorough: int, stride: int) -> list[Array]:
        """Returns the slots of repeats, and those of the other fragments, each by falling number of candidates."""
        count, reads = members.size, members.size * self._mates
        self._work.set(round=dict.fromkeys(["searches", "seeds"]))  # the last group's go before these come
        self._work.set(
            round={
                "members": members,
                "searches": device.empty(reads * self._sizes["search"]),
                "seeds": device.empty(reads * stride * self._sizes["seed"]),
                "candidate_offsets": device.empty(reads, np.uint32),
                "placement_offsets": device.empty(count, np.uint32),
                "edit_offsets": device.empty(count, np.uint32),
                "thorough": thorough,
                "seed_stride": stride,
            }
        )
        for phase in "choose_seeds", "open_buckets", "count_hits", "reserve_candidates":
            self._run(phase, reads)
        keys, repeats = device.empty(count, np.int32), device.zeros(1, np.uint64)
        self._run("rank_slots", count, _REPEAT_BITS, keys, repeats)
        order = device.sorted_order(keys)
        split = int(device.download(repeats)[0])
        return [part for part in (order[:split], order[split:]) if part.size]

    def _finish(self, slots: Array, thorough: int) -> Iterator[tuple[Array, Placed]]:
        def measure(order: Array) -> Array:
            sizes = device.empty(order.size * self._mates, np.int64)
            self._run("measure_candidates", sizes.size, order, sizes)
            return sizes

        size = self._sizes["candidate"]
        for order, ends, (total,) in _fitting(slots, measure, [size + 8], self._share):
            count, reads = order.size, order.size * self._mates
            self._work.set(round={"hits": device.empty(total, np.uint64), "candidates": device.empty(total * size)})
            self._run("lay_out_candidates", reads, order, ends)
            for phase in "list_hits", "screen_hits", "verify_candidates":
                self._run(phase, reads, order)
            if thorough:
                self._run("rescue_mates", count, order)
                self._open_gaps(order)
                self._run("splice_mates", count, order)
            self._run("select_placements", count, order)
            yield from self._record(order)
            self._work.set(round=dict.fromkeys(["hits", "candidates"]))

    def _open_gaps(self, order: Array) -> None:
        reads, stride = order.size * self._mates, (self._longest + 1) * MAX_BAND
        keys = device.empty(reads, np.int32)
        self._run("rank_gaps", reads, order, keys)
        batches = _slices(device.sorted_order(keys), self._share // stride)
        self._work.set(round={"traceback": device.empty(batches[0].size * stride), "traceback_stride": stride})
        for items in batches:
            self._run("open_gaps", items.size, order, items)
        self._work.set(round={"traceback": None})

    def _record(self, slots: Array) -> Iterator[tuple[Array, Placed]]:
        def measure(order: Array) -> Array:
            sizes = device.empty(3 * order.size, np.int64)
            self._run("measure_output", order.size, order, sizes)
            return sizes

        item_sizes = [FRAGMENT.itemsize, PLACEMENT.itemsize, 2]
        for order, ends, totals in _fitting(slots, measure, item_sizes, min(self._share, _MOST_OUTPUT)):
            if not totals[0]:
                continue
            parts = [device.empty(total * size) for total, size in zip(totals, item_sizes, strict=True)]
            self._work.set(round={"placements": parts[1], "edits": parts[2]})
            self._run("record_placements", order.size, order, ends, parts[0])
            self._work.set(round=dict.fromkeys(["placements", "edits"]))
            placed = Placed.from_bytes(*map(device.download, parts))
            del parts
            yield order, placed


def _slices(items: Array, size: int) -> list[Array]:
    size = max(size, 1)
    return [items[first : first + size] for first in range(0, items.size, size)]


def _fitting(
    order: Array, measure: Callable[[Array], Array], item_sizes: list[int], room: int
) -> Iterator[tuple[Array, Array, list[int]]]:
    """Halves `order` until each part's items fit `room`. Gives each part with its prefix sums and totals.

    `measure` gives a run of sizes for each kind of item.
    """
    ends = device.prefix_sums(measure(order))
    totals = device.run_totals(ends, len(item_sizes))
    if order.size == 1 or np.dot(totals, item_sizes) <= room:
        yield order, ends, totals
        return
    del ends
    for half in order[: order.size // 2], order[order.size // 2 :]:
        yield from _fitting(half, measure, item_sizes, room)
