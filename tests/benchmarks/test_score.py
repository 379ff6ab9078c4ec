import math

import pytest
from score import score

from grayling.errors import GraylingError

TRUTH = "transcript\tgene\tcount\ttpm\na\tA\t30\t1\nb\tA\t120\t1\nc\tB\t200\t2\nd\tC\t100\t4\ne\tD\t0\t0\n"
ESTIMATES = {"d": (100, 8), "a": (0.4, 0), "b": (180, 4), "c": (200, 16)}  # in another order, and without e
LAYOUTS = {
    "salmon": ("Name\tLength\tTPM\tNumReads", "{name}\t9\t{tpm}\t{count}"),
    "kallisto": ("target_id\tlength\test_counts\ttpm", "{name}\t9\t{count}\t{tpm}"),
    "rsem": ("transcript_id\tgene_id\texpected_count\tTPM", "{name}\tG\t{count}\t{tpm}"),
}


@pytest.fixture
def truth(tmp_path):
    (tmp_path / "truth.tsv").write_text(TRUTH)
    return tmp_path / "truth.tsv"


@pytest.mark.parametrize(("header", "row"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_scores_are_those_worked_out_on_paper(truth, tmp_path, header, row):
    rows = [row.format(name=name, count=count, tpm=tpm) for name, (count, tpm) in ESTIMATES.items()]
    (tmp_path / "table").write_text("\n".join([header, *rows]))
    expected = {
        "mard": (1 + 60 / 300) / 5,
        "rare_mard": 1,
        "gene_mard": 30.4 / 330.4 / 4,
        "spearman": 9.5 / math.sqrt(9.5 * 10),  # ranks 1.5 4 5 3 1.5 against 2 4 5 3 1
        "misplaced_percent": 100 * (29.6 + 60) / 450,
        "lost_percent": 25,
        "gene_tpm": 2 / 3,  # log ratios of 1, 3 and 1
    }
    assert score(truth, tmp_path / "table") == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is not as salmon"),
        ("Name\tcount\na\t1\n", "line 1 is not as salmon"),
        ("Name\tTPM\tNumReads\na\t1\t1\nb\t1\n", "line 3 is not as salmon"),
        ("Name\tTPM\tNumReads\nz\t1\t1\n", "reports z"),
    ],
)
def test_a_wrong_table_is_refused(truth, tmp_path, text, message):
    (tmp_path / "table").write_text(text)
    with pytest.raises(GraylingError, match=message):
        score(truth, tmp_path / "table")
