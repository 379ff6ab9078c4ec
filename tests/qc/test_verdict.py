import csv
from dataclasses import replace

import numpy as np
import pytest
from made_samples import genotype, made_sample, made_sketch

from grayling.qc.outliers import detected
from grayling.qc.verdict import judge

SHORT = "Transcripts shorter than the fragments (mean 200 bases) take about 3% of TPM, led by x."


def flagged(samples):
    return {each.sample.name: each.topics for each in judge(samples).verdicts if each.status != "fine"}


def plain(count, **columns):
    return [made_sample(f"s{at}", columns={key: values[at] for key, values in columns.items()}) for at in range(count)]


def of_donors(fractions, depth=30, **columns):
    return [
        replace(each, sketch=made_sketch(fractions[at], at, depth))
        for at, each in enumerate(plain(len(fractions), **columns))
    ]


@pytest.mark.parametrize(
    ("changes", "status", "seen"),
    [
        ({"outcomes": {"assigned": 0}}, "failed", "0 fragments were assigned"),
        ({"outcomes": {"assigned": 900}}, "failed", "900 fragments were assigned, against 90,000"),
        ({"outcomes": {"assigned": 15_000, "no_seed": 85_000}}, "failed", "15.0% of 100,000 fragments"),
        ({"learned": {"divergence": 0.09}}, "failed", "at 9% of their bases"),
        (
            {"outcomes": {"assigned": 40_000, "no_seed": 60_000}, "lost": {"kinds": {"adapter": 30_000}}},
            "check",
            "30% adapter dimers",
        ),
        ({"outcomes": {"assigned": 55_000, "no_seed": 45_000}}, "check", "55.0% of 100,000 fragments"),
        ({"outcomes": {"assigned": 8_000}}, "check", "8,000 fragments were assigned, against 90,000"),
        ({"shares": {"rRNA": 0.3}}, "check", "30% of the counts are rRNA."),
        ({"strandedness": "forward"}, "check", "is forward, but that of most samples is reverse"),
        ({"reference": {"sequence_hash": "other"}}, "check", "another reference"),
        ({"warnings": ["Said by align."]}, "check", "Said by align."),
        ({"learned": {"three_prime_share": 0.75}}, "check", "3' bias is 75%"),
        ({"learned": {"dna": 0.08}}, "check", "genomic DNA is 8%"),
        ({"learned": {"duplication": 0.7}}, "check", "duplication is 70%"),
    ],
)
def test_only_the_odd_sample_is_flagged_with_its_cause_and_comes_first(changes, status, seen):
    study = judge([*plain(4), made_sample("z", **changes)])
    odd, *others = study.worst_first
    (finding,) = odd.findings
    assert (odd.sample.name, odd.status, study.headline[0]) == ("z", status, "z")
    assert seen in finding.seen and finding.meaning and finding.remedy
    assert [each.status for each in others] == ["fine"] * 4


def test_a_note_is_said_once_and_changes_no_status():
    study = judge([made_sample(name, warnings=[SHORT]) for name in "abc"])
    assert study.headline == "All 3 samples look fine"
    assert [(note.topic, names) for note, names in study.notes] == [("short transcripts", ["a", "b", "c"])]


def test_detection_is_the_expectation_of_drawing_fewer_fragments():
    sample, random = made_sample("a"), np.random.default_rng(0)
    drawn = random.binomial(sample.counts.astype(int), 500 / sample.counts.sum(), (400, 300))
    assert detected(sample, 500) == pytest.approx(np.count_nonzero(drawn) / 400, rel=0.01)


def test_few_genes_are_a_fault_of_one_sample_but_the_nature_of_a_group():
    samples = plain(9, tissue=["blood"] * 3 + ["liver"] * 6)
    narrow = [replace(each, counts=each.counts * 5 * (np.arange(300) % 5 == 0)) for each in samples[:3]]
    assert "few genes detected" in flagged([narrow[0], *samples[1:]])["s0"]
    assert flagged(narrow + samples[3:]) == {}


@pytest.mark.parametrize(("share", "topic"), [(1, "duplicate"), (0.5, "duplicate"), (None, "possible duplicate")])
def test_a_library_given_twice_whole_in_part_or_sequenced_again(share, topic):
    samples, random = plain(8), np.random.default_rng(1)
    counts = samples[0].counts
    pair = (counts, random.binomial(counts.astype(int), share)) if share else random.poisson(counts, (2, 300))
    samples[:2] = [replace(each, counts=np.float32(own)) for each, own in zip(samples, pair, strict=False)]
    assert flagged(samples) == {"s0": [topic], "s1": [topic]}


def test_a_sample_that_looks_like_the_other_group_is_named():
    labels = ["control", "treated"] * 5
    samples = [
        made_sample(f"s{at}", group=at % 2, columns={"condition": label, "day": str(at // 4)})
        for at, label in enumerate(labels)
    ]
    assert flagged(samples) == {}
    samples[3] = replace(samples[3], columns={"condition": "control", "day": "0"})
    assert flagged(samples) == {"s3": ["unlike its group"]}


@pytest.mark.parametrize("column", ["donor", "Patient ID", "whoever"])
def test_a_swap_is_blamed_on_the_swapped_samples(column):
    donors = [at // 3 for at in range(12)]
    labels = {column: [f"d{donor}" for donor in donors], "batch": ["x", "y", "x"] * 4}
    study = judge(of_donors(list(map(genotype, donors)), **labels))
    assert (study.named("check"), list(study.identity.donors.values())) == ([], [donor + 1 for donor in donors])
    donors[1], donors[7] = donors[7], donors[1]
    assert flagged(of_donors(list(map(genotype, donors)), **labels)) == {
        name: ["label contradicts the variants"] for name in ("s1", "s7")
    }


def test_one_donor_cannot_have_two_sexes_but_one_sex_has_many_donors():
    fractions = [genotype(at // 2) for at in range(6)]
    assert flagged(of_donors(fractions, sex="FfFFMM")) == {}
    assert flagged(of_donors(fractions, sex="FMFFMM")).keys() == {"s0", "s1"}


@pytest.mark.parametrize("share", [0.1, 0.4])
@pytest.mark.parametrize(("source", "named"), [(3, "the donor of s6 and s7"), (99, "a second donor")])
def test_a_mixture_is_measured_and_its_source_named(share, source, named):
    fractions = [genotype(at // 2) for at in range(12)]
    fractions[0] = (1 - share) * fractions[0] + share * genotype(source)
    study = judge(of_donors(fractions))
    assert study.named("check") == ["s0"]
    assert study.identity.mixed["s0"] == pytest.approx(share, rel=0.26)
    assert named in study.worst_first[0].findings[0].seen


@pytest.mark.parametrize(
    ("fractions", "depth", "reason"),
    [
        ([genotype(at) for at in range(4)], 0.7, "too shallow"),
        ([genotype(1)] * 4, 30, "a clone"),
        ([genotype(at // 2, inbred=True) for at in range(4)], 30, "inbred or haploid"),
        ([0 * genotype(1)] * 4, 30, "hardly differ from the reference"),
    ],
)
def test_where_it_cannot_tell_it_says_why_and_raises_no_alarm(fractions, depth, reason):
    study = judge(of_donors(fractions, depth, animal="abcd"))
    assert "cannot tell" in study.identity.statement and reason in study.identity.statement
    assert (study.identity.donors, study.named("check")) == ({}, [])


def test_the_table_has_a_row_for_each_sample_whatever_its_findings_hold():
    samples = [
        made_sample("s10"),
        made_sample("s2", warnings=['"A\tb\nc', SHORT]),
        made_sample("+s", outcomes={"assigned": 0}),
    ]
    rows = list(csv.DictReader(judge(samples).table().splitlines(), delimiter="\t"))
    assert [(row["sample"], row["status"]) for row in rows] == [("'+s", "failed"), ("s2", "check"), ("s10", "fine")]
    assert '"A b c' in rows[1]["findings"] and SHORT in rows[1]["notes"]
