"""The few lines that a user needs when a run ends: the verdict and where the results are, or a failed job's error."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path

from grayling.workflow.failure import errors_in
from grayling.workflow.paths import RESULTS

TABLE = RESULTS / "report.tsv"

_MOST_SAMPLES = 10
_MOST_JOBS = 5
_RESULTS = {
    "report.html": "the report: open it first",
    "differences": "the genes and isoforms that differ",
    "matrices": "all samples together, for DESeq2 or edgeR",
    "quant": "a folder for each sample, for tximport",
    "provenance.json": "versions, options and checksums",
}


def written(place: Path) -> int | None:
    """When the verdict was. `place` is the run's folder."""
    return (place / TABLE).stat().st_mtime_ns if (place / TABLE).exists() else None


def of_success(place: Path, shown: Path) -> list[str]:
    """`shown` is that folder as the user named it."""
    paths = {str(shown / RESULTS / name): use for name, use in _RESULTS.items() if (place / RESULTS / name).exists()}
    width = max(map(len, paths), default=0)
    return [*_verdict(place), *_differences(place), "", *(f"{path:{width}}  {use}" for path, use in paths.items())]


def of_finished_samples(place: Path, shown: Path) -> list[str]:
    return [*_verdict(place), f"{shown / RESULTS / 'report.html'}  {_RESULTS['report.html']}", ""]


def of_failures(place: Path, logs: Iterable[str]) -> Iterator[str]:
    errors = errors_in(dict.fromkeys(logs), place)
    if len(errors) > _MOST_JOBS:
        yield f"{len(errors):,} jobs failed. These are the first {_MOST_JOBS}:"
    for name, error in list(errors.items())[:_MOST_JOBS]:
        yield f"A job failed. From {name}:\n{error}"


def _verdict(place: Path) -> Iterator[str]:
    with (place / TABLE).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    flagged = sorted((row for row in rows if row["status"] != "fine"), key=lambda row: row["status"] != "failed")
    yield f"{len(rows) - len(flagged):,} of {len(rows):,} samples look fine."
    for row in flagged[:_MOST_SAMPLES]:
        topics = dict.fromkeys(finding.partition(":")[0] for finding in row["findings"].split(" | "))
        yield f"  {row['status']:8}{row['sample']}: {', '.join(topics)}"
    if len(flagged) > _MOST_SAMPLES:
        yield f"  and {len(flagged) - _MOST_SAMPLES:,} more"


def _differences(place: Path) -> list[str]:
    """What that command said: its warnings, and each contrast's calls."""
    log = place / "logs/differences.log"
    is_current = log.exists() and (place / RESULTS / "differences").exists()
    return log.read_text(errors="replace").splitlines() if is_current else []
