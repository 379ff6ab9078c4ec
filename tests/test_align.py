"""What the align stage learns from simulated libraries, and what its result must not depend on."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from grayling.align import align_reads
from grayling.align.aligner import CpuAligner
from grayling.estimate import estimate
from grayling.options import AlignOptions, EstimateOptions
from grayling.place import survey
from grayling.reads import Lane
from grayling.reference.indexing import make_index
from grayling.simulate import Protocol, draw_expression, simulate_reference, write_library
from grayling.store.evidence import write_evidence
from grayling.store.index import write_index


class Study:
    def __init__(self, folder):
        self.folder = folder
        self.reference, _ = simulate_reference(120, 1)
        self.shares = draw_expression(self.reference, "sparse", 1)
        self.index = make_index(replace(self.reference, chromosomes=dict(self.reference.chromosomes)))
        self.libraries = {}

    def library(self, protocol):
        if protocol not in self.libraries:
            paths = [self.folder / f"{len(self.libraries)}_{mate}.fq" for mate in range(1 + protocol.paired)]
            truth = write_library(paths, self.reference, self.shares, protocol, 1)
            self.libraries[protocol] = [Lane(*paths)], truth[: len(self.reference.transcripts)]
        return self.libraries[protocol]

    def evidence(self, protocol, **options):
        return align_reads(self.index, self.library(protocol)[0], AlignOptions(**options))

    def misplaced(self, protocol, **options):
        truth = self.library(protocol)[1]
        counts = estimate(self.evidence(protocol, **options), EstimateOptions()).counts
        return np.abs(counts[: len(truth)] - truth).sum() / truth.sum()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return Study(tmp_path_factory.mktemp("study"))


PLAIN = Protocol.plain(fragments=60_000)
EVERYTHING = Protocol(fragments=12_000)


def test_a_plain_library_shows_no_bias_and_its_true_lengths_and_errors(study):
    library = study.evidence(PLAIN).library
    assert list(library.model) == ["error_rate"]
    assert np.average(range(1001), weights=library.fragment_lengths) == pytest.approx(PLAIN.fragment_mean, abs=4)
    rates = np.array(library.model["error_rate"])
    qualities = np.arange(6, 24)  # the others are too rare, or too rarely wrong, to tell
    assert rates[qualities] == pytest.approx(10 ** (-qualities / 10), rel=0.2)
    assert library.fragments == PLAIN.fragments and library.assigned > 0.999 * PLAIN.fragments


@pytest.mark.parametrize("strandedness", ["unstranded", "forward", "reverse"])
@pytest.mark.parametrize("paired", [True, False])
def test_strandedness_is_detected(study, strandedness, paired):
    protocol = Protocol.plain(fragments=2000, strandedness=strandedness, paired=paired)
    assert study.evidence(protocol).library.strandedness == strandedness


@pytest.mark.parametrize(
    ("flaw", "curves"),
    [
        ("gc_bias", {"gc"}),
        ("sequence_bias", {"start_context", "end_context"}),
        ("three_prime_bias", {"decay_from_end"}),
    ],
)
def test_each_bias_is_found_and_not_taken_for_another(study, flaw, curves):
    found = set(study.evidence(Protocol.plain(fragments=60_000, **{flaw: 1})).library.model)
    assert curves <= found
    assert found & {"gc", "position", "decay_from_end"} <= curves


@pytest.mark.parametrize("flaw", [{"three_prime_bias": 1}, {"unspliced": 0.3}], ids=str)
def test_full_evidence_misplaces_fewer_fragments_than_the_baseline(study, flaw):
    protocol = Protocol.plain(fragments=60_000, **flaw)
    assert study.misplaced(protocol) < 0.8 * study.misplaced(protocol, evidence="pseudo")


def test_a_donors_variants_cost_no_fragments(study):
    protocol = Protocol.plain(fragments=10_000, variants=0.004)
    assert study.evidence(protocol).library.assigned > 0.998 * protocol.fragments
    assert study.evidence(protocol, evidence="rsem").library.assigned < 0.98 * protocol.fragments


def test_the_unspliced_share_is_recovered(study):
    abundance = estimate(study.evidence(Protocol.plain(fragments=60_000, unspliced=0.3)), EstimateOptions())
    assert abundance.shares["unspliced"] == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("level", ["pseudo", "rsem", "full"])
def test_without_length_correction_all_targets_are_alike(study, level):
    evidence = study.evidence(EVERYTHING, evidence=level, length_correction=False)
    assert set(evidence.targets.without_background().effective_lengths) == {100}


@pytest.mark.parametrize("level", ["pseudo", "rsem", "full"])
def test_evidence_is_byte_identical_for_any_threads_and_batch_size(study, level, tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "SUBSET_LIMIT", 5000)  # so that the sample has to be thinned on the way
    files = set()
    for threads, batch_size in (1, 8192), (2, 8192), (3, 37), (2, 100_000):
        aligner = CpuAligner(threads, batch_size)
        evidence = align_reads(
            study.index, study.library(EVERYTHING)[0], AlignOptions(evidence=level), threads, aligner
        )
        write_evidence(tmp_path / "evidence.parquet", evidence)
        files.add((tmp_path / "evidence.parquet").read_bytes())
    assert len(files) == 1


def test_the_portable_path_on_one_thread_writes_the_same_tables(study, tmp_path):
    write_index(tmp_path / "index", study.index)
    (lane,) = study.library(Protocol(fragments=40_000))[0]
    for name, threads, settings in ("vector", "2", {}), ("portable", "1", {"GRAYLING_PORTABLE": "1"}):
        command = ["quant", "-i", "index", "-1", lane.first, "-2", lane.second, "-o", name, "-t", threads]
        command = [sys.executable, "-m", "grayling", *command, "--keep-evidence", "--device", "cpu"]
        subprocess.run(command, cwd=tmp_path, env=os.environ | settings, check=True)
    for table in "evidence.parquet", "abundance.parquet", "quant.sf":
        assert (tmp_path / "vector" / table).read_bytes() == (tmp_path / "portable" / table).read_bytes()
