"""The report on A4 paper, as Chromium prints it."""

import re
from dataclasses import replace

import pytest
from browser import offline_page
from made_samples import made_study
from report.made_pages import printed, written

pytestmark = pytest.mark.slow


def test_every_column_and_every_plot_is_printed_with_no_word_broken(tmp_path):
    wide = {f"field{number}": f"v{number}x" for number in range(25)} | {"pharmacotherapy": "hydroxychloroquine"}
    samples = [
        replace(each, name=f"WT_MOUSE_HIPPOCAMPUS_{each.name}", columns=each.columns | wide) for each in made_study(5)
    ]
    with offline_page(written(tmp_path, samples)) as page:
        cells = page.locator("#samples :is(th, td)").all_inner_texts()
        titles = page.locator("figcaption strong").all_text_contents()
        table, _, rest = "\n".join(printed(page, tmp_path)).partition("Where the reads went")
    words = " ".join(cells).split()
    assert {"Mitochondrial", "hydroxychloroquine", "field24", "v24x"} < set(words)
    # Its headline has the failed sample's name too, so words are counted.
    assert [word for word in set(words) if table.split().count(word) < words.count(word)] == []
    assert len(titles) > 15 and [each for each in [*titles, "SQUAREM"] if each not in rest] == []


def test_each_sheet_of_the_table_has_its_headings(sixty, tmp_path):
    with offline_page(sixty) as page:
        sheets = [sheet for sheet in printed(page, tmp_path) if "paired," in sheet]
    assert len(sheets) > 2
    assert all({"Status", "condition", "Assigned", "Mitochondrial"} <= set(sheet.split()) for sheet in sheets)


def test_a_search_that_cuts_the_table_says_so(small, tmp_path):
    with offline_page(small) as page:
        page.fill("#search", "treated")
        cut = printed(page, tmp_path)[0]
        page.fill("#search", "")
        whole = printed(page, tmp_path)[0]
    assert "The search for “treated” leaves 6 of the 13 samples in this table." in cut
    assert (cut.count("paired,"), whole.count("paired,")) == (6, 12) and "search" not in whole


def test_the_similarity_plots_name_the_flagged_samples_and_the_marked_one(sixty, tmp_path):
    with offline_page(sixty) as page:
        page.get_by_role("button", name="patient_33").click()
        paper = "\n".join(printed(page, tmp_path))
    plots = paper.partition("Principal components")[2].partition("Look up a gene")[0]
    names = [set(re.findall(r"patient_(\d+)", plot)) for plot in plots.split("Replicates")[1:]]
    assert names == [{"5", "7", "10", "33"}] * 3
    assert "patient_33 is marked" in paper
