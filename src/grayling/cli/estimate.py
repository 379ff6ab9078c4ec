"""grayling estimate, and the summary that quant shares with it."""

from pathlib import Path
from typing import Any

import click

from grayling import pipeline
from grayling.cli.shared import INPUT_FILE, OUTPUT_FOLDER, device_option, flags, threads_option, warn
from grayling.data.abundance import Abundance
from grayling.devices import device_note
from grayling.options import EstimateOptions
from grayling.store.quant_folder import claiming_quant_folder, write_quant_folder, write_quant_run


def summary(abundance: Abundance) -> list[str]:
    fit, counts = abundance.fit, abundance.counts[abundance.is_transcript]
    lines = [
        f"{counts.sum():,.0f} fragments on {(counts >= 0.5).sum():,} of {len(counts):,} transcripts",
        f"estimator {fit.estimator} on {fit.device}: {fit.classes:,} classes in {fit.components:,} components, "
        f"at most {fit.passes:,} passes",
    ]
    if fit.estimator != "vb":  # which does not aim at the maximum
        lines.append(f"log likelihood within {fit.bound:,.3f} nats of its maximum")
    if shares := [f"{name} {share:.1%}" for name, share in abundance.shares.items() if share is not None]:
        lines.append(", ".join(shares))
    if shares := [f"{name} {share:.1%}" for name, share in abundance.reference_shares.items()]:
        lines.append(f"by reference: {', '.join(shares)}")
    return lines


@click.command()
@click.argument("evidence", type=INPUT_FILE)
@click.option("--output", "-o", type=OUTPUT_FOLDER, required=True, help="Folder for quant.sf and the other results.")
@flags(EstimateOptions)
@click.option("--keep-evidence", is_flag=True, help="Also write the evidence into the folder, in today's format.")
@threads_option
@device_option
def command(evidence: Path, output: Path, keep_evidence: bool, threads: int, device: str, **given: Any) -> None:
    """Estimate abundances from EVIDENCE, the evidence.parquet of grayling align."""
    options = EstimateOptions.of(given)
    with claiming_quant_folder(output):
        from grayling.store.evidence import read_evidence  # `quant` shares this module, and needs pyarrow only later

        stored = read_evidence(evidence)
        abundance = pipeline.estimate(stored, options, pipeline.Run(threads, device))
        if keep_evidence:
            write_quant_run(output, abundance, stored, threads)
        else:
            write_quant_folder(output, abundance)
    warn(abundance.fit.warnings)
    click.echo("\n".join(summary(abundance) + device_note(device, abundance.fit.device)), err=True)
