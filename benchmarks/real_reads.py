"""Agreement with salmon on the data folder's real reads, where truth is unknown."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from script import new_parser, run, show

from grayling.paper.scores import read_estimates
from grayling.paper.tools import FULL, PEERS, Bench
from grayling.workflow.config import ReferenceFiles

AIRWAY = ["SRR1039508", "SRR1039509", "SRR1039512", "SRR1039513"]
# For each file of transcripts, the reads that lie beside it.
STUDIES = {
    "airway-chr1/gencode.v28.transcripts.1.1.10M.fa.gz": {
        sample: [f"{sample}_R{mate}.fastq.gz" for mate in (1, 2)] for sample in AIRWAY
    },
    "encode-chr19/Homo_sapiens.GRCh38.cdna.all.chr19_ERCC_phix.fa.gz": {
        "ENCSR653DFZ": [f"ENCSR653DFZ_rep1_chr19_10000reads_R{mate}.fastq.gz" for mate in (1, 2)],
        "ENCSR510QZW": ["rep1_ENCSR510QZW_chr19only_10000_reads.fastq.gz"],
    },
}


def agreement(data: Path, work: Path, threads: int = 2) -> Iterator[tuple[str, float, float]]:
    """For each sample: Grayling's assigned fragments over salmon's, and the correlation of log(1 + count)."""
    methods = [FULL, PEERS["salmon"]]
    for transcripts, samples in STUDIES.items():
        study = Path(transcripts).parent
        bench = Bench(work / study, ReferenceFiles(transcripts=[str(data / transcripts)]), threads)
        names = [each.name for each in bench.reference().transcripts]
        for method in methods:
            bench.index(method.tool)
        for sample, files in samples.items():
            runs = bench.quant_each(methods, [data / study / file for file in files])
            tables = [bench.table(method) for method, _, _ in runs]
            ours, theirs = (json.loads((table.parent / "aux_info/meta_info.json").read_text()) for table in tables)
            logs = np.log1p([read_estimates(table, names)[0] for table in tables])
            yield sample, ours["num_mapped"] / theirs["num_mapped"], np.corrcoef(logs)[0, 1]


def main() -> None:
    arguments = new_parser(__doc__, threads=True, data=True).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for sample, ratio, correlation in agreement(arguments.data, Path(scratch), arguments.threads):
            show(sample, assigned_over_salmon=ratio, correlation=correlation)


if __name__ == "__main__":
    run(main)
