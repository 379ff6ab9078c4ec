import gzip
from itertools import islice

import numpy as np
import pytest
from real_libraries import compare, studies
from real_reads import AIRWAY, agreement
from whole_runs import succeed
from workflow_runs import require

from grayling import load_genes
from grayling.store.abundance import read_abundance


@pytest.mark.slow
def test_real_reads_agree_with_salmon(shared_data, tmp_path):
    require("salmon")
    samples = list(agreement(shared_data, tmp_path))
    assert len(samples) == 6
    for sample, figures in samples:
        assert figures["assigned_over_salmon"] >= 0.97, sample
        assert figures["plain_with_pairs_only"] >= 0.93 and figures["with_salmon"] >= 0.9, sample
    assert min(figures["with_pairs_only"] for sample, figures in samples if sample in AIRWAY) >= 0.93


@pytest.fixture(scope="module")
def yeast(shared_data, tmp_path_factory):
    """Quantifies these reads. The annotation lacks transposons and UTRs."""
    folder, data = tmp_path_factory.mktemp("yeast"), shared_data / "yeast"
    succeed(
        "index", "--genome", data / "genome.fa.gz", "--gtf", data / "annotation.gtf.gz", "-o", index := folder / "index"
    )

    def quantify(*reads, options=()):
        messages = succeed("quant", "-i", index, *(f"-1{each}" for each in reads), *options, "-o", folder / "out")
        found = read_abundance(folder / "out/abundance.parquet")
        return load_genes(folder / "out"), found.library.learned.dna, messages

    return quantify


def test_real_dna_is_taken_off_real_yeast_and_nothing_else_is(shared_data, yeast, tmp_path):
    rna, dna = shared_data / "yeast/rna_SRR4238351.fastq.gz", tmp_path / "dna.fq"
    with gzip.open(shared_data / "yeast/dna_SRR5204809.fastq.gz") as reads:
        dna.write_bytes(b"".join(islice(reads, 4 * 25_000)))
    pure, share, messages = yeast(rna)
    assert share <= 0.03 and "DNase" not in messages
    mixed, share, messages = yeast(rna, dna)
    assert 0.13 <= share <= 0.25 and "DNase" in messages
    pure, mixed = (each["count"].to_numpy() for each in (pure, mixed))
    assert 0.9 <= mixed[pure < 20].sum() / pure[pure < 20].sum() <= 1.15
    assert yeast(rna, options=["--strandedness=unstranded"])[1] <= 0.03


def test_the_typical_high_count_of_real_yeast_has_poissons_interval(shared_data, yeast):
    genes = yeast(shared_data / "yeast/rna_SRR4238351.fastq.gz")[0]
    counts, low, high = (genes[name].to_numpy() for name in ("count", "count_low", "count_high"))
    widths = (high - low)[counts >= 200] / (3.92 * counts[counts >= 200] ** 0.5)
    assert len(widths) > 30 and 0.9 < widths.min() <= np.median(widths) < 1.2


@pytest.mark.slow
def test_real_genes_keep_what_featurecounts_sees_on_them(shared_data, tmp_path):
    require("featureCounts")
    found = {study.name: dict(compare(study, tmp_path)) for study in studies(shared_data, tmp_path)}
    yeast, human = found["yeast"]["SRR4238351"].summary(), found["human"]["ERR188383"]
    assert yeast["zero_of_1_percent"] <= 8 and yeast["zero_of_3_percent"] <= 1 and yeast["total_ratio"] >= 1
    # These reads are of all of chrX, and those of genes that the reference lacks align poorly to their pseudogenes.
    shortfalls = [figures for _, figures in human.shortfalls(20)]
    assert len(shortfalls) == 20 and human.summary()["zero_of_3_percent"] <= 1
    assert all(
        each["count"] + each["background_count"] + each["poorly_aligned"] >= each["exonic"] - 1 for each in shortfalls
    )
