"""grayling paper, the steps of rules/paper.smk."""

import tempfile
from pathlib import Path

import click

from grayling.cli.shared import OUTPUT_FILE, OUTPUT_FOLDER, threads_option
from grayling.evaluation.paper.jobs import Job, Trial


@click.group(hidden=True)
def command() -> None:
    """Private to the workflow: run `snakemake paper`."""


@command.command()
@click.argument("job")
@click.option("--output", type=OUTPUT_FOLDER, required=True)
@threads_option
def measure(job: str, output: Path, threads: int) -> None:
    from grayling.evaluation.paper.measure import measure
    from grayling.evaluation.paper.trials.simulated import write_libraries

    work = Job.model_validate_json(job)
    with tempfile.TemporaryDirectory(prefix="grayling-paper-") as scratch:
        dataset = work.dataset or write_libraries(Path(scratch), len(work.peers), work.fragments)
        measure(work, dataset, output, threads)


@command.command()
@click.option("--output", type=OUTPUT_FOLDER, required=True)
def fetch(output: Path) -> None:
    from grayling.evaluation.paper.trials import spike_ins

    spike_ins.fetch(output)


@command.command()
@click.argument("job")
@click.option("--output", type=OUTPUT_FILE, required=True)
@threads_option
def trial(job: str, output: Path, threads: int) -> None:
    from grayling.evaluation.paper.trials.run import run_trial

    run_trial(Trial.model_validate_json(job), output, threads)


@command.command()
@click.argument("datasets", type=OUTPUT_FOLDER, nargs=-1)
@click.option("--trial", "trials", type=OUTPUT_FILE, multiple=True)
@click.option("--output", type=OUTPUT_FOLDER, required=True)
def draw(datasets: tuple[Path, ...], trials: tuple[Path, ...], output: Path) -> None:
    from grayling.evaluation.paper.figures.write import write_figures

    write_figures(datasets, trials, output)
