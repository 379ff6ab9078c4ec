"""What `grayling gpu-check` does. Each function yields lines as it goes, and raises at the first fault."""

import struct
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TypeVar, get_args

from isal import isal_zlib

from grayling.align import align_reads
from grayling.errors import GraylingError
from grayling.estimate import estimate
from grayling.estimate.estimators import Draws, maximum_likelihood, variational
from grayling.estimate.problem import arrange
from grayling.estimate.solver import CpuSolver, Method, Settings, Solver
from grayling.evidence import Evidence
from grayling.formats.weights import SHIPPED, flatten, read_weights
from grayling.gpu import device
from grayling.gpu.aligner import WORKERS, GpuAligner
from grayling.gpu.selftest import (
    align_trial,
    convergence_difference,
    evidence_difference,
    solver_difference,
)
from grayling.gpu.solver import GpuSolver
from grayling.gpu.sources import MODULES
from grayling.gpu.trial import make_trial
from grayling.indexing import make_index
from grayling.options import AlignOptions, EstimateOptions, Level
from grayling.reads import Lane
from grayling.reference import Reference
from grayling.simulate import Protocol, draw_expression, simulate_library, simulate_reference
from grayling.threads import map_threads

Result = TypeVar("Result")

_BGZF_HEADER = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"
_BGZF_BLOCK = 60_000


def compare_devices(fragments: int = 20_000) -> Iterator[str]:
    with device.explained():
        yield f"{device.name()}, {device.free_memory() / 1e9:.1f} GB free"
        for module in MODULES:
            device.kernels_of(module).compile()
    yield f"compiled {len(MODULES)} modules"
    trial = make_trial(fragments)
    for level in get_args(Level):
        for paired in False, True:
            cpu, gpu = (align_trial(trial, AlignOptions(evidence=level), on_gpu, paired) for on_gpu in (False, True))
            _require(evidence_difference(cpu, gpu))
            kind = "pairs" if paired else "single reads"
            yield f"{level} evidence, {cpu.library.fragments:,} {kind}: the CPU's {len(cpu.classes):,} classes exactly"
    _require(solver_difference(cpu) or convergence_difference(cpu, threads=1))
    # The network computes in single precision, and the two devices round its exponential differently.
    layer = Settings(Method.NETWORK, max_passes=2, weights=flatten(read_weights(SHIPPED)))
    _require(solver_difference(cpu, [layer], margin=1e-3))
    yield "estimates: the same as the CPU's, within the solver's tolerance"


def time_devices(threads: int, genes: int = 25_000, fragments: int = 4_000_000) -> Iterator[str]:
    reference = Reference(simulate_reference(genes)[0].transcripts)
    index = make_index(reference, threads=threads)
    bases = sum(len(transcript.sequence) for transcript in reference.transcripts)
    yield f"timing on {len(index.names):,} transcripts ({bases / 1e6:,.0f} Mb) and {fragments:,} pairs of 100 bases"

    def rate(name: str, seconds: float) -> str:
        return f"  {name:<44}{seconds:8.3f} s {fragments / max(seconds, 1e-9) / 1e6:10.2f} M pairs/s"

    with tempfile.TemporaryDirectory(prefix="grayling-") as folder:
        lane = Lane(Path(folder) / "1.fq.gz", Path(folder) / "2.fq.gz")
        _write_reads(lane, reference, fragments, threads)
        aligner = GpuAligner(index.tables, threads)
        align = partial(align_reads, index, [lane], AlignOptions(), threads)
        aligner.workers = 1
        with device.stopwatch() as phases:
            align(aligner)
        aligner.workers = WORKERS
        yield from (rate(phase, seconds) for phase, seconds in phases.items())
        yield rate("all of these but copies", sum(phases.values()) - phases["copies"])
        gpu, gpu_seconds = _clocked(lambda: align(aligner))
        yield rate(f"BGZF to classes, GPU and {threads} threads", gpu_seconds)
        cpu, cpu_seconds = _clocked(align)
        yield rate(f"BGZF to classes, {threads} threads alone", cpu_seconds)
    _require(evidence_difference(cpu, gpu) or convergence_difference(cpu, threads))
    _, seconds = _clocked(lambda: estimate(gpu, EstimateOptions(), threads, GpuSolver(arrange(gpu, threads))))
    yield rate("BGZF to abundances on the GPU, end to end", gpu_seconds + seconds)
    yield from _time_solvers(gpu, threads)


def _time_solvers(evidence: Evidence, threads: int) -> Iterator[str]:
    problem = arrange(evidence, threads)
    yield f"estimation on {len(evidence.classes):,} classes, once they are arranged and on the device"
    solvers: list[Solver] = [GpuSolver(problem), CpuSolver(problem, threads)]
    for solver in solvers:
        draws = Draws.observed(solver)
        for name, estimator in ("EM", maximum_likelihood), ("vb", variational):
            solution, seconds = _clocked(partial(estimator, solver, draws))
            yield f"  {f'{name} on the {solver.device.upper()}':<44}{seconds:8.3f} s {solution.passes.max():10,} passes"


def _require(difference: str | None) -> None:
    if difference:
        raise GraylingError(f"The GPU does not give the CPU's answer: {difference}.")


def _clocked(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def _write_reads(lane: Lane, reference: Reference, fragments: int, threads: int) -> None:
    with ExitStack() as stack:
        files = [stack.enter_context(path.open("wb")) for path in lane.paths]
        for batch in simulate_library(reference, draw_expression(reference), Protocol(fragments, read_length=100)):
            for file, text in zip(files, batch.fastq(), strict=True):
                pieces = [text[start : start + _BGZF_BLOCK] for start in range(0, len(text), _BGZF_BLOCK)]
                file.writelines(map_threads(bgzf_block, pieces, threads))
        for file in files:
            file.write(bgzf_block(b""))


def bgzf_block(text: bytes) -> bytes:
    body = isal_zlib.compress(text, wbits=31)[10:]  # a gzip member without its header
    return _BGZF_HEADER + struct.pack("<H", len(_BGZF_HEADER) + len(body) + 1) + body
