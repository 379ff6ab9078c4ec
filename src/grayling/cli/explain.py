"""grayling explain"""

from pathlib import Path

import click

from grayling.cli.collect import describe_folders
from grayling.cli.shared import INPUT_FOLDER, OUTPUT_FILE
from grayling.explain.account import Results
from grayling.explain.text import explain
from grayling.io.atomic import claiming, replacing

_FIGURES = (".png", ".pdf", ".svg")


@click.command()
@click.argument("gene")
@click.argument("folders", nargs=-1, required=True, type=INPUT_FOLDER)
@click.option("--output", "-o", type=OUTPUT_FILE, help="Also draw it, as PNG, PDF or SVG.")
def command(gene: str, folders: tuple[Path, ...], output: Path | None) -> None:
    """Say why a gene got its count: its isoforms, and with whom they share their fragments.

    GENE is a symbol, an identifier, or one of its transcripts. FOLDERS come from `quant` or `estimate`.
    """
    if output and output.suffix.lower() not in _FIGURES:
        raise click.UsageError(f"{output} must end in {', '.join(_FIGURES[:-1])} or {_FIGURES[-1]}.")
    with claiming(output):
        # Newer results come first, since they know the symbols. One folder at a time is in memory.
        places = describe_folders(folders, None)[0]
        accounts, symbols, found = {}, dict[str, str](), None
        for name in sorted(places, key=lambda name: not (places[name] / "explain.parquet").exists()):
            results = Results(name, places[name])
            symbols |= results.symbols
            found = found or results.find(gene, symbols)
            accounts[name] = results.account(found, symbols)
        ordered = [accounts[name] for name in places]
        if output:
            from grayling.explain.figure import save_figure

            with replacing(output) as scratch:
                save_figure(scratch, ordered)
    click.echo(explain(ordered))
