"""The peer rigel, which takes unspliced RNA and DNA off the counts as Grayling does, but starts from a genome BAM.

It is given Grayling's, so both judge the same alignments. Its cost is that of collating that file and counting.
"""

import csv
import sys
from pathlib import Path

import pysam
from sets.folder import write_tsv

from grayling.errors import GraylingError
from grayling.evaluation.paper import star
from grayling.evaluation.paper.tools import WITH_BAM, Bench, Cost, Method, timed

RIGEL = Method("rigel", "rigel")
_COLLATE = "import pysam, sys; pysam.collate('-o', sys.argv[2], sys.argv[1])"


def index(bench: Bench) -> Cost:
    if not (bench.files.genome and bench.files.gtf):
        raise GraylingError(f"rigel needs a genome and a GTF, which the set of {bench.folder} lacks.")
    genome, genes = star.write_genome(bench.reference(), folder := bench.folder / RIGEL.tool)
    pysam.faidx(str(genome))
    options = "--no-mappability", "--collapse-duplicate-transcripts"
    return timed(["rigel", "index", "--fasta", genome, "--gtf", genes, *options, "-o", folder])


def quant(bench: Bench, reads: list[Path]) -> Cost:
    """Leaves its counts in salmon's layout, as `bench.table(RIGEL)`."""
    bench.quant(WITH_BAM, reads)
    (output := bench.table(RIGEL).parent).mkdir(exist_ok=True)
    inputs = "--bam", output / "collated.bam", "--index", bench.folder / RIGEL.tool
    costs = [
        timed([sys.executable, "-c", _COLLATE, bench.bam(WITH_BAM), output / "collated.bam"]),
        timed(["rigel", "quant", *inputs, "--seed", 1, "--threads", bench.threads, "--tsv", "-o", output]),
    ]
    with (output / "quant.tsv").open() as table:
        rows = [(row["transcript_id"], row["count"], row["tpm"]) for row in csv.DictReader(table, delimiter="\t")]
    names = {each.name for each in bench.reference().transcripts}  # it adds transcripts for unspliced RNA
    write_tsv(bench.table(RIGEL), [("Name", "NumReads", "TPM"), *(row for row in rows if row[0] in names)])
    return Cost.of_all(costs)
