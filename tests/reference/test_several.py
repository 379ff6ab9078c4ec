"""Several genomes, annotations and tables in one index."""

import json
import re

import click
import pytest
from placing import bases
from read_files import Read, fastq, written
from whole_runs import grayling, refusal, succeed

import grayling as api
from grayling.cli import cli
from grayling.reference.read import read_reference
from grayling.store.index import open_index

HOST, BUG = bases(3000, 1), bases(2000, 2)
SPLICED = HOST[100:600] + HOST[1500:2000]


def exons(chromosome, name, *bounds, gene=None):
    attributes = f'gene_id "{gene or f"gene_{name}"}"; transcript_id "{name}"; gene_name "abc";'
    return "".join(f"{chromosome}\tx\texon\t{start + 1}\t{end}\t.\t+\t.\t{attributes}\n" for start, end in bounds)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    host, bug = exons("chr1", "h", (100, 600), (1500, 2000)), exons("plasmid", "b", (500, 1500))
    texts = {"host.fa": f">chr1\n{HOST}\n", "bug.fna": f">plasmid\n{BUG}\n", "host.gtf": host, "bug.gtf": bug}
    texts |= {"both.gtf": host + bug, "h.fa": f">h\n{SPLICED}\n", "b.fa": f">b\n{BUG[500:1500]}\n"}
    for name, text in (texts | {"host.tsv": "h\tgene_h\n", "bug.tsv": "b\tgene_b\n"}).items():
        written(tmp_path / name, text.encode())


GENOMES, GTFS = "--genome host.fa --genome bug.fna", "--gtf host.gtf --gtf bug.gtf"


@pytest.mark.parametrize(
    "given",
    [
        "--genome host.fa --gtf host.gtf --genome bug.fna --gtf bug.gtf",
        f"--genome bug.fna --genome host.fa {GTFS}",
        f"{GENOMES} --gtf both.gtf",
        f"h.fa b.fa {GENOMES} {GTFS}",
        f"h.fa {GENOMES} {GTFS}",
        f"h.fa b.fa {GTFS}",
        "h.fa b.fa --tx2gene host.tsv --tx2gene bug.tsv",
    ],
)
def test_both_species_are_counted_and_each_has_its_share(tmp_path, given):
    assert "Transcripts by reference: host 1, bug 1" in succeed("index", *given.split(), "-o", "index")
    texts = [SPLICED[at:][:60] for at in range(0, 900, 3)] + [BUG[at:][:60] for at in range(500, 1400, 9)]
    written(tmp_path / "reads.fq", fastq(Read(f"r{at}", text, "I" * 60) for at, text in enumerate(texts)))
    succeed("align", "-i", "index", "-1", "reads.fq", "-o", "evidence.parquet")
    assert "by reference: host 75.0%, bug 25.0%" in succeed("estimate", "evidence.parquet", "-o", "liver")
    rows = api.load_transcripts("liver").select(["name", "gene", "reference", "count"]).to_pylist()
    assert [tuple(row.values()) for row in rows] == [
        ("h", "gene_h", "host", pytest.approx(300, abs=1)),
        ("b", "gene_b", "bug", pytest.approx(100, abs=1)),
    ]
    shares = json.loads((tmp_path / "liver/aux_info/meta_info.json").read_text())["grayling"]["reference_shares"]
    assert shares == pytest.approx({"host": 0.75, "bug": 0.25}, abs=0.001)
    if "both.gtf" in given:
        succeed("report", "liver", "-o", "report.html")
        assert re.search(r"From host.*From bug.*>75\.0%<.*>25\.0%<", (tmp_path / "report.html").read_text(), re.DOTALL)


def test_the_index_is_that_of_the_files_joined(tmp_path):
    written(tmp_path / "both.fa", (tmp_path / "host.fa").read_bytes() + (tmp_path / "bug.fna").read_bytes())
    joined = open_index(api.build_index(genome="both.fa", gtf="both.gtf", output="joined"))
    apart = open_index(api.build_index(genome=["host.fa", "bug.fna"], gtf=["host.gtf", "bug.gtf"], output="apart"))
    assert (apart.names, apart.references, joined.references) == (joined.names, ["host", "bug", "host"], [])
    for table in "text", "seeds", "spans", "exons":
        assert getattr(apart.tables, table).tobytes() == getattr(joined.tables, table).tobytes()


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"bug.fna": f">plasmid\n{BUG}\n>chr1\nACGT\n"}, "host.fa and bug.fna both have the sequence chr1"),
        ({"bug.gtf": exons("chr1", "b", (500, 1500))}, "host.gtf and bug.gtf both have the sequence chr1"),
        ({"bug.gtf": exons("plasmid", "h", (500, 1500))}, "host.gtf and bug.gtf both have the transcript h"),
        ({"bug.gtf": exons("plasmid", "b", (0, 90), gene="gene_h")}, "host.gtf and bug.gtf both have the gene gene_h"),
        ({"bug.gtf": exons("other", "b", (500, 1500))}, "Chromosome names do not match: bug.gtf has other"),
    ],
)
def test_clashing_names_are_refused(tmp_path, changed, message):
    for name, text in changed.items():
        (tmp_path / name).write_text(text)
    assert message in refusal("index", *GENOMES.split(), *GTFS.split(), output=tmp_path / "index")


def test_no_file_is_left_unused(tmp_path):
    assert "bug.gtf has no transcript identifier" in refusal("index", "h.fa", *GTFS.split(), output=tmp_path / "i")
    assert "given twice" in refusal("index", "h.fa", "--gtf", "host.gtf", "--gtf", "host.gtf", output=tmp_path / "i")
    assert [each.name for each in read_reference("host.fa", spike_ins=["h.fa", "b.fa"]).transcripts] == [
        "chr1",
        "h",
        "b",
    ]


def test_a_gene_of_one_species_is_no_copy_of_anothers(tmp_path):
    (tmp_path / "bug.fna").write_text(f">plasmid\n{bases(900, 3)}\n>chr6_x_alt\n{BUG}\n")
    (tmp_path / "bug.gtf").write_text(exons("chr6_x_alt", "b", (500, 1500)))
    assert read_reference(genome=["host.fa", "bug.fna"], gtf=["host.gtf", "bug.gtf"]).copies == set()


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    for name, species in ("host.fa", "mouse"), ("bug.fna", "coli"):
        (tmp_path / species).mkdir()
        (tmp_path / name).rename(tmp_path / species / "genome.fa")
    found = read_reference(genome=["mouse/genome.fa", "coli/genome.fa"], gtf="both.gtf")
    assert found.origins == {"gene_h": "mouse/genome", "gene_b": "coli/genome"}


@pytest.mark.parametrize("name", cli.list_commands(None))
def test_no_option_drops_a_repeated_value(name):
    for option in cli.get_command(None, name).params:
        if isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            status, messages = grayling(name, option.opts[0], "1", option.opts[-1], "2")
            assert (status, f"{option.opts[0]} takes one value, but is given 1 and 2" in messages) == (2, True)
    succeed("index", "h.fa", "-t", 1, "--threads=1", "-o", "index")
