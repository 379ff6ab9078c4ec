"""A figure as a journal prints it: two columns wide, with a title, lettered panels and a caption."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from string import ascii_lowercase
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from grayling.evaluation.paper.tables import Row, column, grouped
from grayling.report.style import BLUE, COLORS, GRAY, INK, MARKERS, literal

WIDTH = 7.2  # inches, or 183 mm
STYLE: dict[Any, Any] = {
    "axes.titlesize": 8,
    "figure.dpi": 300,  # text is laid out at the size at which it is saved
    "font.size": 7.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "savefig.dpi": 300,
}
_LINE = 0.145  # inches
_TITLE_SIZE, _TITLE_LETTERS, _CAPTION_LETTERS = 10, 84, 126
_LEGEND_LETTERS = 130
_COLORS = [*COLORS[:6], INK, GRAY, "saddlebrown"]


@dataclass(frozen=True)
class Sheet:
    title: str
    caption: str
    figure: Figure = field(default_factory=lambda: Figure(figsize=(WIDTH, 0.1)))

    def finish(self, notes: Sequence[str]) -> Figure:
        """Add room for the title, the legend and the caption to what the panels have."""
        figure = self.figure
        for letter, axes in zip(ascii_lowercase if len(figure.axes) > 1 else "", figure.axes, strict=False):
            axes.set_title(f"{letter}  {axes.get_title('left')}")
        entries = {
            label: handle
            for axes in figure.axes
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        columns = _LEGEND_LETTERS // (8 + max(map(len, entries), default=0))
        title = textwrap.wrap(self.title, _TITLE_LETTERS)
        caption = [line for text in (self.caption, *notes) for line in textwrap.wrap(text, _CAPTION_LETTERS)]
        above, words = 0.18 * len(title) + 0.12, _LINE * len(caption) + 0.08
        below = words + (_LINE + 0.03) * -(-len(entries) // columns) + 0.06 * bool(entries)
        height = figure.get_figheight() + above + below
        figure.set_figheight(height)
        figure.set_layout_engine("constrained", rect=(0, below / height, 1, 1 - (above + below) / height))
        plain: dict[str, Any] = {"va": "top", "parse_math": False}
        figure.text(0.01, 1 - 0.06 / height, "\n".join(title), size=_TITLE_SIZE, weight="bold", **plain)
        figure.text(0.01, (words - 0.04) / height, "\n".join(caption), linespacing=1.35, **plain)
        if entries:
            place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, words / height), "borderaxespad": 0}
            figure.legend(entries.values(), entries, ncols=columns, columnspacing=1.2, **place)
        figure.draw_without_rendering()
        figure.set_layout_engine("none")  # one layout serves the three formats
        return figure


def grid(rows: int, columns: int, height: float, **options: Any) -> tuple[Figure, Any]:
    """`height` is that of a row of panels, in inches."""
    figure = Figure(figsize=(WIDTH, height * rows))
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def tiles(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    figure, panels = grid(-(-count // columns), min(count, columns), height)
    for axes in panels.flat[count:]:
        axes.remove()
    return figure, list(panels.flat[:count])


def tall_enough(names: Iterable[str]) -> float:
    """The height of a panel that has a line for each of these."""
    return 0.65 + 0.14 * len(set(names))


def looks(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    return {
        name: {"color": color, "marker": marker}
        for name, color, marker in zip(dict.fromkeys(names), cycle(_COLORS), cycle(MARKERS))
    }


def listed(axes: Axes, names: Sequence[str]) -> None:
    """Make the vertical axis a list of these, from the top."""
    axes.set_yticks(range(len(names)), [literal(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def by_method(axes: Axes, rows: list[Row], measure: str, scale: str = "linear") -> None:
    """A line for each method, with a dot for each row. Those of genes are open."""
    methods = grouped(rows, "method")
    for number, (method, own) in enumerate(methods.items()):
        for row in own:
            if row[measure] is not None:
                fill = "none" if row.get("level") == "gene" else None
                axes.plot(row[measure], number, "o", ms=4.5, mfc=fill, color=color_of(method))
    listed(axes, list(methods))
    set_scale(axes, [value for value in column(rows, measure) if value is not None], scale)


def color_of(method: str) -> str:
    return BLUE if method.startswith("Grayling") else GRAY


def set_scale(axes: Axes, values: Sequence[float], scale: str) -> None:
    """Of the horizontal axis: `log`, `zero` for one that starts there, or `linear`."""
    if scale == "log" and values:
        axes.set(xscale="log", xlim=(min(values) / 1.6, max(values) * 1.6))
        plain_ticks(axes.xaxis, float(np.log10(max(values) / min(values))))
        return
    axes.locator_params(axis="x", nbins=4)
    axes.margins(x=0.15)
    if scale == "zero":
        axes.set_xlim(0, 1.1 * max(values, default=0) or 1)


def plain_ticks(axis: Any, decades: float) -> None:
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 1 else (1, 3) if decades < 2.2 else (1,)))
    axis.set_major_formatter("{x:,g}")
    axis.set_minor_formatter(NullFormatter())


def say(axes: Axes, texts: Mapping[int, str]) -> None:
    """In place of the dots of these lines."""
    for line, text in texts.items():
        place = axes.get_yaxis_transform()
        axes.text(0.5, line, text, transform=place, ha="center", va="center", style="italic", backgroundcolor="w")
