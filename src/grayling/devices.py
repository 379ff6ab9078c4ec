"""The choice of device. The GPU's code is imported only once there is a GPU to try, since CuPy is slow to load."""

from collections.abc import Callable
from typing import Literal, TypeVar

from grayling import gpu
from grayling.align.aligner import Aligner, CpuAligner
from grayling.errors import GraylingError
from grayling.estimate.problem import Problem
from grayling.estimate.solver import CpuSolver, Solver
from grayling.index import SeedTables

Worker = TypeVar("Worker")


def device_note(device: str) -> list[str]:
    """The line for a command's summary, when `auto` found no GPU. That is ordinary, and so no warning."""
    return [f"no GPU used: {gpu.absence()}"] if device == "auto" and gpu.absence() else []


def open_aligner(tables: SeedTables, threads: int, device: str) -> tuple[Aligner, list[str]]:
    def on_gpu() -> Aligner:
        from grayling.gpu.aligner import GpuAligner

        return GpuAligner(tables, threads)

    return _choose(device, "alignment", on_gpu, CpuAligner(threads))


def open_solver(problem: Problem, threads: int, device: str) -> tuple[Solver, list[str]]:
    def on_gpu() -> Solver:
        from grayling.gpu.solver import GpuSolver

        return GpuSolver(problem)

    return _choose(device, "estimation", on_gpu, CpuSolver(problem, threads))


def _choose(
    device: str, stage: Literal["alignment", "estimation"], on_gpu: Callable[[], Worker], on_cpu: Worker
) -> tuple[Worker, list[str]]:
    """The CPU's worker comes with a warning if there is a GPU that cannot be used."""
    if device == "cpu" or (device == "auto" and gpu.absence()):
        return on_cpu, []
    if gpu.absence():
        raise GraylingError(f"There is no GPU to use: {gpu.absence()}. Use --device cpu.")
    from grayling.gpu.selftest import require_sound

    try:
        require_sound(stage)
        return on_gpu(), []
    except GraylingError as error:
        if device == "gpu":
            raise GraylingError(f"{error} Use --device cpu.") from error
        return on_cpu, [f"{error} {'Aligning' if stage == 'alignment' else 'Estimating'} on the CPU instead."]
