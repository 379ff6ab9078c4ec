from pathlib import Path

import click

from grayling.cli import align, estimate
from grayling.cli.shared import OUTPUT_FOLDER, device_option, threads_option, warn
from grayling.estimate import EstimateOptions
from grayling.estimate import estimate as estimate_abundance
from grayling.formats.quant_folder import write_quant_run
from grayling.gpu import device_note


@click.command()
@align.align_options
@click.option("--output", "-o", type=OUTPUT_FOLDER, required=True, help="Folder for quant.sf and the other results.")
@estimate.estimate_options
@click.option("--keep-evidence", is_flag=True, help="Also write evidence.parquet, for estimate and compare.")
@threads_option
@device_option
def command(
    alignment: align.Alignment,
    estimation: EstimateOptions,
    output: Path,
    keep_evidence: bool,
    threads: int,
    device: str,
) -> None:
    """Align reads and estimate abundances, in one process."""
    evidence = alignment.run(threads, device)
    abundance = estimate_abundance(evidence, estimation, threads=threads, device=device)
    write_quant_run(output, abundance, evidence if keep_evidence else None)
    warn(evidence.library.warnings + abundance.fit.warnings)
    click.echo("\n".join(align.summary(evidence.library) + estimate.summary(abundance) + device_note(device)), err=True)
