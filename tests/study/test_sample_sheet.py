import pytest

from grayling.errors import GraylingError
from grayling.study.sample_sheet import Sample, read_sample_sheet

HEADER = "sample,fastq_1,fastq_2,strandedness\n"
CLEAN = """\
sample,fastq_1,fastq_2,strandedness,dose
001,a_1.fq,a_2.fq,reverse,010
NA,b.fq,,auto,NA
1A2-b,c_1.fq,c_2.fq,unstranded,1e3
"""
EXPECTED = {
    "001": Sample(["a_1.fq"], ["a_2.fq"], "reverse", {"dose": "010"}),
    "NA": Sample(["b.fq"], [], "auto", {"dose": "NA"}),
    "1A2-b": Sample(["c_1.fq"], ["c_2.fq"], "unstranded", {"dose": "1e3"}),
}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "samples.csv").write_bytes(text.encode())
        return read_sample_sheet(tmp_path / "samples.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\n,,,,\n\n"),
        "Liver study, spring\n\n" + CLEAN,
        CLEAN.replace("sample,fastq_1,fastq_2,strandedness", "Sample,FASTQ_1,Fastq 2,Strandedness"),
        CLEAN.replace("reverse", "Reverse").replace("auto", ""),
        CLEAN.replace("b.fq,,", "b.fq,NA,"),
    ],
)
def test_spreadsheet_forms_give_the_clean_result_with_names_as_typed(read, text):
    assert list(read(text).items()) == list(EXPECTED.items())


def test_rows_with_one_name_are_lanes(read):
    samples = read("sample,fastq_1,fastq_2,lane,dose\na,1,2,L1,5\nb,3,4,L1,0\na,5,6,L2,5\n")
    assert samples["a"] == Sample(["1", "5"], ["2", "6"], "auto", {"lane": "L1, L2", "dose": "5"})
    assert list(samples) == ["a", "b"]


def test_names_may_have_marks_and_an_accent_is_the_same_in_either_form(read):
    samples = read(HEADER + "ce\u0301re\u0301,a.fq,,\nc\xe9r\xe9,b.fq,,\n\u0915\u093f,c.fq,,\n")
    assert {name: sample.first for name, sample in samples.items()} == {
        "ce\u0301re\u0301": ["a.fq", "b.fq"],
        "\u0915\u093f": ["c.fq"],
    }


def test_paths_keep_their_spaces_and_quotes_and_may_start_from_home(read, monkeypatch):
    monkeypatch.setenv("HOME", "/home/lab")
    sample = read(HEADER + 'a,"Ann\'s ""best"", run.fq",~/b c.fq,auto\n')["a"]
    assert sample.files == ['Ann\'s "best", run.fq', "/home/lab/b c.fq"]


@pytest.mark.parametrize("name", ["..", ".", "../x", "a/b", "/tmp/x", "a\\b", ".hidden"])
def test_a_name_that_would_leave_the_results_folder_is_refused(read, name):
    with pytest.raises(GraylingError, match=r"samples\.csv, line 2: .* out of its results folder"):
        read(f"{HEADER}{name},a.fq,,auto\n")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "no samples"),
        (",a.fq,,auto", "line 2: the sample name is empty"),
        ("{a},a.fq,,auto", "line 2: the sample name '{a}' must"),
        ("-a,a.fq,,auto", "line 2: the sample name '-a' must"),
        ("a$b,a.fq,,auto", "line 2: the sample name 'a$b' must"),
        ("a" * 201 + ",a.fq,,auto", "longer than 200"),
        ("gene_id,a.fq,,auto", "first column"),
        ("a,,b.fq,auto", "line 2: fastq_1 is empty"),
        ("a,a.fq,,ISR", "line 2: strandedness should be one of auto, unstranded, forward, reverse, not 'ISR'"),
        ("a,a.fq,./a.fq,auto", "line 2: a.fq is given as both mates"),
        ("a,a.fq,,auto\na,a.fq,,auto", "line 3: a.fq is already in a on line 2"),
        ("a,a.fq,,auto\na,b.fq,c.fq,auto", "line 3: a has both paired and single-end lanes"),
        ("a,a.fq,,auto\na,b.fq,,reverse", "line 3: a has another strandedness on line 2"),
        ("wt,a.fq,,auto\nWT,b.fq,,auto", "line 3: WT and wt differ only in letter case"),
    ],
)
def test_a_mistake_names_its_line_and_cause(read, rows, message):
    with pytest.raises(GraylingError) as error:
        read(HEADER + rows + "\n")
    assert message in str(error.value)


def test_second_mates_under_another_heading_are_not_dropped_silently(read):
    with pytest.raises(GraylingError, match=r"'R2' holds reads.*fastq_2"):
        read("sample,fastq_1,R2\na,a_1.fq.gz,a_2.fq.gz\n")


def test_a_long_list_of_mistakes_is_cut(read):
    with pytest.raises(GraylingError, match="and 150 more") as error:
        read(HEADER + "".join(f"s{row},,,auto\n" for row in range(200)))
    assert len(str(error.value).splitlines()) == 51
