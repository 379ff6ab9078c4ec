"""Putting the page together."""

import base64
import io
import platform
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib import metadata, resources
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

from grayling import __version__
from grayling.report import figures, similarity
from grayling.report.samples import LEAST_ASSIGNED, LEAST_DEPTH, MOST_SHARES, Summary, judge
from grayling.report.style import COLORS, INTERVALS, SOLVERS, styled

_MOST_COLUMNS = 12
_MOST_COMPARISONS = 8
_STATUSES = ("failed", "check", "fine")

Runs = Sequence[Mapping[str, Any]]


def render_report(samples: Sequence[Summary], comparisons: Mapping[str, Runs], intervals: Mapping[str, Runs] | None = None) -> str:
    """`comparisons` has, by sample, the rows of comparison.parquet that cover all transcripts, and
    `intervals` its rows on those.
    """
    verdicts = judge(samples)
    rows = sorted(zip(samples, verdicts, strict=True), key=lambda row: _STATUSES.index(row[1].status))
    alike = similarity.compare_samples(samples)
    # Text stays text in the pictures, so the browser's fonts draw it, and glyphs that matplotlib's lack do not matter.
    with styled(), matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        pictures = {
            draw.__name__: _picture(draw(samples))
            for draw in (
                figures.outcomes,
                figures.strandedness,
                figures.fragment_lengths,
                figures.biases,
                figures.composition,
            )
        }
        colorings = _colorings(alike) if alike else {}
        races = {
            name: _picture(figures.convergence(runs))
            for name, runs in list(comparisons.items())[:_MOST_COMPARISONS]
            if runs
        }

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["percent"] = lambda share: "" if share is None else f"{share:.1%}"
    environment.filters["thousands"] = lambda number: f"{number:,.0f}"
    return environment.from_string((resources.files(__package__) / "report.html.j2").read_text("utf-8")).render(
        rows=rows,
        statuses=Counter(verdict.status for verdict in verdicts),
        sorts=[sort for sort in MOST_SHARES if any(sample.shares.get(sort) is not None for sample in samples)],
        bounds={"assigned": LEAST_ASSIGNED, "depth": LEAST_DEPTH, **MOST_SHARES},
        pictures=pictures,
        outcomes={
            name: figures.OUTCOMES[name][1] for name in figures.seen_outcomes(samples) if name in figures.OUTCOMES
        },
        single=sum(not sample.library.paired for sample in samples),
        alike=alike,
        nearest=alike.nearest() if alike else {},
        most_variable=similarity.MOST_VARIABLE,
        least_count=similarity.LEAST_MEAN_COUNT,
        colorings=colorings,
        races=races,
        comparisons=comparisons,
        matches={name: _against_network(runs) for name, runs in comparisons.items()},
        methods={method: label for method, (label, _, _) in (SOLVERS | INTERVALS).items()},
        intervals=intervals,
        settings=_settings(samples),
        versions=_versions(),
    )


def _picture(figure: Figure | None) -> str | None:
    """As an image, an SVG can run no script and load nothing, whatever its labels hold."""
    if figure is None:
        return None
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def _colorings(alike: similarity.Similarity) -> dict[str, str | None]:
    columns = _telling_columns(alike.samples)
    pictures = {column: _picture(figures.principal_components(alike, column)) for column in columns}
    return pictures or {"samples": _picture(figures.principal_components(alike, None))}


def _telling_columns(samples: Sequence[Summary]) -> list[str]:
    """The sheet's columns that sort samples into groups or along a scale."""
    telling = []
    for column in dict.fromkeys(column for sample in samples for column in sample.columns):
        values = [sample.columns.get(column, "") for sample in samples]
        kinds = len(set(values))
        if kinds > 1 and (kinds < len(values) or kinds <= len(COLORS) or figures.as_scale(values) is not None):
            telling.append(column)
    return telling[:_MOST_COLUMNS]


def _against_network(runs: Runs) -> dict[str, Mapping[str, Any] | None]:
    """The network's longest run, and the quickest run of each kind of EM that came as near the optimum, if any did."""
    network = max((run for run in runs if run["method"] == "neural"), key=lambda run: run["budget"], default=None)
    if network is None:
        return {}
    as_near = [run for run in runs if run["nats_below_optimum"] <= network["nats_below_optimum"]]
    return {"neural": network} | {
        method: min((run for run in as_near if run["method"] == method), key=lambda run: run["budget"], default=None)
        for method in ("accelerated_em", "plain_em")
    }


def _settings(samples: Sequence[Summary]) -> dict[str, list[tuple[str, int]]]:
    """Each option's values, with the number of samples that had each."""
    values: dict[str, Counter[str]] = {}
    for sample in samples:
        library, fit = sample.library, sample.fit
        own = {
            "evidence": library.level,
            **{name: value for name, value in library.options.items() if name != "level"},
            **fit.options,
            "alignment device": library.device,
            "estimation device": fit.device,
            **library.reference,
        }
        for name, value in own.items():
            text = "not set" if value is None else ("no", "yes")[value] if isinstance(value, bool) else str(value)
            values.setdefault(name.replace("_", " "), Counter())[text] += 1
    return {name: counts.most_common() for name, counts in values.items()}


def _versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "pyarrow", "matplotlib")}
    return {"Grayling": __version__, "Python": platform.python_version(), **libraries}
