from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import click

from grayling import pipeline
from grayling.cli.progress import progress_bar
from grayling.cli.shared import INPUT_FILE, OUTPUT_FOLDER, flags, threads_option, warn
from grayling.options import IndexOptions, ReferenceOptions
from grayling.store.inputs import FILE_NAME
from grayling.study.provenance import fingerprint, recording

_KINDS_SHOWN = 100


@click.command()
@click.argument("transcripts", type=INPUT_FILE, nargs=-1)
@click.option("--output", "-o", type=OUTPUT_FOLDER, required=True, help="The index's folder.")
@flags(ReferenceOptions)
@flags(IndexOptions)
@threads_option
def command(transcripts: tuple[Path, ...], output: Path, threads: int, **given: Any) -> None:
    """Index TRANSCRIPTS (FASTA), or the transcripts of a genome and its GTF.

    For several species, such as a host and its pathogen, repeat --genome and --gtf.
    """
    run = pipeline.Run(
        threads, warn=warn, progress=partial(progress_bar, "indexing"), tell=partial(click.echo, err=True)
    )
    files = ReferenceOptions.of(given)
    roles = [("transcripts", path) for path in transcripts] + files.files
    with recording(output / FILE_NAME, roles, partial(fingerprint, output)):
        index = pipeline.index(transcripts, files, IndexOptions.of(given), output, run)
    count = index.tables.transcript_count
    contents = f"{count:,} transcripts"
    if any(index.genes):
        genes = {gene or name for gene, name in zip(index.genes[:count], index.names, strict=False)}
        contents += f" of {len(genes):,} genes"
    if index.chromosomes:
        contents += f", {len(index.chromosomes):,} genome sequences and {index.tables.span_count:,} unspliced RNAs"
    click.echo(f"Indexed {contents} in {output}", err=True)
    if sizes := Counter(filter(None, index.references[:count])):
        click.echo(
            f"Transcripts by reference: {', '.join(f'{name} {size:,}' for name, size in sizes.items())}", err=True
        )
    if kinds := [f"{rows:,} {kind}" for kind, rows in index.left_out.items()]:
        further = f", and {len(kinds) - _KINDS_SHOWN:,} rarer kinds" * (len(kinds) > _KINDS_SHOWN)
        click.echo(f"Left out of the annotation: {', '.join(kinds[:_KINDS_SHOWN])}{further}", err=True)
