import hashlib
import re
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest
from benchmarks.made_data import (
    GENOME,
    ISOFORMS,
    read_bases,
    read_fasta,
    read_gzip,
    read_truth,
    reverse_complement,
    sequence,
    write_data,
    write_gzip,
)
from sets.data import read_human
from sets.rsem import donor_sources
from workflow_runs import require

# Of the first mates of `hard` at 5,000 pairs, from the script that made the sets behind the manual's figures.
HARD_DIGEST = "81d01ab40cdb97e8e575c2e829a7f2feae796b1037caa67727d54123f1767d1b"


@pytest.fixture
def data(tmp_path):
    return write_data(tmp_path / "data")


def aligned_bases(row):
    bases, place = "", row["start"]
    for size, kind in re.findall(r"(\d+)([MN])", row["cigar"]):
        bases += GENOME[row["chrom"]][place : place + int(size)] * (kind == "M")
        place += int(size)
    return bases


def test_rough_reads_are_the_genome_at_their_true_alignments(script, data, tmp_path):
    script("make_set.py", "total", "set", "--data", data, "--pairs", 1000)
    folder = tmp_path / "set"
    assert read_fasta(folder / "transcripts.fa") == {name: sequence(name) for name in ISOFORMS}
    truth = read_truth(folder / "truth.tsv")
    assert (sum(truth.values()), truth["ENST2"]) == (520, 0)
    reads = [read_bases(folder / f"reads_{mate}.fq.gz") for mate in (1, 2)]
    rows, mismatches = pq.read_table(folder / "alignments.parquet").to_pylist(), 0
    assert len(rows) == 2000
    for row in rows:
        read, true = reads[row["mate"] - 1][row["pair"]], aligned_bases(row)
        differences = [sum(map(str.__ne__, each, true)) for each in (read, reverse_complement(read))]
        mismatches += min(differences)
        if "N" in row["cigar"]:  # from a transcript, of which only those of gene A are on the plus strand
            on_plus = row["chrom"] == "chr20" and row["start"] < 20_000
            assert (differences[0] < differences[1]) == (on_plus == (row["mate"] == 2))
    assert 0 < mismatches / 200_000 < 0.003  # a variant in 900 bases, and an error in 10,000


def test_degraded_reads_crowd_the_three_prime_end(script, data, tmp_path):
    script("make_set.py", "degraded", "set", "--data", data, "--pairs", 1000, "--decay", 300)
    places = [sequence("ENST4").find(read[:25]) for read in read_bases(tmp_path / "set/reads_2.fq.gz")]
    places = [place for place in places if place >= 0]
    assert len(places) > 200 and np.median(places) > 0.75 * len(sequence("ENST4"))


def test_the_large_set_has_copies_with_bases_of_their_own_and_a_true_table(script, data, tmp_path):
    script("make_set.py", "large", "set", "--data", data, "--pairs", 1001, "--copies", 2)
    genome, transcripts = (read_fasta(tmp_path / f"set/{name}.fa") for name in ("genome", "transcripts"))
    assert list(genome) == ["m0-chr20", "m0-chrX", "m1-chr20", "m1-chrX"] and genome["m0-chrX"] == GENOME["chrX"]
    assert 0.4 < np.mean(np.equal(list(genome["m1-chrX"]), list(GENOME["chrX"]))) < 0.6
    assert len(transcripts) > 100 * len(ISOFORMS) and transcripts["m0-ENST4"] == sequence("ENST4")
    truth, reads = read_truth(tmp_path / "set/truth.tsv"), read_bases(tmp_path / "set/reads_2.fq.gz")
    assert len(reads) == 1001 and 650 < sum(truth.values()) < 750
    for copy in "m0", "m1":
        expressed = " ".join(transcripts[name] for name in truth if truth[name] and name.startswith(copy))
        found = sum(read[:25] in expressed or read[-25:] in expressed for read in reads)
        assert found >= 0.97 * sum(truth[name] for name in truth if name.startswith(copy))


def test_a_donor_has_15_percent_of_its_fragments_unspliced(data):
    sources = donor_sources(read_human(data), {name: each.tpm for name, each in ISOFORMS.items()}, seed=1)
    masses = {name: tpm * (len(bases) - 170) for name, (bases, tpm) in sources.items()}
    unspliced = {name for name in sources if name not in ISOFORMS}
    assert unspliced == {"unspliced-chr20-A", "unspliced-chr20-B", "unspliced-chrX-C"}
    assert sum(masses[name] for name in unspliced) / sum(masses.values()) == pytest.approx(0.15)
    donor, reference = sources["unspliced-chrX-C"].sequence.decode(), reverse_complement(GENOME["chrX"][5000:15_100])
    kept = np.mean([reference[start : start + 20] in donor for start in range(0, len(reference), 20)])
    assert 0.95 < kept < 1  # about 20 in 900 of the words hold a variant


@pytest.mark.parametrize(
    ("kind", "profile", "message"),
    [
        ("total", "other\t1", "expresses no transcript"),
        ("total", "ENST1\t-1", "line 2: the TPM '-1'"),
        ("hard", "ENST1\t1", "uneven.rsem-model is missing"),
    ],
)
def test_bad_data_leave_no_set(script, data, tmp_path, kind, profile, message):
    write_gzip(data / "chr20X/profile.tsv.gz", f"transcript\ttpm\n{profile}\n")
    result = script("make_set.py", kind, "set", "--data", data, check=False)
    assert result.returncode == 1 and message in result.stdout and "Traceback" not in result.stdout
    assert list(tmp_path.iterdir()) == [data]


def test_a_folder_that_exists_is_left_alone(script, data):
    assert "exists already" in script("make_set.py", "total", data, "--data", data, check=False).stdout
    assert sorted(path.name for path in data.iterdir()) == ["chr20X", "mouse"]


def test_side_by_side_scores_what_quant_wrote(script, data, tmp_path):
    script("make_set.py", "total", "set", "--data", data, "--pairs", 2000)
    *_, row = script("side_by_side.py", "set", "--peers").stdout.splitlines()
    _, *lines = (tmp_path / "set/runs/output/Grayling-full/quant.sf").read_text().splitlines()
    truth = read_truth(tmp_path / "set/truth.tsv")
    misplaced = sum(abs(float(count) - truth[name]) for name, *_, count in map(str.split, lines))
    figures = dict(cell.split("=") for cell in row.split("\t")[3:])
    assert float(figures["misplaced_percent"]) == pytest.approx(100 * misplaced / sum(truth.values()), rel=1e-3)


@pytest.mark.slow
def test_hard_is_the_set_behind_the_manual(script, shared_data, tmp_path):
    require("rsem-simulate-reads")
    script("make_set.py", "hard", "set", "--data", shared_data, "--pairs", 5000)
    fastq, sources = read_gzip(tmp_path / "set/reads_1.fq.gz"), (tmp_path / "set/sources.txt").read_text().split()
    named = Counter(["noise", *sources][int(name.split("_")[2])] for name in fastq.splitlines()[::4])
    truth = read_truth(tmp_path / "set/truth.tsv")
    assert truth == {name: named[name] for name in truth}
    assert hashlib.sha256(fastq.encode()).hexdigest() == HARD_DIGEST


@pytest.mark.slow
def test_the_study_is_made_and_scored_from_end_to_end(script, data, tmp_path):
    script("make_set.py", "study", "set", "--data", data, "--pairs", 2000)
    rows = [
        line.split("\t") for line in re.findall(r"^set\t.*", script("differences.py", "set", "--peers").stdout, re.M)
    ]
    assert [row[1:3] for row in rows if row[3] == "genes"] == [
        [f"Grayling, {way}", group] for way in ("together", "each alone") for group in ("treated", "batch")
    ]
    assert len(list(tmp_path.glob("set/*/reads_2.fq.gz"))) == 12
