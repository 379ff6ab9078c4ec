"""Snakemake as `grayling run` starts it: with a short account, and the summary last."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from snakemake import cli

from grayling.workflow import summary
from grayling.workflow.alive import unlock_unless_alive
from grayling.workflow.screen import be_brief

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
    place = folder.absolute()
    earlier_logs, earlier_table = _run_logs(place), summary.written(place)
    if not (options.dryrun or options.verbose or options.printshellcmds):
        be_brief()
    is_alone = unlock_unless_alive(place)
    try:
        cli.main(["--keep-going", *["--rerun-incomplete"] * (not options.ignore_incomplete), *arguments])
        status = 0
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    log = "".join(path.read_text(errors="replace") for path in _run_logs(place) - earlier_logs)
    lines: list[str] = []
    if status:
        lines = list(summary.of_failures(place, _FAILED_LOG.findall(log)))
        if not is_alone and not lines:
            lines = ["Another run is alive in this folder. Wait for it to end, and do not unlock the folder."]
        elif summary.written(place) not in (None, earlier_table):
            lines[:0] = summary.of_finished_samples(place, folder)
    elif summary.written(place) and not options.dryrun:
        whole_study = not (options.targets and set(options.targets) - {"all"})
        if summary.written(place) != earlier_table or (_UP_TO_DATE in log and whole_study):
            lines = summary.of_success(place, folder)
    if lines:
        print("\n".join(["", *lines]), file=sys.stderr)
    sys.exit(status)


def _run_logs(place: Path) -> set[Path]:
    return set(place.glob(".snakemake/log/*.log"))


if __name__ == "__main__":
    main(sys.argv[1:])
