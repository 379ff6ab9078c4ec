"""The report's figures. Each has one form for a few samples, with their names, and one for hundreds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter
from numpy.typing import NDArray

from grayling.report.curves import CURVES
from grayling.report.samples import MOST_SHARES, Summary
from grayling.report.similarity import Similarity
from grayling.report.style import (
    BLUE,
    COLORS,
    FAINT,
    GRAY,
    GREEN,
    INK,
    MARKERS,
    ORANGE,
    PURPLE,
    SKY,
    SOLVERS,
    VERMILION,
    YELLOW,
    literal,
)

WIDTH = 10  # inches
MOST_NAMED = 30
_MOST_LINES = 6

OUTCOMES = {
    "assigned": (BLUE, "aligned to a transcript or to a gene's unspliced RNA"),
    "duplicate": (GRAY, "is a copy of a molecule that is counted once, by its ends and its UMI"),
    "genome": (SKY, "fits the genome better than any transcript"),
    "no_seed": (ORANGE, "shares no seed with the reference: another organism, or RNA that the reference lacks"),
    "low_score": (VERMILION, "has a seed, but aligns too poorly"),
    "wrong_strand": (PURPLE, "aligns only against the library's strand"),
    "repetitive": (GREEN, "has only seeds that occur too often"),
    "too_short": (YELLOW, "is shorter than a seed"),
}


def outcomes(samples: Sequence[Summary]) -> Figure:
    named = len(samples) <= MOST_NAMED
    figure = Figure((WIDTH, _bars_height(samples) + 0.3 if named else 3.4))
    axes = figure.subplots()
    if not named:
        samples = sorted(samples, key=lambda sample: sample.assigned_share)
    base = np.zeros(len(samples))
    for outcome in seen_outcomes(samples):
        shares = np.array([each.library.outcomes.get(outcome, 0) / max(each.library.fragments, 1) for each in samples])
        look: dict[str, Any] = {"color": OUTCOMES.get(outcome, (GRAY,))[0], "label": outcome.replace("_", " ")}
        if named:
            axes.barh(range(len(samples)), shares, left=base, **look)
        else:
            axes.stairs(base + shares, baseline=base, fill=True, **look)
        base = base + shares
    if named:
        _name_rows(axes, samples)
        axes.set(xlim=(0, 1), xlabel="share of fragments")
    else:
        axes.set(xlim=(0, len(samples)), ylim=(0, 1), ylabel="share of fragments", xlabel="samples, by assigned share")
    (axes.xaxis if named else axes.yaxis).set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside upper left", ncols=len(OUTCOMES))
    return figure


def seen_outcomes(samples: Sequence[Summary]) -> list[str]:
    seen = (outcome for sample in samples for outcome, count in sample.library.outcomes.items() if count)
    order = list(OUTCOMES)
    return sorted({"assigned", *seen}, key=lambda name: (order.index(name) if name in order else len(order), name))


def strandedness(samples: Sequence[Summary]) -> Figure | None:
    shares = [sample.forward_share for sample in samples]
    if all(share is None for share in shares):
        return None
    figure = Figure((WIDTH, _bars_height(samples)))
    axes = figure.subplots()
    _shares(axes, samples, shares, 1)
    axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0%\nreverse", "25%", "50%\nunstranded", "75%", "100%\nforward"])
    return figure


def composition(samples: Sequence[Summary]) -> Figure | None:
    sorts = [sort for sort in MOST_SHARES if any(sample.shares.get(sort) is not None for sample in samples)]
    if not sorts:
        return None
    figure = Figure((WIDTH, _bars_height(samples) + 0.2))
    panels = figure.subplots(1, len(sorts), squeeze=False, sharey=len(samples) <= MOST_NAMED)[0]
    for axes, sort in zip(panels, sorts, strict=True):
        shares = [sample.shares.get(sort) if sample.library.assigned else None for sample in samples]
        _shares(axes, samples, shares, min(1, max(0.05, 1.15 * max(share or 0 for share in shares))))
        axes.set(title=sort, xlabel="share of counts")
    return figure


def fragment_lengths(samples: Sequence[Summary]) -> Figure | None:
    curves = {sample.name: sample.library.fragment_lengths for sample in samples if sample.library.assigned}
    curves = {name: curve for name, curve in curves.items() if any(curve)}
    if not curves:
        return None
    end = 20 + max(int(np.searchsorted(np.cumsum(curve), 0.995 * sum(curve))) for curve in curves.values())
    figure = Figure((WIDTH, 3))
    axes = figure.subplots()
    padded = {name: np.r_[curve, np.zeros(end)][:end] for name, curve in curves.items()}
    _lines(axes, np.arange(end), padded, samples)
    axes.set(xlim=(0, end), ylim=(0, None), xlabel="fragment length, bases", ylabel="share of fragments")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper right")
    return figure


def biases(samples: Sequence[Summary]) -> Figure | None:
    learners = [sample for sample in samples if sample.library.model and sample.library.assigned]
    if not learners:
        return None
    figure = Figure((WIDTH, 5.6))
    for axes, curve in zip(figure.subplots(2, 2).flat, CURVES, strict=True):
        _lines(axes, curve.x, {sample.name: curve.of(sample.library) for sample in learners}, samples)
        axes.set(title=curve.title, xlabel=curve.x_label, ylabel=curve.y_label)
        if curve.logarithmic:
            _logarithmic(axes, "y")
        else:
            axes.set_ylim(0, max(1.5, 1.1 * axes.get_ylim()[1]))
        if len(samples) > _MOST_LINES and axes.lines:
            axes.legend(fontsize=7, ncols=2)
    if len(samples) <= _MOST_LINES:
        _shared_legend(figure)
    return figure


def principal_components(similarity: Similarity, column: str | None) -> Figure:
    figure = Figure((WIDTH, 4.6))
    axes = figure.subplots()
    x, y = similarity.coordinates.T
    size = 60 if len(x) <= MOST_NAMED else 16
    values = [sample.columns.get(column or "", "") for sample in similarity.samples]
    if column is None:
        axes.scatter(x, y, size)
    elif (numbers := as_scale(values)) is not None:
        axes.scatter(x[np.isnan(numbers)], y[np.isnan(numbers)], size, GRAY, marker="x")
        figure.colorbar(axes.scatter(x, y, size, numbers), label=literal(column))
    else:
        common = sorted(value for value, _ in Counter(filter(None, values)).most_common(len(COLORS)))
        for value, color, marker in zip(common, COLORS, MARKERS, strict=False):
            chosen = np.array([each == value for each in values])
            axes.scatter(x[chosen], y[chosen], size, color, marker=marker, label=literal(value), ec=INK, lw=0.3)
        if (rest := np.array([value not in common for value in values])).any():
            axes.scatter(x[rest], y[rest], size, GRAY, marker="x", label="other or none", zorder=0.9)
        figure.legend(loc="outside right upper", title=literal(column), alignment="left")
    axes.margins(0.12)
    _name_points(axes, similarity)
    first, second = similarity.explained
    axes.set(xlabel=f"component 1 ({first:.0%} of variance)", ylabel=f"component 2 ({second:.0%})")
    if second < 1e-6:  # as with two samples: all that is left is rounding
        axes.set_ylim(-1, 1)
    return figure


def as_scale(values: Sequence[str]) -> NDArray[np.float64] | None:
    """The values as numbers, NaN for missing ones, if they are numbers and too many for a color each."""
    try:
        numbers = np.array([float(value) if value not in ("", "NA") else np.nan for value in values])
    except ValueError:
        return None
    numbers[~(np.abs(numbers) < 1e15)] = np.nan
    return numbers if len(np.unique(numbers[~np.isnan(numbers)])) > len(COLORS) else None


def convergence(runs: Sequence[Mapping[str, Any]]) -> Figure:
    """`runs` are the rows of a comparison that cover all transcripts."""
    figure = Figure((WIDTH, 3.2))
    panels = [
        ("passes", "nats_below_optimum", "passes", "nats below the optimum", 1e-3),
        ("seconds", "nats_below_optimum", "seconds", "nats below the optimum", 1e-3),
        ("passes", "mard_to_em", "passes", "MARD to converged EM", 1e-5),
    ]
    for axes, (x, y, x_label, y_label, floor) in zip(figure.subplots(1, 3), panels, strict=True):
        for method, (label, color, marker) in SOLVERS.items():
            if own := sorted((run for run in runs if run["method"] == method), key=lambda run: run["budget"]):
                points = [max(run[x], 1e-6) for run in own], [max(run[y], floor) for run in own]
                axes.plot(*points, color=color, marker=marker, label=label)
        axes.set(xlabel=x_label, ylabel=y_label)
        _logarithmic(axes, "x")
        _logarithmic(axes, "y")
    _shared_legend(figure)
    return figure


def _bars_height(samples: Sequence[Summary]) -> float:
    return 0.8 + 0.22 * len(samples) if len(samples) <= MOST_NAMED else 2.4


def _name_rows(axes: Axes, samples: Sequence[Summary]) -> None:
    axes.set_yticks(range(len(samples)), [literal(sample.name) for sample in samples])
    axes.set_ylim(len(samples) - 0.5, -0.5)


def _shares(axes: Axes, samples: Sequence[Summary], shares: Sequence[float | None], most: float) -> None:
    if len(samples) <= MOST_NAMED:
        axes.plot(np.array(shares, float), range(len(samples)), "o", markersize=7, clip_on=False, in_layout=False)
        _name_rows(axes, samples)
    else:
        counts, edges = np.histogram([share for share in shares if share is not None], 50, (0, most))
        axes.stairs(counts, edges, fill=True)
        # A bar of one sample in hundreds is too low to see, and those are the ones that matter.
        few = (counts > 0) & (counts < 0.03 * counts.max())
        axes.plot((edges[:-1] + edges[1:])[few] / 2, counts[few], "o", color=BLUE, clip_on=False, in_layout=False)
        axes.set_ylabel("samples")
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.set_xlim(0, most)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.3g}%"))


def _lines(axes: Axes, x: NDArray[Any], curves: dict[str, NDArray[np.float64]], samples: Sequence[Summary]) -> None:
    """A line for each of a few samples. For more: their range, their median, and the two that lie farthest from it."""
    if len(samples) <= _MOST_LINES:
        for sample, color in zip(samples, COLORS, strict=False):
            if sample.name in curves:
                axes.plot(x, curves[sample.name], color=color, label=literal(sample.name))
        return
    values = np.stack(list(curves.values()))
    known = ~np.isnan(values).all(axis=0)
    x, values = x[known], values[:, known]
    if not known.any():
        return
    least, low, middle, high, most = np.nanpercentile(values, [0, 10, 50, 90, 100], axis=0)
    axes.fill_between(x, least, most, color=FAINT, label="all samples")
    axes.fill_between(x, low, high, color=SKY, alpha=0.6, linewidth=0, label="middle 80%")
    axes.plot(x, middle, color=BLUE, label="median")
    farthest = np.argsort(-np.nansum(np.abs(values - middle), axis=1), kind="stable")[:2]
    for row, color in zip(farthest, (VERMILION, INK), strict=False):
        axes.plot(x, values[row], color=color, linewidth=0.9, label=literal(list(curves)[row]))


def _name_points(axes: Axes, similarity: Similarity) -> None:
    """Name the most isolated samples first, and none where its name would cover another."""
    points = similarity.coordinates / np.maximum(np.ptp(similarity.coordinates, axis=0), 1e-3)
    distances = np.linalg.norm(points[:, None] - points, axis=2) + 9 * np.eye(len(points))
    isolation = distances.min(axis=1)
    taken: list[NDArray[np.float64]] = []
    for row in np.argsort(-isolation, kind="stable")[: MOST_NAMED if len(points) <= MOST_NAMED else 6]:
        if len(points) > MOST_NAMED and isolation[row] < 0.05:
            break
        name = similarity.samples[row].name
        for side in (1, -1):
            place = points[row] + [0, side * 0.05]
            if not any((np.abs(place - other) < [0.012 * min(len(name), 32), 0.055]).all() for other in taken):
                taken.append(place)
                position = tuple(similarity.coordinates[row])
                axes.annotate(
                    literal(name),
                    position,
                    (0, 10 * side),
                    textcoords="offset points",
                    ha="center",
                    va="center",
                    size=8,
                )
                break


def _logarithmic(axes: Axes, name: str) -> None:
    axes.set(**{f"{name}scale": "log"})
    axis = axes.xaxis if name == "x" else axes.yaxis
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axis.set_minor_formatter(NullFormatter())


def _shared_legend(figure: Figure) -> None:
    lines = {str(line.get_label()): line for axes in figure.axes for line in axes.lines}
    figure.legend(lines.values(), lines.keys(), loc="outside upper left", ncols=3 if len(lines) > 5 else 5)
