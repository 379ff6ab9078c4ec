import gzip
from collections import Counter
from dataclasses import replace

import pytest
from click.testing import CliRunner

from grayling.cli import cli
from grayling.io.table import read_table
from grayling.reference.read import read_reference
from grayling.simulate import Protocol, simulate_reference, write_simulation


def simulate(folder, *options, samples=1):
    arguments = ["simulate", "-o", folder, "--genes", 25, "--fragments", 1000, "--samples", samples, *options]
    result = CliRunner().invoke(cli, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_files_read_back_as_the_reference_with_or_without_the_transcript_fasta(tmp_path):
    reference, _ = write_simulation(tmp_path, Protocol(fragments=0), genes=60)
    genome = {"genome": tmp_path / "genome.fa", "gtf": tmp_path / "genes.gtf"}
    for found in read_reference(**genome), read_reference([tmp_path / "transcripts.fa"], **genome):
        assert replace(found, isoforms={}, biotypes={}) == replace(reference, isoforms={})
        assert all(found.isoforms[name].exons() == each.exons() for name, each in reference.isoforms.items())


def test_the_reference_has_isoforms_paralogs_and_categories():
    reference, _ = simulate_reference()
    genes_of_word = {}
    for transcript in reference.transcripts:
        genes_of_word.setdefault(transcript.sequence[:25], set()).add(transcript.gene)
    assert sum(len(genes) > 1 for genes in genes_of_word.values()) > 3
    assert len({transcript.gene for transcript in reference.transcripts}) == 200
    assert len(reference.transcripts) > 500
    assert {transcript.category for transcript in reference.transcripts} == {None, "rRNA", "mitochondrial"}


def test_the_truth_counts_the_read_names(tmp_path):
    files = simulate(tmp_path)
    names = gzip.decompress(files["sample1_1.fq.gz"]).decode().splitlines()[::4]
    sources = Counter(name.split(":")[1] for name in names)
    truth = read_table(tmp_path / "sample1_truth.tsv", ["transcript", "gene", "count"])
    counted = Counter({row.cells["transcript"]: int(row.cells["count"]) for row in truth.rows})
    assert len(set(names)) == 1000
    assert counted == Counter({source: count for source, count in sources.items() if source.startswith("gene")})


def test_the_seed_decides_every_byte_and_more_samples_change_no_earlier_one(tmp_path):
    first = simulate(tmp_path / "a")
    assert first.items() < simulate(tmp_path / "b", samples=2).items()
    other = simulate(tmp_path / "c", "--seed", 2)
    assert all(other[name] != first[name] for name in first)


def test_single_reads_from_given_transcripts(tmp_path):
    given = simulate(tmp_path / "a")
    options = ["--transcripts", tmp_path / "a/transcripts.fa", "--tx2gene", tmp_path / "a/tx2gene.tsv", "--single"]
    files = simulate(tmp_path / "b", *options)
    assert set(files) == {"transcripts.fa", "tx2gene.tsv", "sample1_1.fq.gz", "sample1_truth.tsv"}
    assert files["tx2gene.tsv"] == given["tx2gene.tsv"]


@pytest.mark.parametrize("genes", [1, 2, 19, 20])
def test_tiny_genomes_give_every_fragment(tmp_path, genes):
    _, (counts,) = write_simulation(tmp_path, Protocol(fragments=100), genes=genes, seed=genes)
    assert counts.sum() == 100


def test_a_failed_simulation_leaves_no_file(tmp_path):
    (tmp_path / "short.fa").write_text(">t\n" + "ACGT" * 4)
    result = CliRunner().invoke(cli, ["simulate", "-o", f"{tmp_path}/out", "--transcripts", f"{tmp_path}/short.fa"])
    assert "shorter than the fragments" in str(result.exception)
    assert not (tmp_path / "out").exists()
