"""A set's folder: a reference, two files of reads and the truth. The tools' indexes and output go into runs/."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from grayling.errors import GraylingError
from grayling.evaluation.paper.tools import Bench
from grayling.reference.annotation import Isoform
from grayling.reference.fasta import MAX_SEQUENCE_LENGTH, write_fasta
from grayling.reference.records import Transcript
from grayling.workflow.config import ReferenceFiles

_GZIP_LEVEL = 4  # it bears on the time that a tool takes to inflate the reads


def reads_of(folder: Path) -> list[Path]:
    return [folder / "reads_1.fq.gz", folder / "reads_2.fq.gz"]


def bench_of(folder: Path, threads: int) -> Bench:
    """Every tool gets the set's genome, if it has one."""
    if not (folder / "transcripts.fa").is_file():
        raise GraylingError(f"{folder} is not a set: it has no transcripts.fa. benchmarks/make_set.py makes one.")
    files = {"transcripts": "transcripts.fa", "tx2gene": "tx2gene.tsv"}
    if (folder / "genome.fa").exists():
        files = {"transcripts": "transcripts.fa", "genome": "genome.fa", "gtf": "annotation.gtf"}
    reference = ReferenceFiles.model_validate({key: str(folder / name) for key, name in files.items()})
    return Bench(folder / "runs", reference, threads)


def create_reads(path: Path) -> BinaryIO:
    return xopen(path, "wb", compresslevel=_GZIP_LEVEL)


def write_sequences(path: Path, sequences: Iterable[tuple[str, bytes]]) -> None:
    """FASTA with each sequence on one line."""
    write_fasta(path, sequences, width=MAX_SEQUENCE_LENGTH)


def write_tsv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))


def write_exons(path: Path, isoforms: Iterable[Isoform], source: str = "ensembl") -> None:
    rows = []
    for isoform in isoforms:
        strand, names = "-" if isoform.reverse else "+", f'gene_id "{isoform.gene}"; transcript_id "{isoform.name}";'
        rows += [
            (isoform.chromosome, source, "exon", start + 1, end, ".", strand, ".", names)
            for start, end in isoform.exons()
        ]
    write_tsv(path, rows)


def write_transcripts(folder: Path, transcripts: Sequence[Transcript]) -> None:
    write_sequences(folder / "transcripts.fa", [(each.name, each.sequence) for each in transcripts])
    write_tsv(folder / "tx2gene.tsv", [(each.name, each.gene) for each in transcripts])


def write_truth(path: Path, transcripts: Sequence[Transcript], **columns: Iterable[float]) -> None:
    rows = zip(transcripts, *columns.values(), strict=True)
    write_tsv(path, [("transcript", "gene", *columns), *((each.name, each.gene, *values) for each, *values in rows)])
