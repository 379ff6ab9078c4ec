"""grayling report"""

from contextlib import ExitStack
from pathlib import Path

import click

from grayling.cli.collect import describe_folders
from grayling.cli.shared import INPUT_FILE, INPUT_FOLDER, OUTPUT_FILE
from grayling.io.atomic import claiming, replacing
from grayling.qc.samples import load_sample, without_result
from grayling.qc.verdict import judge
from grayling.report.comparison import Runs
from grayling.report.files import counts_file, result_files
from grayling.report.page import Context, render_report
from grayling.store.comparison import read_comparison
from grayling.store.differences import read_differences


@click.command()
@click.argument("folders", nargs=-1, required=True, type=INPUT_FOLDER)
@click.option("--output", "-o", type=OUTPUT_FILE, required=True, help="The HTML file to write.")
@click.option("--table", type=OUTPUT_FILE, help="Also write each sample's status and findings, as TSV.")
@click.option("--samples", "sheet", type=INPUT_FILE, help="A sample sheet, whose further columns group the samples.")
@click.option(
    "--sketches", type=INPUT_FOLDER, help="A folder with SAMPLE.parquet from --write-sketch, to check donors."
)
@click.option("--title", help="The page's title.")
@click.option("--reference", help="The reference's name, for the page and its methods paragraph.")
@click.option(
    "--results", type=click.Path(path_type=Path), hidden=True, help="The workflow's folder, to list its files."
)
@click.option("--failed", nargs=2, multiple=True, hidden=True, help="A sample that has no folder, and its error.")
@click.option(
    "--comparison",
    "comparisons",
    type=INPUT_FILE,
    multiple=True,
    help="A comparison.parquet from `compare`, in a folder named after its sample. May be repeated.",
)
@click.option("--differences", type=INPUT_FOLDER, help="What `differences` wrote. Each contrast gets a section.")
def command(
    folders: tuple[Path, ...],
    output: Path,
    table: Path | None,
    sheet: Path | None,
    sketches: Path | None,
    title: str | None,
    reference: str | None,
    results: Path | None,
    failed: tuple[tuple[str, str], ...],
    comparisons: tuple[Path, ...],
    differences: Path | None,
) -> None:
    """Write one page that says whether each sample is fine, and shows why. It works offline.

    FOLDERS come from `quant` or `estimate`, and each sample is named after its folder.
    """
    with claiming(output, table):
        errors = dict(failed)
        places, columns = describe_folders([*folders, *map(Path, errors)], sheet)
        places = {name: folder for name, folder in places.items() if name not in errors}
        samples = [load_sample(name, folder, columns[name], sketches) for name, folder in places.items()]
        study = judge(samples + [without_result(name, columns[name], errors[name], samples[0]) for name in errors])
        runs, intervals = dict[str, Runs](), dict[str, Runs]()
        for path in comparisons:
            name = path.absolute().parent.name
            name = str(path) if name in runs else name
            rows, metadata = read_comparison(path)
            runs[name] = [row for row in rows.to_pylist() if row["stratified_by"] == "all"]
            intervals |= {name: metadata["intervals"]} if "intervals" in metadata else {}
        typical = (study.usable or study.quantified)[0]
        context = Context(
            title=title,
            reference=reference,
            files=result_files(list(places.values()), output, table, results, differences),
            counts_file=counts_file(typical.unit, bool(results)),
            comparisons=runs,
            intervals=intervals,
            differences=list(read_differences(differences).values()) if differences else (),
        )
        with ExitStack() as finished:
            finished.enter_context(replacing(output)).write_text(render_report(study, context), "utf-8")
            if table:
                finished.enter_context(replacing(table)).write_text(study.table(), "utf-8")
    if len(fine := study.named("fine")) < len(study.verdicts):
        click.echo(f"{study.headline}.", err=True)
    click.echo(f"{len(fine):,} of {len(study.verdicts):,} samples look fine: {output}", err=True)
