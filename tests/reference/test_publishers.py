import gzip
import re

import pytest
from layouts import LAYOUTS, annotation, described
from workflow_runs import require, run

from grayling.errors import GraylingError
from grayling.reference.annotation import read_annotation

each_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


def read(tmp_path, text):
    (tmp_path / "genes").write_text(text)
    return read_annotation(tmp_path / "genes")


def transcripts(tmp_path, rows):
    return list(map(described, read(tmp_path, annotation(rows)).isoforms))


def by_gffread(path):
    table = run("gffread", path, "--table", "@chr,@strand,@exons", cwd=path.parent).stdout
    return {" ".join(line.replace("\t.\t", "\t+\t").split()[-3:]) for line in table.splitlines()}


@each_layout
def test_transcripts_labels_and_what_is_left_out(tmp_path, layout):
    found = read(tmp_path, layout.text)
    assert list(map(described, found.isoforms)) == layout.expected
    assert {gene: (found.symbols.get(gene), found.biotypes.get(gene)) for gene in layout.labels} == layout.labels
    assert found.left_out == layout.left_out


@each_layout
def test_sorting_by_position_changes_no_transcript(tmp_path, layout):
    rows = [line.split("\t") for line in layout.text.splitlines(keepends=True) if not line.startswith("#")]
    text = "".join(map("\t".join, sorted(rows, key=lambda row: (row[0], int(row[3]), row[2]))))
    assert sorted(map(described, read(tmp_path, text).isoforms)) == sorted(layout.expected)


@pytest.mark.slow
@each_layout
def test_gffread_gives_the_same_exons(tmp_path, layout):
    require("gffread")
    ours = [described(isoform).split(" ", 2) for isoform in read(tmp_path, layout.text).isoforms]
    # gffread stops at an empty transcript_id, and at a strand of "?".
    (tmp_path / "theirs").write_text(re.sub(r'.*(transcript_id ""|\t\?\t).*\n', "", layout.text))
    theirs = by_gffread(tmp_path / "theirs")
    assert {name for name, _, place in ours if place not in theirs} == layout.unlike_gffread


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["chr20X", "encode-chr19"])
def test_gffread_gives_the_same_exons_for_ensembl_and_gencode(tmp_path, shared_data, folder):
    require("gffread")
    (path,) = (shared_data / folder).glob("*.gtf.gz")
    isoforms = read(tmp_path, gzip.decompress(path.read_bytes()).decode()).isoforms
    assert {described(isoform).split(" ", 2)[2] for isoform in isoforms} == by_gffread(tmp_path / "genes")


def test_a_protein_is_no_transcript_though_its_row_was_filtered_out(tmp_path):
    layout = LAYOUTS["TAIR, GFF3"]
    rows = "\n".join(row for row in layout.rows.splitlines() if not row.strip().startswith("protein"))
    assert transcripts(tmp_path, rows) == layout.expected


def test_a_cds_alone_is_a_transcript_beside_genes_that_have_exons(tmp_path):
    layout = LAYOUTS["FlyBase, GFF3"]
    rows = layout.rows + "virus:\nCDS 301 600 - ID=cds-QX1.1\nCDS 701 1200 - ID=cds-QX1.1\nCDS 1 90 + product=leader"
    added = ["QX1.1 QX1.1 virus - 301-600,701-1200", "virus:1-90 virus:1-90 virus + 1-90"]
    assert transcripts(tmp_path, rows) == layout.expected + added


def test_files_of_both_formats_may_be_joined(tmp_path):
    first, second = LAYOUTS["StringTie, GTF"], LAYOUTS["Phytozome, GFF3"]
    assert transcripts(tmp_path, first.rows + second.rows.strip()) == first.expected + second.expected


def test_an_identifier_at_two_loci_does_not_join_them(tmp_path):
    row = '{0} {1} {2} + gene_id "G"; transcript_id "T";\n'
    rows = "".join(row.format(kind, at, at + 99) for at in (101, 5001) for kind in ("transcript", "exon"))
    assert transcripts(tmp_path, rows) == ["T G chr1 + 101-200", "T G chr1 + 5001-5100"]


def test_a_byte_of_another_encoding_matters_only_in_a_name(tmp_path):
    path = tmp_path / "genes"
    path.write_text(annotation("mRNA 1 90 + ID=t;Note=M\xfcller\nexon 1 90 + Parent=t"), "latin-1")
    assert list(map(described, read_annotation(path).isoforms)) == ["t t chr1 + 1-90"]
    path.write_text(annotation("exon 1 90 + Parent=M\xfcller"), "latin-1")
    with pytest.raises(GraylingError, match="not UTF-8"):
        read_annotation(path)
