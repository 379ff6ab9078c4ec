"""What a sheet and a contrast ask for."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grayling.errors import GraylingError
from grayling.study.design import Design, read_designs

SHEET = "sample,group,donor,day\na,ctl,1,x\nb,ctl,2,x\nc,dex,1,y\nd,dex,2,y\ne,other,3,y\n"


def design_of(folder, text, contrast="group:dex:ctl", *blocks):
    (folder / "sheet.csv").write_text(text)
    return read_designs(folder / "sheet.csv", [contrast], blocks)[1][0]


@pytest.mark.parametrize(
    "text",
    [
        SHEET,
        SHEET.replace(",", ";").replace("\n", "\r\n"),
        "\ufeffSample sheet of May\n\n" + SHEET.replace(",", "\t") + "\t\t\t\n",
        SHEET.replace("sample,group,donor", "Sample, GROUP ,Donor").replace("d,dex", "d, Dex "),
        SHEET + "a,,,\nc,dex,1,y\n",
    ],
)
def test_a_sheet_as_users_save_it(tmp_path, text):
    design = design_of(tmp_path, text, "Group:DEX:ctl", "donor")
    assert (design.samples, design.level, design.folder) == (list("abcd"), "dex", "Group_dex_vs_ctl")
    assert design.matrix() == [[1, 1, 1, 1], [1, 0, 1, 0], [0, 0, 1, 1]]


def test_levels_may_hold_colons_and_slashes(tmp_path):
    design = design_of(tmp_path, SHEET.replace("ctl", "08:00").replace("dex", "../1:2"), "group:../1:2:08:00")
    assert (design.level, design.reference, design.folder) == ("../1:2", "08:00", "group_.._1_2_vs_08_00")


@pytest.mark.parametrize(
    ("text", "asked", "message"),
    [
        (SHEET, ["group:dex"], "must be COLUMN:LEVEL:REFERENCE"),
        (SHEET, ["groop:dex:ctl"], "has no column groop"),
        (SHEET, ["group:dex:ctl", "sex"], "has no column sex"),
        (SHEET, ["group:dx:ctl"], "has no level 'dx'. It has ctl, dex, other"),
        (SHEET, ["group:dex:Dex"], "as two values"),
        (SHEET, ["group:other:ctl"], "has only the sample e. A test needs two replicates"),
        (SHEET, ["group:dex:ctl", "day"], "the block day is confounded with the groups"),
        (SHEET, ["group:dex:ctl", "sample"], "is confounded"),
        (SHEET.replace("d,dex,2", "d,dex,3"), ["group:dex:ctl", "donor"], "no replicate is left"),
        (SHEET.replace("d,dex,2", "d,dex,NA"), ["group:dex:ctl", "donor"], "the sample d has no donor"),
        (SHEET + "a,dex,1,x\n", ["group:dex:ctl"], "line 7: a has the group 'dex' here, and 'ctl' above"),
        (SHEET + ",dex,1,x\n", ["group:dex:ctl"], "line 7: the sample name is empty"),
    ],
)
def test_a_bad_design_is_refused_in_words(tmp_path, text, asked, message):
    with pytest.raises(GraylingError, match=message):
        design_of(tmp_path, text, *asked)


def test_two_contrasts_cannot_share_a_folder(tmp_path):
    (tmp_path / "sheet.csv").write_text(SHEET.replace("dex", "a b") + "f,a/b,1,x\ng,a/b,2,x\n")
    with pytest.raises(GraylingError, match="would both go into group_a_b_vs_ctl"):
        read_designs(tmp_path / "sheet.csv", ["group:a b:ctl", "group:a/b:ctl"], [])


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("xy")), min_size=6, max_size=6))
def test_a_design_is_accepted_exactly_if_its_contrast_can_be_estimated(rows):
    names = list("123456")
    blocks = {column: {name: row[at] for name, row in zip(names, rows, strict=True)} for at, column in enumerate("pq")}
    design = Design("g", "t", "c", dict(zip(names, "cccttt", strict=True)), blocks, [])
    marks = [[float(level in row) for row in rows] for level in "abcxy"]
    without, whole = np.linalg.matrix_rank(marks), np.linalg.matrix_rank([*marks, [0, 0, 0, 1, 1, 1]])
    if without < whole < 6:
        assert np.linalg.matrix_rank(design.matrix()) == len(design.matrix()) == whole
    else:
        with pytest.raises(GraylingError):
            design.matrix()
