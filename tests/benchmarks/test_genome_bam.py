import json
import re

import pysam
import pytest
from benchmarks.made_data import write_data
from genome_bam import agreement
from read_files import written
from workflow_runs import require, run

from grayling.evaluation.paper.splicing import Place, score_bam
from grayling.evaluation.paper.tables import read_rows, where


def bam_of(path, rows):
    lines = [
        f"{row // 2}\t{65 + 64 * (row % 2)}\tc\t{start + 1}\t0\t{cigar}\t*\t0\t0\t*\t*\tNH:i:{hits}\n"
        for row, (start, cigar, hits) in enumerate(rows)
    ]
    sam = written(path.with_suffix(".sam"), "".join(["@SQ\tSN:c\tLN:9999\n", *lines]).encode())
    path.write_bytes(pysam.view("-b", str(sam)))
    return path


def test_the_scores_are_those_worked_out_on_paper(tmp_path):
    truths = [(0, "10M"), (95, "5M50N5M"), (96, "4M50N6M"), (295, "5M50N5M"), (295, "5M50N5M"), (495, "5M50N5M")]
    found = [
        (900, "10M", 1),
        (95, "5M50N5M", 1),
        (97, "1S3M50N6M", 1),
        (295, "5M60N5M", 1),
        (295, "5M60N5M", 1),
        (0, "10M", 2),
    ]
    scores = score_bam(bam_of(tmp_path / "a.bam", found), [Place("c", *each) for each in truths], {("c", 500, 550)})
    assert scores == pytest.approx(
        {"bases": 2900 / 60, "novel_bases": 2900 / 40, "wrong": 20, "recall": 50, "precision": 50}
    )


def test_agreement_is_over_their_unique_reads(tmp_path):
    ours = bam_of(tmp_path / "ours.bam", [(2, "2S8M", 1), (50, "10M", 1), (50, "10M", 2), (50, "10M", 1)])
    theirs = bam_of(tmp_path / "theirs.bam", [(0, "10M", hits) for hits in (1, 1, 1, 2, 1)])
    assert agreement(ours, theirs) == {"same": 25, "other": 25, "several": 25, "unaligned": 25}


@pytest.mark.slow
def test_the_paper_scores_both_aligners_on_a_set(script, tmp_path):
    require("STAR", "salmon")
    script("make_set.py", "total", "set", "--data", write_data(tmp_path / "data"), "--pairs", 2000)
    (tmp_path / "genes.gtf").write_text(re.sub(r'.*"ENST1".*\n', "", (tmp_path / "set/annotation.gtf").read_text()))
    files = {"fastq_1": "set/reads_1.fq.gz", "fastq_2": "set/reads_2.fq.gz", "alignments": "set/alignments.parquet"}
    dataset = {"reference": {"genome": "set/genome.fa", "gtf": "genes.gtf"}, "replicates": [files], "peers": ["star"]}
    (tmp_path / "paper.yaml").write_text(json.dumps({"paper": {"datasets": {"partial": dataset}}}))
    run("grayling", "run", "paper.yaml", "--cores", 2, "paper", cwd=tmp_path)
    rows = read_rows(tmp_path / "results/paper/splicing.parquet")
    ours, stars = (
        {row["measure"]: row["percent"] for row in where(rows, method=method)}
        for method in ("Grayling full + BAM", "STAR + salmon")
    )
    # The 11 introns of ENST1 are new and have no motif. ENST2 gives 10 of them a known site, and so their exact place.
    assert ours["recall"] >= 100 * 10 / 11 and ours["precision"] >= 100 * 10 / 11
    assert ours["wrong"] == 0
    # Under 8% of the reads cross one of these introns, and a read that is cut there keeps its longer half.
    assert stars["bases"] > 96
    assert ours["bases"] > 99.5  # under 1% cross the eleventh
    assert 0 < stars["recall"] <= ours["recall"]
