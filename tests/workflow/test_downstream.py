"""The real readers of salmon's folders, on Grayling's."""

import gzip
import json
import re

import numpy as np
import pytest
from workflow_runs import CHECKOUT, read_tsv, require, run

pytestmark = pytest.mark.slow

SAMPLES = ["sample1", "sample2", "sample3"]
PAGE = (CHECKOUT / "docs/how-to/downstream.md").read_text("utf-8")
# DESeq2's needs the tutorial's study, whose test runs it.
EXAMPLES = [each for each in re.findall(r"```r\n(.*?)```", PAGE, re.DOTALL) if "DESeq(" not in each]
R_PREAMBLE = """
samples <- c("sample1", "sample2", "sample3")
results <- commandArgs(TRUE)[1]
folders <- setNames(file.path(results, "quant", samples), samples)
save <- function(matrix, name) write.table(matrix, paste0(name, ".tsv"), sep = "\\t", quote = FALSE, col.names = NA)
"""
TXIMPORT = """
library(tximport)
files <- setNames(file.path(folders, "quant.sf"), samples)
tx2gene <- read.delim(file.path(results, "matrices", "tx2gene.tsv"))
for (level in c("transcript", "gene")) {
  import <- function(...) tximport(files, "salmon", txOut = level == "transcript", tx2gene = tx2gene, ...)
  plain <- import()
  save(plain$counts, paste0(level, "_counts"))
  save(plain$abundance, paste0(level, "_tpm"))
  save(plain$length, paste0(level, "_effective_length"))
  save(import(countsFromAbundance = "lengthScaledTPM")$counts, paste0(level, "_length_scaled_counts"))
  if (level == "transcript") save(`rownames<-`(plain$infReps$sample2, rownames(plain$counts)), "replicates")
}
"""
EXPORTS = """
library(tximport)
import <- function(form, ...) tximport(setNames(sprintf(form, samples), samples), ...)
save(import("rsem/%s.genes.results", "rsem", txIn = FALSE, txOut = FALSE)$counts, "genes")
save(import("rsem/%s.isoforms.results", "rsem", txIn = TRUE, txOut = TRUE)$counts, "isoforms")
save(import("kallisto/%s/abundance.tsv", "kallisto", txOut = TRUE)$counts, "tsv")
h5 <- import("kallisto/%s/abundance.h5", "kallisto", txOut = TRUE)
save(h5$counts, "h5")
save(unname(h5$infReps$sample2), "replicates")
salmon <- import(file.path(results, "quant/%s/quant.sf"), "salmon", txOut = TRUE)
save(unname(salmon$infReps$sample2), "salmon_replicates")
"""
EDGER = """
caught <- edgeR::catchSalmon(folders)
save(`colnames<-`(caught$counts, samples), "counts")
save(caught$annotation, "annotation")
"""


def run_r(script, package, example_run, folder):
    require("Rscript")
    if run("Rscript", "-e", f"library({package})", cwd=folder, check=False).returncode:
        pytest.skip(f"{package} is not installed")
    (folder / "script.R").write_text(R_PREAMBLE + script)
    run("Rscript", "script.R", example_run / "results", cwd=folder)


def assert_same(theirs, ours, rtol=1e-12):
    theirs, ours = read_tsv(theirs), read_tsv(ours)
    assert theirs.keys() == ours.keys()
    cells = [[[rows[row][sample] for sample in SAMPLES] for row in ours] for rows in (theirs, ours)]
    np.testing.assert_allclose(*cells, rtol=rtol, equal_nan=False)


def test_tximport_reads_the_replicates_and_makes_the_same_matrices(example_run, tmp_path):
    run_r(TXIMPORT, "tximport", example_run, tmp_path)
    matrices = example_run / "results" / "matrices"
    for level in ("transcript", "gene"):
        for measure in ("counts", "tpm", "effective_length", "length_scaled_counts"):
            assert_same(tmp_path / f"{level}_{measure}.tsv", matrices / f"{level}_{measure}.tsv")
    silent = {sum(tpm == 0 for tpm in row.values()) for row in read_tsv(matrices / "gene_tpm.tsv").values()}
    assert {0, 3} < silent, "the example should cover genes that are silent in some samples, and in all"

    stored = gzip.decompress((example_run / "results/quant/sample2/aux_info/bootstrap/bootstraps.gz").read_bytes())
    replicates = np.array([list(row.values()) for row in read_tsv(tmp_path / "replicates.tsv").values()])
    np.testing.assert_allclose(replicates.T, np.frombuffer(stored, "<f8").reshape(5, -1), rtol=1e-12)
    counts = [row["sample2"] for row in read_tsv(matrices / "transcript_counts.tsv").values()]
    assert np.corrcoef(replicates.mean(axis=1), counts)[0, 1] > 0.99


def test_edger_catches_counts_and_overdispersion(example_run, tmp_path):
    run_r(EDGER, "edgeR", example_run, tmp_path)
    assert_same(tmp_path / "counts.tsv", example_run / "results/matrices/transcript_counts.tsv")
    overdispersion = [row["Overdispersion"] for row in read_tsv(tmp_path / "annotation.tsv").values()]
    assert min(overdispersion) >= 1
    assert max(overdispersion) > 2


def test_the_r_example_in_the_docs(example_run, tmp_path):
    example = EXAMPLES[0]
    (tmp_path / "results").symlink_to(example_run / "results")
    run_r(example + 'save(genes$counts, "counts")', "tximport", example_run, tmp_path)
    assert_same(tmp_path / "counts.tsv", example_run / "results/matrices/gene_counts.tsv")


def test_the_filter_by_uncertainty_in_the_docs(example_run, tmp_path):
    example = EXAMPLES[1]
    (tmp_path / "results").symlink_to(example_run / "results")
    run_r(example + 'save(kept, "kept")', "base", example_run, tmp_path)
    doubts = read_tsv(example_run / "results/matrices/transcript_uncertainty.tsv")
    assert list(read_tsv(tmp_path / "kept.tsv")) == [
        name for name, row in doubts.items() if sorted(row.values())[1] <= 0.5
    ]


def test_pytximport_makes_the_same_gene_counts(example_run, tmp_path):
    require("pytximport")
    results = example_run / "results"
    inputs = [word for sample in SAMPLES for word in ("-i", results / "quant" / sample / "quant.sf")]
    options = ["-t", "salmon", "-m", results / "matrices/tx2gene.tsv", "-c", "length_scaled_tpm", "-o", "counts.csv"]
    run("pytximport", *inputs, *options, cwd=tmp_path)
    rows = (tmp_path / "counts.csv").read_text().replace(",", "\t").splitlines()[1:]
    (tmp_path / "counts.tsv").write_text("\n".join(["\t".join(["gene", *SAMPLES]), *rows]))
    assert_same(tmp_path / "counts.tsv", results / "matrices/gene_length_scaled_counts.tsv", rtol=1e-5)


def test_multiqc_finds_every_sample(example_run, tmp_path):
    require("multiqc")
    run("multiqc", "--strict", "--no-version-check", example_run / "results" / "quant", cwd=tmp_path)
    data = json.loads((tmp_path / "multiqc_data" / "multiqc_data.json").read_text())
    statistics = data["report_general_stats_data"]["salmon"]
    for sample in SAMPLES:
        ours = json.loads((example_run / "results/quant" / sample / "aux_info/meta_info.json").read_text())
        assert statistics[sample]["percent_mapped"] == pytest.approx(ours["percent_mapped"])
    assert "salmon_plot" in data["report_plot_data"]


def test_tximport_reads_both_exports_with_the_counts_of_quant_sf(example_run, tmp_path):
    for sample in SAMPLES:
        for layout, output in ("rsem", "rsem"), ("kallisto", f"kallisto/{sample}"):
            folder = example_run / "results/quant" / sample
            run("grayling", "export", folder, "--format", layout, "-o", output, cwd=tmp_path)
    run_r(EXPORTS, "rhdf5", example_run, tmp_path)
    matrices = example_run / "results/matrices"
    for name in "isoforms", "h5", "tsv":
        assert_same(tmp_path / f"{name}.tsv", matrices / "transcript_counts.tsv")
    assert_same(tmp_path / "genes.tsv", matrices / "gene_counts.tsv")
    assert read_tsv(tmp_path / "replicates.tsv") == read_tsv(tmp_path / "salmon_replicates.tsv")
