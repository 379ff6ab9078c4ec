"""grayling export"""

from contextlib import ExitStack
from pathlib import Path

import click

from grayling.cli.collect import describe_folders
from grayling.cli.shared import INPUT_FOLDER, OUTPUT_FOLDER, warn
from grayling.io.atomic import replacing
from grayling.store.export import read_result, write_kallisto, write_rsem


@click.command()
@click.argument("folder", type=INPUT_FOLDER)
@click.option(
    "--format",
    "layout",
    type=click.Choice(["rsem", "kallisto"], case_sensitive=False),
    required=True,
    help="Whose files.",
)
@click.option("--output", "-o", type=OUTPUT_FOLDER, required=True, help="The folder for them.")
def command(folder: Path, layout: str, output: Path) -> None:
    """Write a sample's result as RSEM's or kallisto's files.

    FOLDER comes from `quant` or `estimate`. rsem writes SAMPLE.genes.results and SAMPLE.isoforms.results, named
    after it. kallisto writes abundance.tsv, abundance.h5 and run_info.json, so give each sample its own output.
    """
    result, names = read_result(folder), []
    with ExitStack() as pending:

        def place(name: str) -> Path:
            names.append(name)
            return pending.enter_context(replacing(output / name))

        if layout == "rsem":
            (sample,) = describe_folders([folder], None)[0]
            write_rsem(result, sample, place)
        else:
            write_kallisto(result, place)
    if layout == "rsem" and not result.abundance.genes:
        warn(["The index knew no genes, so each transcript stands as a gene of its own."])
    if layout == "kallisto" and not result.replicates:
        warn(["The sample has no replicates, which sleuth needs. For those, quantify it with --gibbs or --bootstraps."])
    click.echo(f"Wrote {', '.join(names)} in {output}", err=True)
