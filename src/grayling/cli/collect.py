"""grayling collect"""

import json
from collections.abc import Sequence
from pathlib import Path

import click

from grayling.cli.shared import INPUT_FILE, INPUT_FOLDER, OUTPUT_FILE, OUTPUT_FOLDER, threads_option, warn
from grayling.io.atomic import claiming, claiming_folder, replacing
from grayling.store.matrices import write_matrices
from grayling.store.quant_columns import QuantColumns
from grayling.study.collect import collect
from grayling.study.folders import by_sample, in_sheet
from grayling.study.provenance import provenance_of
from grayling.study.sample_sheet import composed, read_further_columns


@click.command()
@click.argument("folders", nargs=-1, required=True, type=INPUT_FOLDER)
@click.option("--output", "-o", type=OUTPUT_FOLDER, required=True, help="The folder for the matrices.")
@click.option("--samples", "sheet", type=INPUT_FILE, help="A sample sheet whose further columns are kept.")
@click.option("--provenance", type=OUTPUT_FILE, help="Also write the study's versions, options and checksums, as JSON.")
@click.option("--inputs", type=click.Path(path_type=Path), hidden=True, help="A folder with SAMPLE/inputs.json.")
@threads_option
def command(
    folders: tuple[Path, ...],
    output: Path,
    sheet: Path | None,
    provenance: Path | None,
    inputs: Path | None,
    threads: int,
) -> None:
    """Join samples into transcript and gene matrices, equal to tximport's.

    FOLDERS come from `quant` or `estimate`, and each sample is named after its folder.
    """
    with claiming_folder(output, "*_counts.*"), claiming(provenance):
        places, samples = describe_folders(folders, sheet)
        columns = QuantColumns(list(places.values()), threads)
        tx2gene = dict(zip(columns.transcripts, columns.genes, strict=True)) if columns.genes else None
        story = provenance_of(places, inputs, sheet) if provenance else None
        matrices = collect(columns.transcripts, columns.genes, columns, scratch=output)
        write_matrices(output, samples, tx2gene, columns.gene_labels(), matrices, threads)
        if provenance:
            with replacing(provenance) as scratch:
                scratch.write_text(json.dumps(story, indent=2) + "\n")
    warn(columns.warnings)
    genes = f" in {len(set(columns.genes)):,} genes" if columns.genes else ""
    noun = "sample" if len(samples) == 1 else "samples"
    click.echo(f"{len(samples):,} {noun} of {len(columns.transcripts):,} transcripts{genes}: {output}", err=True)


def describe_folders(folders: Sequence[Path], sheet: Path | None) -> tuple[dict[str, Path], dict[str, dict[str, str]]]:
    """By sample, its folder and its further columns from the sheet."""
    listed = {composed(name): columns for name, columns in read_further_columns(sheet).items()} if sheet else {}
    places = in_sheet(by_sample(folders), sheet, listed, warn) if sheet else by_sample(folders)
    return places, {name: listed[composed(name)] if sheet else {} for name in places}
