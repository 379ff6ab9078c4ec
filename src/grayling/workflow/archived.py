"""Samples whose reads are gone. Their evidence stands in for the reads, as long as it is what a new run would make."""

from collections.abc import Iterator
from pathlib import Path

from grayling.store.inputs import FILE_NAME, read_inputs
from grayling.study.sample_sheet import Sample
from grayling.workflow.paths import file_problem

_ALIGNED = Path("results/align")


def is_aligned(name: str) -> bool:
    return (_ALIGNED / name / "evidence.parquet").exists()


def is_recorded(name: str) -> bool:
    return (_ALIGNED / name / FILE_NAME).exists()


def missing_reads(sample: Sample) -> Iterator[str]:
    return filter(None, (file_problem(path, must_exist=True) for path in sample.files))


def is_outdated(name: str, request: str) -> bool:
    """Evidence of release 0.1.0 has no record, and is taken on trust."""
    return (read_inputs(_ALIGNED / name) or {}).get("request") not in (None, request)


def recorded_sizes(name: str) -> dict[str, int]:
    files = (read_inputs(_ALIGNED / name) or {}).get("files", [])
    return {file["path"]: file["bytes"] or 0 for file in files}
