"""A plot as SVG inside the page, the same for a screen, a printer and a reader without scripts."""

from collections.abc import Callable, Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from grayling.report.inline import Mark, Marks, inline_svg
from grayling.report.labels import any_glyphs, label_points, text_width
from grayling.report.plot import MOST_ON_AXIS, Plot
from grayling.report.style import MARKERS, literal, styled

_WIDTH, _HEIGHT = 346, 250  # points; about a phone's width in pixels, so that text keeps its size there
_SMALL = 8  # points
_LEGEND_KEY = 34  # points, with the gap to the next column
_MANY_POINTS = 100
_SETTINGS: dict[Any, Any] = {
    "font.sans-serif": ["DejaVu Sans"],
    "path.simplify": False,
    "svg.fonttype": "none",  # text stays text
}


def drawn(plot: Plot, name: str) -> str:
    """`name` is unique in the page."""
    with styled(), matplotlib.rc_context(_SETTINGS), any_glyphs():
        figure = Figure((_WIDTH / 72, _HEIGHT / 72), dpi=72)
        axes = figure.subplots()
        marks = list(_KINDS[plot.kind](axes, plot))
        _scale(axes, plot)
        if plot.categories:
            _name_categories(figure, axes, plot)
        if len(plot.series) > 1 or (plot.kind == "curves" and len(plot.series[0].samples) == 1):
            widest = max(text_width(label, _SMALL) for label in axes.get_legend_handles_labels()[1])
            columns = max(int(_WIDTH // (widest + _LEGEND_KEY)), 1)
            figure.legend(loc="outside upper left", ncols=columns, fontsize=_SMALL, handlelength=1.4, columnspacing=1.2)
        # Labels are placed by where the points end up, so the layout must not move again.
        figure.draw_without_rendering()
        figure.set_layout_engine(None)
        label_points(axes, plot)
        return inline_svg(figure, marks, name, f"{plot.title}: {plot.y_label}")


def _points(axes: Axes, plot: Plot) -> Iterator[Marks]:
    size = 6 if sum(np.size(each.y) for each in plot.series) < _MANY_POINTS else 3.5
    for number, each in enumerate(plot.series):
        x, y = np.asarray(each.x, np.float64), np.asarray(each.y, np.float64)
        known = np.flatnonzero(np.isfinite(x) & np.isfinite(y)).tolist()
        look: dict[str, Any] = {"marker": MARKERS[number % len(MARKERS)], "ms": size, "mew": 0.8, "ls": ""}
        (line,) = axes.plot(
            x[known], y[known], color=each.color, mfc=(each.color, 0.6), label=literal(each.label, 24), **look
        )
        samples, notes = each.samples or [""] * len(y), each.notes or list(map(_figure, y))
        yield Marks(line, "use", [Mark(samples[at], notes[at]) for at in known])


def _paths(axes: Axes, plot: Plot) -> Iterator[Marks]:
    for marks in _points(axes, plot):
        marks.artist.set(linestyle="-", markersize=4)
        yield marks


def _curves(axes: Axes, plot: Plot) -> Iterator[Marks]:
    for each in plot.series:
        curves = [np.c_[each.x, row] for row in np.asarray(each.y, np.float64)]
        lines = LineCollection(curves, colors=each.color, linewidths=1.2, label=literal(each.label, 24))
        axes.add_collection(lines, autolim=False)
        axes.update_datalim(np.concatenate(curves))
        yield Marks(lines, "path", [Mark(sample, "") for sample in each.samples])


def _stack(axes: Axes, plot: Plot) -> Iterator[Marks]:
    places, layers = np.arange(len(plot.categories)), np.array([each.y for each in plot.series], np.float64)
    edges, tops = np.append(places, len(places)) - 0.5, layers.cumsum(axis=0)
    for each, top, layer in zip(plot.series, tops, layers, strict=True):
        look: dict[str, Any] = {"color": each.color, "label": literal(each.label, 24), "gid": "column_"}
        axes.stairs(top, edges, baseline=top - layer, fill=True, **look)
    if len(places) <= MOST_ON_AXIS:
        axes.vlines(edges[1:-1], 0, 1, "white", gid="column_", transform=axes.get_xaxis_transform())
    notes = [
        ", ".join(f"{each.label} {_figure(share)}%" for each, share in zip(plot.series, shares, strict=True) if share)
        for shares in layers.T
    ]
    # A line through each column, which shows only once its sample is marked.
    spines = axes.vlines(places, 0, tops[-1], alpha=0)
    yield Marks(spines, "path", list(map(Mark, plot.categories, notes)))


_KINDS: dict[str, Callable[[Axes, Plot], Iterator[Marks]]] = {
    "points": _points,
    "paths": _paths,
    "curves": _curves,
    "stack": _stack,
}


def _scale(axes: Axes, plot: Plot) -> None:
    axes.set(xlabel=literal(plot.x_label, 60), ylabel=plot.y_label)
    for name, axis in ("x", axes.xaxis), ("y", axes.yaxis):
        if name in plot.logarithmic:
            axes.set(**{f"{name}scale": "log"})
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value, 12) + 0.0:,.10g}"))
        axis.set_minor_formatter(NullFormatter())
    if plot.span:
        axes.update_datalim([(0, end) for end in plot.span], updatex=False)
    axes.margins(0.12 if plot.counts_hidden else 0.05)
    axes.autoscale_view()
    if plot.kind == "stack":
        axes.set_ylim(0, plot.span[1] if plot.span else None)


def _name_categories(figure: Figure, axes: Axes, plot: Plot) -> None:
    count = len(plot.categories)
    edge = 0.5 if plot.kind == "stack" else max(0.5, 0.02 * count)
    axes.set_xlim(-edge, count - 1 + edge)
    if count > MOST_ON_AXIS:
        axes.set(xticks=[], xlabel=axes.get_xlabel() or "samples, by name")
        return
    names, size = [literal(name, 18) for name in plot.categories], _SMALL if count < 20 else _SMALL - 1
    axes.set_xticks(range(count), names, size=size)
    if (widest := max(text_width(name, size) for name in names)) > 0.7 * _WIDTH / count:
        for label in axes.get_xticklabels():
            label.set(rotation=60, rotation_mode="anchor", ha="right", va="center")
        figure.set_figheight((_HEIGHT + 0.6 * widest) / 72)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
