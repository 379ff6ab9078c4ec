"""grayling estimate, and the options and summary that quant shares with it."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from grayling.abundance import Abundance
from grayling.cli.shared import INPUT_FILE, OUTPUT_FOLDER, device_option, threads_option, warn
from grayling.estimate import MOST_BOOTSTRAPS, EstimateOptions, Estimator, estimate
from grayling.formats.evidence import read_evidence
from grayling.formats.quant_folder import write_quant_folder
from grayling.gpu import device_note

weights_option = click.option("--weights", type=INPUT_FILE, help="Network weights from grayling train.")


def estimate_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the flags of estimation to a command, which gets them as one argument, `estimation`."""

    @click.option(
        "--estimator",
        type=click.Choice(get_args(Estimator)),
        default=EstimateOptions.estimator,
        help="em: maximum likelihood. vb: a sparse prior, usually nearer the truth. neural: a network in place of EM.",
    )
    @click.option("--polish", is_flag=True, help="Let EM finish wherever the network misses EM's tolerance.")
    @click.option("--bootstraps", type=click.IntRange(0, MOST_BOOTSTRAPS), default=0, help="Bootstrap replicates.")
    @click.option("--seed", type=click.IntRange(0), default=0, help="Seed of the bootstrap.")
    @weights_option
    @functools.wraps(function)
    def with_options(
        estimator: Estimator, polish: bool, bootstraps: int, seed: int, weights: Path | None, **others: Any
    ) -> None:
        function(estimation=EstimateOptions(estimator, polish, bootstraps, seed, weights), **others)

    return with_options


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
    return lines


@click.command()
@click.argument("evidence", type=INPUT_FILE)
@click.option("--output", "-o", type=OUTPUT_FOLDER, required=True, help="Folder for quant.sf and the other results.")
@estimate_options
@threads_option
@device_option
def command(evidence: Path, output: Path, estimation: EstimateOptions, threads: int, device: str) -> None:
    """Estimate abundances from EVIDENCE, the evidence.parquet of grayling align."""
    abundance = estimate(read_evidence(evidence), estimation, threads=threads, device=device)
    write_quant_folder(output, abundance)
    warn(abundance.fit.warnings)
    click.echo("\n".join(summary(abundance) + device_note(device)), err=True)
