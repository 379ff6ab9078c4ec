import base64
import csv
import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from browser import offline_page
from made_evidence import random_evidence
from made_samples import made_sample, made_study
from whole_runs import refusal, succeed
from workflow_runs import require

from grayling.estimate import estimate
from grayling.options import EstimateOptions
from grayling.qc.verdict import judge
from grayling.report.comparison import conclusion, race
from grayling.report.page import Context, render_report
from grayling.report.plot import Plot, Series
from grayling.store.quant_folder import write_quant_folder

MARKUP = ["</script><script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "<b>_$x^$</b> &amp; 肝"]
NAMES = [(f"ENSG{number:05}.3", f"SYM{number}") for number in range(300)]
LOADED = "performance.getEntriesByType('navigation')[0].duration"
ROWS = "#samples [scope=row]:visible"


def run(method, budget, nats):
    return dict(method=method, budget=budget, passes=budget, seconds=budget / 1000, nats_below_optimum=nats)


RUNS = [run("neural", 9, 50), run("neural", 20, 10), run("plain_em", 100, 70)]
RUNS += [run("accelerated_em", 10, 100), run("accelerated_em", 40, 1)]


def written(path, samples, names=NAMES):
    path.write_text(render_report(judge(samples), Context(names=names, comparisons={"a": RUNS})), "utf-8")
    return path


def visible_text(html):
    return re.sub(r"<(script|style).*?</\1>|<[^>]+>", " ", html, flags=re.DOTALL)


def each_plot(page):
    for box in page.locator("figure .plot:visible").all():
        box.scroll_into_view_if_needed()
        box.hover(force=True)
        box.locator(".main-svg").first.wait_for()
        yield box


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return written(tmp_path_factory.mktemp("page") / "report.html", made_study(13))


@pytest.mark.slow
def test_samples_are_sorted_searched_and_marked_in_every_plot(small):
    with offline_page(small) as page:
        patients = [f"patient_{number}" for number in range(1, 13)]
        assert page.locator(ROWS).all_inner_texts() == ["empty", *patients]
        for _ in range(2):
            page.get_by_role("button", name="Sample", exact=True).click()
        assert page.locator(ROWS).all_inner_texts() == [*patients[::-1], "empty"]
        page.fill("#search", "TREATED patient_1")
        assert page.locator(ROWS).all_inner_texts() == ["patient_12", "patient_10"]
        page.get_by_role("button", name="patient_10").click()
        for box in each_plot(page):
            page.wait_for_function("box => box.data.at(-1).name === 'patient_10'", arg=box.element_handle())
        point = page.locator("#similarity-0 .point").first
        point.hover(force=True)
        assert page.locator("#similarity-0 .hovertext").text_content().startswith("patient_")


@pytest.mark.slow
def test_a_gene_is_found_by_symbol_or_identifier_with_its_counts_by_group(small):
    counts = np.array([sample.counts[7] for sample in made_study(13)[:-1]])
    means = f"control {int(counts[0::2].mean() + 0.5):,}; treated {int(counts[1::2].mean() + 0.5):,}."
    with offline_page(small) as page:
        for typed, answer in ("sym7", means), ("YM29", "Did you mean SYM29 "), ("ensg00007", means):
            page.fill("#gene", typed)
            page.locator("#answer", has_text=answer).wait_for()
        assert page.locator("#lookup .point").count() == 12


@pytest.mark.slow
def test_every_plot_fits_a_phone(small):
    with offline_page(small, width=360) as page:
        edges = [box.locator(".main-svg").first.bounding_box() for box in each_plot(page)]
        assert len(edges) > 15 and all(0 <= each["x"] < each["x"] + each["width"] <= 360 for each in edges)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.slow
def test_without_scripts_every_plot_is_a_picture(small):
    with offline_page(small, scripts=False) as page:
        assert page.locator("figure img:visible").count() == page.locator("figure:visible").count() > 15
        assert page.locator("input:visible").count() == 0


@pytest.mark.slow
def test_a_plot_is_a_picture_until_the_reader_turns_to_it(small):
    with offline_page(small) as page:
        page.set_viewport_size({"width": 1200, "height": 2000})
        figure = page.locator("figure").first
        assert figure.locator("img").is_visible() and not page.evaluate("'Plotly' in window")
        before = figure.bounding_box()
        figure.hover()
        figure.locator(".main-svg").first.wait_for()
        assert figure.locator("img").is_hidden() and figure.bounding_box() == before


@pytest.mark.slow
def test_an_a4_page_has_every_column_and_every_plot(tmp_path):
    require("pdftotext")
    wide = {f"field{number}": f"v{number}x" for number in range(25)}
    path = written(tmp_path / "report.html", [replace(each, columns=each.columns | wide) for each in made_study(5)])
    with offline_page(path) as page:
        cells = page.locator("#samples tbody").nth(1).locator("td, th").all_inner_texts()
        titles = page.locator("figcaption strong").all_text_contents()
        page.pdf(path=tmp_path / "report.pdf", format="A4")
    text = "".join(subprocess.check_output(["pdftotext", "-raw", tmp_path / "report.pdf", "-"], text=True).split())
    wanted = [*cells, *wide, *titles, "SQUAREM"]
    assert len(cells) > 35 and [each for each in wanted if "".join(each.split()) not in text] == []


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
        list(each_plot(page))
        assert MARKUP[2] in page.locator("#similarity-0 .legendtext").all_text_contents()
        page.fill("#gene", MARKUP[0])
        page.locator("#answer", has_text=MARKUP[0]).wait_for()
        assert page.locator("script").count() == 3
        assert page.locator("#samples i, [src]:not([src^='data:']), link:not([href^='data:'])").count() == 0


@pytest.mark.slow
def test_500_samples_fit_10_mb_with_the_flagged_ones_in_sight(tmp_path):
    random = np.random.default_rng(0)
    levels = random.lognormal(3, 2, 20_000)
    samples = [
        replace(each, counts=np.float32(random.poisson(levels * random.lognormal(0, 0.2, 20_000))))
        for each in made_study(500)
    ]
    path = written(tmp_path / "report.html", samples, [(f"g{at}", "") for at in range(20_000)])
    assert path.stat().st_size < 10_000_000
    with offline_page(path) as page:
        assert page.inner_text("h1") == "empty failed; patient_97, patient_194, patient_291 and 2 more need a check"
        assert page.locator(ROWS).count() == 500
        assert page.locator(ROWS).nth(3).bounding_box()["y"] < 900
        assert "too large" in page.inner_text("#genes")
        print(f"{path.stat().st_size / 1e6:.1f} MB, loaded in {page.evaluate(LOADED) / 1000:.1f} s")


@pytest.mark.filterwarnings("error")
def test_a_printed_plot_on_a_log_scale_spreads_its_decades():
    series = Series("a", "black", [0, 1, 2], [[0.5, 0.02, 0.0005]])
    picture = base64.b64decode(
        Plot("", "", "curves", [series], "", logarithmic="y").picture().partition(",")[2]
    ).decode()
    top, bottom = (float(re.search(rf' y="([\d.]+)"[^>]*>{label}<', picture)[1]) for label in ("0.1", "0.001"))
    assert bottom - top > 80


def test_one_empty_sample_gives_a_page_without_nan():
    text = visible_text(render_report(judge(made_study(1)), Context()))
    assert "empty failed" in text and not re.search(r"\bnan\b", text, re.IGNORECASE)


def test_names_and_warnings_stay_text():
    html = render_report(judge([made_sample(MARKUP[0], warnings=[MARKUP[1]])]), Context())
    assert "<script>alert" not in html and "<img src=x" not in html
    assert "&lt;script&gt;alert(1)" in html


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
