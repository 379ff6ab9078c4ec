"""grayling train."""

from importlib.util import find_spec
from pathlib import Path

import click
from tqdm import tqdm

from grayling.cli.shared import INPUT_FILE, OUTPUT_FILE, flags, threads_option
from grayling.errors import GraylingError
from grayling.formats.atomic import claiming
from grayling.formats.evidence import read_evidence
from grayling.formats.weights import write_weights
from grayling.neural.examples import simulate_evidence
from grayling.options import TrainOptions


@click.command()
@click.argument("evidence", type=INPUT_FILE, nargs=-1)
@click.option("--output", "-o", type=OUTPUT_FILE, required=True, help="JSON file for the weights.")
@flags(TrainOptions)
@threads_option
def command(evidence: tuple[Path, ...], output: Path, seed: int, steps: int, threads: int) -> None:
    """Train the network of --estimator neural on the likelihood of EVIDENCE files, or else of a simulation.

    With no files and the default options, this is the recipe of the shipped weights. It needs PyTorch.
    """
    if not find_spec("torch"):
        raise GraylingError("Training needs PyTorch. Install Grayling's extra `train`, or: pip install torch")
    from grayling.neural.train import train

    with claiming(output):
        libraries = [read_evidence(path) for path in evidence] or simulate_evidence(seed, threads)
        with tqdm(total=steps, unit="step", disable=None) as bar:
            weights = train(libraries, steps, seed, progress=lambda loss: bar.update())
        write_weights(output, weights, {"data": "evidence" if evidence else "simulation", "seed": seed, "steps": steps})
