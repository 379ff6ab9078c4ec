"""grayling compare."""

from pathlib import Path
from typing import Any

import click

from grayling.cli.shared import INPUT_FILE, OUTPUT_FILE, device_option, flags, threads_option, warn
from grayling.devices import open_solver
from grayling.estimate.problem import arrange
from grayling.evaluation.compare import compare
from grayling.evaluation.compare.intervals import compare_intervals
from grayling.evaluation.compare.truth import read_expected, read_known
from grayling.io.atomic import claiming
from grayling.options import EstimateOptions
from grayling.store.comparison import write_compared_transcripts, write_comparison
from grayling.store.evidence import read_evidence
from grayling.store.interval_weights import read_interval_weights
from grayling.store.weights import SHIPPED, read_weights

_INTERVAL_COLUMNS = {
    "seconds": "seconds",
    "width": "width",
    "cover_1_to_10": "cover 1-10",
    "cover_11_to_100": "11-100",
    "cover_above_100": "more",
    "cover_called_absent": "called absent",
    "score": "score",
}


@click.command()
@click.argument("evidence", type=INPUT_FILE)
@click.option("--output", "-o", type=OUTPUT_FILE, required=True, help="Parquet file for the comparison.")
@click.option("--truth", type=INPUT_FILE, help="True counts: a table with the columns transcript and count.")
@click.option(
    "--profile",
    type=INPUT_FILE,
    help="The true profile, with the columns transcript and tpm, for intervals if --truth has no column expected.",
)
@click.option("--write-counts", type=OUTPUT_FILE, help="Also write each transcript's count by each method, as Parquet.")
@click.option(
    "--intervals/--no-intervals",
    default=None,
    show_default="with --truth, --profile or --interval-weights",
    help="Also compare four ways to an interval, which takes most of the time.",
)
@flags(EstimateOptions, "weights", "interval_weights")
@threads_option
@device_option
def command(
    evidence: Path,
    output: Path,
    truth: Path | None,
    profile: Path | None,
    write_counts: Path | None,
    intervals: bool | None,
    weights: Path | None,
    interval_weights: Path | None,
    threads: int,
    device: str,
) -> None:
    """Run EM, variational Bayes and the network on EVIDENCE, each over a range of budgets. With --intervals, also
    compare 100 bootstraps, 100 draws of the sampler, a closed form and the intervals' network.
    """
    if intervals is None:
        intervals = bool(truth or profile or interval_weights)
    with claiming(output, write_counts):
        sample = read_evidence(evidence)
        true_counts = read_known(truth, "truth", sample.targets.names) if truth else None
        expected = read_expected(truth, profile, sample)
        network = read_weights(weights or SHIPPED)
        judging = read_interval_weights(interval_weights) if interval_weights else read_interval_weights()
        solver, warnings = open_solver(arrange(sample, threads), threads, device)
        comparison = compare(sample, network, true_counts, threads, solver)
        rivals = compare_intervals(sample, solver, judging, true_counts, expected, threads) if intervals else []
        if write_counts:
            write_compared_transcripts(write_counts, comparison.transcripts, comparison.metadata)
        write_comparison(output, comparison.runs, comparison.metadata | ({"intervals": rivals} if rivals else {}))
    warn(warnings)
    lines = [f"{'method':16}{'budget':>7}{'passes':>8}{'seconds':>9}{'nats below':>13}{'MARD to EM':>12}"]
    lines += [
        "{method:16}{budget:7}{passes:8.1f}{seconds:9.3f}{nats_below_optimum:13.2f}{mard_to_em:12.4f}".format(**run)
        + ("" if run["mard_to_truth"] is None else f"{run['mard_to_truth']:15.4f}")
        for run in comparison.runs.to_pylist()
        if run["stratum"] == "all"
    ]
    lines[0] += f"{'MARD to truth':>15}" * bool(truth)
    click.echo("\n".join(lines + (["", *_interval_lines(rivals)] if rivals else [])), err=True)


def _interval_lines(rows: list[dict[str, Any]]) -> list[str]:
    shown = {key: label for key, label in _INTERVAL_COLUMNS.items() if rows[0][key] is not None}
    return [f"{'95% intervals':16}" + "".join(f"{label:>15}" for label in shown.values())] + [
        f"{row['method']:16}" + "".join(f"{row[key]:15.{'1%' if 'cover' in key else '3f'}}" for key in shown)
        for row in rows
    ]
