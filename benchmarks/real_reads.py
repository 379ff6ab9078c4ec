"""Agreement with salmon on the data folder's real reads, where truth is unknown."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from script import new_parser, run, show
from terms import variants

from grayling.evaluation.paper.scores import read_estimates
from grayling.evaluation.paper.tools import FULL, PEERS, Bench, Method
from grayling.reads import lanes_of
from grayling.store.index import open_index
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


# By default salmon counts every lone mate, even one that fits poorly.
PAIRS_ONLY = Method("salmon, pairs only", "salmon", ("--discardOrphansQuasi",))


def agreement(data: Path, work: Path, threads: int = 2) -> Iterator[tuple[str, dict[str, float]]]:
    """For each sample: Grayling's assigned fragments over salmon's, and correlations of log(1 + count).

    salmon corrects no bias here, and a correction tips the choice between isoforms that the reads cannot tell apart.
    So `plain` is Grayling without its term for coverage.
    """
    methods = [FULL, PEERS["salmon"], PAIRS_ONLY]
    for transcripts, samples in STUDIES.items():
        study = Path(transcripts).parent
        bench = Bench(work / study, ReferenceFiles(transcripts=[str(data / transcripts)]), threads)
        names = [each.name for each in bench.reference().transcripts]
        for tool in "grayling", "salmon":
            bench.index(tool)
        for sample, files in samples.items():
            runs = bench.quant_each(methods, reads := [data / study / file for file in files])
            tables = [bench.table(method) for method, _, _ in runs]
            ours, theirs, _ = (json.loads((table.parent / "aux_info/meta_info.json").read_text()) for table in tables)
            (lane,) = lanes_of(reads[:1], reads[1:], interleaved=False)
            ((_, plain),) = variants(open_index(bench.folder / "grayling"), lane, threads, "without coverage")
            correlations = np.corrcoef(np.log1p([*(read_estimates(table, names)[0] for table in tables), plain.counts]))
            figures = {
                "assigned_over_salmon": ours["num_mapped"] / theirs["num_mapped"],
                "with_salmon": correlations[0, 1],
                "with_pairs_only": correlations[0, 2],
                "plain_with_pairs_only": correlations[3, 2],
                "salmon_with_pairs_only": correlations[1, 2],
            }
            yield sample, figures


def main() -> None:
    arguments = new_parser(__doc__, threads=True, data=True).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for sample, figures in agreement(arguments.data, Path(scratch), arguments.threads):
            show(sample, **figures)


if __name__ == "__main__":
    run(main)
