"""Reports of made samples, and what a reader gets of them."""

import subprocess
from dataclasses import replace

from made_samples import made_study
from workflow_runs import require

from grayling.qc.verdict import judge
from grayling.report.page import Context, render_report

SYMBOLS = ["ERRFI1", "ERBB2", "TP53", "gene7", "gene17", "gene70", "TWIN", "TWIN"]
NAMES = [(f"ENSG{at:05}.3", SYMBOLS[at - 200] if 0 <= at - 200 < len(SYMBOLS) else f"SYM{at}") for at in range(300)]
ROWS = "#samples [scope=row]:visible"


def run(method, budget, nats):
    return dict(method=method, budget=budget, passes=budget, seconds=budget / 1000, nats_below_optimum=nats)


RUNS = [run("neural", 9, 50), run("neural", 20, 10), run("plain_em", 100, 70)]
RUNS += [run("accelerated_em", 10, 100), run("accelerated_em", 40, 1)]


def written(folder, samples, names=NAMES, **context):
    study = judge([replace(each, read_names=lambda: names) for each in samples])
    (folder / "report.html").write_text(
        render_report(study, Context(**{"comparisons": {"a": RUNS}} | context)), "utf-8"
    )
    return folder / "report.html"


def sixty_samples():
    """And an empty one. patient_5 and patient_7 are one library, and patient_10 has much rRNA."""
    samples = made_study(61)
    samples[4] = replace(samples[4], counts=samples[6].counts)
    samples[9] = replace(samples[9], shares={"rRNA": 0.4})
    return samples


def printed(page, folder):
    """The text of each A4 sheet."""
    require("pdftotext")
    page.pdf(path=folder / "report.pdf", format="A4")
    return subprocess.check_output(["pdftotext", "-raw", folder / "report.pdf", "-"], text=True).split("\f")


def center(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def marked(page):
    return page.locator("#samples .picked [scope=row]").all_inner_texts()


def look_up(page, typed, answer):
    page.fill("#gene", typed)
    page.locator("#answer", has_text=answer).wait_for()
