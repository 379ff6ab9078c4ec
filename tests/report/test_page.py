import base64
import csv
import re
from xml.etree import ElementTree

import pytest
from browser import offline_page
from click.testing import CliRunner
from made_evidence import random_evidence
from made_samples import made_sample, made_study

from grayling.cli import cli
from grayling.estimate import estimate
from grayling.formats.quant_folder import write_quant_folder
from grayling.options import EstimateOptions
from grayling.report.page import render_report

MARKUP = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "_$x^$ {{ 7*7 }} &amp; 肝"]
SECTIONS = ["outcomes", "strandedness", "lengths", "biases", "unspliced", "similarity", "network", "options"]


def picture_texts(html):
    pictures = re.findall(r'base64,([^"]+)"', html)
    return [[text.strip() for text in ElementTree.fromstring(base64.b64decode(each)).itertext()] for each in pictures]


def report(*arguments):
    return CliRunner().invoke(cli, ["report", *map(str, arguments)])


@pytest.mark.slow
def test_markup_in_the_sample_sheet_stays_text_in_chromium(tmp_path):
    names, rows = ["a (1)", "b", "c"], [["sample", "fastq_1", "group", "<b>dose</b>"]]
    for seed, (name, markup) in enumerate(zip(names, MARKUP, strict=True)):
        write_quant_folder(tmp_path / name, estimate(random_evidence(seed), EstimateOptions()))
        rows.append([name, f"{seed}.fq", markup, str(seed)])
    with (tmp_path / "sheet.csv").open("w", newline="", encoding="utf-8") as sheet:
        csv.writer(sheet).writerows(rows)
    result = report(
        *(tmp_path / name for name in names), "--samples", tmp_path / "sheet.csv", "-o", tmp_path / "r.html"
    )
    assert result.exit_code == 0, result.output
    assert any(set(MARKUP) < set(texts) for texts in picture_texts((tmp_path / "r.html").read_text("utf-8")))

    with offline_page(tmp_path / "r.html") as page:
        assert page.inner_text("h1") == "All 3 samples look fine"
        assert page.locator("#samples tbody th").all_inner_texts() == names
        assert page.locator("section").evaluate_all("all => all.map(each => each.id)") == SECTIONS
        assert page.locator("script, b, [src]:not([src^='data:']), link:not([href^='data:'])").count() == 0
        assert page.locator("img").evaluate_all("all => all.every(image => image.naturalWidth > 0)")
        page.get_by_text("<b>dose</b>").click()
        assert page.locator("#similarity img:visible").get_attribute("alt").endswith("<b>dose</b>")


@pytest.mark.slow
def test_500_samples_fit_a_short_page_with_the_flagged_ones_in_sight(tmp_path):
    html = render_report(made_study(500), {})
    assert len(html) < 2_000_000
    assert max(len(list(filter(None, texts))) for texts in picture_texts(html)) < 120
    (tmp_path / "report.html").write_text(html, "utf-8")
    with offline_page(tmp_path / "report.html") as page:
        assert page.inner_text("h1") == "6 of 500 samples need a look"
        names = page.locator("#samples tbody th")
        assert names.count() == 500
        assert names.all_inner_texts()[:6] == ["empty", *(f"donor_{97 * step}" for step in range(1, 6))]
        assert names.nth(5).bounding_box()["y"] < 600
        assert page.evaluate("document.documentElement.scrollHeight") < 5500
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.filterwarnings("error")
def test_one_empty_sample_gives_a_page_without_nan():
    html = render_report(made_study(1), {})
    assert "The sample needs a look" in html
    assert not re.search(r"\bnan\b", re.sub(r'base64,[^"]+', "", html), re.I)


def test_names_and_warnings_stay_text():
    html = render_report([made_sample(MARKUP[0], warnings=[MARKUP[1]])], {})
    assert "<script" not in html and "<img src=x" not in html
    assert "&lt;script&gt;alert(1)" in html


def test_the_network_is_set_beside_the_first_run_of_em_that_came_as_near():
    def run(method, budget, nats):
        return dict(method=method, budget=budget, passes=budget, seconds=0.01, nats_below_optimum=nats, mard_to_em=0.1)

    runs = [run("neural", 9, 50), run("neural", 17, 5), run("plain_em", 100, 7)]
    runs += [run("accelerated_em", 20, 9), run("accelerated_em", 40, 4), run("accelerated_em", 80, 0)]
    html = render_report([made_sample("a", model={})], {"a": runs})
    text = " ".join(re.sub(r"<[^>]+>", " ", html).split())
    assert "a network 17 10.0 5.00 0.1000 accelerated EM 40 10.0 4.00 0.1000 plain EM none of its runs" in text


def test_a_folder_without_a_result_is_an_error_and_leaves_no_page(tmp_path):
    (tmp_path / "liver").mkdir()
    assert "abundance.parquet does not exist" in str(report(tmp_path / "liver", "-o", tmp_path / "r.html").exception)
    assert not (tmp_path / "r.html").exists()
