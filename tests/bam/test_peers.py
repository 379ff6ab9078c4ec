"""BAM as RSEM and Bowtie 2 take and give it."""

import shutil
import subprocess

import numpy as np
import pytest
from read_files import fasta, written

from grayling.reference.read import read_reference

pytestmark = pytest.mark.slow


def peer(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return subprocess.run([program, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def mard(one, other):
    one, other = (np.where(counts >= 0.5, counts, 0) for counts in (one, other))
    return np.mean(abs(one - other) / np.maximum(one + other, 1e-9))


@pytest.mark.parametrize("paired", [True, False])
def test_rsem_gets_our_counts_from_our_bam(study, shared_data, tmp_path, paired):
    data = shared_data / "airway-chr1"
    reference = read_reference(list(data.glob("*.fa.gz")))
    airway = study.reindexed(tmp_path, {each.name: each.sequence.decode() for each in reference.transcripts})
    reads = ["-1", data / "SRR1039508_R1.fastq.gz", "-2", data / "SRR1039508_R2.fastq.gz"][: 4 if paired else 2]
    bam = tmp_path / "out.bam"
    ours = airway.run(tmp_path / "ours", *reads, "--evidence", "rsem", "--estimator", "em", "--write-bam", bam)
    assert "The input file is valid!" in peer("rsem-sam-validator", bam)

    peer("rsem-prepare-reference", tmp_path / "transcripts.fa", tmp_path / "reference")
    options = ["--alignments", "--estimate-rspd", "--no-bam-output", *["--paired-end"] * paired]
    peer("rsem-calculate-expression", *options, bam, tmp_path / "reference", tmp_path / "rsem")
    rows = [line.split("\t") for line in (tmp_path / "rsem.isoforms.results").read_text().splitlines()[1:]]
    theirs = {row[0]: float(row[4]) for row in rows}
    difference = mard(ours.abundance.counts, np.array([theirs[name] for name in airway.transcripts]))
    print(f"MARD to RSEM {difference:.3f}")
    assert difference < 0.02


@pytest.mark.parametrize("mode", ["--end-to-end", "--local"])
def test_bowtie_2s_alignments_give_nearly_the_counts_of_ours(plain, tmp_path, mode):
    transcripts = written(tmp_path / "t.fa", fasta((name, bases, "") for name, bases in plain.transcripts.items()))
    peer("bowtie2-build", transcripts, tmp_path / "bowtie")
    peer("bowtie2", mode, "-k", 50, "-X", 1000, "-x", tmp_path / "bowtie", *plain.reads, "-S", tmp_path / "out.sam")
    theirs = plain.run(tmp_path / "theirs", "--bam", tmp_path / "out.sam").abundance
    ours = plain.run(tmp_path / "ours", *plain.reads).abundance
    assert theirs.library.fragments == 3000
    assert abs(theirs.counts - ours.counts).sum() < 0.02 * ours.counts.sum()
