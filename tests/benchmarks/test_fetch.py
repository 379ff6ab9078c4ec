"""benchmarks/Snakefile, with every source served from this process."""

import io
import random
import tarfile

import prepare
import pytest
import yaml
from benchmarks.made_data import (
    GENOME,
    ISOFORMS,
    read_bases,
    read_gzip,
    read_truth,
    reverse_complement,
    sequence,
    write_gzip,
)
from local_server import serving
from workflow_runs import CHECKOUT, require, run

SOURCES = yaml.safe_load((CHECKOUT / "benchmarks/sources.yaml").read_text())


def write_tar(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def ensembl_exon(chromosome, start, end, strand, gene, name):
    names = f'gene_id "ENSG9"; transcript_id "{name}"; exon_number "1"; gene_name "{gene}"; gene_biotype "lincRNA";'
    return f"{chromosome}\tprotein_coding\texon\t{start + 1}\t{end}\t.\t{strand}\t.\t{names}\n"


def write_sources(folder):
    """Small files in the layouts of the real ones."""
    for name in SOURCES["copied"]:
        write_gzip(folder / name, name)
    for name in SOURCES["runs"]:
        write_gzip(folder / name, f"@r\n{'A' * 100}\n+\n{'I' * 100}\n" * 50_001)
    for name, bases in GENOME.items():
        write_gzip(folder / f"{name}.fa.gz", f">{name[3:]} dna:chromosome\n{bases}\n")
    exons = [
        ensembl_exon(chromosome[3:], *exon, strand, gene, name)
        for name, (gene, chromosome, strand, exons, _) in ISOFORMS.items()
        for exon in reversed(exons)
    ]
    outside = [ensembl_exon(name, start, start + 99, "+", "D", f"ENST5{name}") for name, start in (("1", 9), ("X", 9))]
    outside.append(ensembl_exon("X", 70_000_000, 70_000_100, "+", "D", "ENST5X"))
    write_gzip(folder / "human.gtf.gz", "".join(["#!genome-build GRCh37.p13\n", *outside, *exons]))
    levels = "".join(f"{name}.2\tG\t{isoform.tpm}\n" for name, isoform in ISOFORMS.items())
    write_gzip(folder / "human-expression.tsv.gz", f"transcript_id\tgene_id\tTPM\n{levels}ENST9.1\tG\t5\n")
    write_gzip(folder / "mouse-expression.tsv.gz", "Name\tTPM\nENSMUST1.4\t16.6312\nENSMUST2.1\t0\nENSMUST3.1\t2\n")
    names = [b"ENSMUST1_A-001", b"ENSMUST2_A-002"]
    fasta, mapping = (b"".join(line % name for name in names) for line in (b">%b\nACGT\n", b"ENSMUSG1_A\t%b\n"))
    write_tar(folder / "mouse.tar.gz", {"mouse_ref.fa": fasta, "mouse_ref_mapping.txt": mapping})

    # Fragments of 200 bases, all from the first half of a transcript.
    fragments = [sequence("ENST4")[start : start + 200] for start in random.Random(1).choices(range(1000), k=500)]
    members = {}
    for mate, reads in (1, fragments), (2, map(reverse_complement, fragments)):
        write_gzip(folder / "reads", "".join(f"@r{n}\n{read[:75]}\n+\n{'I' * 75}\n" for n, read in enumerate(reads)))
        members[f"chrX_data/samples/ERR188383_chrX_{mate}.fastq.gz"] = (folder / "reads").read_bytes()
    write_tar(folder / "chrX_data.tar.gz", members)


@pytest.fixture
def fetch(tmp_path):
    """Runs the workflow into tmp_path/data, on the files of tmp_path/served."""
    served = tmp_path / "served"
    write_sources(served)
    with serving(served) as host:
        config = {kind: {name: f"http://{host}/{name}" for name in names} for kind, names in SOURCES.items()}
        (tmp_path / "local.yaml").write_text(yaml.safe_dump({**config, "mouse_archive": str(served / "mouse.tar.gz")}))
        options = "--directory", tmp_path / "data", "--cores", 2, "--configfile", tmp_path / "local.yaml"
        yield lambda *targets, check=True: run(
            "snakemake", *targets, "-s", "benchmarks/Snakefile", *options, cwd=CHECKOUT, check=check
        )


@pytest.mark.slow
def test_the_rule_fills_a_folder_that_sets_are_made_from(fetch, script, tmp_path):
    require("rsem-calculate-expression", "bowtie2")
    fetch()
    data = tmp_path / "data"
    assert all(read_gzip(data / name) == name for name in SOURCES["copied"])
    assert all(len(read_bases(data / name)) == 50_000 for name in SOURCES["runs"])
    assert read_gzip(data / "chr20X/profile.tsv.gz") == "transcript\ttpm\nENST1\t30\nENST3\t10\nENST4\t60\n"
    assert read_gzip(data / "mouse/profile.tsv.gz") == "transcript\ttpm\nENSMUST1_A-001\t16.63\n"
    assert set((data / "comparison.tsv").read_text().split()[1::2]) == {"differs"}
    assert not list(data.glob("raw/*"))

    late = {}
    for kind in "clean", "hard":
        script("make_set.py", kind, kind, "--data", data, "--pairs", 1000)
        genes = (tmp_path / kind / "tx2gene.tsv").read_text()
        assert sorted(genes.splitlines()) == [f"{name}\t{isoform.gene}" for name, isoform in ISOFORMS.items()]
        reads = [read for mate in (1, 2) for read in read_bases(tmp_path / kind / f"reads_{mate}.fq.gz")]
        late[kind] = sum(read[:25] in sequence("ENST4")[1400:] for read in reads)
    assert read_truth(tmp_path / "clean/truth.tsv")["ENST4"] == pytest.approx(0.6 * 980, abs=50)
    assert late["clean"] > 150 and late["hard"] < 15  # only the uneven model keeps the library's coverage


def test_a_source_that_is_gone_leaves_no_file(fetch, tmp_path):
    gone, kept, *_ = SOURCES["copied"]
    (tmp_path / "served" / gone).unlink()
    result = fetch(gone, kept, "--keep-going", check=False)
    assert result.returncode and "404" in result.stdout
    assert not (tmp_path / "data" / gone).exists()
    assert read_gzip(tmp_path / "data" / kept) == kept


def test_the_checksums_are_of_the_data_behind_the_manual(shared_data, tmp_path):
    prepare.compare(shared_data, CHECKOUT / "benchmarks/data.sha256", tmp_path / "comparison.tsv")
    assert set((tmp_path / "comparison.tsv").read_text().split()[1::2]) == {"same"}


def test_the_even_model_is_the_uneven_one_without_its_coverage(shared_data, tmp_path):
    prepare.even_out(shared_data / "chr20X/uneven.rsem-model", tmp_path / "even")
    assert (tmp_path / "even").read_text() == (shared_data / "chr20X/even.rsem-model").read_text()
