"""grayling sheet, by which the Nextflow pipeline reads the sample sheet just as Snakemake does."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from grayling.cli.shared import INPUT_FILE
from grayling.study.sample_sheet import read_sample_sheet


@click.command(hidden=True)
@click.argument("sheet", type=INPUT_FILE)
def command(sheet: Path) -> None:
    """Check SHEET, and print its samples as JSON."""
    click.echo(json.dumps([{"name": name} | asdict(sample) for name, sample in read_sample_sheet(sheet).items()]))
