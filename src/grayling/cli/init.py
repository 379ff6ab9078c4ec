"""grayling init"""

import csv
import io
import json
import re
import shlex
import shutil
from pathlib import Path

import click

from grayling.cli.shared import INPUT_FOLDER, OUTPUT_FOLDER, warn
from grayling.errors import GraylingError
from grayling.io.atomic import replacing
from grayling.io.text import read_lines
from grayling.store.index_header import read_header
from grayling.workflow.discover import Found, discover
from grayling.workflow.extend import extended
from grayling.workflow.paths import BUNDLE, EXAMPLE

_MOST_SHOWN = 24


@click.command()
@click.argument("folder", type=OUTPUT_FOLDER, default=".")
@click.option("--reads", type=INPUT_FOLDER, help="Write the sheet from the FASTQ files in this folder and below it.")
@click.option("--index", type=INPUT_FOLDER, help="Use this index, from grayling index.")
def command(folder: Path, reads: Path | None, index: Path | None) -> None:
    """Write a commented config and a sample sheet.

    They go to FOLDER/config/. With --reads and --index they are ready to run. With neither, they run a simulated
    example, and are there to be edited. If the sheet exists, --reads adds a row for each new file, and all else stays.
    """
    config, sheet = folder / "config" / "config.yaml", folder / "config" / "samples.csv"
    if reads and sheet.exists() and config.exists() and f"{EXAMPLE}/" not in "".join(read_lines(sheet)):
        warn([f"--index is not used, since {config} stays as it is."] * bool(index))
        _add_to(sheet, reads, folder)
        return
    for path in config, sheet:
        if path.exists():
            raise GraylingError(f"{path} exists already. Move it away, or name another folder.")
    texts = {path: (BUNDLE / "config" / path.name).read_text() for path in (config, sheet)}
    # The example's true counts name its samples, which the user is about to replace.
    texts[config] = re.sub(r"^  truth:\n(    .*\n)+", "  # truth:\n", texts[config], flags=re.MULTILINE)
    if reads or index:
        texts = {config: _without_example(texts[config], index), sheet: _sheet(reads)}
    for path, text in texts.items():
        with replacing(path) as scratch:
            scratch.write_text(text, "utf-8")
    enter = "" if folder == Path() else f"cd {shlex.quote(str(folder))} && "
    unfinished = " and ".join(str(path) for path, given in ((config, index), (sheet, reads)) if not given)
    step = f"Edit {unfinished}" if unfinished else f"Wrote {config} and {sheet}. See that the samples are right"
    click.echo(f"{step}, then: {enter}grayling run config/config.yaml --cores 4", err=True)


def _without_example(config: str, index: Path | None) -> str:
    config = re.sub(rf"^  (\w+): {EXAMPLE}/.*", r"  # \1:", config, flags=re.MULTILINE)
    config = re.sub(r"^# As written it runs.*\n# For your own data, .*?\. ", "# ", config, flags=re.MULTILINE)
    if not index:
        return config
    read_header(index)
    return config.replace("  # index:\n", f"  index: {json.dumps(str(index.absolute()), ensure_ascii=False)}\n")


def _sheet(reads: Path | None) -> str:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    rows.writerow(["sample", "fastq_1", "fastq_2", "strandedness"])
    if not reads:
        return text.getvalue()
    found = discover(reads.absolute())
    _tell(found)
    if not found.samples:
        raise GraylingError(
            f"{reads} has no usable FASTQ files. Their names must end in .fastq or .fq, or such as .fq.gz."
        )
    for name, runs in found.samples.items():
        rows.writerows([name, run.first.path, run.second.path if run.second else "", "auto"] for run in runs)
    return text.getvalue()


def _add_to(sheet: Path, reads: Path, folder: Path) -> None:
    text, added = extended(sheet, discover(reads.absolute()), folder)
    _tell(added)
    if not added.samples:
        click.echo(f"{reads} has nothing to add to {sheet}.", err=True)
        return
    with replacing(sheet.resolve()) as scratch:
        scratch.write_text(text, "utf-8")
        shutil.copymode(sheet, scratch)
    click.echo(f"Added these to {sheet}. Fill in your own columns for them.", err=True)


def _tell(found: Found) -> None:
    for name, runs in list(found.samples.items())[:_MOST_SHOWN]:
        kind = "paired" if runs[0].second else "single-end"
        click.echo(f"{name}: {kind}" + f", {len(runs)} lanes" * (len(runs) > 1), err=True)
    if len(found.samples) > _MOST_SHOWN:
        click.echo(f"and {len(found.samples) - _MOST_SHOWN:,} more samples", err=True)
    warn([*found.guesses, *(f"Left out {path}: {reason}." for path, reason in found.left_out)])
