import csv
import gzip
import io

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from grayling.errors import GraylingError
from grayling.io.table import read_table

CLEAN = "sample,fastq_1,dose\n001,a b.fq,NA\n1A2-b,ç.fq,\n"
ROWS = [{"sample": "001", "fastq_1": "a b.fq", "dose": "NA"}, {"sample": "1A2-b", "fastq_1": "ç.fq", "dose": ""}]


def read(tmp_path, content):
    path = tmp_path / "sheet.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, ["sample", "fastq_1"], ["fastq_2"])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("sample,fastq_1", "Sample,FASTQ 1"),
        CLEAN.replace("001", ' "001" '),
        CLEAN.replace("ç.fq,\n", "ç.fq"),
        CLEAN.replace("NA\n", "NA\nsample,fastq_1,dose\n"),
        'Samples; "liver, 2026\n\n' + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        gzip.compress(CLEAN.encode()),
    ],
)
def test_tables_as_people_save_them_read_as_the_clean_one(tmp_path, content):
    table = read(tmp_path, content)
    assert table.columns == ["sample", "fastq_1", "dose"]
    assert [row.cells for row in table.rows] == ROWS


def test_rows_know_their_lines(tmp_path):
    table = read(tmp_path, 'Title\nsample,fastq_1\n\na,"two\nlines"\nb,c\n')
    assert [row.line for row in table.rows] == [4, 6]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("Title\nsample,reads\na,b\n", "line 2 has no column fastq_1"),
        ("sample,fastq_1,Sample\n", "'sample' is there twice"),
        (CLEAN + "a,b,c,d\n", "line 4 has a cell without a name"),
        ("sample,fastq_1,\na,b,c\n", "line 2 has a cell without a name"),
        (CLEAN + 'a,"b\nc,d\n', "line 4 cannot be split"),
        (CLEAN + 'a,"b,c', "line 4 cannot be split"),
        (CLEAN + 'a,"b\nc,"d\n', "line 4 cannot be split"),
        pytest.param(b"sample,fastq_1\r\n" + b"a,b\r\n" * 5000 + b"\xe9", "line 5002 is not UTF-8", id="late byte"),
        (CLEAN.encode("cp1252"), "line 3 is not UTF-8"),
        (CLEAN.encode("utf-16"), "line 1 is not UTF-8"),
        (CLEAN[:20].encode("utf-16-le"), "line 1 is not UTF-8"),
        (gzip.compress(CLEAN.encode())[:-10], "is cut short"),
        pytest.param("x" * 1_000_001, "past the limit of 1,000,000 characters", id="long line"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(GraylingError, match=f"sheet.csv.*{message}"):
        read(tmp_path, content)


def test_a_large_wrong_file_is_refused_from_its_first_lines(tmp_path):
    with pytest.raises(GraylingError, match="line 1 has no column sample"):
        read(tmp_path, b"@read\nACGT\n+\nIIII\n" * 10_000 + b"\xff")


CELLS = st.text("ab ,;\t\n\"'é", max_size=6).map(str.strip)


@example(rows=[("a", 'a\n" b')], separator=",")
@example(rows=[(";", '" ;')], separator=";")
@given(rows=st.lists(st.tuples(CELLS.filter(bool), CELLS), max_size=5), separator=st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("sample", "fastq_1"), *rows])
    assert [tuple(row.cells.values()) for row in read(tmp_path_factory.getbasetemp(), text.getvalue()).rows] == rows
