"""grayling compare."""

from pathlib import Path

import click

from grayling.cli.shared import INPUT_FILE, OUTPUT_FILE, device_option, flags, threads_option, warn
from grayling.compare import compare
from grayling.compare.truth import read_known
from grayling.devices import open_solver
from grayling.estimate.problem import arrange
from grayling.formats.atomic import claiming
from grayling.formats.comparison import write_compared_transcripts, write_comparison
from grayling.formats.evidence import read_evidence
from grayling.formats.weights import SHIPPED, read_weights
from grayling.options import EstimateOptions


@click.command()
@click.argument("evidence", type=INPUT_FILE)
@click.option("--output", "-o", type=OUTPUT_FILE, required=True, help="Parquet file for the comparison.")
@click.option("--truth", type=INPUT_FILE, help="True counts: a table with the columns transcript and count.")
@click.option("--write-counts", type=OUTPUT_FILE, help="Also write each transcript's count by each method, as Parquet.")
@flags(EstimateOptions, "weights")
@threads_option
@device_option
def command(
    evidence: Path,
    output: Path,
    truth: Path | None,
    write_counts: Path | None,
    weights: Path | None,
    threads: int,
    device: str,
) -> None:
    """Run EM, variational Bayes and the network on EVIDENCE, each over a range of budgets."""
    with claiming(output, write_counts):
        sample = read_evidence(evidence)
        true_counts = read_known(truth, "truth", sample.targets.names) if truth else None
        network = read_weights(weights or SHIPPED)
        solver, warnings = open_solver(arrange(sample, threads), threads, device)
        comparison = compare(sample, network, true_counts, threads, solver)
        if write_counts:
            write_compared_transcripts(write_counts, comparison.transcripts, comparison.metadata)
        write_comparison(output, comparison.runs, comparison.metadata)
    warn(warnings)
    lines = [f"{'method':16}{'budget':>7}{'passes':>8}{'seconds':>9}{'nats below':>13}{'MARD to EM':>12}"]
    lines += [
        "{method:16}{budget:7}{passes:8.1f}{seconds:9.3f}{nats_below_optimum:13.2f}{mard_to_em:12.4f}".format(**run)
        + ("" if run["mard_to_truth"] is None else f"{run['mard_to_truth']:15.4f}")
        for run in comparison.runs.to_pylist()
        if run["stratum"] == "all"
    ]
    lines[0] += f"{'MARD to truth':>15}" * bool(truth)
    click.echo("\n".join(lines), err=True)
