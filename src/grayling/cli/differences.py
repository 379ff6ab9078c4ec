"""grayling differences"""

from pathlib import Path

import click

from grayling.cli.shared import INPUT_FILE, INPUT_FOLDER, OUTPUT_FOLDER, device_option, threads_option, warn
from grayling.joint_study import find_differences
from grayling.pipeline import Run


@click.command()
@click.argument("folders", nargs=-1, required=True, type=INPUT_FOLDER)
@click.option("--samples", "sheet", type=INPUT_FILE, required=True, help="A table of sample and the named columns.")
@click.option(
    "--contrast",
    "contrasts",
    metavar="COLUMN:LEVEL:REFERENCE",
    multiple=True,
    required=True,
    help="The two groups to compare, such as group:treated:control. May be repeated.",
)
@click.option(
    "--block",
    "blocks",
    metavar="COLUMN",
    multiple=True,
    help="A column of categories to allow for, such as donor or batch. May be repeated.",
)
@click.option("--output", "-o", type=OUTPUT_FOLDER, required=True, help="The folder for the tables.")
@threads_option
@device_option
def command(
    folders: tuple[Path, ...],
    sheet: Path,
    contrasts: tuple[str, ...],
    blocks: tuple[str, ...],
    output: Path,
    threads: int,
    device: str,
) -> None:
    """Estimate a study together, and test which genes, transcripts and isoform shares differ.

    Each of FOLDERS is named after its sample, and has its evidence.parquet, as after `quant --keep-evidence`.
    The tests are edgeR's, by edgePython: the extra `differences`, which is under the GPL.
    """
    for name, found in find_differences(folders, sheet, contrasts, blocks, output, Run(threads, device, warn)).items():
        click.echo(f"{found.headline}: {output / name}", err=True)
