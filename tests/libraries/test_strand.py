"""Which way fragments and their mates lie."""

import pytest
from made_libraries import sequenced
from placing import flip


def test_one_dominant_contig_does_not_make_an_assembly_stranded(lab):
    contigs = lab.index_random([900] * 17)
    rnas = [flip(text) if number % 2 else text for number, text in enumerate(contigs.values())]
    found = lab.count(
        sequenced(lab.pieces(rnas[0], 6000) + [piece for rna in rnas[1:] for piece in lab.pieces(rna, 40)])
    )
    assert list(found.counts.values()) == pytest.approx([6000] + [40] * 16, abs=0.01)


def test_a_stated_strand_that_costs_an_assembly_its_contigs_is_warned_of(lab):
    rnas = [flip(text) if number % 2 else text for number, text in enumerate(lab.index_random([900] * 16).values())]
    reads = sequenced([piece for rna in rnas for piece in lab.pieces(rna, 60)])
    assert "8 of 16 well-covered" in lab.count(reads, "--strandedness", "reverse").warnings


@pytest.mark.parametrize("leak", [0.01, 0.06])
def test_fragments_on_the_wrong_strand_go_to_their_own_gene_and_not_to_its_antisense(lab, leak):
    transcripts = {f"t{number}": lab.bases(1600) for number in range(14)}
    lab.index(transcripts | {"antisense": flip(transcripts["t0"][:1000]) + lab.bases(600)})
    fragments = lab.pieces(transcripts["t0"], 5000) + [p for t in transcripts.values() for p in lab.pieces(t, 300)]
    found = lab.count(sequenced(lab.either_way(fragments, leak)))
    assert found.learned.strand_leak == pytest.approx(leak, rel=0.5)
    assert found.counts["antisense"] < 5
    assert found.counts["t0"] == pytest.approx(5300, rel=0.005)


@pytest.mark.parametrize(
    ("facing", "turned"), [("outward", (True, True)), ("same_way", (False, True)), ("same_way", (True, False))]
)
def test_mates_count_alike_however_they_face(lab, facing, turned):
    short, long = lab.index_random([450, 2500]).values()
    pairs = sequenced(lab.pieces(short, 150, 220) + lab.pieces(long, 1500, 220))
    inward = lab.count(pairs)
    found = lab.count(
        [[flip(read) if turn else read for read, turn in zip(pair, turned, strict=True)] for pair in pairs]
    )
    assert (inward.learned.mates, found.learned.mates) == ("inward", facing)
    assert found.counts == pytest.approx({"t0": 150, "t1": 1500}, rel=0.01)
    assert found.tpm == pytest.approx(inward.tpm, rel=0.02)
