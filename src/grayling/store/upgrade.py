"""What earlier releases stored, brought to today's form as it is read.

A column that they lack is optional in today's files too, and so is its reader's concern.
"""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from grayling.errors import GraylingError

OLD_SKETCH = "variants.parquet"  # which release 0.2.0 left in a sample's folder

_ADDED: dict[str, dict[str, Any]] = {
    "abundance": {"release": "0.1.0", "reference_shares": {}},
    "evidence": {"chromosomes": []},
}


def refuse_newer(path: Path, version: int, newest: int) -> None:
    if version > newest:
        raise GraylingError(
            f"{path} has format version {version}, from a newer Grayling; this one reads up to {newest}. "
            "Upgrade Grayling, or make the file again."
        )


def table_header(header: dict[str, Any]) -> dict[str, Any]:
    """Of a Parquet file."""
    if "library" in header:
        header["library"].setdefault("learned", {})
    return _ADDED.get(header["format"], {}) | header


def index_header(header: dict[str, Any]) -> dict[str, Any]:
    """Version 1 has no exons, and knows nothing of genes but their names. Before 3, each seed had 8 bytes."""
    labels: dict[str, Any] = {"symbols": {}, "biotypes": {}, "left_out": {}, "references": []}
    return labels | {"seed_bytes": 8, "check_bits": 27} | header | {"sizes": {"exons": 0} | header["sizes"]}


def is_intact_without_seal(stored: dict[bytes, bytes], header: bytes) -> bool:
    """A copy that pyarrow made of a Parquet file of version 1 keeps only the checksum of its header."""
    return stored.get(b"grayling.crc32") == b"%d" % zlib.crc32(header)


def holds_sketch(evidence: Path) -> bool:
    """As the evidence of release 0.2.0 does."""
    import pyarrow as pa  # which the workflow does not have when it reads an index's header
    import pyarrow.parquet as pq

    with suppress(pa.ArrowException, OSError):
        return "site_place" in pq.read_schema(evidence).names
    return False
