"""What reads hold beside the reference's bases: adapters, tails, and another strain's differences."""

import pytest
from made_libraries import sequenced
from placing import flip


@pytest.mark.parametrize("miscalls", [0, 0.02])
@pytest.mark.parametrize("tail", [False, True])
def test_single_reads_count_whole_with_an_adapter_that_no_kit_has(lab, tail, miscalls):
    transcripts, adapter = lab.index_random([1100] * 6), "C" + lab.bases(90)
    inserts = [
        text[-size:] + "A" * lab.random.randint(15, 40) if tail else lab.pieces(text, 1, size, 0)[0]
        for text in transcripts.values()
        for size in lab.random.choices(range(45, 80), k=150)
    ]
    found = lab.count([lab.changed((insert + adapter)[:120], miscalls) for insert in inserts], "--no-length-correction")
    assert found.learned.adapter[:12] in adapter[:16]
    assert list(found.counts.values()) == pytest.approx([150] * 6, rel=0.01 + 4 * miscalls)


def test_a_sequence_in_front_of_every_read_is_cut(lab):
    transcripts, leader = lab.index_random([1100] * 6), lab.bases(45)
    found = lab.count([leader + piece for text in transcripts.values() for piece in lab.pieces(text, 150, 50, 0)])
    assert found.total() == pytest.approx(900, rel=0.01)


def test_short_pairs_count_whole_with_an_adapter_of_each_mates_own(lab):
    fragments = [piece for text in lab.index_random([1100] * 6).values() for piece in lab.pieces(text, 150, 60, 8)]
    assert lab.count(sequenced(fragments, 125, (lab.bases(100), lab.bases(100)))).total() == pytest.approx(
        900, rel=0.01
    )


def test_an_exon_that_the_reference_lacks_is_no_adapter(lab):
    transcripts, exon = list(lab.index_random([1100] * 6).values()), lab.bases(200)
    reads = lab.pieces(transcripts[0][400:480] + exon[:40], 300, 90, 0)
    assert lab.count(reads + [p for each in transcripts for p in lab.pieces(each, 100, 90, 0)]).learned.adapter is None


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize(("divergence", "kept"), [(0, 1), (0.03, 0.98), (0.1, 0.9)])
def test_a_diverged_sample_keeps_its_reads_and_is_measured(lab, divergence, kept, paired):
    relatives = [lab.changed(text, divergence) for text in lab.index_random([1300] * 60).values()]
    pairs = sequenced([piece for text in relatives for piece in lab.pieces(text, 25, 240)], 100)
    found = lab.count(pairs if paired else [flip(first) for first, _ in pairs])
    assert found.learned.divergence == pytest.approx(divergence, abs=0.01)
    assert found.total() >= kept * 1500 - 0.01


def test_one_abundant_transcript_that_differs_does_not_make_the_sample_diverged(lab):
    first, *others = lab.index_random([1300] * 40).values()
    fragments = lab.pieces(lab.changed(first, 0.03), 5000) + [
        piece for text in others for piece in lab.pieces(text, 30)
    ]
    assert lab.count(sequenced(fragments)).learned.divergence < 0.003


def test_a_sample_too_far_from_the_reference_is_warned_of(lab):
    relatives = [lab.changed(text, 0.2) for text in lab.index_random([1300] * 60).values()]
    found = lab.count(sequenced([piece for text in relatives for piece in lab.pieces(text, 40, 240)], 100))
    assert "diverge from the reference" in found.warnings
