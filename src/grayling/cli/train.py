"""grayling train."""

from importlib.util import find_spec
from pathlib import Path

import click
from tqdm import tqdm

from grayling.cli.shared import INPUT_FILE, OUTPUT_FILE, flags, threads_option
from grayling.errors import GraylingError
from grayling.evaluation.training.examples import simulate_evidence
from grayling.io.atomic import claiming
from grayling.options import TrainOptions
from grayling.store.evidence import read_evidence
from grayling.store.interval_weights import write_interval_weights
from grayling.store.weights import write_weights


@click.command()
@click.argument("evidence", type=INPUT_FILE, nargs=-1)
@click.option("--output", "-o", type=OUTPUT_FILE, required=True, help="JSON file for the weights.")
@flags(TrainOptions)
@threads_option
def command(evidence: tuple[Path, ...], output: Path, seed: int, steps: int, intervals: bool, threads: int) -> None:
    """Train the network of --estimator neural on the likelihood of EVIDENCE files, or else of a simulation.

    With no files and the default options, this is the recipe of the shipped weights. It needs PyTorch.
    With --intervals, the weights are for --interval-weights, and every 10 steps bring 3 simulated libraries.
    """
    if intervals and evidence:
        raise GraylingError("--intervals learns from simulations with known truth, so it takes no EVIDENCE files.")
    if not find_spec("torch"):
        raise GraylingError("Training needs PyTorch. Install Grayling's extra `train`, or: pip install torch")
    from grayling.evaluation.training.intervals.train import train_intervals
    from grayling.evaluation.training.train import train

    recipe = {"data": "evidence" if evidence else "simulation", "seed": seed, "steps": steps}
    with claiming(output):
        if intervals:
            with tqdm(total=1, bar_format="{l_bar}{bar}| {remaining} left", disable=None) as bar:
                write_interval_weights(output, train_intervals(steps, seed, threads, bar.update), recipe)
            return
        libraries = [read_evidence(path) for path in evidence] or simulate_evidence(seed, threads)
        with tqdm(total=steps, unit="step", disable=None) as bar:
            weights = train(libraries, steps, seed, bar.update)
        write_weights(output, weights, recipe)
