"""The data folder, which benchmarks/Snakefile fills."""

import math
import tarfile
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from grayling.errors import GraylingError
from grayling.io.table import read_table
from grayling.reference.annotation import Isoform, read_annotation
from grayling.reference.fasta import read_fasta
from grayling.reference.genome import place_isoforms, spliced_sequence
from grayling.reference.records import Transcript

# Ensembl 82's transcripts, as RSEM's authors named them. Debian's `rsem` installs it.
MOUSE_ARCHIVE = Path("/usr/share/doc/rsem/examples/mouse_ref_building_from_transcripts.tar.gz")


@dataclass(frozen=True)
class Annotated:
    """A genome and the isoforms on it."""

    genome: dict[str, bytes]
    isoforms: list[Isoform]

    def transcripts(self) -> list[Transcript]:
        return [
            Transcript(isoform.name, isoform.gene, None, spliced_sequence(isoform, self.genome))
            for isoform in self.isoforms
        ]


def read_human(data: Path) -> Annotated:
    """Chromosome 20 and the start of X."""
    folder = data / "chr20X"
    genome = {name: bases for each in ("chr20", "chrX") for name, _, bases in read_fasta(folder / f"{each}.fa.gz")}
    gtf = folder / "annotation.gtf.gz"
    return Annotated(genome, place_isoforms(read_annotation(gtf).isoforms, genome, gtf, folder)[0])


def read_mouse(archive: Path) -> list[Transcript]:
    with tempfile.TemporaryDirectory() as scratch:
        fasta, mapping = Path(scratch, "mouse_ref.fa"), Path(scratch, "mouse_ref_mapping.txt")
        try:
            with tarfile.open(archive) as files:
                for path in fasta, mapping:
                    files.extract(path.name, scratch, filter="data")
        except (tarfile.TarError, KeyError, EOFError) as error:
            raise GraylingError(f"{archive} is not a whole archive of {fasta.name} and {mapping.name}.") from error
        genes = {name: gene for gene, name in map(str.split, mapping.read_text().splitlines())}
        return [Transcript(name, genes[name], None, bases) for name, _, bases in read_fasta(fasta)]


def read_profile(path: Path, names: list[str]) -> dict[str, float]:
    """The TPM of each of `names`. One that is not listed has 0."""
    levels: dict[str, float] = defaultdict(float)
    for line, cells in read_table(path, ["transcript", "tpm"]).rows:
        try:
            level = float(cells["tpm"])
        except ValueError:
            level = math.nan
        if not 0 <= level < math.inf:
            raise GraylingError(f"{path}, line {line}: the TPM {cells['tpm']!r} is not a number from 0 up.")
        levels[cells["transcript"]] = level
    if not any(levels[name] for name in names):
        raise GraylingError(f"{path} expresses no transcript of the reference, whose names look like {names[0]}.")
    return {name: levels[name] for name in names}
