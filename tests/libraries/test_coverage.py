"""Coverage that is not even: decay from an end, tags, overhangs and lumps."""

import math

import numpy as np
import pytest
from made_libraries import sequenced

LENGTHS = [900, 1800, 3600] * 20


def surviving(lab, transcript, molecules, reach, from_end):
    """Fragments of molecules that break once in `reach` bases, of which the part at one end is captured."""
    fragments = []
    for _ in range(molecules * len(transcript) // 1000):
        far, size = lab.random.randint(1, len(transcript)), round(lab.random.gauss(170, 20))
        if size <= far and lab.random.random() < math.exp(-far / reach):
            fragments.append(transcript[-far:][:size] if from_end else transcript[:far][-size:])
    return fragments


def tpm_by_length(found):
    values = np.array(list(found.tpm.values()))
    return (values.reshape(-1, 3).mean(axis=0) / values.mean()).tolist()


@pytest.mark.parametrize(
    ("reach", "molecules", "from_end", "kind"),
    [(math.inf, 150, True, "even"), (700, 700, True, "3' biased"), (700, 700, False, "5' biased")],
)
def test_equally_abundant_transcripts_get_equal_tpm_whatever_their_length(lab, reach, molecules, from_end, kind):
    transcripts = lab.index_random(LENGTHS).values()
    found = lab.count(sequenced([f for each in transcripts for f in surviving(lab, each, molecules, reach, from_end)]))
    assert found.learned.coverage == kind
    assert tpm_by_length(found) == pytest.approx([1, 1, 1], abs=0.07)


@pytest.mark.parametrize("molecules", [100, 500])
def test_a_slight_slope_is_followed_even_where_fragments_are_few(lab, molecules):
    """Uncorrected, the long ones would get 0.62 of the short ones' TPM."""
    transcripts = lab.index_random(LENGTHS).values()
    found = lab.count(sequenced([f for each in transcripts for f in surviving(lab, each, molecules, 2500, True)]))
    short, _, long = tpm_by_length(found)
    assert long / short == pytest.approx(1, abs=0.1)


def test_tags_are_recognized_unasked_and_their_tpm_ignores_length(lab):
    transcripts = lab.index_random(LENGTHS).values()
    found = lab.count([read for each in transcripts for read in lab.pieces(each[-320:], 150, 70, 0)])
    assert found.learned.coverage == "3' tags"
    assert "the reads are 3' tags" in found.messages
    assert tpm_by_length(found) == pytest.approx([1, 1, 1], abs=0.05)


def test_tags_on_too_few_transcripts_to_learn_from_are_warned_of(lab):
    transcripts = lab.index_random([1000, 3000]).values()
    found = lab.count([read for each in transcripts for read in lab.pieces(each[-300:], 200, 70, 0)])
    assert "use --no-length-correction" in found.warnings


@pytest.mark.parametrize("strand", "+-")
def test_each_gene_of_an_operon_gets_the_fragments_centered_in_it(lab, strand):
    chromosome, lengths = lab.bases(7000), np.array([750, 150, 1020, 240, 480, 99, 900])
    starts = (1500 + np.cumsum(lengths + 20) - lengths).tolist()
    lab.index_genome(chromosome, {f"t{n}": (strand, [(at, at + int(lengths[n]))]) for n, at in enumerate(starts)})
    fragments = lab.pieces(chromosome[1350:5450], 8000, 200)
    middles = np.array([chromosome.index(each) + len(each) // 2 for each in fragments])
    centered = [np.sum((at <= middles) & (middles < at + length)) for at, length in zip(starts, lengths, strict=True)]
    found = lab.count(sequenced(lab.either_way(fragments, strand == "-")))
    assert list(found.counts.values()) == pytest.approx(centered, rel=0.35)
    assert list(found.tpm.values()) == pytest.approx([1e6 / 7] * 7, rel=0.25)
    assert "operons" in found.messages


def test_a_tiny_gene_that_all_its_fragments_overhang_gets_no_tiny_effective_length(lab):
    chromosome = lab.bases(30_000)
    genes = {f"t{n}": ("+", [(2500 * n + 500, 2500 * n + 2000)]) for n in range(10)}
    *others, _ = lab.index_genome(chromosome, genes | {"tiny": ("+", [(28_000, 28_150)])}).values()
    fragments = [piece for text in others for piece in lab.pieces(text, 1300, 200)]
    found = lab.count(sequenced(fragments + lab.pieces(chromosome[27_930:28_220], 100, 200, 10)))
    assert found.counts["tiny"] == pytest.approx(100, abs=2)
    assert found.tpm["tiny"] / found.tpm["t0"] == pytest.approx(100 / 150, rel=0.1)


@pytest.mark.parametrize("spread", [0, 0.5])
def test_lumps_are_measured(lab, spread):
    fragments = []
    for text in lab.index_random([2400] * 40).values():
        weights = np.repeat([lab.random.lognormvariate(0, spread) for _ in range(11)], 192)
        starts = lab.random.choices(range(len(weights)), weights, k=round(weights.sum()))
        fragments += [text[start : start + round(lab.random.gauss(170, 10))] for start in starts]
    assert lab.count(sequenced(fragments)).learned.lumpiness == pytest.approx(spread, abs=0.1)


@pytest.mark.parametrize("share", [0.1, 0.2, 0.5])
def test_without_a_genome_fragments_that_fit_in_part_count_however_many_they_are(lab, share):
    """As those of a longer end do."""
    first, *others = lab.index_random([1500] * 12).values()
    whole = [piece for text in others for piece in lab.pieces(text, 300, 200)]
    whole += lab.pieces(first, round(1000 * (1 - share)), 200)
    partial = [first[-lab.random.randint(90, 110) :] + lab.bases(100) for _ in range(round(1000 * share))]
    assert next(iter(lab.count(sequenced(whole + partial)).counts.values())) == pytest.approx(1000, abs=5)
