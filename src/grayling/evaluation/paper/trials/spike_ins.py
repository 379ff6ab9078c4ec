"""The real libraries of Lexogen's SIRV spike-ins, from the files in which they were published."""

import shutil
from collections.abc import Mapping
from http.client import HTTPException
from itertools import combinations
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pysam

from grayling.data.arrays import Floats
from grayling.errors import GraylingError
from grayling.evaluation.paper import tools
from grayling.evaluation.paper.jobs import Trial, installed, notes_on
from grayling.evaluation.paper.scores import read_estimates
from grayling.evaluation.paper.tables import Row, column, grouped
from grayling.io.atomic import replacing
from grayling.io.table import read_table
from grayling.reference.annotation import read_annotation, write_gtf
from grayling.workflow.config import ReferenceFiles

LIBRARIES = [f"mix{mix}_{number}" for mix in (1, 2, 3) for number in range(1, 5 if mix == 1 else 6)]
_BALTICA = "https://raw.githubusercontent.com/dieterich-lab/Baltica"
_READS = f"{_BALTICA}/e2648cf0c305d46e731d0b93010d054c8d6aa431/data"
_TERA_SEQ = "https://raw.githubusercontent.com/mourelatos-lab/TERA-Seq_manuscript"
ADDRESSES = {
    "genome.fa": f"{_READS}/SIRV.fa",
    "annotation.gtf": f"{_BALTICA}/7043cf72642c24fc6574d113244add41fc3aed02/data/SIRV.gtf",
    "isoforms.tsv": f"{_TERA_SEQ}/32228060af6beec1373431937fb922aee739b880/sirv/data/SIRV-annot.tsv",
    **{f"{name}.bam": f"{_READS}/{name}.bam" for name in LIBRARIES},
}
_FAULT = "not-fetched.txt"
_PATIENCE = 30  # seconds

# The table's columns that mark the isoforms of each annotation: those in the mixes, and Lexogen's insufficient set.
ANNOTATIONS = {"right": ["c"], "under": ["c", "i"]}
_MIXES = {"mix1": "E0", "mix2": "E1", "mix3": "E2"}  # as the libraries' junctions show
LEAST = 1 / 64  # of its truth, which any isoform counts as


def fetch(folder: Path, addresses: Mapping[str, str] = ADDRESSES) -> None:
    """With no network the rest of the study must still run, so a failure is left in the folder for the figure."""
    for name, address in addresses.items():
        try:
            with urlopen(address, timeout=_PATIENCE) as source, replacing(folder / name) as scratch:
                scratch.write_bytes(source.read())
        except (OSError, HTTPException, GraylingError) as error:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            (folder / _FAULT).write_text(f"{name} could not be fetched ({error}). Delete {folder} to try again.")
            return


def score(trial: Trial, scratch: Path, threads: int) -> tuple[list[Row], list[str]]:
    folder = Path(str(trial.folder))
    if (folder / _FAULT).exists():
        return [], [(folder / _FAULT).read_text()]
    gtf = write_annotation(folder, "right", scratch / "right.gtf")
    files = ReferenceFiles.model_validate({"genome": str(folder / "genome.fa"), "gtf": str(gtf)})
    bench = tools.Bench(scratch, files, threads)
    names = [each.name for each in bench.reference().transcripts]
    methods = tools.LEVELS + [tools.PEERS[peer] for peer in installed(trial.peers)]
    for tool in dict.fromkeys(method.tool for method in methods):
        bench.index(tool)
    tpm: dict[str, dict[str, Floats]] = {method.name: {} for method in methods}
    for library in LIBRARIES:
        for method, _, _ in bench.quant_each(methods, write_reads(folder / f"{library}.bam", scratch)):
            tpm[method.name][library] = read_estimates(bench.table(method), names)[1]
    rows = [{"method": method, **row} for method, own in tpm.items() for row in levels(folder, names, own)]
    return rows, notes_on(trial.peers)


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


def levels(folder: Path, names: list[str], tpm: dict[str, Floats]) -> list[Row]:
    """Each isoform's true and estimated share of the molecules, in each library."""
    table = read_table(folder / "isoforms.tsv", ["transcript_id", *_MIXES.values()])
    known = {cells["transcript_id"]: cells for _, cells in table.rows}
    rows = []
    for library, found in tpm.items():
        mix = _MIXES[library.partition("_")[0]]
        true = np.array([float(known[name][mix]) for name in names])
        rows += [
            {"library": library, "mix": mix, "transcript": name, "true": share, "estimated": estimate}
            for name, share, estimate in zip(names, (true / true.sum()).tolist(), (found / 1e6).tolist(), strict=True)
        ]
    return rows


def errors(rows: list[Row]) -> dict[str, float]:
    """Of one method's `levels`, in log2: the mean error of isoforms' levels, that of their changes between mixes, and
    the median standard deviation between a mix's libraries."""
    ratios = [
        np.array([np.divide(column(own, "estimated"), column(own, "true")) for own in grouped(mix, "library").values()])
        for mix in grouped(rows, "mix").values()
    ]
    logs = [np.log2(np.maximum(each, LEAST)) for each in ratios]
    means = [np.log2(np.maximum(each.mean(axis=0), LEAST)) for each in ratios]
    folds = np.array([second - first for first, second in combinations(means, 2)])
    return {
        "level": float(np.abs(np.concatenate(logs)).mean()),
        "fold": float(np.abs(folds - np.median(folds)).mean()),
        "replicate": float(np.median([each.std(axis=0, ddof=1) for each in logs])),
    }
