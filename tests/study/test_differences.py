"""The command `differences`, on studies whose truth is known."""

import csv
import re
from dataclasses import replace
from importlib import metadata

import numpy as np
import pyarrow.parquet as pq
import pytest
from browser import offline_page
from made_evidence import evidence_from
from made_studies import GENES, changed, sequenced, switchable, two_groups, usual_levels, varied, write_samples
from whole_runs import contents, refusal, succeed
from workflow_runs import read_tsv, require, run

import grayling
from grayling.data.library import Learned
from grayling.store.differences import read_differences

CONTRAST, NAME = ("--contrast", "group:treated:control"), "group_treated_vs_control"
IN_R = """
suppressMessages(library(edgeR))
counts <- as.matrix(read.delim("out/joint_transcript_counts.tsv", row.names = 1))
ours <- read.delim("out/group_treated_vs_control/transcripts.tsv", row.names = 1)[rownames(counts), ]
design <- model.matrix(~ factor(rep(0:3, 2)) + rep(0:1, each = 4))
fitted <- function(counts) {
  y <- calcNormFactors(DGEList(counts[filterByExpr(counts, design), ]))
  glmQLFit(estimateDisp(y, design), design, robust = TRUE)
}
write.csv(glmQLFTest(fitted(rowsum(counts, ours$gene_id)))$table, "genes.csv")
fit <- fitted(counts / ours$ambiguity)
write.csv(glmQLFTest(fit)$table, "transcripts.csv")
usage <- topSpliceDGE(diffSpliceDGE(fit, geneid = ours[rownames(fit), "gene_id"], verbose = FALSE), "gene", Inf)
write.csv(data.frame(PValue = usage$P.Value, row.names = usage$GeneID), "usage.csv")
"""


def rows_of(folder, unit):
    rows = pq.read_table(folder / "out" / NAME / f"{unit}.parquet").to_pylist()
    return {next(iter(row.values())): row for row in rows}


def called(folder, unit):
    return {name for name, row in rows_of(folder, unit).items() if row["fdr"] is not None and row["fdr"] < 0.05}


def compared(folder, samples, *options):
    return succeed("differences", *write_samples(folder, samples), *CONTRAST, *options, "-o", folder / "out")


def with_library(evidence, **changes):
    return replace(evidence, library=replace(evidence.library, **changes))


@pytest.fixture(scope="module")
def samples():
    return two_groups(switchable(), changed(switchable()))


@pytest.fixture(scope="module")
def study(tmp_path_factory, samples):
    folder = tmp_path_factory.mktemp("differences")
    assert "warning" not in compared(folder, samples, "-t", 2)
    return folder


def test_it_finds_the_genes_that_change_and_by_how_much(study):
    genes, true = rows_of(study, "genes"), {f"g{gene}" for gene in range(20)}
    assert true <= called(study, "genes") and len(called(study, "genes") - true) <= 3
    changes = np.array([genes[f"g{gene}"]["log2_fold_change"] for gene in range(20)])
    assert changes.reshape(2, 10).mean(axis=1) == pytest.approx([np.log2(3), -np.log2(3)], abs=0.15)
    ratios = [genes[f"g{gene}"]["mean_treated"] / genes[f"g{gene}"]["mean_control"] for gene in range(20)]
    assert np.log2(ratios) == pytest.approx(changes, abs=0.05)
    assert list(genes["g5"]) == ["gene_id", "symbol", "mean_treated", "mean_control", "log2_fold_change", "p", "fdr"]
    assert [row["p"] for row in genes.values()] == sorted(row["p"] for row in genes.values())


def test_it_names_the_isoforms_that_rise_and_fall(study):
    usage, true = rows_of(study, "usage"), {f"g{gene}" for gene in range(20, 30)}
    assert true <= called(study, "usage") and len(called(study, "usage") - true) <= 2
    assert len(usage) == GENES
    for gene in range(20, 30):
        row = usage[f"g{gene}"]
        assert (row["falling"], row["rising"], row["symbol"]) == (f"t{3 * gene}", f"t{3 * gene + 1}", f"SYM{gene}")
        assert [row["rising_share_control"], row["rising_share_treated"]] == pytest.approx([0.05, 0.75], abs=0.09)
        assert {row["rising"], row["falling"]} <= called(study, "transcripts")


def test_the_spreadsheets_have_whole_counts_and_no_formula(study, samples):
    with (study / "out/whole_gene_counts.tsv").open() as file:
        header, *rows = csv.reader(file, delimiter="\t")
    assert header == ["gene_id", "symbol", *samples]
    assert [row[:2] for row in rows[:3]] == [["g0", ""], ["g1", "'=<b>1</b>"], ["g2", "SYM2"]]
    totals = np.array([list(map(int, row[2:])) for row in rows]).sum(axis=0)
    assert totals.tolist() == [each.library.assigned for each in samples.values()]
    assert "g1\t'=<b>" in (study / "out" / NAME / "genes.tsv").read_text()
    assert sum(row["control0"] for row in read_tsv(study / "out/joint_transcript_tpm.tsv").values()) == pytest.approx(
        1e6
    )


def test_neither_threads_nor_the_folders_order_nor_the_interface_changes_a_byte(study, samples, tmp_path):
    folders = [study / name for name in reversed(samples)]
    found = grayling.find_differences(
        folders, samples=study / "sheet.csv", contrast=CONTRAST[1], output=tmp_path, threads=1
    )
    assert contents(tmp_path) == contents(study / "out")
    assert found[NAME]["usage"].to_pylist() == list(rows_of(study, "usage").values())


def test_the_joint_counts_know_nothing_of_the_labels(study, samples, tmp_path):
    folders, sheet = [study / name for name in samples], ("--samples", study / "sheet.csv")
    succeed("differences", *folders, *sheet, "--contrast", "donor:d0:d1", "-o", tmp_path)
    name = "joint_transcript_counts.tsv"
    assert (tmp_path / name).read_bytes() == (study / "out" / name).read_bytes()
    assert sum(len(each.called(unit)) for each in read_differences(tmp_path).values() for unit in each.tables) == 0


@pytest.mark.parametrize("isoforms", [0.1, 0.4])
def test_three_against_three_with_no_difference_give_next_to_no_calls(tmp_path, isoforms):
    calls, p = 0, []
    for seed in range(0, 80, 10):
        compared(tmp_path, two_groups(usual_levels(), usual_levels(), 3, isoforms, seed))
        for unit in "genes", "transcripts", "usage":
            calls += len(called(tmp_path, unit))
            p += [row["p"] for row in rows_of(tmp_path, unit).values() if row["p"] is not None]
    assert calls < 8 and np.mean(np.array(p) < 0.05) < 0.065


def test_a_change_of_effective_length_alone_is_no_difference(tmp_path):
    """As when decay takes half the fragments of some long genes."""
    levels, kept = usual_levels(), np.where(np.arange(GENES) < 40, 0.5, 1)[:, None]
    plan = [(f"{group}{n}", share) for group, share in (("control", kept * 0 + 1), ("treated", kept)) for n in range(4)]
    samples = {
        name: sequenced(varied(levels, seed) * share, seed, 1000 * share.repeat(3))[0]
        for seed, (name, share) in enumerate(plan)
    }
    compared(tmp_path, samples)
    assert len(called(tmp_path, "genes")) + len(called(tmp_path, "transcripts")) <= 2


def test_a_block_finds_what_the_donors_differences_hide(tmp_path):
    donors = [switchable() * np.random.default_rng(donor).lognormal(0, 1, (GENES, 1)) for donor in range(4)]
    plan = [(f"control{n}", each) for n, each in enumerate(donors)]
    plan += [(f"treated{n}", changed(each)) for n, each in enumerate(donors)]
    samples = {name: sequenced(varied(levels, seed), seed)[0] for seed, (name, levels) in enumerate(plan)}
    compared(tmp_path, samples)
    assert len(called(tmp_path, "genes")) <= 2
    compared(tmp_path, samples, "--block", "donor")
    assert {f"g{gene}" for gene in range(20)} <= called(tmp_path, "genes")


def test_a_failed_sample_is_left_out_in_words_and_an_error_if_it_was_needed(tmp_path, samples):
    empty = sequenced(switchable() / 2000, 0)[0]
    said = compared(tmp_path, samples | {"treated4": empty})
    assert "treated4 is left out, since it failed (nearly empty: " in said
    account = read_differences(tmp_path / "out")[NAME].account
    assert (list(account.samples), "treated4 is left out" in account.warnings[0]) == (list(samples), True)
    few = {name: samples[name] for name in ("control0", "control1", "treated0")} | {"treated4": empty}
    said = refusal("differences", *write_samples(tmp_path, few), *CONTRAST, output=tmp_path / "other")
    assert "only the sample treated0" in said and "treated4 is left out" in said


def test_a_slip_in_a_samples_group_is_not_passed_over(tmp_path, samples):
    said = compared(tmp_path, samples | {"traeted4": samples["treated0"]})
    assert "The test leaves out traeted4, whose group is empty, or like no other sample's." in said


def test_traits_that_go_with_the_groups_are_named_and_no_others(tmp_path, samples):
    def learned(number):
        return Learned(three_prime_share=0.5 + 0.1 * (number > 3) + number / 500, dna=0.01 + 0.04 * (number % 2))

    given = {name: with_library(each, learned=learned(at)) for at, (name, each) in enumerate(samples.items())}
    given |= {f"treated{n}": with_library(given[f"treated{n}"], outcomes={"assigned": 300_000}) for n in range(4)}
    assert re.findall(r"warning: \S+ (\w+)", compared(tmp_path, given)) == ["Decay", "Depth"]


def test_what_is_missing_or_does_not_fit_is_named(tmp_path, samples, monkeypatch):
    arguments = ["differences", *write_samples(tmp_path, samples), *CONTRAST]
    said = succeed(*arguments[:1], *arguments[2:], "-o", tmp_path / "fewer")
    assert "control0 is left out, since no folder was given" in said
    write_samples(tmp_path, samples | {"treated1": sequenced(usual_levels()[:100], 0)[0]})
    assert "treated1 and control0 were aligned to different" in refusal(*arguments, output=tmp_path / "out")
    with monkeypatch.context() as patched:
        patched.setattr(metadata, "version", lambda name: metadata.distribution("absent-package"))
        assert "pip install edgepython" in refusal(*arguments, output=tmp_path / "out")
    (tmp_path / "treated1/evidence.parquet").unlink()
    assert "--keep-evidence" in refusal(*arguments, output=tmp_path / "out")


@pytest.mark.parametrize("size", [1, 2, 3, 5])
@pytest.mark.parametrize("has_genes", [False, True])
def test_a_tiny_reference_and_one_without_genes(tmp_path, size, has_genes):
    genes = ["g"] * size if has_genes else None
    samples = {
        name: evidence_from({(at,): 200 + 7 * at * seed + seed for at in range(size)}, genes=genes)
        for seed, name in enumerate(["control0", "control1", "treated0", "treated1"])
    }
    compared(tmp_path, samples)
    (found,) = read_differences(tmp_path / "out").values()
    assert list(found.tables) == (["genes", "transcripts", "usage"] if has_genes else ["transcripts"])
    assert len(found.tested("transcripts")) == size * (size >= 3)


@pytest.fixture(scope="module")
def page(study, samples):
    for name in samples:
        succeed("estimate", study / name / "evidence.parquet", "-o", study / "quant" / name)
    given = "--samples", study / "sheet.csv", "--differences", study / "out"
    succeed("report", *(study / "quant").iterdir(), *given, "-o", study / "report.html")
    return study / "report.html"


def test_the_report_has_a_section_for_the_contrast(study, page):
    section = page.read_text().partition('<section id="contrast1">')[2].partition("</section>")[0]
    assert f"{len(called(study, 'genes'))} of {GENES} genes differ" in section
    assert re.findall(r"<strong>(\w+)", section) == ["Volcano", "MA", "The"]
    assert (
        re.search(r"switch of isoforms: SYM2\d", section)
        and "4 treated samples were compared with 4 control" in section
    )
    assert "<b>1</b>" not in section


@pytest.mark.slow
def test_the_reports_plots_draw_in_a_browser(page):
    with offline_page(page) as shown:
        assert shown.locator("#contrast1 .plot:visible").count() == 3
        assert shown.locator("#contrast1-0 [data-note]").count() == GENES


@pytest.mark.slow
def test_edger_in_r_gives_the_same_answers(tmp_path, samples):
    """Its release may have the earlier form of the test, so p-values agree only roughly."""
    require("Rscript")
    compared(tmp_path, samples, "--block", "donor")
    run("Rscript", "-e", IN_R, cwd=tmp_path)
    for unit in "genes", "transcripts", "usage":
        with (tmp_path / f"{unit}.csv").open() as file:
            theirs, ours = {row[""]: row for row in csv.DictReader(file)}, rows_of(tmp_path, unit)
        both = [name for name in theirs if ours[name]["p"] is not None]
        assert len(both) > 0.95 * len(theirs)
        logs = np.log10([[ours[name]["p"], float(theirs[name]["PValue"])] for name in both])
        assert np.corrcoef(logs.T)[0, 1] > 0.98
        calls = logs < -3
        assert calls.all(axis=1).sum() >= max(0.9 * calls.any(axis=1).sum(), 10)
        if unit != "usage":
            assert np.median(np.abs(np.diff(logs))) < 0.05
            changes = [[ours[name]["log2_fold_change"], float(theirs[name]["logFC"])] for name in both]
            assert np.median(np.abs(np.diff(changes))) < 0.03
