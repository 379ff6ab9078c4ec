"""grayling sheet, by which the Nextflow pipeline reads the sample sheet just as Snakemake does."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from grayling.cli.shared import INPUT_FILE
from grayling.study.design import read_designs
from grayling.study.sample_sheet import read_sample_sheet
from grayling.study.tester import tester


@click.command(hidden=True)
@click.argument("sheet", type=INPUT_FILE)
@click.option("--contrast", "contrasts", multiple=True)
@click.option("--block", "blocks", multiple=True)
def command(sheet: Path, contrasts: tuple[str, ...], blocks: tuple[str, ...]) -> None:
    """Check SHEET and the contrasts on it, and print its samples as JSON."""
    samples = read_sample_sheet(sheet)
    if contrasts or blocks:
        read_designs(sheet, contrasts, blocks)
        tester()
    click.echo(json.dumps([{"name": name} | asdict(sample) for name, sample in samples.items()]))
