"""Agreement with salmon on the real reads in ../shared/data, where truth is unknown."""

import argparse
import csv
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import GRAYLING, SHARED, quant, show, timed

from grayling.options import DEFAULT_FRAGMENT_MEAN, DEFAULT_FRAGMENT_SD

# For each folder: its transcripts, and each sample's reads.
STUDIES = {
    "airway-chr1": ("*.fa.gz", {f"SRR10395{run}": f"SRR10395{run}_R?.fastq.gz" for run in ("08", "09", "12", "13")}),
    "encode-chr19": ("*.fa.gz", {"ENCSR653DFZ": "ENCSR653DFZ*", "ENCSR510QZW": "*ENCSR510QZW*"}),
}
# Single reads need an assumed fragment length, and both tools get the same one.
SAME_FRAGMENTS = ["--fldMean", DEFAULT_FRAGMENT_MEAN, "--fldSD", DEFAULT_FRAGMENT_SD]


def result(folder: Path) -> tuple[int, dict[str, float]]:
    with (folder / "quant.sf").open() as file:
        counts = {row["Name"].split("|")[0]: float(row["NumReads"]) for row in csv.DictReader(file, delimiter="\t")}
    return json.loads((folder / "aux_info/meta_info.json").read_text())["num_mapped"], counts


def agreement(data: Path, work: Path, threads: int = 2) -> Iterator[tuple[str, float, float]]:
    """For each sample: Grayling's assigned fragments over salmon's, and the correlation of log(1 + count)."""
    salmon = ["salmon", "--no-version-check"]
    for study, (pattern, samples) in STUDIES.items():
        (transcripts,) = (data / study).glob(pattern)
        timed(*GRAYLING, "index", transcripts, "-o", work / "index", "-t", threads)
        timed(*salmon, "index", "-t", transcripts, "-i", work / study, "--keepDuplicates", "-p", threads)
        for sample, files in samples.items():
            reads = sorted((data / study).glob(files))
            quant(work / "index", reads, work / "grayling", threads)
            mates = ["-1", reads[0], "-2", reads[1]] if len(reads) == 2 else ["-r", *reads, *SAME_FRAGMENTS]
            timed(*salmon, "quant", "-i", work / study, "-l", "A", *mates, "-o", work / "salmon", "-p", threads)
            (assigned, ours), (mapped, theirs) = result(work / "grayling"), result(work / "salmon")
            logs = np.log1p([[ours[name], theirs[name]] for name in theirs])
            yield sample, assigned / mapped, np.corrcoef(logs.T)[0, 1]


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for sample, ratio, correlation in agreement(SHARED / "data", Path(scratch)):
            show(sample, assigned_over_salmon=ratio, correlation=correlation)
