"""The real libraries of Lexogen's SIRV spike-ins, from the files in which they were published."""

from pathlib import Path

import pysam

from grayling.io.table import read_table
from grayling.reference.annotation import read_annotation, write_gtf

# The table's columns that mark the isoforms of each annotation: those in the mixes, and Lexogen's insufficient set.
ANNOTATIONS = {"right": ["c"], "under": ["c", "i"]}


def write_annotation(folder: Path, kind: str, output: Path) -> Path:
    rows = read_table(folder / "isoforms.tsv", ["transcript_id", *ANNOTATIONS[kind]]).rows
    names = {cells["transcript_id"] for _, cells in rows if all(cells[mark] == "1" for mark in ANNOTATIONS[kind])}
    write_gtf(output, [each for each in read_annotation(folder / "annotation.gtf").isoforms if each.name in names])
    return output


def write_reads(bam: Path, scratch: Path) -> list[Path]:
    """Its whole pairs."""
    collated, *mates = (scratch / f"{bam.stem}{suffix}" for suffix in (".bam", "_1.fq", "_2.fq"))
    pysam.collate("-u", "-o", str(collated), str(bam))
    pysam.fastq("-n", "-1", str(mates[0]), "-2", str(mates[1]), "-0", "/dev/null", "-s", "/dev/null", str(collated))
    return mates
