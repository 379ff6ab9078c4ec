"""grayling init"""

import re
import shlex
from pathlib import Path

import click

from grayling.cli.shared import OUTPUT_FOLDER
from grayling.errors import GraylingError
from grayling.formats.atomic import replacing
from grayling.workflow.paths import BUNDLE


@click.command()
@click.argument("folder", type=OUTPUT_FOLDER, default=".")
def command(folder: Path) -> None:
    """Write a commented config and a sample sheet to edit.

    They go to FOLDER/config/, and as written they run the simulated example.
    """
    config, sheet = folder / "config" / "config.yaml", folder / "config" / "samples.csv"
    texts = {path: (BUNDLE / "config" / path.name).read_text() for path in (config, sheet)}
    # The example's true counts name its samples, which the user is about to replace.
    texts[config] = re.sub(r"^  truth:\n(    .*\n)+", "  # truth:\n", texts[config], flags=re.MULTILINE)
    for path in texts:
        if path.exists():
            raise GraylingError(f"{path} exists already. Move it away, or name another folder.")
    for path, text in texts.items():
        with replacing(path) as scratch:
            scratch.write_text(text)
    enter = "" if folder == Path() else f"cd {shlex.quote(str(folder))} && "
    click.echo(f"Edit {config} and {sheet}, then: {enter}grayling run config/config.yaml --cores 4", err=True)
