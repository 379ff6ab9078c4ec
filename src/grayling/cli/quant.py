import json
from pathlib import Path
from typing import Any

import click

from grayling import pipeline
from grayling.cli import align, estimate
from grayling.cli.shared import OUTPUT_FILE, OUTPUT_FOLDER, flags
from grayling.devices import device_note
from grayling.io.atomic import claiming, replacing
from grayling.options import EstimateOptions
from grayling.store.quant_folder import claiming_quant_folder


@click.command()
@align.align_flags
@click.option("--output", "-o", type=OUTPUT_FOLDER, required=True, help="Folder for quant.sf and the other results.")
@flags(EstimateOptions)
@click.option("--keep-evidence", is_flag=True, help="Also write evidence.parquet, for estimate and compare.")
# Apart from the results, which are the same bytes on every run.
@click.option("--write-times", type=OUTPUT_FILE, hidden=True, help="Write each phase's times, as JSON.")
def command(output: Path, keep_evidence: bool, write_times: Path | None, **given: Any) -> None:
    """Align reads and estimate abundances, in one process."""
    with claiming_quant_folder(output), claiming(write_times), align.recording_inputs(given):
        alignment, run = align.asked_for(given)
        abundance = pipeline.quantify(alignment, EstimateOptions.of(given), output, run, keep_evidence)
        if write_times:
            with replacing(write_times) as scratch:
                scratch.write_text(json.dumps(run.clock.phases))
    lines = (
        align.summary(abundance.library)
        + estimate.summary(abundance)
        + device_note(run.device, abundance.library.device, abundance.fit.device)
    )
    click.echo("\n".join(lines), err=True)
