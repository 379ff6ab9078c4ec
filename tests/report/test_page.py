import csv
import re
from dataclasses import replace

import numpy as np
import pytest
from browser import offline_page
from made_evidence import random_evidence
from made_samples import made_sample, made_study
from report.made_pages import NAMES, ROWS, RUNS, center, look_up, written
from whole_runs import refusal, succeed

from grayling.estimate import estimate
from grayling.options import EstimateOptions
from grayling.qc.verdict import judge
from grayling.report.comparison import conclusion, race
from grayling.report.page import Context, render_report
from grayling.store.quant_folder import write_quant_folder

MARKUP = ["</script><script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "<b>_$x^$</b> &amp; 肝"]
LOADED = "performance.getEntriesByType('navigation')[0].duration"


def visible_text(html):
    return re.sub(r"<(script|style).*?</\1>|<[^>]+>", " ", html, flags=re.DOTALL)


@pytest.mark.slow
def test_samples_are_sorted_and_searched(small):
    with offline_page(small) as page:
        patients = [f"patient_{number}" for number in range(1, 13)]
        assert page.locator(ROWS).all_inner_texts() == ["empty", *patients]
        for _ in range(2):
            page.locator("#samples").get_by_role("button", name="Sample", exact=True).click()
        assert page.locator(ROWS).all_inner_texts() == [*patients[::-1], "empty"]
        page.fill("#search", "TREATED patient_1")
        assert page.locator(ROWS).all_inner_texts() == ["patient_12", "patient_10"]
        page.fill("#search", "liver")
        assert page.locator(ROWS).count() == 0 and page.inner_text("#found").startswith("No sample has “liver”")


@pytest.mark.slow
def test_most_like_sorts_by_the_correlation(small):
    with offline_page(small) as page:
        page.get_by_role("button", name="Most like (r)").click()
        *cells, empty = page.locator("#samples tr:not(.findings) td:last-child").all_inner_texts()
    correlations = [float(re.search(r"\((.+)\)", cell)[1]) for cell in cells]
    assert correlations == sorted(correlations) and len(set(correlations)) > 3 and empty == ""


@pytest.mark.slow
def test_findings_agree_with_the_counts(tmp_path):
    narrow = np.zeros(300, np.float32)
    narrow[[202, 7, 200]] = 30_000, 15_000, 5_000
    samples = [made_sample(name) for name in "abcd"] + [replace(made_sample("narrow"), counts=narrow)]
    samples += [made_sample("foreign", outcomes={"assigned": 0, "no_seed": 90_000})]
    samples += [made_sample("distant", outcomes={"assigned": 900, "no_seed": 90_000})]
    with offline_page(written(tmp_path, samples)) as page:
        said = {name: page.inner_text(f"[data-name={name}] .findings") for name in ("narrow", "foreign", "distant")}
    assert "Its highest genes are TP53 (60%), SYM7 (30%) and ERRFI1 (10%)." in said["narrow"]
    assert "It has no counts" in said["foreign"] and "few genes" not in said["foreign"]
    assert "from the few genes that align" in said["distant"]


@pytest.mark.slow
def test_each_coverage_stands_under_a_heading_that_says_it_is_one(tmp_path):
    covers = dict(cover_1_to_10=0.91, cover_11_to_100=0.92, cover_above_100=0.93, cover_called_absent=0.74)
    row = dict(method="network", seconds=1, width=2, against="truth", score=3, **covers)
    with offline_page(written(tmp_path, made_study(3), intervals={"a": [row]})) as page:
        page.click("#network summary")
        heads = [(each.inner_text(), each.bounding_box()) for each in page.locator("#intervals thead th").all()]
        x, _ = center(page.locator("#intervals").get_by_text("74.0%"))
    assert [text for text, box in heads if box["x"] < x < box["x"] + box["width"]] == [
        "Intervals that hold the truth, where the true count is",
        "1 or more, but estimated under ½",
    ]


@pytest.mark.slow
def test_markup_in_the_sample_sheet_stays_text(tmp_path):
    names, rows = ["a (1)", "b", "c"], [["sample", "fastq_1", "<i>dose</i>"]]
    for seed, (name, markup) in enumerate(zip(names, MARKUP, strict=True)):
        evidence = random_evidence(seed, genes=[MARKUP[0]] * 2 + [f"g{at}" for at in range(38)])
        write_quant_folder(tmp_path / name, estimate(evidence, EstimateOptions()))
        rows.append([name, f"{seed}.fq", markup])
    with (tmp_path / "sheet.csv").open("w", newline="", encoding="utf-8") as sheet:
        csv.writer(sheet).writerows(rows)
    labels = "--samples", tmp_path / "sheet.csv", "--title", MARKUP[0], "--reference", MARKUP[1]
    succeed("report", *(tmp_path / name for name in names), *labels, "-o", tmp_path / "r.html")
    with offline_page(tmp_path / "r.html") as page:
        assert (page.title(), page.locator("#samples td.text").all_inner_texts()) == (MARKUP[0], MARKUP)
        assert MARKUP[1] in page.inner_text("blockquote")
        assert MARKUP[2] in page.locator("#similarity-0 .legend text").all_text_contents()
        page.mouse.click(*center(page.locator("#similarity-0 [data-sample=b]")))
        assert page.inner_text("#tip") == f"b: {MARKUP[1]}"
        look_up(page, MARKUP[0][:-1], "Did you mean")
        page.get_by_role("button", name=MARKUP[0]).click()
        assert page.inner_text("#answer b") == MARKUP[0]
        assert sorted(page.locator("#counts .text").all_inner_texts()) == sorted(MARKUP)
        assert page.locator("script").count() == 2
        assert page.locator("table i, svg b, [src], link:not([href^='data:'])").count() == 0


@pytest.mark.slow
def test_500_samples_fit_4_mb_with_the_flagged_ones_in_sight(tmp_path):
    random = np.random.default_rng(0)
    levels = random.lognormal(3, 2, 20_000)
    samples = [
        replace(each, counts=np.float32(random.poisson(levels * random.lognormal(0, 0.2, 20_000))))
        for each in made_study(500)
    ]
    path = written(tmp_path, samples, [(f"g{at}", "") for at in range(20_000)])
    assert path.stat().st_size < 4_000_000
    with offline_page(path) as page:
        assert page.inner_text("h1") == "empty failed; patient_97, patient_194, patient_291 and 2 more need a check"
        assert page.locator(ROWS).count() == 500
        assert page.locator(ROWS).nth(3).bounding_box()["y"] < 900
        assert "too large" in page.inner_text("#genes")
        assert page.locator("#similarity-0 .name").count() == 5
        print(f"{path.stat().st_size / 1e6:.1f} MB, loaded in {page.evaluate(LOADED) / 1000:.1f} s")


def test_one_empty_sample_gives_a_page_without_nan():
    text = visible_text(render_report(judge(made_study(1)), Context()))
    assert "empty failed" in text and not re.search(r"\bnan\b", text, re.IGNORECASE)


def test_names_and_warnings_stay_text():
    html = render_report(judge([made_sample(MARKUP[0], warnings=[MARKUP[1]])]), Context())
    assert "<script>alert" not in html and "<img src=x" not in html
    assert "&lt;script&gt;alert(1)" in html


@pytest.mark.filterwarnings("error")
def test_any_script_and_any_length_of_name_is_drawn_without_a_warning():
    samples = [made_sample(f"肝{at}{'W' * 200}", columns={"$組$" * 40: "臓" * 90 + str(at % 2)}) for at in range(4)]
    html = render_report(judge([replace(each, read_names=lambda: NAMES) for each in samples]), Context())
    assert html.count("<svg") > 15


def test_a_tie_between_two_runs_of_em_is_called_a_tie():
    found = race(RUNS)
    assert found.costs == {"neural": (20, 0.02), "accelerated_em": pytest.approx((20, 0.02)), "plain_em": None}
    assert "tie" in conclusion([found])


def test_a_folder_without_a_result_is_an_error_and_leaves_nothing(tmp_path):
    (tmp_path / "liver").mkdir()
    table = tmp_path / "r.tsv"
    assert "abundance.parquet does not exist" in refusal(
        "report", tmp_path / "liver", "--table", table, output=tmp_path / "r.html"
    )
    assert not table.exists()
