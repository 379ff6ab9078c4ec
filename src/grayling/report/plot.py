"""A plot as data. report.js draws it in the browser, and `picture` does for print and for readers without scripts."""

import base64
import io
import warnings
from dataclasses import dataclass, field
from typing import Any, Literal

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter
from numpy.typing import ArrayLike

from grayling.report.style import INK, MARKERS, literal, styled

MOST_NAMED = 24  # samples on an axis
_MOST_AS_VECTORS = 3000  # points
_MOST_BESIDE_POINTS = 8


@dataclass(frozen=True)
class Series:
    label: str
    color: str
    x: ArrayLike
    y: ArrayLike  # for curves, a row for each sample
    samples: list[str] = field(default_factory=list)  # of each point, or each curve
    notes: list[str] | None = None  # what the pointer tells of each point, in place of its value


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str  # what is normal
    kind: Literal["points", "curves", "stack", "paths"]
    series: list[Series]
    y_label: str
    x_label: str = ""
    by_sample: list[str] = field(default_factory=list)  # the names along the x axis, if that is what it has
    logarithmic: str = ""  # "x", "y" or both
    span: tuple[float, float] | None = None  # the least that the y axis shows

    def data(self) -> dict[str, Any]:
        """For JSON."""
        series = [vars(each) | {"x": _rounded(each.x), "y": _rounded(each.y)} for each in self.series]
        return vars(self) | {"series": series, "span": self._limits(), "named": len(self.by_sample) <= MOST_NAMED}

    def picture(self) -> str:
        """As a data address. An image can run no script and load nothing, whatever its labels hold."""
        is_small = sum(np.size(each.y) for each in self.series) <= _MOST_AS_VECTORS
        # Text stays text in an SVG, so the browser's fonts draw it, and glyphs that matplotlib's lack do not matter.
        with styled(), matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure, file = Figure((4.8, 3.3)), io.BytesIO()
            self._draw(figure.subplots())
            if len(self.series) > 1:
                figure.legend(loc="outside upper left", ncols=3, fontsize=7)
            figure.savefig(file, format="svg" if is_small else "png", dpi=150, metadata={"Date": None})
        return f"data:image/{'svg+xml' if is_small else 'png'};base64,{base64.b64encode(file.getvalue()).decode()}"

    def _limits(self) -> tuple[float, float] | None:
        if self.span is None or self.kind == "stack":
            return self.span
        values = np.concatenate([self.span, *(np.ravel(each.y) for each in self.series)])
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        return low - 0.04 * (high - low), high + 0.08 * (high - low)

    def _draw(self, axes: Axes) -> None:
        base, points = np.zeros(len(self.by_sample)), sum(len(each.samples) for each in self.series)
        for number, each in enumerate(self.series):
            x, y = np.asarray(each.x), np.asarray(each.y, np.float64)
            look: dict[str, Any] = {"color": each.color, "label": literal(each.label, 24)}
            if self.kind == "stack":
                axes.stairs(base + y, np.arange(len(y) + 1) - 0.5, baseline=base, fill=True, **look)
                base = base + y
            elif self.kind == "curves":
                axes.plot(np.tile(np.r_[x, np.nan], len(y)), np.c_[y, np.full(len(y), np.nan)].ravel(), lw=1, **look)
            else:
                line = "-" if self.kind == "paths" else ""
                size = 2 if each.notes else 5 if points < 100 else 3
                axes.plot(x, y, ls=line, marker=MARKERS[number % len(MARKERS)], ms=size, **look)
            if self.kind == "points" and not self.by_sample and 0 < points <= _MOST_BESIDE_POINTS:
                for name, place in zip(each.samples, zip(x, y, strict=True), strict=True):
                    axes.annotate(
                        literal(name, 16), place, (0, 6), textcoords="offset points", ha="center", size=7, c=INK
                    )
                axes.margins(0.15)
        axes.set(xlabel=self.x_label, ylabel=self.y_label)
        if self.by_sample:
            named = self.by_sample if len(self.by_sample) <= MOST_NAMED else []
            axes.set_xticks(range(len(named)), [literal(name, 16) for name in named], rotation=60, ha="right", size=7)
            axes.set(xlim=(-0.5, len(self.by_sample) - 0.5), xlabel="" if named else "samples, by name")
        for name in self.logarithmic:
            axes.set(**{f"{name}scale": "log"})
            axis = axes.xaxis if name == "x" else axes.yaxis
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
            axis.set_minor_formatter(NullFormatter())
        axes.set_ylim(self._limits())  # last, since it also fixes the limits that the scale so far gave


def _rounded(values: ArrayLike) -> list[Any]:
    array = np.asarray(values, np.float64)
    if array.ndim > 1:
        return list(map(_rounded, array))
    return [float(f"{value:.4g}") if np.isfinite(value) else None for value in array.tolist()]
