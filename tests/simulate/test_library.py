import re
from collections import Counter
from types import SimpleNamespace

import numpy as np
import parasail
import pytest

from grayling.errors import GraylingError
from grayling.reference.records import Reference, Transcript
from grayling.simulate import Protocol, draw_expression, simulate_library, simulate_reference
from grayling.simulate.sequencer import ADAPTERS


def flipped(sequence):
    return sequence.translate(bytes.maketrans(b"ACGT", b"TGCA"))[::-1]


@pytest.fixture(scope="module")
def reference():
    return simulate_reference(40, seed=3)[0]


def random_reference(*lengths, gc=None):
    random = np.random.default_rng(0)
    transcripts = []
    for number, (length, share) in enumerate(zip(lengths, gc or [0.5] * len(lengths), strict=True)):
        odds = np.array([1 - share, share, share, 1 - share]) / 2
        sequence = random.choice(np.frombuffer(b"ACGT", np.uint8), length, p=odds).tobytes()
        transcripts.append(Transcript(f"t{number}", None, None, sequence))
    return Reference(transcripts)


def library(reference, expression=None, **changes):
    expression = np.ones(len(reference.transcripts)) if expression is None else expression
    (batch,) = simulate_library(reference, expression, Protocol.plain(**{"fragments": 20_000, **changes}))
    return batch


def origin_of(name):
    _, source, start, length, strand = name.decode().split(":")
    return SimpleNamespace(source=source, start=int(start), length=int(length), reverse=strand == "-")


def named_reads(batch):
    texts = [text.split(b"\n") for text in batch.fastq()]
    assert all(lines[::4] == texts[0][::4] for lines in texts)
    return zip(map(origin_of, texts[0][:-1:4]), *(lines[1::4] for lines in texts), strict=True)


def source_sequences(reference):
    sequences = {transcript.name: transcript.sequence for transcript in reference.transcripts}
    for span in reference.spans:
        sequence = reference.chromosomes[span.chromosome][span.start : span.end]
        sequences[f"unspliced/{span.gene}"] = flipped(sequence) if span.reverse else sequence
    return sequences


@pytest.mark.parametrize("fragment_mean", [60, 220])
def test_flawless_reads_are_the_ends_of_the_fragment_that_their_name_states(reference, fragment_mean):
    sequences = source_sequences(reference)
    batch = library(reference, fragments=2000, error_rate=0, unspliced=0.3, fragment_mean=fragment_mean, fragment_sd=20)
    for origin, first, second in named_reads(batch):
        fragment = sequences[origin.source][origin.start : origin.start + origin.length]
        assert len(fragment) == origin.length
        fragment = flipped(fragment) if origin.reverse else fragment
        assert first == (fragment + ADAPTERS[0] + b"G" * 75)[:75]
        assert second == (flipped(fragment) + ADAPTERS[1] + b"G" * 75)[:75]


@pytest.mark.parametrize(("strandedness", "share"), [("forward", 0), ("reverse", 1), ("unstranded", 0.5)])
def test_strandedness_sets_the_share_of_antisense_first_mates(reference, strandedness, share):
    assert library(reference, strandedness=strandedness).reverse.mean() == pytest.approx(share, abs=0.015)


def test_counts_follow_molecules_times_effective_length():
    batch = library(random_reference(299, 1199, 1199, 150), np.array([1.0, 1, 2, 5]), fragment_mean=200, fragment_sd=0)
    assert np.bincount(batch.sources, minlength=4) / len(batch) == pytest.approx(
        np.array([100, 1000, 2000, 0]) / 3100, abs=0.01
    )


def test_fragment_lengths_have_the_stated_mean_and_spread():
    lengths = library(random_reference(100_000), fragment_mean=300, fragment_sd=45).lengths
    assert (lengths.mean(), lengths.std()) == pytest.approx((300, 45), abs=1)


def test_qualities_state_the_error_rate_truly():
    reference = random_reference(5000)
    batch = library(reference, error_rate=0.02, strandedness="forward", paired=False, fragment_sd=10)
    ((bases, qualities),) = batch.mates
    wrong = bases != np.frombuffer(reference.transcripts[0].sequence, np.uint8)[batch.starts[:, None] + np.arange(75)]
    assert wrong.mean() == pytest.approx(0.02, rel=0.1)
    for quality in (10, 15, 20):
        assert wrong[qualities == 33 + quality].mean() == pytest.approx(10 ** (-quality / 10), rel=0.15)


def test_shares_of_unspliced_rna_and_noise_are_as_stated(reference):
    batch = library(reference, unspliced=0.2, noise=0.05, gc_bias=1, three_prime_bias=1)
    kinds = Counter(re.sub(r"/.*|gene.*", "", origin.source) for origin, *_ in named_reads(batch))
    assert {kind: count / len(batch) for kind, count in kinds.items()} == pytest.approx(
        {"unspliced": 0.2, "noise": 0.05, "": 0.75}, abs=0.01
    )


def test_coverage_decays_exponentially_from_the_tail():
    batch = library(random_reference(4000), three_prime_bias=0.5, fragment_sd=0)
    counts, _ = np.histogram(4000 - batch.starts - batch.lengths, [0, 1000, 2000, 3000])
    assert counts[1:] / counts[:-1] == pytest.approx([np.exp(-0.5)] * 2, rel=0.07)


def test_pcr_loses_fragments_of_extreme_gc():
    reference = random_reference(5000, 5000, 5000, gc=[0.45, 0.7, 0.2])
    best, rich, poor = np.bincount(library(reference, gc_bias=1).sources)
    assert rich / best == pytest.approx(0.2, abs=0.04)
    assert rich < poor < 0.5 * best


def test_priming_skews_the_first_six_bases_of_both_mates_alone():
    for bases, _ in library(random_reference(50_000), sequence_bias=1).mates:
        skew = (bases == ord("G")).mean(0) - (bases == ord("A")).mean(0)
        assert skew[:6].min() > 0.05
        assert np.abs(skew[6:30]).max() < 0.03


def test_variants_recur_in_reads_and_are_shared_by_isoforms():
    (whole,) = random_reference(3000).transcripts
    reference = Reference([whole, Transcript("part", None, None, whole.sequence[1000:])])
    batch = library(reference, fragments=4000, error_rate=0, variants=0.02, strandedness="forward", fragment_sd=10)
    matrix = parasail.matrix_create("ACGT", 2, -4)
    substitutions, gaps = [Counter(), Counter()], 0
    for origin, read, _ in named_reads(batch):
        start = origin.start + 1000 * (origin.source == "part")
        window = whole.sequence[start : start + 90]
        differences = [start + place for place in range(75) if read[place] != window[place]]
        if len(differences) > 8:
            gaps += 1
            assert parasail.sg_dx(read.decode(), window.decode(), 6, 1, matrix).score > 70
        else:
            substitutions[origin.source == "part"].update(place for place in differences if 1100 < place < 2700)
    common = [{place for place, count in counts.items() if count >= 8} for counts in substitutions]
    assert 25 < len(common[0]) < 60
    assert common[0] <= set(substitutions[1]) and common[1] <= set(substitutions[0])
    assert 0.05 < gaps / len(batch) < 0.35


def test_lower_case_and_ambiguous_bases_are_read_as_capitals_and_n():
    reference = Reference([Transcript("t", None, None, b"acgtR" * 100)])
    batch = library(reference, fragments=50, error_rate=0, strandedness="forward", fragment_sd=1)
    assert all(first in b"ACGTN" * 20 and second in b"NACGT" * 20 for _, first, second in named_reads(batch))


def test_transcripts_shorter_than_every_fragment_are_an_error():
    with pytest.raises(GraylingError, match="shorter than the fragments"):
        library(random_reference(50), fragment_sd=1)


def test_sparse_expression_leaves_out_about_half_and_dense_none():
    reference, _ = simulate_reference(150)
    assert 0.35 < (draw_expression(reference, "sparse") == 0).mean() < 0.6
    assert draw_expression(reference, "dense").min() > 0


def test_replicates_are_closer_than_treatments():
    reference, _ = simulate_reference(150)
    first, second, third = (np.log(draw_expression(reference, "dense", sample=sample)) for sample in (1, 2, 3))
    assert np.std(first - third) < 0.6 * np.std(first - second)
