"""Every figure in every format, with its table, and one page that shows them all."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path

import jinja2
import matplotlib

from grayling.evaluation.paper.figures import questions, truths, workings
from grayling.evaluation.paper.figures.sheet import STYLE, Sheet
from grayling.evaluation.paper.jobs import FIGURES
from grayling.evaluation.paper.results import Results
from grayling.evaluation.paper.tables import Row, read_notes, read_rows, write_rows
from grayling.io.atomic import replacing
from grayling.report.style import styled

_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_DRAWERS = vars(questions) | vars(truths) | vars(workings)
_WITH_PEERS = "alignment", "accuracy", "errors", "splicing", "mixtures", "agreement"
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Grayling's study</title>
<style>
body { font-family: sans-serif; max-width: 60rem; margin: auto; padding: 1rem; color: #1c2733 }
figure { margin: 0 0 3rem; break-inside: avoid }
img { width: 100% }
</style>
<h1>Grayling's study</h1>
<p>Can a neural network approximate EM? Can GPUs make richer alignment practical again? The first two figures answer
these. A simulation that is built in shares its authors with Grayling's model, which favors Grayling.
{% for name, words, picture in figures %}
<figure id="{{ name }}">
<img alt="{{ words }}" src="data:image/png;base64,{{ picture }}">
<figcaption>{{ name }}:
{% for suffix in ["pdf", "svg", "parquet"] %}<a href="{{ name }}.{{ suffix }}">{{ suffix }}</a> {% endfor %}
</figcaption>
</figure>
{% endfor %}
</html>
"""


def write_figures(datasets: Sequence[Path], trials: Sequence[Path], output: Path) -> None:
    results, tried = {folder.name: Results(folder) for folder in datasets}, {path.stem: path for path in trials}
    missed = list(dict.fromkeys(note for each in results.values() for note in each.notes))
    figures = []
    for name in FIGURES:
        if name in tried:
            rows, notes = read_rows(tried[name]), read_notes(tried[name])
        else:
            parts: dict[str, Iterable[Row]] = {
                dataset: getattr(each, name, list)() for dataset, each in results.items()
            }
            rows = [{"dataset": dataset, **row} for dataset, own in parts.items() for row in own]
            notes = missed if rows and name in _WITH_PEERS else []
        write_rows(output / f"{name}.parquet", rows, notes)
        with styled(), matplotlib.rc_context(STYLE):
            sheet: Sheet = _DRAWERS[name](rows)
            figure = sheet.finish(notes)
            for suffix, metadata in _UNDATED.items():
                with replacing(output / f"{name}.{suffix}") as scratch:
                    figure.savefig(scratch, metadata=metadata)
        words = " ".join([f"{sheet.title}.", sheet.caption, *notes])
        figures.append((name, words, b64encode((output / f"{name}.png").read_bytes()).decode()))
    with replacing(output / "index.html") as scratch:
        scratch.write_text(jinja2.Template(_PAGE, autoescape=True).render(figures=figures), "utf-8")
