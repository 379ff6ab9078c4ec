"""The figures. Each is drawn from its own table and nothing else."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from grayling.evaluation.compare.errors import relative_differences
from grayling.evaluation.paper.jobs import FIGURES
from grayling.evaluation.paper.results import LEVELS, STRATA, Results
from grayling.evaluation.paper.tables import Row, column, grouped, where, write_rows
from grayling.evaluation.paper.tools import METHODS
from grayling.io.atomic import replacing
from grayling.report.style import (
    BLUE,
    COLORS,
    GRAY,
    INK,
    INTERVALS,
    MARKERS,
    ORANGE,
    SOLVERS,
    VERMILION,
    literal,
    styled,
)

_WIDTH, _PANEL_HEIGHT = 9, 2.5
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_LOOKS: dict[str, dict[str, Any]] = {
    method.name: {"color": color, "marker": marker}
    for method, color, marker in zip(
        METHODS, [*COLORS[:6], GRAY, COLORS[6], INK, BLUE, BLUE], [*MARKERS[:6], "<", ">", "h", "*", "X"], strict=True
    )
}
_AMBIGUITIES = {"unique": GRAY, "shared": BLUE, "ambiguous": ORANGE, "indistinguishable": VERMILION}
_STRATUM_LABELS = {"abundance": "True fragments", "ambiguity": "Sequence that is its own"}
_KNOWN = {"concentrations": "spike-in concentrations", "qpcr": "qPCR"}
_COVERED = {"1_to_10": "1-10", "11_to_100": "11-100", "above_100": ">100", "called_absent": "called absent"}
_SPLICING = {
    "bases": "Bases at their true place, %",
    "novel_bases": "Across new junctions, %",
    "wrong": "Unique and wrong, %",
    "recall": "New junctions: recall, %",
    "precision": "New junctions: precision, %",
}
_MIXTURES = {
    "in_order": "Share in the blends' order",
    "blend_error": "Relative error of the blends",
    "spike_in_error": "Error of spike-ins' log2 ratios",
}
_LEAST_NATS = 1e-3


def write_figures(datasets: Sequence[Path], output: Path) -> None:
    results = {folder.name: Results(folder) for folder in datasets}
    drawers = accuracy, errors, convergence, network, agreement, time, intervals, splicing, mixtures
    for name, draw in zip(FIGURES, drawers, strict=True):
        rows = [{"dataset": dataset, **row} for dataset, each in results.items() for row in getattr(each, name)()]
        write_rows(output / f"{name}.parquet", rows)
        with styled():
            figure = draw(rows)
            figure.draw_without_rendering()
            figure.set_layout_engine("none")  # one layout serves the three formats
            for suffix, metadata in _UNDATED.items():
                with replacing(output / f"{name}.{suffix}") as scratch:
                    figure.savefig(scratch, metadata=metadata)


def accuracy(rows: list[Row]) -> Figure:
    datasets = grouped((row for row in rows if row["mard"] is not None), "dataset")
    if not datasets:
        return _without_truth()
    figure, grid = _grid(2, len(datasets), width=max(_WIDTH, 3.7 * len(datasets)))
    costs = {"seconds": "Seconds to quantify, on {threads} threads", "megabytes": "Peak memory, MB"}
    for panels, (dataset, runs) in zip(grid.T, datasets.items(), strict=True):
        for axes, (cost, label) in zip(panels, costs.items(), strict=True):
            for method, own in grouped(runs, "method").items():
                axes.plot(
                    column(own, cost), column(own, "mard"), ls="", ms=6, alpha=0.8, label=method, **_LOOKS[method]
                )
            axes.set(xlabel=label.format(**runs[0]), xscale="log")
            axes.set_xlim(min(column(runs, cost)) / 2.3, max(column(runs, cost)) * 2.3)
            axes.margins(y=0.15)
            _plain_ticks(axes.xaxis, (1, 3))
        panels[0].set_title(f"{literal(dataset)}: a point for each library")
    for axes in grid[:, 0]:
        axes.set_ylabel("MARD to truth")
    return _with_legend(figure)


def errors(rows: list[Row]) -> Figure:
    datasets = grouped(rows, "dataset")
    if not datasets:
        return _without_truth()
    views = [(level, by) for level in LEVELS for by in STRATA]
    figure, grid = _grid(len(datasets), len(views), width=13)
    for panels, (dataset, own) in zip(grid, datasets.items(), strict=True):
        for axes, (level, by) in zip(panels, views, strict=True):
            shown = where(own, level=level, stratified_by=by)
            strata = [stratum for stratum in STRATA[by] if where(shown, stratum=stratum)]
            methods = grouped(shown, "method")
            for number, (method, points) in enumerate(methods.items()):
                shift = 0.7 * ((number + 0.5) / len(methods) - 0.5)
                places = [strata.index(stratum) + shift for stratum in column(points, "stratum")]
                axes.vlines(places, column(points, "low"), column(points, "high"), color=_LOOKS[method]["color"], lw=1)
                axes.plot(places, column(points, "mard"), ls="", label=method, **_LOOKS[method])
            axes.set_xticks(range(len(strata)), strata, fontsize=8)
            axes.set(title=f"{literal(dataset)}: {level}s", xlabel=_STRATUM_LABELS[by])
            axes.grid(False, axis="x")
        panels[0].set_ylabel("MARD to truth, 95% interval")
    return _with_legend(figure)


def convergence(rows: list[Row]) -> Figure:
    datasets = grouped(rows, "dataset")
    figure, grid = _grid(len(datasets), 2, sharey="row")
    for panels, (dataset, own) in zip(grid, datasets.items(), strict=True):
        for axes, cost in zip(panels, ["passes", "seconds"], strict=True):
            for method, (label, color, marker) in SOLVERS.items():
                if runs := where(own, method=method):
                    nats = np.maximum(column(runs, "nats_below_optimum"), _LEAST_NATS)
                    axes.loglog(column(runs, cost), nats, color=color, marker=marker, label=label)
            axes.set_xlabel(cost.capitalize())
            _plain_ticks(axes.xaxis, (1, 3))
        panels[0].set(title=literal(dataset), ylabel=f"Nats below the optimum\n(drawn no lower than {_LEAST_NATS})")
    return _with_legend(figure)


def network(rows: list[Row]) -> Figure:
    datasets = grouped(rows, "dataset")
    figure, grid = _grid(len(datasets), 3, width=11, height=3)
    for (scatter, spread, failures), (dataset, own) in zip(grid, datasets.items(), strict=True):
        groups = {name: group for name in _AMBIGUITIES if (group := where(own, ambiguity=name))}
        for number, (name, group) in enumerate(groups.items()):
            em, neural = np.array(column(group, "em")), np.array(column(group, "neural"))
            differences = relative_differences(em, neural)
            look: dict[str, Any] = {"color": _AMBIGUITIES[name], "marker": MARKERS[list(_AMBIGUITIES).index(name)]}
            look |= {"ls": "", "ms": 3, "mew": 0, "alpha": 0.7, "rasterized": True}
            scatter.loglog(1 + em, 1 + neural, label=name, **look)
            spread.semilogx(1 + np.maximum(em, neural), differences, **look)
            bars = failures.barh(number, 100 * (differences > 0.1).mean(), color=_AMBIGUITIES[name])
            failures.bar_label(bars, [f"{(differences > 0.1).sum():,} of {len(group):,}"], padding=3)
        scatter.set(title=literal(dataset), xlabel="1 + count by EM", ylabel="1 + count by the network")
        spread.set(xlabel="1 + the larger count", ylabel="Relative difference", ylim=(-0.03, 1.03))
        failures.set_yticks(range(len(groups)), list(groups))
        failures.set(xlabel="Transcripts that differ by over 0.1, %", xlim=(0, 1.5 * failures.get_xlim()[1]))
        failures.yaxis.set_inverted(True)
        failures.grid(False, axis="y")
    return _with_legend(figure, markerscale=2)


def agreement(rows: list[Row]) -> Figure:
    views = [
        (dataset, between, shown)
        for dataset, own in grouped(rows, "dataset").items()
        for between, shown in grouped(own, "between").items()
    ]
    figure, grid = _grid((len(views) + 1) // 2, 2, width=10, height=3.6)
    for axes in grid.flat[len(views) :]:
        axes.remove()
    for axes, (dataset, between, shown) in zip(grid.flat, views, strict=False):
        if between == "methods":
            _between_methods(axes, shown)
        elif between == "halves":
            _by_method(axes, shown, "mard")
            axes.set_xlabel("MARD between halves (filled: transcripts, open: genes)")
            axes.set_xlim(0, 1.1 * max(column(shown, "mard")) or 1)
        else:
            _by_method(axes, shown, "spearman")
            axes.set_xlabel(f"Spearman correlation of TPM with {_KNOWN[between]}")
            axes.locator_params(axis="x", nbins=4)
        axes.set_title(f"{literal(dataset)}: {_KNOWN.get(between, f'between {between}')}")
    return figure


def time(rows: list[Row]) -> Figure:
    figure, ((shares, seconds, memory),) = _grid(1, 3, width=12, height=3.2, width_ratios=[3, 2, 2])
    datasets, labels = grouped(rows, "dataset"), []
    for number, (dataset, own) in enumerate(datasets.items()):
        runs = grouped(own, "fragments")
        totals = [sum(column(run, "seconds")) for run in runs.values()]
        left = 0.0
        for row, color in zip(runs[max(runs)], cycle([GRAY, COLORS[-1], *COLORS[:-1], INK])):
            share = 100 * row["seconds"] / totals[-1]
            shares.barh(number, share, 0.6, left, color=color, edgecolor="w", label=row["phase"])
            left += share
        labels.append(f"{literal(dataset)}\n{totals[-1]:.1f} s")
        look = {"color": INK, "marker": MARKERS[number % len(MARKERS)], "ls": ["-", "--", ":"][number % 3], "lw": 1}
        seconds.plot(list(runs), totals, label=literal(dataset), **look)
        memory.plot(list(runs), [run[0]["megabytes"] for run in runs.values()], **look)
    shares.set_yticks(range(len(datasets)), labels)
    shares.set(title="Phases of grayling quant", xlabel="Share of wall time, %", xlim=(0, 100))
    shares.set_ylim(len(datasets) - 0.3, -0.7)
    shares.grid(False)
    for axes, title in ((seconds, f"Seconds, on {rows[0]['threads']} threads"), (memory, "Peak memory, MB")):
        axes.set(title=title, xlabel="Fragments", xlim=0, ylim=(0, 1.1 * axes.get_ylim()[1]))
        axes.xaxis.set_major_formatter(EngFormatter())
        axes.locator_params(axis="x", nbins=4)
    seconds.legend()
    return _with_legend(figure, [shares])


def intervals(rows: list[Row]) -> Figure:
    datasets = grouped((row for row in rows if row["against"]), "dataset")
    if not datasets:
        return _without_truth()
    figure, grid = _grid(len(datasets), 2)
    for (coverage, score), (dataset, own) in zip(grid, datasets.items(), strict=True):
        for number, row in enumerate(own):
            label, color, marker = INTERVALS[row["method"]]
            look: dict[str, Any] = {"color": color, "marker": marker, "ls": "", "ms": 6}
            shares = 100 * np.array([row[f"cover_{stratum}"] for stratum in _COVERED], float)
            coverage.plot(np.arange(len(shares)) + 0.15 * (number - 1.5), shares, label=label, **look)
            score.semilogx(row["seconds"], row["score"], **look)
        coverage.axhline(95, color=GRAY, lw=1, zorder=1)
        coverage.set_xticks(range(len(_COVERED)), list(_COVERED.values()))
        coverage.set(title=literal(dataset), xlabel=own[0]["against"].capitalize(), ylabel="In the 95% interval, %")
        coverage.grid(False, axis="x")
        score.set(xlabel="Seconds", ylabel="Interval score; lower is better", ylim=(0, 1.1 * max(column(own, "score"))))
        _plain_ticks(score.xaxis, (1,))
    return _with_legend(figure)


def splicing(rows: list[Row]) -> Figure:
    return _by_measure(rows, _SPLICING, "percent", "a point for each library") or _without_truth("true alignments")


def mixtures(rows: list[Row]) -> Figure:
    return _by_measure(rows, _MIXTURES, "value", "transcripts filled, genes open") or _without_truth("known blends")


def _by_measure(rows: list[Row], labels: dict[str, str], value: str, legend: str) -> Figure | None:
    datasets = grouped(rows, "dataset")
    if not datasets:
        return None
    figure, grid = _grid(
        len(datasets), len(labels), width=12, height=1 + 0.25 * len(grouped(rows, "method")), sharey="row"
    )
    for panels, (dataset, own) in zip(grid, datasets.items(), strict=True):
        for axes, (measure, label) in zip(panels, labels.items(), strict=True):
            _by_method(axes, [row if row["measure"] == measure else row | {value: None} for row in own], value)
            axes.set_xlabel(label)
            axes.margins(x=0.2)
            axes.locator_params(axis="x", nbins=3)
        panels[0].set_title(f"{literal(dataset)}: {legend}")
    return figure


def _by_method(axes: Axes, rows: list[Row], measure: str) -> None:
    methods = grouped(rows, "method")
    for number, (method, own) in enumerate(methods.items()):
        for row in own:
            if row[measure] is not None:
                fill = "none" if row.get("level") == "gene" else None
                axes.plot(row[measure], number, ms=7, mfc=fill, **_LOOKS[method])
    axes.set_yticks(range(len(methods)), list(methods))
    axes.set_ylim(len(methods) - 0.5, -0.5)


def _between_methods(axes: Axes, rows: list[Row]) -> None:
    methods = list(dict.fromkeys(column(rows, "method") + column(rows, "other")))
    matrix, largest = np.full((len(methods), len(methods)), np.nan), max(column(rows, "mard")) or 1
    for row in rows:
        first, second = methods.index(row["method"]), methods.index(row["other"])
        x, y = (first, second) if row["level"] == "transcript" else (second, first)
        matrix[y, x] = row["mard"]
        color = "w" if row["mard"] < 0.6 * largest else INK
        axes.text(x, y, f"{row['mard']:.3f}", color=color, ha="center", va="center", fontsize=8)
    axes.imshow(matrix, vmin=0, vmax=largest, aspect="auto")
    axes.set_xticks(range(len(methods)), methods, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(methods)), methods)
    axes.set_xlabel("MARD (lower left: transcripts, upper right: genes)")
    axes.grid(False)


def _grid(
    rows: int, columns: int, width: float = _WIDTH, height: float = _PANEL_HEIGHT, **options: Any
) -> tuple[Figure, Any]:
    figure = Figure(figsize=(width, height * rows + 0.4))
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def _plain_ticks(axis: Any, steps: tuple[int, ...]) -> None:
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter("{x:,g}")
    axis.set_minor_formatter(NullFormatter())


def _with_legend(figure: Figure, panels: Sequence[Axes] = (), **options: Any) -> Figure:
    entries = {
        label: handle
        for axes in panels or figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=8, columnspacing=1, handletextpad=0.4, **options
    )
    return figure


def _without_truth(what: str = "a table of true counts") -> Figure:
    figure = Figure(figsize=(_WIDTH, 1))
    figure.text(0.5, 0.5, f"No dataset has {what}.", ha="center", va="center")
    return figure
