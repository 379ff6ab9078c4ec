"""Snakemake's account of each job, kept for its log. The screen gets a few lines of progress in its place."""

import logging
import sys
import textwrap
from typing import Any

from snakemake.logging import logger

_STEPS = 12  # lines of progress
_MOST_FAILURES = 5
_WIDTH = 120


class _Brief(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._names: dict[int, str] = {}
        self._has_started = False
        self._last, self._step, self._failures = "", 0, 0

    def filter(self, record: logging.LogRecord) -> bool:
        """The log's handler gets the same record, so it must stay as it is."""
        fields: dict[str, Any] = vars(record)
        match str(fields.get("event")).rpartition(".")[2].lower():
            case "workflow_started":
                pass
            case "run_info":
                self._has_started = True
            case _ if not self._has_started:  # such as the making of an environment, or a mistake in the config
                return True
            case "job_info":
                self._names[fields["jobid"]] = " ".join([fields["rule_name"], *fields["wildcards"].values()])
            case "job_finished":
                self._last = self._names.get(fields["job_id"], "")
            case "progress" if (step := _STEPS * fields["done"] // fields["total"]) > self._step:
                self._step = step
                _show(f"{fields['done']:,} of {fields['total']:,} jobs done: {self._last}")
            case "job_error" if self._failures < _MOST_FAILURES:
                self._failures += 1
                _show(f"Failed: {self._names.get(fields['jobid'], fields['rule_name'])}. {fields['rule_msg'] or ''}")
            case "job_error" | "group_error":
                pass
            case _:
                # A job's own error is shown at the end, which says more than its whole command does here.
                message = record.getMessage()
                return (record.levelno >= logging.WARNING and "CalledProcessError" not in message) or (
                    message.startswith("Complete log")
                )
        return False


def _show(line: str) -> None:
    print(textwrap.shorten(line, _WIDTH, placeholder=" ..."), file=sys.stderr, flush=True)


def be_brief() -> None:
    brief = _Brief()

    def attach(record: logging.LogRecord) -> bool:
        """Snakemake makes its handlers anew when it starts, but leaves the logger's own filters."""
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(brief)
        return True

    logger.addFilter(attach)
