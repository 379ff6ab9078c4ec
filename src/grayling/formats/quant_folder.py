"""A sample's output folder. A new result replaces the earlier one as a whole, and other files in it stay."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from grayling.abundance import Abundance
from grayling.errors import GraylingError
from grayling.evidence import Evidence
from grayling.formats.abundance import write_abundance, write_genes
from grayling.formats.evidence import write_evidence
from grayling.formats.salmon import write_salmon_files

# Every file that an estimate can have. The last two mark it as complete, so they leave first and arrive last.
_FILES = [
    "aux_info/bootstrap/bootstraps.gz",
    "aux_info/bootstrap/names.tsv.gz",
    "aux_info/meta_info.json",
    "libParams/flenDist.txt",
    "lib_format_counts.json",
    "cmd_info.json",
    "genes.parquet",
    "quant.genes.sf",
    "abundance.parquet",
    "quant.sf",
]
_EVIDENCE = "evidence.parquet"
_PREFIX, _SUFFIX = ".grayling-result.", ".partial"


def write_quant_folder(folder: Path, abundance: Abundance) -> None:
    """Replace the estimate alone: evidence in the folder may be what it was made from."""
    _replace(folder, _FILES, abundance, None)


def write_quant_run(folder: Path, abundance: Abundance, evidence: Evidence | None = None) -> None:
    """Replace all that `quant` writes, so that no evidence of other reads stays beside the new estimate."""
    _replace(folder, [_EVIDENCE, *_FILES], abundance, evidence)


def _replace(folder: Path, names: list[str], abundance: Abundance, evidence: Evidence | None) -> None:
    """Write every file into a hidden folder, then rename: the earlier files out, the new ones in.

    An error or Ctrl-C puts the earlier result back. After a kill during the renames, no quant.sf is in sight, and the
    earlier files that had left are in the hidden folder, which the next successful run removes.
    """
    existed = folder.exists()
    for name in names:
        if (folder / name).is_dir():
            raise GraylingError(f"{folder / name} is a folder, but a file of the result goes there. Move it away.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _write_and_swap(folder, names, abundance, evidence)
    except OSError as error:
        raise GraylingError(f"Cannot write the result to {folder}: {error.strerror or error}.") from error
    finally:
        for place in ["aux_info/bootstrap", "aux_info", "libParams", *([] if existed else ["."])]:
            with suppress(OSError):
                (folder / place).rmdir()  # only if it is empty
    for leftover in folder.glob(f"{_PREFIX}*{_SUFFIX}"):
        shutil.rmtree(leftover, ignore_errors=True)


def _write_and_swap(folder: Path, names: list[str], abundance: Abundance, evidence: Evidence | None) -> None:
    scratch = Path(tempfile.mkdtemp(_SUFFIX, _PREFIX, folder))
    new, earlier = scratch / "new", scratch / "earlier"
    moves: list[tuple[Path, Path]] = []
    try:
        if evidence:
            write_evidence(new / _EVIDENCE, evidence)
        write_abundance(new / "abundance.parquet", abundance)
        if abundance.genes:
            write_genes(new / "genes.parquet", abundance.genes)
        write_salmon_files(new, abundance)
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
        shutil.rmtree(scratch, ignore_errors=True)
        raise
