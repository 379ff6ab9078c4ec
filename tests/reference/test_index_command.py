"""What `grayling index` says and keeps of genes, and which names it takes."""

import csv
from urllib.parse import quote

import pytest
from layouts import LAYOUTS
from placing import bases
from read_files import written
from whole_runs import refusal, succeed

from grayling.reference.indexing import make_index
from grayling.reference.records import Reference, Transcript
from grayling.store.index import open_index, write_index

BAD_NAMES = ["=1+1", '"open', 'mid"dle', "@SUM(A1)", "+A1", "-A1"]


def cells(path):
    with path.open(newline="") as file:
        return list(csv.reader(file, delimiter="\t"))


def test_it_counts_what_it_found_and_left_out_and_keeps_symbols_and_biotypes(tmp_path):
    genome = written(tmp_path / "genome.fa", f">chr1\n{bases(9000, 1)}\n".encode())
    gtf = written(tmp_path / "genes.gff3", LAYOUTS["FlyBase, GFF3"].text.encode())
    messages = succeed("index", "--genome", genome, "--gtf", gtf, "-o", tmp_path / "index")
    assert "3 transcripts of 2 genes" in messages
    assert "Left out of the annotation: 1 protein\n" in messages
    index = open_index(tmp_path / "index")
    assert index.symbols == {"FBgn1": "abc", "FBgn2": "CR2"}
    assert index.biotypes == {"FBgn1": "protein_coding", "FBgn2": "pseudogene"}


def test_headers_give_symbols_and_biotypes_too(tmp_path):
    headers = ["ENST1.2|ENSG1.5|-|-|A-201|A|4|lncRNA|", "T2 cdna gene:G2 gene_biotype:snRNA gene_symbol:U6"]
    fasta = written(tmp_path / "t.fa", "".join(f">{header}\nACGT\n" for header in headers).encode())
    succeed("index", fasta, "-o", tmp_path / "index")
    index = open_index(tmp_path / "index")
    assert (index.symbols, index.biotypes) == ({"ENSG1.5": "A", "G2": "U6"}, {"G2": "snRNA"})


@pytest.mark.parametrize("name", BAD_NAMES)
@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (">{name}\nACGT\n", ["bad"]),
        (">t gene:{name}\nACGT\n", ["bad"]),
        (">{name}\nACGT\n", ["t.fa", "--spike-ins", "bad"]),
        ('t\t"{doubled}"\n', ["t.fa", "--tx2gene", "bad"]),
        ("t\t.\tmRNA\t1\t4\t.\t+\t.\tID={escaped};Parent=g\n", ["--genome", "t.fa", "--gtf", "bad"]),
        ("t\t.\tmRNA\t1\t4\t.\t+\t.\tID=t;Parent={escaped}\n", ["--genome", "t.fa", "--gtf", "bad"]),
    ],
)
def test_a_name_that_tables_would_misread_is_refused(tmp_path, monkeypatch, text, arguments, name):
    monkeypatch.chdir(tmp_path)
    written(tmp_path / "t.fa", b">t\nACGT\n")
    written(tmp_path / "bad", text.format(name=name, doubled=name.replace('"', '""'), escaped=quote(name)).encode())
    assert "error: bad has the" in refusal("index", *arguments, output=tmp_path / "index")


def test_such_names_in_an_older_index_stay_text_and_match_between_files(tmp_path):
    names = ["=1+1", '"open', "plain"]
    transcripts = [Transcript(name, name, None, bases(500, seed).encode()) for seed, name in enumerate(names)]
    write_index(tmp_path / "index", make_index(Reference(transcripts)))
    reads = written(tmp_path / "reads.fa", b">r\n" + transcripts[0].sequence[:80] + b"\n")
    succeed("quant", "-i", tmp_path / "index", "-1", reads, "--device", "cpu", "-o", tmp_path / "s")
    succeed("collect", tmp_path / "s", "-o", tmp_path / "m")
    for table in "s/quant.sf", "s/quant.genes.sf", "m/transcript_counts.tsv", "m/gene_counts.tsv", "m/tx2gene.tsv":
        assert sorted(row[0] for row in cells(tmp_path / table)[1:]) == ["'\"open", "'=1+1", "plain"]
