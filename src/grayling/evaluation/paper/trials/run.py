"""One trial, from its data to its table."""

import tempfile
from pathlib import Path

from grayling.evaluation.paper.jobs import Trial
from grayling.evaluation.paper.tables import write_rows
from grayling.evaluation.paper.trials import simulated, spike_ins, study


def run_trial(trial: Trial, output: Path, threads: int) -> None:
    runs = {
        "splicing": simulated.splicing,
        "mixtures": simulated.mixtures,
        "spike_ins": spike_ins.score,
        "differences": study.score,
    }
    with tempfile.TemporaryDirectory(prefix="grayling-paper-") as scratch:
        rows, notes = runs[trial.figure](trial, Path(scratch), threads)
    write_rows(output, rows, notes)
