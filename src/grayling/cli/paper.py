"""grayling paper, the steps of rules/paper.smk."""

from pathlib import Path

import click

from grayling.cli.shared import OUTPUT_FOLDER, threads_option
from grayling.evaluation.paper.jobs import Job


@click.group(hidden=True)
def command() -> None:
    """Private to the workflow: run `snakemake paper`."""


@command.command()
@click.argument("job")
@click.option("--output", type=OUTPUT_FOLDER, required=True)
@threads_option
def measure(job: str, output: Path, threads: int) -> None:
    from grayling.evaluation.paper.measure import measure

    measure(Job.model_validate_json(job), output, threads)


@command.command()
@click.argument("datasets", type=OUTPUT_FOLDER, nargs=-1)
@click.option("--output", type=OUTPUT_FOLDER, required=True)
def draw(datasets: tuple[Path, ...], output: Path) -> None:
    from grayling.evaluation.paper.figures import write_figures

    write_figures(datasets, output)
