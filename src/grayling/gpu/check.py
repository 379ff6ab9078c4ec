"""The comparison with the CPU in `grayling gpu-check`. It yields lines as it goes, and raises at the first fault."""

from collections.abc import Iterator
from typing import get_args

from grayling.errors import GraylingError
from grayling.estimate.solver import Method, Settings
from grayling.gpu import device
from grayling.gpu.selftest import align_trial, convergence_difference, evidence_difference, solver_difference
from grayling.gpu.sources import MODULES
from grayling.gpu.trial import make_trial
from grayling.options import AlignOptions, EvidenceLevel
from grayling.store.weights import SHIPPED, flatten, read_weights


def compare_devices(fragments: int = 20_000) -> Iterator[str]:
    with device.explained():
        yield f"{device.name()}, {device.free_memory() / 1e9:.1f} GB free"
        for module in MODULES:
            device.kernels_of(module).compile()
    yield f"compiled {len(MODULES)} modules"
    trial = make_trial(fragments)
    for level in get_args(EvidenceLevel):
        for paired in False, True:
            cpu, gpu = (
                align_trial(trial, AlignOptions(evidence=level), on_gpu, paired, fragments // 8)
                for on_gpu in (False, True)
            )
            require_same(evidence_difference(cpu, gpu))
            kind = "pairs" if paired else "single reads"
            yield f"{level} evidence, {cpu.library.fragments:,} {kind}: the CPU's {len(cpu.classes):,} classes exactly"
    require_same(solver_difference(cpu) or convergence_difference(cpu, threads=1))
    # The network computes in single precision, from sums that the two devices add in different orders.
    layer = Settings(Method.NETWORK, max_passes=2, weights=flatten(read_weights(SHIPPED)))
    require_same(solver_difference(cpu, [layer], margin=1e-3))
    yield "estimates: the same as the CPU's, within the solver's tolerance"


def require_same(difference: str | None) -> None:
    if difference:
        raise GraylingError(f"The GPU does not give the CPU's answer: {difference}.")
