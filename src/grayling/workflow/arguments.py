"""The config as command lines. Each function returns words, which the rules quote one by one."""

from collections.abc import Iterable
from typing import Any

from grayling.workflow.study import Study


def options(**values: Any) -> list[str]:
    """One `--name=value` for each value that is set. True gives the bare flag."""
    flags = {f"--{name.replace('_', '-')}": value for name, value in values.items()}
    return [
        flag if value is True else f"{flag}={value}"
        for flag, value in flags.items()
        if value is not None and value is not False
    ]


def file_options(files: Any, *names: str) -> list[str]:
    """Flags for those of a rule's named inputs that are there. A rule gives an absent file as []."""
    return options(**{name: files.get(name) or None for name in names})


def lanes(first: Iterable[str], second: Iterable[str]) -> list[str]:
    return [word for flag, paths in (("-1", first), ("-2", second)) for path in paths for word in (flag, path)]


def align_options(study: Study, name: str) -> list[str]:
    align, sample = study.config.align, study.samples[name]
    interleaved = align.interleaved and not sample.second
    single = not sample.second and not interleaved
    return options(
        evidence=align.evidence,
        strandedness=sample.strandedness,
        fragment_mean=align.fragment_mean if single else None,
        fragment_sd=align.fragment_sd if single else None,
        interleaved=interleaved,
        no_length_correction=not align.length_correction,
    )
