from pathlib import Path
from typing import Any

import click

from grayling import pipeline
from grayling.cli.shared import INPUT_FILE, OUTPUT_FOLDER, flags, threads_option, warn
from grayling.options import IndexOptions, ReferenceOptions


@click.command()
@click.argument("transcripts", type=INPUT_FILE, nargs=-1)
@click.option("--output", "-o", type=OUTPUT_FOLDER, required=True, help="The index's folder.")
@flags(ReferenceOptions)
@flags(IndexOptions)
@threads_option
def command(transcripts: tuple[Path, ...], output: Path, threads: int, **given: Any) -> None:
    """Index TRANSCRIPTS (FASTA), or the transcripts of a genome and its GTF."""
    run = pipeline.Run(threads, warn=warn)
    index = pipeline.index(transcripts, ReferenceOptions.of(given), IndexOptions.of(given), output, run)
    contents = f"{index.tables.transcript_count:,} transcripts"
    if index.chromosomes:
        contents += f", {len(index.chromosomes):,} genome sequences and {index.tables.span_count:,} unspliced RNAs"
    click.echo(f"Indexed {contents} in {output}", err=True)
