"""After a run that failed: no earlier result passes for current, and the report tells which samples have none."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake.logging import logger

from grayling.workflow import arguments
from grayling.workflow.freshness import mark, marker_of
from grayling.workflow.paths import PRIVATE, RESULTS
from grayling.workflow.study import Study

_LAST_LINES = 8  # of a log whose job ended without an error of Grayling's
_ERROR = re.compile(r"^(error|Error|Traceback)\b.*", re.MULTILINE | re.DOTALL)
_SILENT = "It gave no error of its own, as when a job is killed for its memory or time."
_NOT_REACHED = "The run ended before this sample's turn."
_LONGEST_ERROR = 1000
_OF_ALL = "collect", "differences", "report"
_PAGE, _TABLE = RESULTS / "report.html", RESULTS / "report.tsv"


def errors_in(logs: Iterable[str], place: Path) -> dict[str, str]:
    """By log. Snakemake also names the jobs that shared a failed group, and those that a retry finished."""
    texts: dict[str, str] = {}
    for name in logs:
        with suppress(OSError):
            texts[name] = (place / name).read_text(errors="replace").strip()
    errors = {name: found[0] for name, text in texts.items() if (found := _ERROR.search(text))}
    return errors or {name: "\n".join([*text.splitlines()[-_LAST_LINES:], _SILENT]) for name, text in texts.items()}


def failed_jobs(workflow: Any) -> list[Any]:
    return [job for each in workflow.scheduler.failed for job in (each.jobs if each.is_group() else [each])]


def wind_up(workflow: Any, study: Study) -> None:
    """Snakemake removes the outputs of the jobs that failed, but not those that were to be made from them."""
    failed = failed_jobs(workflow)
    logs: dict[str, list[str]] = {}
    for job in sorted((job for job in failed if job.name in ("align", "estimate")), key=lambda job: job.name):
        logs.setdefault(job.wildcards.sample, []).extend(map(str, job.log))
    waiting = list(workflow.dag.needrun_jobs())
    for job in waiting:
        if job.name in _OF_ALL or (job.name in ("estimate", "compare") and job.wildcards.sample in logs):
            for output in job.output:
                with suppress(FileNotFoundError):
                    workflow.async_run(output.remove())

    unfinished = {job.wildcards.sample for job in waiting if job.name == "estimate"}
    can_report = any(job.name == "report" for job in waiting) and all(job.name != "report" for job in failed)
    if failed and can_report and not workflow.storage_settings.default_storage_provider:
        errors = {name: "\n".join(errors_in(logs.get(name, ()), Path()).values()) for name in unfinished}
        _report(study, {name: error[:_LONGEST_ERROR] or _NOT_REACHED for name, error in errors.items()})


def _report(study: Study, errors: Mapping[str, str]) -> None:
    """Under --use-conda, Snakemake's own environment may lack the command."""
    folders = [str(RESULTS / "quant" / name) for name in study.samples if name not in errors]
    if not folders or not shutil.which("grayling"):
        return
    command = ["grayling", "report", *folders, f"--samples={study.config.samples}", f"--results={RESULTS}"]
    command += [*arguments.report_labels(study.config), f"--table={_TABLE}", f"--output={_PAGE}"]
    command += [f"--sketches={PRIVATE}"] * (study.config.align.sketch and PRIVATE.is_dir())
    command += [word for name, error in errors.items() for word in ("--failed", name, error.replace("\0", ""))]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        logger.error(f"The report on the finished samples failed too: {done.stderr.strip()}")
        return
    # The next run must not take this report for its own.
    for path in _PAGE, _TABLE:
        os.utime(path, (earlier := path.stat().st_mtime - 2, earlier))
    mark(marker_of(RESULTS), earlier, outdated=True)
