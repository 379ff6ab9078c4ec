"""Snakemake, and after its log the few lines that a user needs: the verdict, or the failed job's own error."""

import argparse
import csv
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from snakemake import cli

from grayling.workflow.alive import unlock_unless_alive
from grayling.workflow.failure import errors_in

_MOST_SAMPLES = 10
_MOST_JOBS = 5
_RESULTS = {
    "report.html": "the report: open it first",
    "differences": "the genes and isoforms that differ",
    "matrices": "all samples together, for DESeq2 or edgeR",
    "quant": "a folder for each sample, for tximport",
    "provenance.json": "versions, options and checksums",
}
# Snakemake's own words in its log, for a job that failed and for a run with no work.
_FAILED_LOG = re.compile(r"log: (logs/.+?\.log) \(check log file")
_UP_TO_DATE = "Nothing to be done"


class _SetOnce(argparse.Namespace):
    """A parser sets each option to its default, and then to each value that is given."""

    def __setattr__(self, name: str, value: object) -> None:
        history = vars(self).setdefault("_history", {}).setdefault(name, [])
        history.append(value)
        if len(history) > 2 and (earlier := history[-2]) != value:
            is_added_to = isinstance(earlier, list) and isinstance(value, list) and value[: len(earlier)] == earlier
            if not is_added_to:
                print(
                    f"error: --{name.replace('_', '-')} is given twice, and Snakemake would drop the first. "
                    "Give it once, with all its values.",
                    file=sys.stderr,
                )
                sys.exit(2)
        super().__setattr__(name, value)


def main(arguments: Sequence[str]) -> None:
    cli.get_argument_parser().parse_args(list(arguments), _SetOnce())
    options = cli.parse_args(list(arguments))[1]
    folder = Path(options.directory or "")
    place, table = folder.absolute(), folder.absolute() / "results" / "report.tsv"
    earlier_logs, earlier_table = _run_logs(place), _written(table)
    is_alone = unlock_unless_alive(place)
    try:
        cli.main(["--keep-going", *["--rerun-incomplete"] * (not options.ignore_incomplete), *arguments])
        status = 0
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    log = "".join(path.read_text(errors="replace") for path in _run_logs(place) - earlier_logs)
    lines: list[str] = []
    if status:
        lines = list(_failures(place, log))
        if not is_alone and not lines:
            lines = ["Another run is alive in this folder. Wait for it to end, and do not unlock the folder."]
        elif _written(table) not in (None, earlier_table):
            lines[:0] = [*_verdict(table), f"{folder / 'results' / 'report.html'}  {_RESULTS['report.html']}", ""]
    elif table.exists() and not options.dryrun:
        whole_study = not (options.targets and set(options.targets) - {"all"})
        if _written(table) != earlier_table or (_UP_TO_DATE in log and whole_study):
            lines = [*_verdict(table), *_differences(place), "", *_places(folder, place)]
    if lines:
        print("\n".join(["", *lines]), file=sys.stderr)
    sys.exit(status)


def _run_logs(place: Path) -> set[Path]:
    return set(place.glob(".snakemake/log/*.log"))


def _written(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _verdict(table: Path) -> Iterator[str]:
    with table.open(encoding="utf-8", newline="") as file:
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
    return (
        log.read_text(errors="replace").splitlines()
        if log.exists() and (place / "results/differences").exists()
        else []
    )


def _places(folder: Path, place: Path) -> Iterator[str]:
    paths = {
        str(folder / "results" / name): use for name, use in _RESULTS.items() if (place / "results" / name).exists()
    }
    width = max(map(len, paths), default=0)
    return (f"{path:{width}}  {use}" for path, use in paths.items())


def _failures(place: Path, log: str) -> Iterator[str]:
    errors = errors_in(dict.fromkeys(_FAILED_LOG.findall(log)), place)
    if len(errors) > _MOST_JOBS:
        yield f"{len(errors):,} jobs failed. These are the first {_MOST_JOBS}:"
    for name, error in list(errors.items())[:_MOST_JOBS]:
        yield f"A job failed. From {name}:\n{error}"


if __name__ == "__main__":
    main(sys.argv[1:])
