"""Grayling's own workings: where its time goes, how its solvers converge, and its intervals."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.ticker import EngFormatter

from grayling.evaluation.compare.errors import relative_differences
from grayling.evaluation.paper.figures.questions import descent
from grayling.evaluation.paper.figures.sheet import Sheet, grid, listed, looks, set_scale, tall_enough, tiles
from grayling.evaluation.paper.figures.truths import lacking
from grayling.evaluation.paper.tables import Row, column, grouped, where
from grayling.report.style import BLUE, COLORS, GRAY, INK, INTERVALS, MARKERS, ORANGE, SOLVERS, VERMILION, literal

_AMBIGUITIES = {"unique": GRAY, "shared": BLUE, "ambiguous": ORANGE, "indistinguishable": VERMILION}
_COVERED = {"1_to_10": "1-10", "11_to_100": "11-100", "above_100": ">100", "called_absent": "called absent"}
_DIFFERENT = 0.1


def time(rows: list[Row]) -> Sheet:
    datasets = grouped(rows, "dataset")
    figure, ((shares, seconds, memory),) = grid(1, 3, max(tall_enough(datasets), 1.9), width_ratios=[3, 2, 2])
    labels, styles = [], looks(datasets)
    for number, (dataset, own) in enumerate(datasets.items()):
        runs = grouped(own, "fragments")
        totals = [sum(column(run, "seconds")) for run in runs.values()]
        left = 0.0
        for row, color in zip(runs[max(runs)], cycle([GRAY, COLORS[-1], *COLORS[:-1], INK])):
            share = 100 * row["seconds"] / totals[-1]
            shares.barh(number, share, 0.6, left, color=color, edgecolor="w", lw=0.4, label=row["phase"])
            left += share
        labels.append(f"{dataset}, {totals[-1]:.1f} s")
        look = styles[dataset] | {"color": INK, "lw": 0.7}
        seconds.plot(list(runs), totals, label=literal(dataset), **look)
        memory.plot(list(runs), [run[0]["megabytes"] for run in runs.values()], **look)
    listed(shares, labels)
    shares.set(title="Phases", xlabel="Share of the time, %", xlim=(0, 100))
    shares.grid(False)
    for axes, title in (seconds, "Seconds"), (memory, "Peak MB"):
        axes.set(title=title, xlabel="Fragments", xlim=0, ylim=(0, 1.1 * axes.get_ylim()[1]))
        axes.xaxis.set_major_formatter(EngFormatter())
        axes.locator_params(axis="x", nbins=3)
    caption = (
        f"Each dataset's first library on {rows[0]['threads']} threads, as the median of three runs: whole, and in (b) "
        "and (c) also a half, a quarter and a sixteenth of it."
    )
    return Sheet("Where the time of grayling quant goes, and how it grows with the reads", caption, figure)


def convergence(rows: list[Row]) -> Sheet:
    datasets = grouped(rows, "dataset")
    figure, panels = tiles(len(datasets), 3, 1.7 + 0.8 / len(datasets))
    for axes, (dataset, own) in zip(panels, datasets.items(), strict=True):
        descent(axes, own, list(SOLVERS))
        axes.set_title(literal(dataset))
    figure.supylabel("Nats below the optimum", size="medium")
    caption = "A nat is a unit of log-likelihood. Lower is nearer, and no point is drawn below 0.001."
    return Sheet("How fast each solver nears the optimum", caption, figure)


def network(rows: list[Row]) -> Sheet:
    datasets = grouped(rows, "dataset")
    figure, panels = tiles(len(datasets), 3, 2 + 1.2 / len(datasets))
    for axes, (dataset, own) in zip(panels, datasets.items(), strict=True):
        for (name, color), marker in zip(_AMBIGUITIES.items(), MARKERS, strict=False):
            if group := where(own, ambiguity=name):
                counts = (1 + np.array(column(group, method)) for method in ("em", "neural"))
                look: dict[str, Any] = {"color": color, "marker": marker, "ls": "", "ms": 2.5, "mew": 0}
                axes.loglog(*counts, label=name, rasterized=True, **look)
        apart = relative_differences(*(np.array(column(own, method)) for method in ("em", "neural"))) > _DIFFERENT
        axes.text(0.03, 0.97, f"{apart.sum():,} of {len(own):,} differ", transform=axes.transAxes, va="top")
        axes.set(title=literal(dataset), xlabel="1 + count by EM")
    figure.supylabel("1 + count by the network", size="medium")
    caption = (
        f"A dot is a transcript. It differs if the relative difference is over {_DIFFERENT}. Of the fragments that fit "
        "it, all (unique), some (shared) or none (ambiguous) fit it alone."
    )
    return Sheet("The network's counts against those of converged EM", caption, figure)


def intervals(rows: list[Row]) -> Sheet:
    if not (datasets := grouped((row for row in rows if row["against"]), "dataset")):
        return lacking("a table of true counts")
    figure, panels = grid(len(datasets), 2, 1.35 + 0.7 / len(datasets))
    for (coverage, score), (dataset, own) in zip(panels, datasets.items(), strict=True):
        for number, row in enumerate(own):
            label, color, marker = INTERVALS[row["method"]]
            look: dict[str, Any] = {"color": color, "marker": marker, "ls": "", "ms": 4.5}
            shares = 100 * np.array([row[f"cover_{stratum}"] for stratum in _COVERED], float)
            coverage.plot(np.arange(len(shares)) + 0.15 * (number - 1.5), shares, label=label, **look)
            score.plot(row["seconds"], row["score"], **look)
        coverage.axhline(95, color=GRAY, lw=1, zorder=1)
        coverage.set_xticks(range(len(_COVERED)), list(_COVERED.values()))
        coverage.set(title=f"{literal(dataset, 16)}: coverage, %", xlabel=own[0]["against"].capitalize())
        coverage.grid(False, axis="x")
        score.set(title="Interval score", xlabel="Seconds", ylim=(0, 1.2 * max(column(own, "score"))))
        set_scale(score, column(own, "seconds"), "log")
    caption = (
        "The line marks the 95% that an interval should cover. The score charges for width and misses; lower is better."
    )
    return Sheet("Four ways to a 95% interval", caption, figure)
