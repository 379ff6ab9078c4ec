"""The solver on the GPU. The host launches passes in bursts, and between them asks only which components are done."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats
from grayling.estimate.problem import Problem
from grayling.estimate.solver import Method, Settings, Solution
from grayling.gpu import device
from grayling.gpu.device import Array
from grayling.gpu.kernel_launcher import GpuLauncher
from grayling.gpu.layouts import PROGRESS, RATIO_BYTES, SOLVE
from grayling.gpu.sources import solve_module
from grayling.kernels.structs import Struct, fields_of

FAN_IN = 32  # the terms that one thread adds up

_LONGEST_BURST = 32
_LARGEST_BATCH = 16  # the host holds each replicate's counts too
_ROW_BYTES = 64  # to transpose: keys and their order twice over for the sort, and the lists
_TARGET_BYTES = 1024  # more than any method keeps and sums

# Each kernel of a pass, and the tier that it has a thread for.
_PASS = {
    "pass_tiles": "tiles",
    "sum_segments": "segments",
    "sum_slots": "slots",
    "observe_targets": "targets",
    "sum_groups": "groups",
    "sum_bundles": "bundles",
    "decide_components": "components",
    "move_targets": "targets",
}

Offsets = NDArray[np.int64]


@dataclass(frozen=True)
class _Tier:
    offsets: Offsets  # where each item's parts start
    starts: Offsets  # where each component's items start

    def __len__(self) -> int:
        return int(self.starts[-1])

    def uploaded(self) -> dict[str, Any]:
        return device.upload_fields({"offsets": self.offsets, "components": _owners(self.starts), "size": len(self)})


class GpuSolver:
    device = "gpu"
    kernels = GpuLauncher()

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        fields = fields_of(problem, SOLVE["problem"], lane_noise=problem.class_noise)
        rows, tiles = len(problem.row_slots), len(problem.tile_rows) - 1
        fixed_bytes = sum(array.nbytes for array in fields.values()) + problem.counts.nbytes + rows * _ROW_BYTES
        replicate_bytes = (
            problem.counts.nbytes
            + tiles * (RATIO_BYTES + 8)
            + (rows // FAN_IN + 3 * len(problem.slot_targets)) * 24
            + len(problem.targets) * _TARGET_BYTES
        )
        with device.explained():
            device.require_memory(fixed_bytes + replicate_bytes, "This sample's evidence")
            self._fields = device.upload_fields(fields)
            self._observed = device.upload(problem.counts)
            lists, slot_entries = self._transpose()
            self._tiers = _tiers(problem, slot_entries)
            self._tree = {name: tier.uploaded() for name, tier in self._tiers.items()} | lists
            self.batch_size = int(np.clip(device.free_memory() // 2 // max(replicate_bytes, 1), 1, _LARGEST_BATCH))
        self._starts = {name: tier.starts for name, tier in self._tiers.items()}
        self._starts["tiles"] = problem.chunk_tiles[problem.component_chunks]

    def solve(self, settings: Settings, counts: Floats, start: Floats, background: Floats) -> Solution:
        with device.explained():
            answers, progress = self._solve(settings, counts, start, background)
        progress = progress.view(PROGRESS).reshape(len(start), self.problem.components)
        return Solution(
            counts=answers.reshape(start.shape),
            bounds=progress["bound"].copy(),
            objectives=progress["objective"].copy(),
            passes=progress["passes"].copy(),
            converged=progress["converged"] != 0,
        )

    def _solve(
        self, settings: Settings, counts: Floats, start: Floats, background: Floats
    ) -> tuple[Floats, NDArray[Any]]:
        replicates, components = len(start), self.problem.components
        kernels = device.kernels_of(solve_module(settings.method))
        done = device.zeros(replicates * components, np.bool_)
        solve = Struct(SOLVE).set(
            problem=self._fields,
            settings=device.upload_fields(fields_of(settings, SOLVE["settings"])),
            tree=self._tree,
            replicates=self._work_space(settings.method, replicates)
            | {"counts": self._uploaded(counts), "background": device.upload(background), "done": done},
        )

        def launch(kernel: str, tier: str, *arguments: Array, first_components: int = components) -> None:
            kernels.launch(kernel, int(self._starts[tier][first_components]), solve, *arguments, replicates=replicates)

        fragments = device.zeros(replicates * components, np.uint64)
        launch("count_chunks", "chunks", fragments)
        launch("start_targets", "targets", device.upload(start), fragments)
        launch("start_components", "components", fragments)
        # The largest components come first and end last, so the launches soon cover only a few.
        unfinished, burst = components, 1
        while unfinished:
            for _ in range(burst):
                for kernel, tier in _PASS.items():
                    launch(kernel, tier, first_components=unfinished)
            waiting = np.flatnonzero(~device.download(done).reshape(replicates, components).all(axis=0))
            unfinished, burst = int(waiting.max(initial=-1)) + 1, min(2 * burst, _LONGEST_BURST)
        answers, progress = device.empty(start.size, np.float64), device.empty(done.size * PROGRESS.itemsize)
        launch("take_answers", "targets", answers)
        launch("take_progress", "components", progress)
        return device.download(answers), device.download(progress)

    def _uploaded(self, counts: Floats) -> Array:
        """The sample's own counts come with most calls, and are as large as the rest of a call's data many times."""
        own = self.problem.counts
        return self._observed if counts.size == own.size and np.may_share_memory(counts, own) else device.upload(counts)

    def _work_space(self, method: Method, replicates: int) -> dict[str, Array]:
        items = {name: int(starts[-1]) for name, starts in self._starts.items()}
        sizes = _sizes(method)
        row_bytes = {
            "rates": items["slots"] * 8,
            "ratios": items["tiles"] * RATIO_BYTES,
            "log_likelihoods": items["tiles"] * 8,
            "segments": items["segments"] * sizes["partial"],
            "slots": items["slots"] * sizes["partial"],
            "targets": items["targets"] * sizes["target"],
            "target_sums": items["targets"] * sizes["sums"],
            "group_sums": items["groups"] * sizes["sums"],
            "bundle_sums": items["bundles"] * sizes["sums"],
            "states": items["components"] * sizes["state"],
        }
        return {name: device.empty(replicates * size) for name, size in row_bytes.items()}

    def _transpose(self) -> tuple[dict[str, Any], Offsets]:
        """The rows in the order of their slots, and where each slot's start."""
        problem, launch = self.problem, device.kernels_of("transpose").launch
        rows, tile_chunks = len(problem.row_slots), device.upload(_owners(problem.chunk_tiles))
        keys, row_tiles = device.empty(rows, np.uint64), device.empty(rows, np.uint32)
        launch("key_rows", tile_chunks.size, Struct(SOLVE["problem"]).set(**self._fields), tile_chunks, keys, row_tiles)
        lists = {name: device.empty(rows, np.uint32) for name in ("entry_rows", "entry_tiles")}
        slot_entries = device.empty(len(problem.slot_targets), np.int64)
        if rows:
            launch("list_rows", rows, keys, row_tiles, device.sorted_order(keys), *lists.values(), slot_entries)
        tiles = {"tile_chunks": tile_chunks, "tile_count": tile_chunks.size}
        return lists | tiles, np.append(device.download(slot_entries), rows)


@cache
def _sizes(method: Method) -> dict[str, int]:
    return device.kernels_of(solve_module(method)).sizes("partial", "target", "sums", "state")


def _tiers(problem: Problem, slot_entries: Offsets) -> dict[str, _Tier]:
    component_slots = problem.chunk_slots[problem.component_chunks]
    segment_entries, slot_segments = _cut(slot_entries)
    group_targets, component_groups = _cut(problem.component_targets)
    bundle_groups, component_bundles = _cut(component_groups)
    return {
        "chunks": _Tier(problem.chunk_tiles, problem.component_chunks),
        "segments": _Tier(segment_entries, slot_segments[component_slots]),
        "slots": _Tier(slot_segments, component_slots),
        "targets": _Tier(problem.target_slot_offsets, problem.component_targets),
        "groups": _Tier(group_targets, component_groups),
        "bundles": _Tier(bundle_groups, component_bundles),
        "components": _Tier(component_bundles, np.arange(problem.components + 1)),
    }


def _cut(offsets: Offsets) -> tuple[Offsets, Offsets]:
    """Cuts each range into pieces of at most FAN_IN. Returns where the pieces start, and each range's first piece."""
    firsts = np.append(0, np.cumsum(-(-np.diff(offsets) // FAN_IN)))
    owners = _owners(firsts)
    return np.append(offsets[owners] + (np.arange(len(owners)) - firsts[owners]) * FAN_IN, offsets[-1]), firsts


def _owners(offsets: Offsets) -> NDArray[np.int32]:
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))
