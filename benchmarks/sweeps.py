"""Whether anything jumps: each knob of the simulator is turned in small steps, with the same expression.

For each class of gene length, a line gives the median of TPM over the truth, against that of all genes. `step` is the
most that a class moved since the line before, less twice the standard error of that move, which counting explains.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from script import new_parser, run, show

from grayling.data.arrays import Floats
from grayling.estimate import estimate
from grayling.evaluation.training.examples import sequence
from grayling.options import AlignOptions, EstimateOptions
from grayling.simulate import Protocol, draw_expression, simulate_reference

KNOBS = {
    "three_prime_bias": np.arange(0.1, 0.71, 0.05).round(2).tolist(),
    "gc_bias": [0, 0.1, 0.2, 0.4, 0.6, 0.8, 1],
    "unspliced": [0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3],
    "variants": [0, 0.005, 0.01, 0.014, 0.018, 0.022, 0.026, 0.03],
    "fragments": [5000, 7000, 10_000, 14_000, 20_000, 28_000, 40_000, 56_000],
}
_CLASSES = {"under_2kb": (0, 2000), "2_to_4kb": (2000, 4000), "over_4kb": (4000, np.inf)}
_FEWEST = 10  # true fragments of a gene


def sweep(protocols: Iterable[Protocol], genes: int, seed: int, threads: int) -> Iterator[tuple[Floats, float]]:
    """For each library, the ratio of each class, and the step to it."""
    reference, _ = simulate_reference(genes, seed)
    shares, before = draw_expression(reference, seed=seed), None
    for protocol in protocols:
        evidence, given = sequence(reference, shares, protocol, seed, reference, AlignOptions(sketch=False), threads)
        found = estimate(evidence, EstimateOptions(), threads)
        owners, size = found.targets.gene_numbers[1][: len(shares)], len(shares)
        columns = shares, found.tpm[:size], shares * found.targets.lengths[:size], given
        true, tpm, bases, counts = np.array([np.bincount(owners, each) for each in columns])[
            :, np.bincount(owners, given) >= _FEWEST
        ]
        logs = np.log(np.maximum(tpm, 1e-3) / true)
        classes = [logs[(low <= bases / true) & (bases / true < high)] for low, high in _CLASSES.values()]
        medians = np.array([np.median(each) for each in classes]) - np.median(logs)
        variances = np.array([np.pi / 2 * np.median(1 / counts) / len(each) for each in classes])
        step = np.abs(medians - before[0]) - 2 * np.sqrt(variances + before[1]) if before else np.zeros(1)
        yield np.exp(medians), float(np.expm1(max(step.max(), 0)))
        before = medians, variances


def main() -> None:
    parser = new_parser(__doc__, threads=True)
    parser.add_argument("--knobs", nargs="+", default=list(KNOBS), choices=list(KNOBS))
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    for knob in arguments.knobs:
        protocols = (replace(Protocol(100_000), **{knob: value}) for value in KNOBS[knob])
        for value, (ratios, step) in zip(
            KNOBS[knob], sweep(protocols, 800, arguments.seed, arguments.threads), strict=True
        ):
            show(knob, value, **dict(zip(_CLASSES, ratios.tolist(), strict=True)), step=step)


if __name__ == "__main__":
    run(main)
