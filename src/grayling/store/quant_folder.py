"""A sample's output folder. A new result replaces the earlier one as a whole, and other files in it stay."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from grayling.data.abundance import Abundance
from grayling.data.evidence import Evidence
from grayling.errors import GraylingError
from grayling.io.atomic import EARLIER, Claim, claiming_folder
from grayling.store.upgrade import OLD_SKETCH, holds_sketch
from grayling.threads import map_threads

# Every file that an estimate can have. The last two mark it as complete, so they leave first and arrive last.
_FILES = [
    "aux_info/bootstrap/bootstraps.gz",
    "aux_info/bootstrap/names.tsv.gz",
    "aux_info/meta_info.json",
    "libParams/flenDist.txt",
    "lib_format_counts.json",
    "cmd_info.json",
    OLD_SKETCH,  # which a new result takes away
    "explain.parquet",
    "genes.parquet",
    "quant.genes.sf",
    "abundance.parquet",
    "quant.sf",
]
_EVIDENCE = "evidence.parquet"
_SUBFOLDERS = ["aux_info/bootstrap", "aux_info", "libParams"]


@contextmanager
def claiming_quant_folder(folder: Path) -> Iterator[Claim]:
    with claiming_folder(folder, "quant.sf") as claim:
        for path in (folder / name for name in _SUBFOLDERS):
            if os.path.lexists(path) and not (path.is_dir() and os.access(path, os.W_OK | os.X_OK)):
                raise GraylingError(f"Cannot write the result to {folder}: {path} is not a writable folder.")
        for path in (folder / name for name in [_EVIDENCE, *_FILES]):
            if path.is_dir():
                raise GraylingError(f"{path} is a folder, but a file of the result goes there. Move it away.")
        yield claim


def write_quant_folder(folder: Path, abundance: Abundance) -> None:
    """Replace the estimate alone: evidence in the folder may be what it was made from, and loses only a sketch."""
    from grayling.store.evidence import read_evidence

    if holds_sketch(folder / _EVIDENCE):
        write_quant_run(folder, abundance, read_evidence(folder / _EVIDENCE))
    else:
        _replace(folder, _FILES, partial(_write, abundance, None, 1))


def write_quant_run(folder: Path, abundance: Abundance, evidence: Evidence | None = None, threads: int = 1) -> None:
    """Replace all that `quant` writes, so that no evidence of other reads stays beside the new estimate."""
    _replace(folder, [_EVIDENCE, *_FILES], partial(_write, abundance, evidence, threads))


def _write(abundance: Abundance, evidence: Evidence | None, threads: int, folder: Path) -> None:
    # Imported here, so that pyarrow takes no memory beside the index.
    from grayling.store.abundance import write_abundance, write_genes
    from grayling.store.evidence import write_evidence
    from grayling.store.explanation import write_explanation
    from grayling.store.salmon import write_salmon_files

    jobs = [partial(write_evidence, folder / _EVIDENCE, evidence)] if evidence else []
    jobs += (
        partial(write_abundance, folder / "abundance.parquet", abundance),
        partial(write_salmon_files, folder, abundance),
    )
    if abundance.genes:
        jobs.append(partial(write_genes, folder / "genes.parquet", abundance.genes))
    if abundance.sharing:
        jobs.append(partial(write_explanation, folder / "explain.parquet", abundance, abundance.sharing))
    map_threads(lambda job: job(), jobs, threads)


def _replace(folder: Path, names: list[str], write: Callable[[Path], None]) -> None:
    """Write every file into a hidden folder, then rename: the earlier files out, the new ones in.

    An error or Ctrl-C puts the earlier result back. After a kill during the renames, no quant.sf is in sight, and the
    earlier files that had left are in the hidden folder, which the next successful run removes.
    """
    with claiming_quant_folder(folder) as claim:
        try:
            _write_and_swap(folder, claim, names, write)
        except OSError as error:
            claim.confirm()
            raise GraylingError(f"Cannot write the result to {folder}: {error.strerror or error}.") from error
        finally:
            for place in _SUBFOLDERS:
                with suppress(OSError):
                    (folder / place).rmdir()  # only if it is empty


def _write_and_swap(folder: Path, claim: Claim, names: list[str], write: Callable[[Path], None]) -> None:
    new, earlier = claim.scratch / "new", claim.scratch / EARLIER
    moves: list[tuple[Path, Path]] = []
    try:
        new.mkdir()
        write(new)
        claim.confirm()
        plan = [(folder / name, earlier / name) for name in reversed(names) if (folder / name).exists()]
        plan += [(new / name, folder / name) for name in names if (new / name).exists()]
        for _, destination in plan:
            destination.parent.mkdir(parents=True, exist_ok=True)
        for source, destination in plan:
            moves.append((source, destination))
            source.replace(destination)
    except BaseException:
        for source, destination in reversed(moves):
            if not source.exists():
                destination.replace(source)
        raise
