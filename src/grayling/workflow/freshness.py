"""Inputs that were replaced by others of an older date, as `rsync -a`, `mv` and `tar` leave them.

Snakemake sees only what is newer than a job's outputs. So a job has a marker among its inputs, which is dated now if
its files are no longer those of its record, and otherwise at the start of time.
"""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from grayling.store.inputs import described, read_inputs, stamp_of
from grayling.workflow.paths import STATE


def marker_of(folder: Path) -> Path:
    """For the job that writes into this folder. It exists."""
    marker = STATE / "markers" / hashlib.sha256(bytes(folder)).hexdigest()[:16]
    if not marker.exists():
        mark(marker, None, outdated=False)
    return marker


def mark(marker: Path, reason: object, outdated: bool) -> None:
    """Snakemake passes over a newer input whose checksum it knows, so each reason must be a new one."""
    marker.parent.mkdir(parents=True, exist_ok=True)
    marker.write_text(json.dumps([reason, outdated]))
    if not outdated:
        os.utime(marker, (0, 0))


def review(folder: Path, files: Sequence[str], index: str | None = None) -> bool:
    """Whether the folder's record is of other files, or of another fingerprint of the index. Its marker follows.

    A file is read only if its size is the same and its stamp is not, and then only once.
    """
    marker, record = marker_of(folder), read_inputs(folder)
    if not record:
        return False
    stamps = [stamp_of(Path(path)) for path in files]
    reason = [record, stamps, index]
    with suppress(ValueError):
        earlier, outdated = json.loads(marker.read_bytes())
        if earlier == reason:
            return bool(outdated)
    outdated = index not in (None, record.get("index", {}).get("fingerprint")) or _differ(record, files, stamps)
    mark(marker, reason, outdated)
    return bool(outdated)


def digests(paths: Sequence[str | None]) -> list[str]:
    """Of small files, for a rule's parameters. A file by address has none."""
    return list(filter(None, (described(Path(path))["sha256"] for path in paths if path)))


def _differ(record: dict[str, Any], files: Sequence[str], stamps: list[list[int] | None]) -> bool:
    """A file by address, and one that a rule has yet to make, are left to Snakemake."""
    if len(files) != len(record["files"]):
        return True
    before = record.get("stamps", [None] * len(files))
    rows = zip(map(Path, files), record["files"], stamps, before, strict=True)
    doubtful = [(path, known) for path, known, stamp, earlier in rows if stamp and stamp != earlier]
    return any(path.stat().st_size != known["bytes"] for path, known in doubtful) or any(
        described(path)["sha256"] != known["sha256"] for path, known in doubtful
    )
