"""Holds the GPU to the CPU: alignment exactly, and estimation as far as the order of sums allows."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Literal

import numpy as np

from grayling import __version__
from grayling.align import align_reads
from grayling.data.evidence import Evidence
from grayling.errors import GraylingError
from grayling.estimate.estimators import EM, ONE_PASS, VB, Draws, even_start, variational
from grayling.estimate.kernel_launcher import Launcher
from grayling.estimate.posterior.figures import figures_of
from grayling.estimate.posterior.gibbs import draw_posterior
from grayling.estimate.posterior.intervals import intervals_of
from grayling.estimate.posterior.laplace import approximate
from grayling.estimate.problem import arrange
from grayling.estimate.solver import CpuSolver, Settings
from grayling.gpu import misfit
from grayling.gpu.trial import Trial, make_trial
from grayling.kernels.source import PACKAGE
from grayling.options import AlignOptions
from grayling.store.interval_weights import read_interval_weights

Stage = Literal["alignment", "estimation"]

_FRAGMENTS = 1000
_LONGEST_READ = 250  # one of 1,000 bases would take the card longer than all the others
_PASSES = 6  # enough for every kind of step, and too few for rounding to part the two devices' ways
_METHODS = ONE_PASS, replace(EM, max_passes=_PASSES), replace(VB, max_passes=_PASSES)


def require_sound(stage: Stage, anew: bool = False) -> None:
    if fault := fault_of(stage, anew=True) if anew else fault_of(stage):
        raise GraylingError(f"The GPU failed its self-test of {stage} ({fault}).")


@cache
def fault_of(stage: Stage, anew: bool = False) -> str | None:
    """A pass is remembered for this card, driver and build, unless the test is to be run `anew`."""
    try:
        from grayling.gpu import device

        if reason := misfit(*device.generations()):
            return reason
        record = _record_of(stage)
        if record.exists() and not anew:
            _load(stage)
            return None
        with suppress(OSError):
            record.unlink()
        trial, evidence = _expected()
        if stage == "alignment":
            fault = evidence_difference(evidence, align_trial(trial, AlignOptions(), on_gpu=True))
        else:
            fault = solver_difference(evidence) or posterior_difference(evidence)
    except Exception as error:  # CuPy, NVRTC and the driver each fail in ways of their own
        return " ".join(str(error).split())[:400].rstrip(".") or type(error).__name__
    if not fault:
        with suppress(OSError):
            record.parent.mkdir(parents=True, exist_ok=True)
            record.touch()
    return fault


def _record_of(stage: Stage) -> Path:
    """An empty file beside CuPy's compiled kernels."""
    from grayling.gpu import device

    build = sha256(f"{__version__} {device.identity()}".encode())
    for path in sorted(path for folder in ("gpu", "kernels") for path in (PACKAGE / folder).rglob("*")):
        build.update(path.read_bytes() if path.suffix in (".py", ".cu", ".h") else b"")
    folder = Path(os.environ.get("CUPY_CACHE_DIR") or Path.home() / ".cupy/kernel_cache")
    return folder / f"grayling-{stage}-{build.hexdigest()}.passed"


def _load(stage: Stage) -> None:
    """So that a compiler that no longer works is found out before the work begins."""
    from grayling.gpu import device

    for module in ["scan", "place", "weigh"] if stage == "alignment" else ["transpose", "posterior"]:
        device.kernels_of(module).compile()


@cache
def _expected() -> tuple[Trial, Evidence]:
    trial = make_trial(_FRAGMENTS, longest=_LONGEST_READ)
    return trial, align_trial(trial, AlignOptions(), on_gpu=False)


def align_trial(
    trial: Trial, options: AlignOptions, on_gpu: bool, paired: bool = True, batch_size: int = 2 * _FRAGMENTS
) -> Evidence:
    aligner = None
    if on_gpu:
        from grayling.gpu.aligner import GpuAligner

        aligner = GpuAligner(trial.index.tables, threads=1)
        aligner.batch_size = min(batch_size, aligner.batch_size)
    with tempfile.TemporaryDirectory(prefix="grayling-") as folder:
        return align_reads(trial.index, trial.lanes(Path(folder), paired), options, aligner=aligner)


def evidence_difference(cpu: Evidence, gpu: Evidence) -> str | None:
    if cpu.library.outcomes != gpu.library.outcomes:
        return f"the outcomes are {gpu.library.outcomes}, but {cpu.library.outcomes} on the CPU"
    if cpu.library != replace(gpu.library, device=cpu.library.device):
        return "the fitted model differs from the CPU's"
    if not all(np.array_equal(array, vars(gpu.classes)[name]) for name, array in vars(cpu.classes).items()):
        return "the classes differ from the CPU's"
    if not np.array_equal([cpu.targets.spliced, cpu.targets.novel], [gpu.targets.spliced, gpu.targets.novel]):
        return "the spliced fragments differ from the CPU's"
    return None


def solver_difference(evidence: Evidence, methods: Sequence[Settings] = _METHODS, margin: float = 1e-6) -> str | None:
    from grayling.gpu.solver import GpuSolver

    problem = arrange(evidence, threads=1)
    cpu, gpu = CpuSolver(problem, threads=1), GpuSolver(problem)
    draws = Draws.observed(cpu)
    given = draws.counts, even_start(cpu, draws), draws.first_noise()
    for settings in methods:
        expected, found = cpu.solve(settings, *given), gpu.solve(settings, *given)
        for name in "counts", "bounds", "objectives":
            if not np.allclose(getattr(found, name), getattr(expected, name), rtol=margin, atol=margin):
                return f"the {name} of {settings.method.name.lower()} differ from the CPU's"
    return None


def posterior_difference(evidence: Evidence) -> str | None:
    """The CPU solves for both, so that the kernels start from the same numbers, and have to end with the same."""
    from grayling.gpu.kernel_launcher import GpuLauncher

    problem = arrange(evidence, threads=1)
    cpu, genes = CpuSolver(problem, threads=1), evidence.targets.gene_numbers[1][: problem.transcripts]
    estimates = variational(cpu, Draws.observed(cpu)).counts[0]

    def answers(solver: CpuSolver) -> dict[str, object]:
        laplace = approximate(solver, estimates, genes, 1, directions=True)
        figures = figures_of(evidence, problem, laplace, genes)
        intervals = intervals_of(figures, figures.counts, read_interval_weights(), solver.kernels)
        return {
            "variances": laplace.spreads.tobytes(),
            "intervals": [values.tobytes() for each in intervals for values in vars(each).values()],
            "sampler's draws": next(draw_posterior(solver, laplace, 0.2, 1, seed=0, burn_in=1)).tobytes(),
        }

    class Mixed(CpuSolver):
        @property
        def kernels(self) -> Launcher:
            return GpuLauncher()

    expected, found = answers(cpu), answers(Mixed(problem, threads=1))
    return next((f"the {name} differ from the CPU's" for name in expected if found[name] != expected[name]), None)


def convergence_difference(evidence: Evidence, threads: int) -> str | None:
    """The maximum is often not unique, so the two devices' answers are compared by likelihood, in each component."""
    from grayling.gpu.solver import GpuSolver

    problem = arrange(evidence, threads)
    cpu = CpuSolver(problem, threads)
    draws = Draws.observed(cpu)
    start, noise = even_start(cpu, draws), draws.first_noise()
    expected, found = (solver.solve(EM, draws.counts, start, noise) for solver in (cpu, GpuSolver(problem)))
    best, reached = (cpu.solve(ONE_PASS, draws.counts, one.counts, noise).objectives for one in (expected, found))
    allowed = np.maximum(found.bounds, EM.tolerance * (problem.component_fragments() + 100))
    if short := np.count_nonzero(~(best - reached <= allowed) | (expected.converged & ~found.converged)):
        return f"EM ends short of the CPU's likelihood in {short:,} of {problem.components:,} components"
    return None
