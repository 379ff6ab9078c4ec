"""Changes to the input that must not change the result."""

import gzip
import random
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from read_files import fasta, fastq, interleave, written
from whole_runs import COMMAND, flipped

from grayling.align import align_reads
from grayling.align.aligner import CpuAligner
from grayling.options import AlignOptions
from grayling.reads import Lane
from grayling.store.evidence import write_evidence
from grayling.store.index import open_index

FEW = settings(max_examples=6)
SEEDS = st.integers(0, 2**32)


def test_untidy_files(study, clean, tmp_path):
    lower = [read._replace(sequence=read.sequence.lower()) for read in study.first]
    rna = [read._replace(sequence=read.sequence.replace("T", "U")) for read in study.second]
    first = written(tmp_path / "it's 1.fq", fastq(lower, " comment", width=40).replace(b"\n", b"\r\n") + b"\r\n")
    second = written(tmp_path / '"2".fq', gzip.compress(fastq(rna[:7])) + gzip.compress(fastq(rna[7:])))
    assert study.run(tmp_path / "result", "-1", first, "-2", second).table == clean.table


def test_interleaved_from_standard_input(study, clean, tmp_path):
    command = [*COMMAND, "quant", "-i", study.index, "-1", "/dev/stdin", "--interleaved", "-o", tmp_path]
    subprocess.run(command, input=gzip.compress(fastq(interleave(study.first, study.second))), check=True)
    assert (tmp_path / "quant.sf").read_bytes() == clean.table


def test_every_ambiguity_code_counts_as_n(study, tmp_path):
    def with_letters(letters):
        generator = random.Random(0)
        return [r._replace(sequence=r.sequence[:9] + generator.choice(letters) + r.sequence[10:]) for r in study.first]

    unknown = study.quantify(tmp_path, [with_letters("N"), study.second])
    assert unknown.outcomes["assigned"] > 2800
    assert study.quantify(tmp_path, [with_letters("RYKMSWBDHVn."), study.second]).table == unknown.table


def test_fasta_equals_fastq_at_quality_30(study, tmp_path):
    mates = [[read._replace(quality="?" * 75) for read in reads] for reads in (study.first, study.second)]
    first, second = (written(tmp_path / f"{number}.fa", fasta(mates[number], width=60)) for number in (0, 1))
    assert study.run(tmp_path / "fasta", "-1", first, "-2", second).table == study.quantify(tmp_path, mates).table


def test_auto_equals_the_named_strandedness_though_the_first_reads_say_otherwise(study, tmp_path):
    mates = [study.second[:400] + study.first[400:], study.first[:400] + study.second[400:]]
    detected = study.quantify(tmp_path, mates)
    assert detected.abundance.library.strandedness == "reverse"
    assert detected.abundance.library.learned.strand_leak == pytest.approx(400 / 3000, abs=0.03)
    named = study.quantify(tmp_path, mates, "--strandedness", "reverse")
    assert (detected.table, detected.abundance.library) == (named.table, named.abundance.library)


@FEW
@given(seed=SEEDS, cut=st.integers(0, 3000))
def test_read_order_and_lanes(study, clean, tmp_path_factory, seed, cut):
    folder = tmp_path_factory.mktemp("order")
    order = np.random.default_rng(seed).permutation(len(study.first))
    arguments = []
    for lane, rows in enumerate((order[:cut], order[cut:])):
        for mate, reads in enumerate((study.first, study.second), 1):
            arguments += [f"-{mate}", written(folder / f"{lane}_{mate}.fq", fastq(reads[row] for row in rows))]
    assert study.run(folder / "result", *arguments).table == clean.table


@pytest.mark.parametrize("level", ["pseudo", "rsem", "full"])
def test_swapping_all_mates_only_turns_the_strandedness(study, tmp_path, level):
    given_order = study.quantify(tmp_path, [study.first, study.second], "--evidence", level)
    swapped = study.quantify(tmp_path, [study.second, study.first], "--evidence", level)
    assert swapped.abundance.library.strandedness == "forward"
    assert (swapped.table, swapped.outcomes) == (given_order.table, given_order.outcomes)


@FEW
@given(seed=SEEDS)
def test_swapping_some_mates_of_an_unstranded_run(study, tmp_path_factory, seed):
    folder = tmp_path_factory.mktemp("swap")
    generator = random.Random(seed)
    pairs = [generator.sample(pair, 2) for pair in zip(study.first, study.second, strict=True)]
    expected = study.quantify(folder, [study.first, study.second], "--strandedness", "unstranded")
    assert study.quantify(folder, zip(*pairs, strict=True)).table == expected.table


@FEW
@given(seed=SEEDS)
def test_reverse_complements_of_single_reads_fit_the_same_transcripts(study, tmp_path_factory, seed):
    """Only `pseudo` can be blind to this: in the other models a read's direction tells where its fragment lies."""
    folder = tmp_path_factory.mktemp("flip")
    generator = random.Random(seed)
    reads = [flipped(read) if generator.random() < 0.5 else read for read in study.first]
    options = ("--evidence", "pseudo", "--strandedness", "unstranded")
    assert study.quantify(folder, [reads], *options).table == study.quantify(folder, [study.first], *options).table


@FEW
@given(batch_size=st.integers(1, 3001), threads=st.integers(1, 3))
def test_batch_boundaries_and_threads(study, clean, tmp_path_factory, batch_size, threads):
    path = tmp_path_factory.mktemp("batches") / "evidence.parquet"
    lanes = [Lane(*study.reads[1::2])]
    aligner = CpuAligner(threads, batch_size)
    write_evidence(path, align_reads(open_index(study.index), lanes, AlignOptions(), threads, aligner))
    assert path.read_bytes() == (study.folder / "clean" / "evidence.parquet").read_bytes()
