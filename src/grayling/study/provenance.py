"""What a study's results were made from: versions, options, and the checksums of the reference and the reads."""

import platform
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grayling import __version__
from grayling.store.index_header import fingerprint_of, read_header
from grayling.store.inputs import described, read_inputs, stamp_of, write_inputs

Record = dict[str, Any]

VERSION = 1
_PACKAGES = ["numpy", "pyarrow", "pysam", "snakemake"]


@contextmanager
def recording(path: Path | None, files: Sequence[tuple[str, Path]], more: Callable[[], Record]) -> Iterator[None]:
    """Take the files' checksums beside the work that reads them. If that succeeds, write them, with `more`."""
    if not path:
        yield
        return
    pool, stamps = ThreadPoolExecutor(1), [stamp_of(file) for _, file in files]
    try:
        parts = [(role, pool.submit(described, file)) for role, file in files]
        yield
        found = [{"role": role} | part.result() for role, part in parts]
        write_inputs(path, {"files": found, "stamps": stamps} | more())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def fingerprint(index: Path) -> Record:
    return {"fingerprint": fingerprint_of(read_header(index))}


def index_record(index: Path) -> Record:
    """A record in its folder may be left from an index that was since replaced."""
    own, stored = fingerprint(index), read_inputs(index) or {}
    return {"path": str(index), **own, "files": stored["files"] if own.items() <= stored.items() else None}


def provenance_of(folders: Mapping[str, Path], inputs: Path | None, sheet: Path | None) -> dict[str, Any]:
    """`inputs` has a folder for each sample, with its record. What was not recorded is None."""
    # Imported here, so that `quant` does not wait for them.
    from importlib import metadata

    from grayling.store import abundance
    from grayling.store.parquet import read_table

    references: list[dict[str, Any]] = []
    samples = {}
    for name, folder in folders.items():
        stored = read_table(folder / "abundance.parquet", "abundance", abundance.VERSION, [])[1]
        library, fit = stored["library"], stored["fit"]
        record = (read_inputs(inputs / name) if inputs else None) or {}
        reference = library["reference"] | {"index": record.get("index")}
        references += [reference] * (reference not in references)
        samples[name] = {
            "reference": references.index(reference),
            "files": record.get("files"),
            "align": {"release": record.get("release"), "device": library["device"], "options": library["options"]},
            "estimate": {"release": stored["release"], "device": fit["device"], "options": fit["options"]},
        }
    system = f"{platform.system()} {platform.machine()}"
    software = {"grayling": __version__, "python": platform.python_version(), "system": system}
    return {
        "format": "provenance",
        "version": VERSION,
        "software": software | {name: metadata.version(name) for name in _PACKAGES},
        "sheet": described(sheet) if sheet else None,
        "references": references,
        "samples": samples,
    }
