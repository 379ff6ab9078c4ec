"""The figures, from made-up tables."""

import matplotlib
import pyarrow as pa
import pytest
from matplotlib.text import Text

from grayling.evaluation.paper.figures import questions, truths
from grayling.evaluation.paper.figures.sheet import STYLE
from grayling.evaluation.paper.results import Results
from grayling.evaluation.paper.tables import write_rows
from grayling.evaluation.paper.tools import GPU, LEVELS, PEERS
from grayling.report.style import styled

COSTS = {"Grayling pseudo": (0.2, 2), "Grayling full": (0.1, 3), GPU.name: (0.1, 1)}


def runs(methods, datasets=("one",)):
    fixed = {"fragments": 10**6, "threads": 2, "megabytes": 300}
    return [
        dict(zip(("mard", "seconds"), COSTS.get(method, (0.15, 20)), strict=True))
        | {"dataset": dataset, "replicate": replicate, "method": method, **fixed}
        for dataset in datasets
        for replicate in (1, 2)
        for method in methods
    ]


def drawn(draw, rows, notes=()):
    """The figure, and its text."""
    with styled(), matplotlib.rc_context(STYLE):
        figure = draw(rows).finish(notes)
    return figure, [" ".join(text.get_text().split()) for text in figure.findobj(Text)]


def test_the_title_on_alignment_is_the_tables_answer_and_says_where_no_gpu_ran():
    levels = [method.name for method in LEVELS]
    figure, texts = drawn(questions.alignment, runs([*levels, "kallisto"]), ["Not installed: rsem."])
    said = " ".join(texts)
    assert "has 50% less error and takes 1.5 times as long on a CPU; no GPU ran" in said
    assert (texts.count("no GPU ran"), texts.count("not run"), "Not installed: rsem." in said) == (3, 6, True)
    assert [axes.get_title("left")[0] for axes in figure.axes] == ["a", "b", "c"]
    assert sum(list(line.get_xdata()) == [0.2, 0.15, 0.1, 0.15] for line in figure.axes[0].lines) == 2

    said = " ".join(drawn(questions.alignment, runs([*levels, GPU.name]))[1])
    assert ("on a GPU, 0.5 times" in said, "no GPU ran" in said) == (True, False)


@pytest.mark.parametrize(
    ("distance", "seconds", "title"),
    [
        (0.004, 3, "can approximate EM (MARD 0.004), but accelerated EM comes as near in less time"),
        (0.1, 0.3, "only roughly (MARD 0.100), but accelerated EM takes longer"),
        (0.1, 3, "only roughly (MARD 0.100), and accelerated EM comes as near in less time"),
    ],
)
def test_the_title_on_the_network_falls_either_way(distance, seconds, title):
    place = {"dataset": "one", "stratified_by": "all", "stratum": "all", "mard_to_truth": None, "budget": 25}
    rows = [
        place | {"method": method, "passes": 25, "seconds": time, "nats_below_optimum": 5, "mard_to_em": distance}
        for method, time in {"neural": seconds, "accelerated_em": 1}.items()
    ]
    assert title in " ".join(drawn(questions.approximation, rows)[1])


@pytest.mark.parametrize("draw", [questions.alignment, truths.accuracy])
def test_with_every_method_on_many_datasets_nothing_is_cut_off_at_a_journals_width(draw):
    methods = [method.name for method in (*LEVELS, GPU, *PEERS.values())]
    figure, _ = drawn(draw, runs(methods, [f"dataset number {number}" for number in range(6)]))
    box, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert (width * 25.4, min(box.x0, box.y0, width - box.x1, height - box.y1) >= 0) == (pytest.approx(183, 0.01), True)
    assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 7


def test_methods_that_agree_have_one_error_though_one_of_them_ran_on_fewer_libraries(tmp_path):
    ran = {"a": (1, "often"), "b": (1, "once"), "c": (2, "often")}
    rows = [{"key": key, "replicate": number, "half": 0, "method": name} for key, (number, name) in ran.items()]
    counts = {"a_count": [30.0], "b_count": [30.0], "c_count": [20.0], "truth1": [20.0], "truth2": [20.0]}
    write_rows(tmp_path / "runs.parquet", rows)
    write_rows(tmp_path / "counts.parquet", pa.table({"gene": ["g"], "transcript_own": [1], "gene_own": [1], **counts}))
    assert {(row["method"], row["mard"]) for row in Results(tmp_path).errors()} == {("often", 0.2), ("once", 0.2)}
