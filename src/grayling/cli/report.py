"""grayling report"""

from pathlib import Path

import click

from grayling.cli.collect import describe_folders
from grayling.cli.shared import INPUT_FILE, OUTPUT_FILE
from grayling.formats.atomic import claiming, replacing
from grayling.formats.comparison import read_comparison
from grayling.report.page import render_report
from grayling.report.samples import judge, load_sample


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--output", "-o", type=OUTPUT_FILE, required=True, help="The HTML file to write.")
@click.option("--samples", "sheet", type=INPUT_FILE, help="A sample sheet whose further columns color the samples.")
@click.option(
    "--comparison",
    "comparisons",
    type=INPUT_FILE,
    multiple=True,
    help="A comparison.parquet from `compare`, in a folder named after its sample. May be repeated.",
)
def command(folders: tuple[Path, ...], output: Path, sheet: Path | None, comparisons: tuple[Path, ...]) -> None:
    """Write one page that says whether each sample is fine, and shows why. It works offline.

    FOLDERS come from `quant` or `estimate`, and each sample is named after its folder.
    """
    with claiming(output):
        samples = [
            load_sample(name, folder, columns)
            for (name, columns), folder in zip(describe_folders(folders, sheet).items(), folders, strict=True)
        ]
        runs, intervals = {}, {}
        for path in comparisons:
            name = path.absolute().parent.name
            name = str(path) if name in runs else name
            table, metadata = read_comparison(path)
            runs[name] = [row for row in table.to_pylist() if row["stratified_by"] == "all"]
            intervals |= {name: metadata["intervals"]} if "intervals" in metadata else {}
        page = render_report(samples, runs, intervals)
        with replacing(output) as scratch:
            scratch.write_text(page, "utf-8")
    fine = sum(verdict.status == "fine" for verdict in judge(samples))
    click.echo(f"{fine:,} of {len(samples):,} samples look fine: {output}", err=True)
