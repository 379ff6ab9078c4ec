"""inputs.json: the files that a command read, with their checksums. It outlives them, for the study's provenance."""

import hashlib
import json
from pathlib import Path
from typing import Any

from grayling import __version__
from grayling.errors import GraylingError
from grayling.io.atomic import replacing
from grayling.store.upgrade import refuse_newer

VERSION = 1
FILE_NAME = "inputs.json"


def described(path: Path) -> dict[str, Any]:
    """A pipe can be read only once, so it has neither size nor checksum."""
    if not path.is_file():
        return {"path": str(path), "bytes": None, "sha256": None}
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return {"path": str(path), "bytes": path.stat().st_size, "sha256": digest}


def stamp_of(path: Path) -> list[int] | None:
    """What changes when a file is written or replaced, whatever date it is given. None unless it is a file."""
    if not path.is_file():
        return None
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def write_inputs(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as scratch:
        header = {"format": "inputs", "version": VERSION, "release": __version__}
        scratch.write_text(json.dumps(header | content, indent=2) + "\n")


def read_inputs(folder: Path) -> dict[str, Any] | None:
    """None if the folder has no such record."""
    path = folder / FILE_NAME
    if not path.exists():
        return None
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        kind, version = record.pop("format"), record.pop("version")
        if kind != "inputs" or not isinstance(record["files"], list):
            raise ValueError(kind)
        refuse_newer(path, version, VERSION)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise GraylingError(f"{path} is damaged, or is not Grayling's record of inputs. Remove it.") from None
    return record
