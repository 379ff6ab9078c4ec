"""The real libraries of Lexogen's SIRV spike-ins, from the files in which they were published."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pysam

from grayling.data.arrays import Floats
from grayling.io.table import read_table
from grayling.reference.annotation import read_annotation, write_gtf

# The table's columns that mark the isoforms of each annotation: those in the mixes, and Lexogen's insufficient set.
ANNOTATIONS = {"right": ["c"], "under": ["c", "i"]}
_MIXES = {"mix1": "E0", "mix2": "E1", "mix3": "E2"}  # as the libraries' junctions show
_LEAST = 1 / 64  # of its truth, which any isoform counts as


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


def errors(folder: Path, names: list[str], tpm: dict[str, Floats]) -> dict[str, float]:
    """In log2: the mean error of isoforms' levels, that of their changes between mixes, and the median standard
    deviation between a mix's libraries."""
    table = read_table(folder / "isoforms.tsv", ["transcript_id", *_MIXES.values()])
    known = {cells["transcript_id"]: cells for _, cells in table.rows}
    ratios = []
    for mix, column in _MIXES.items():
        true = np.array([float(known[name][column]) for name in names])
        ratios.append(np.array([each / 1e6 for name, each in tpm.items() if name.startswith(mix)]) * true.sum() / true)
    logs = [np.log2(np.maximum(each, _LEAST)) for each in ratios]
    means = [np.log2(np.maximum(each.mean(axis=0), _LEAST)) for each in ratios]
    folds = np.array([second - first for first, second in combinations(means, 2)])
    return {
        "level": float(np.abs(np.concatenate(logs)).mean()),
        "fold": float(np.abs(folds - np.median(folds)).mean()),
        "replicate": float(np.median([each.std(axis=0, ddof=1) for each in logs])),
    }
