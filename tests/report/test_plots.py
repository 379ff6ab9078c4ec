"""The report's plots, in a browser."""

import re
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from browser import offline_page
from made_samples import made_sample, made_sketch, made_study
from report.made_pages import RUNS, center, marked, written

pytestmark = pytest.mark.slow

PHONE = 360
BOXES = "all => all.map(each => each.getBoundingClientRect().toJSON())"
TEXT_OUTSIDE = """plots => plots.flatMap(plot => [...plot.querySelectorAll('text')].filter(text => {
    const [own, frame] = [text.getBoundingClientRect(), plot.getBoundingClientRect()];
    return own.left < frame.left - 1 || own.right > frame.right + 1
        || own.top < frame.top - 2 || own.bottom > frame.bottom + 2;
}).map(text => text.textContent))"""


def finger(page):
    """Taps, which unlike a mouse's clicks come with no hovering before them."""
    device = page.context.new_cdp_session(page)
    device.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    page.evaluate(
        "() => { window.taps = 0; addEventListener('click', event => taps += event.pointerType === 'touch') }"
    )

    def tap(locator):
        (x, y), before = center(locator), page.evaluate("taps")
        device.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        page.wait_for_function("before => taps > before", arg=before)

    return tap


def figure(page, title):
    return page.locator("figure", has=page.get_by_text(title, exact=True))


def test_a_sample_is_marked_and_named_in_every_plot_and_the_pointer_tells_its_value(small):
    with offline_page(small) as page:
        page.get_by_role("button", name="patient_10").click()
        plots = page.locator(".plot:visible").all()
        assert len(plots) > 15 and all(plot.locator(".marked").text_content() == "patient_10" for plot in plots)
        point = figure(page, "Genomic DNA").locator("[data-sample=patient_10]")
        assert center(figure(page, "Genomic DNA").locator(".marked circle")) == pytest.approx(center(point), abs=0.5)
        page.mouse.move(*center(point))
        assert page.inner_text("#tip") == "patient_10: 1"
        page.get_by_role("button", name="patient_10").click()
        assert page.locator(".marked").count() == 0 and page.locator("#tip").is_hidden()


def test_a_tap_marks_the_sample_under_the_finger(small):
    with offline_page(small, width=PHONE) as page:
        tap = finger(page)
        for plot, name in [
            ("library-0", 3),
            ("library-0", 12),
            ("outcomes-0", 5),
            ("outcomes-0", 12),
            ("library-1", 1),
        ]:
            tap(page.locator(f"#{plot} [data-sample=patient_{name}]"))
            assert marked(page) == [f"patient_{name}"] and page.inner_text("#tip").startswith(f"patient_{name}:")
            (tip,) = page.locator("#tip").evaluate_all(BOXES)
            assert 0 <= tip["left"] < tip["right"] <= PHONE


def test_a_tap_tells_a_point_from_its_close_neighbors(sixty):
    with offline_page(sixty, width=PHONE) as page:
        tap = finger(page)
        for plot, number in product(["library-0", "outcomes-0"], [*range(4, 13), 60]):
            tap(page.locator(f"#{plot} [data-sample=patient_{number}]"))
            assert marked(page) == [f"patient_{number}"]


@pytest.mark.parametrize("count", [4, 30])
def test_on_a_phone_every_plot_fits_and_every_sample_has_its_label(tmp_path, count):
    samples = [made_sample(f"SRR10395{at:02}", columns={"group": "ab"[at % 2]}) for at in range(count)]
    names = [each.name for each in samples]
    with offline_page(written(tmp_path, samples), width=PHONE) as page:
        page.get_by_role("button", name=names[-1]).click()
        edges = page.locator(".plot:visible").evaluate_all(BOXES)
        assert len(edges) > 12 and all(0 <= each["left"] < each["right"] <= PHONE for each in edges)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        for plot in "outcomes-0", "library-0":
            assert page.locator(f"#{plot} .xtick text").all_text_contents() == names
            assert page.text_content(f"#{plot} .marked") == names[-1]
        assert page.locator(".plot:visible").evaluate_all(TEXT_OUTSIDE) == []


def test_without_scripts_the_plots_are_the_same(small):
    with offline_page(small) as page:
        scripted = page.locator("figure:visible").evaluate_all("all => all.map(each => each.outerHTML)")
    with offline_page(small, scripts=False) as page:
        assert page.locator("figure:visible").evaluate_all("all => all.map(each => each.outerHTML)") == scripted
        assert page.locator(".plot:visible").count() > 15 and page.locator("input:visible, img").count() == 0


def test_flagged_points_are_named_and_those_that_hide_each_other_are_counted_and_told(sixty):
    with offline_page(sixty) as page:
        plot = page.locator("#similarity-0")
        assert sorted(plot.locator(".name").all_text_contents()) == ["patient_10", "patient_5", "patient_7"]
        for first, second in combinations(plot.locator(":is(.name, .pile) text").evaluate_all(BOXES), 2):
            across = min(first["right"], second["right"]) - max(first["left"], second["left"])
            assert min(across, min(first["bottom"], second["bottom"]) - max(first["top"], second["top"])) < 2
        x, y = center(plot.locator("[data-sample=patient_5]"))
        assert center(plot.locator("[data-sample=patient_7]")) == (x, y)
        numbers = [center(each) for each in plot.locator(".pile", has_text="\N{MULTIPLICATION SIGN}2").all()]
        assert any(abs(left - x) < 35 and abs(top - y) < 35 for left, top in numbers)
        for expected in ["patient_5"], ["patient_7"], []:
            page.mouse.click(x, y)
            assert marked(page) == expected
        assert page.inner_text("#tip") == "patient_5: control\npatient_7: control"


def test_a_bias_that_was_not_learned_has_no_curve(tmp_path):
    model = made_sample("a").library.model
    samples = [
        made_sample("deep"),
        made_sample("faded", model=model | {"gc": [0.999, 1.001] * 12 + [1.0]}),
        made_sample("shallow", model={"error_rate": model["error_rate"]}),
    ]
    with offline_page(written(tmp_path, samples)) as page:
        for title, drawn, said in (
            ("GC content", ["deep"], "faded and shallow"),
            ("Position on a 2 kb transcript", ["deep", "faded"], "shallow"),
            ("Sequence at fragment ends", [], "any sample"),
        ):
            curves = figure(page, title).locator("[data-sample]").all()
            assert [each.get_attribute("data-sample") for each in curves] == drawn
            assert f"No curve was learned for {said}." in figure(page, title).inner_text()


def test_a_curve_on_a_log_scale_spreads_its_decades(small):
    with offline_page(small) as page:
        ticks = figure(page, "Mismatches").locator(".ytick")
        top, bottom = (center(ticks.get_by_text(label, exact=True))[1] for label in ("0.1", "0.001"))
        assert bottom - top > 80


def test_estimators_are_plotted_against_passes_however_busy_the_machine_was(tmp_path):
    runs = [each | {"seconds": 1 / each["passes"]} for each in RUNS]
    with offline_page(written(tmp_path, made_study(3), comparisons={"a": runs})) as page:
        page.click("#network summary")
        assert "passes" in page.locator("#network-0 text").all_text_contents()
        places = [center(page.locator(f"#network-0 [data-note$=' {passes} passes']"))[0] for passes in (10, 20, 40)]
        assert places[1] - places[0] == pytest.approx(places[2] - places[1], abs=0.5) and places[0] < places[1]


def test_the_caption_on_strangers_holds_for_those_with_no_variant_in_common(tmp_path):
    samples = [
        replace(made_sample(f"s{at}"), sketch=made_sketch(0.5 * (np.arange(1500) % 4 == at), at)) for at in range(4)
    ]
    with offline_page(written(tmp_path, samples)) as page:
        shown = figure(page, "Variants against the nearest sample")
        values = [float(each.get_attribute("data-note")) for each in shown.locator("[data-sample]").all()]
        least, most = map(int, re.search(r"Strangers differ at (\d+)% to (\d+)%", shown.inner_text()).groups())
    assert len(values) == 4 and least < 90 < min(values) <= max(values) <= most
