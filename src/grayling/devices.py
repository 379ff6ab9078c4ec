"""The choice of device. The GPU's code is imported only once there is a GPU to try, since CuPy is slow to load."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeVar

from grayling import gpu
from grayling.align.aligner import Aligner, CpuAligner
from grayling.data.index import SeedTables
from grayling.errors import GraylingError
from grayling.estimate.problem import Problem
from grayling.estimate.solver import CpuSolver, Solver
from grayling.reads import Lane

Worker = TypeVar("Worker")

# `auto` takes a card for work that would take the CPU twice as long as the card's start. The start is an estimate.
START_SECONDS = 3.0
_UPLOAD_SECONDS = 0.3e-9  # for a byte of the index
_ALIGNING_SECONDS = 40e-9  # of one core, for a byte of gzipped reads
_SOLVING_SECONDS = 1.5e-6  # of one core, for a row of a tile in one replicate
_SOLVING_THREADS = 8  # assumed, since the two devices round differently, and estimates must not depend on threads


def device_note(device: str, *used: str) -> list[str]:
    """The line for a command's summary, when `auto` used no GPU. That is ordinary, and so no warning."""
    if device != "auto" or "gpu" in used:
        return []
    return [f"no GPU used: {gpu.absence() or 'auto takes one only for a large job, and if it passes its self-test'}"]


def aligning_device(device: str, lanes: Sequence[Lane], index: Path, threads: int) -> str:
    """`auto` becomes `cpu` where the reads are too few to repay a card's start. Those in a pipe may be many."""
    paths = [path for lane in lanes for path in lane.paths]
    if device != "auto" or not all(path.is_file() for path in [*paths, index]):
        return device
    seconds = _ALIGNING_SECONDS * sum(path.stat().st_size for path in paths) / threads
    return device if seconds >= 2 * (START_SECONDS + _UPLOAD_SECONDS * index.stat().st_size) else "cpu"


@contextmanager
def starting_card(device: str) -> Iterator[None]:
    """Loads CuPy and the kernels during the block. What goes wrong is told when the aligner is opened."""
    if device == "cpu" or gpu.absence():
        yield
        return
    from grayling.gpu.selftest import fault_of

    starter = threading.Thread(target=fault_of, args=("alignment",), daemon=True)
    starter.start()
    try:
        yield
    except Exception:  # but Ctrl-C does not wait
        starter.join()
        raise
    starter.join()


def open_aligner(tables: SeedTables, threads: int, device: str) -> tuple[Aligner, list[str]]:
    def on_gpu() -> Aligner:
        from grayling.gpu.aligner import GpuAligner

        return GpuAligner(tables, threads)

    return _choose(device, "alignment", on_gpu, CpuAligner(threads))


def open_solver(problem: Problem, threads: int, device: str, replicates: int = 1) -> tuple[Solver, list[str]]:
    def on_gpu() -> Solver:
        from grayling.gpu.solver import GpuSolver

        return GpuSolver(problem)

    seconds = _SOLVING_SECONDS * len(problem.row_slots) * replicates / _SOLVING_THREADS
    is_small = device == "auto" and seconds < 2 * START_SECONDS
    return _choose("cpu" if is_small else device, "estimation", on_gpu, CpuSolver(problem, threads))


def require_gpu() -> None:
    if gpu.absence():
        raise GraylingError(f"There is no GPU to use: {gpu.absence()}. Use --device cpu.")


def _choose(
    device: str, stage: Literal["alignment", "estimation"], on_gpu: Callable[[], Worker], on_cpu: Worker
) -> tuple[Worker, list[str]]:
    """The CPU's worker comes with a warning if there is a GPU that cannot be used."""
    if device == "cpu" or (device == "auto" and gpu.absence()):
        return on_cpu, []
    require_gpu()
    from grayling.gpu.selftest import require_sound

    try:
        require_sound(stage)
        return on_gpu(), []
    except GraylingError as error:
        if device == "gpu":
            raise GraylingError(f"{error} Use --device cpu.") from error
        return on_cpu, [f"{error} {'Aligning' if stage == 'alignment' else 'Estimating'} on the CPU instead."]
