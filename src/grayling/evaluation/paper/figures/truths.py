"""Each method against what is known: true counts, spike-ins, differences, alignments, blends, and itself."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from grayling.evaluation.paper.figures.sheet import (
    Sheet,
    by_method,
    grid,
    listed,
    looks,
    set_scale,
    tall_enough,
    tiles,
)
from grayling.evaluation.paper.results import LEVELS, STRATA
from grayling.evaluation.paper.tables import Row, column, grouped, where
from grayling.evaluation.paper.tools import FULL
from grayling.evaluation.paper.trials import spike_ins as sirv
from grayling.report.style import BLUE, GRAY, INK, VERMILION, literal

_MARD = "MARD is the mean absolute relative difference, from 0 to 1."
_STRATUM_LABELS = {"abundance": "True fragments", "ambiguity": "Sequence of its own"}
_KNOWN = {"concentrations": "spike-in concentrations", "qpcr": "qPCR"}
_SPLICING = {
    "bases": "Bases in place",
    "novel_bases": "At new junctions",
    "wrong": "Unique, but wrong",
    "recall": "Recall",
    "precision": "Precision",
}
_MIXTURES = {
    "in_order": "Share in the blends' order",
    "blend_error": "Relative error of the blends",
    "spike_in_error": "Error of spike-ins' log2 ratios",
}
_CONTRASTS = {"treated": "Treated", "batch": "Treated, worse batch"}


def accuracy(rows: list[Row]) -> Sheet:
    datasets = grouped((row for row in rows if row["mard"] is not None), "dataset")
    if not datasets:
        return lacking("a table of true counts")
    heights = [tall_enough(column(runs, "method")) - 0.1 for runs in datasets.values()]
    figure, panels = grid(len(datasets), 3, float(np.mean(heights)), sharey="row", height_ratios=heights)
    views = {"mard": ("MARD to truth", "zero"), "seconds": ("Seconds", "log"), "megabytes": ("Peak MB", "log")}
    for line, (dataset, runs) in zip(panels, datasets.items(), strict=True):
        for axes, (measure, (label, scale)) in zip(line, views.items(), strict=True):
            by_method(axes, runs, measure, scale)
            axes.set_title(f"{literal(dataset, 12)}: {label}" if measure == "mard" else label)
    caption = f"A dot is a library. Times are of whole commands on {rows[0]['threads']} threads, from one run. {_MARD}"
    return Sheet("Error, time and memory of each method", caption, figure)


def errors(rows: list[Row]) -> Sheet:
    if not (datasets := grouped(rows, "dataset")):
        return lacking("a table of true counts")
    views, styles = [(level, by) for level in LEVELS for by in STRATA], looks(column(rows, "method"))
    figure, panels = grid(len(datasets), len(views), 1.6 + 0.6 / len(datasets))
    for line, (dataset, own) in zip(panels, datasets.items(), strict=True):
        for axes, (level, by) in zip(line, views, strict=True):
            shown = where(own, level=level, stratified_by=by)
            strata = [stratum for stratum in STRATA[by] if where(shown, stratum=stratum)]
            methods = grouped(shown, "method")
            for number, (method, points) in enumerate(methods.items()):
                shift = 0.75 * ((number + 0.5) / len(methods) - 0.5)
                places = [strata.index(stratum) + shift for stratum in column(points, "stratum")]
                axes.vlines(
                    places, column(points, "low"), column(points, "high"), color=styles[method]["color"], lw=0.6
                )
                axes.plot(places, column(points, "mard"), ls="", ms=2.5, label=method, **styles[method])
            axes.set_xticks(range(len(strata)), strata, rotation=35, ha="right", rotation_mode="anchor")
            axes.set(title=f"{level.capitalize()}s", ylim=0)
            axes.grid(False, axis="x")
        line[0].set_ylabel(f"{literal(dataset, 12)}: MARD")
    for axes, (_, by) in zip(panels[-1], views, strict=True):
        axes.set_xlabel(_STRATUM_LABELS[by])
    caption = f"All methods of a dataset are scored on the same libraries. Bars are 95% intervals. {_MARD}"
    return Sheet("Error against the true counts, by abundance and by ambiguity", caption, figure)


def spike_ins(rows: list[Row]) -> Sheet:
    if not rows:
        return Sheet("The real spike-ins were not scored", "")
    figure, ((levels, level, fold),) = grid(1, 3, 2.1, width_ratios=[3, 2, 2])
    own = where(rows, method=FULL.name)
    true = 100 * np.array(column(own, "true"))
    found = np.maximum(100 * np.array(column(own, "estimated")), sirv.LEAST * true)
    levels.loglog(true, found, "o", ms=2, mew=0, alpha=0.4, color=BLUE)
    levels.axline((1, 1), (10, 10), color=GRAY, lw=0.8)
    levels.set(title=FULL.name, xlabel="True share, %", ylabel="Estimated share, %")
    for axis in levels.xaxis, levels.yaxis:
        axis.set_major_formatter("{x:g}")
    scores: list[Row] = [{"method": name, **sirv.errors(each)} for name, each in grouped(rows, "method").items()]
    for axes, measure, title in (level, "level", "Levels"), (fold, "fold", "Changes"):
        by_method(axes, scores, measure, "zero")
        axes.set(title=title, xlabel="Mean error, log2")
    fold.set_yticklabels([])
    return Sheet(
        "Real spike-ins: each isoform against its known concentration",
        f"{len(grouped(rows, 'library'))} real libraries of Lexogen's SIRV mixes, with "
        f"{len(grouped(rows, 'transcript'))} isoforms. (a) A dot is an isoform in a library, and counts as at least "
        f"1/{1 / sirv.LEAST:.0f} of its truth. (c) Changes are between the three mixes. With so few genes a bias is "
        "hard to learn, and the mixes' own concentrations are not exact.",
        figure,
    )


def differences(rows: list[Row]) -> Sheet:
    if not rows:
        return Sheet("The study with known differences was not tested", "")
    units, methods = grouped(rows, "unit"), list(grouped(rows, "method"))
    figure, panels = grid(len(_CONTRASTS), len(units), 0.6 + 0.22 * len(methods), sharey=True, sharex="col")
    for line, (group, name) in zip(panels, _CONTRASTS.items(), strict=True):
        for axes, (unit, own) in zip(line, units.items(), strict=True):
            calls = where(own, group=group)
            places, true, false = range(len(calls)), column(calls, "true"), column(calls, "false")
            axes.barh(places, true, 0.6, color=BLUE, label="true calls")
            bars = axes.barh(places, false, 0.6, true, color=VERMILION, label="false calls")
            axes.bar_label(bars, [f"{row['true']} + {row['false']}" for row in calls], padding=2)
            listed(axes, methods)
            set_scale(axes, [1.4 * (row["true"] + row["false"]) for row in own], "zero")
            axes.set_title(f"{name}: {unit}" if axes is line[0] else unit.capitalize())
            axes.grid(False)
    return Sheet(
        "True and false calls in a simulated study with known differences",
        "Each group has four samples, and is tested against the controls at a false discovery rate of 5%. The lower "
        "row has the same biology in libraries with more unspliced and more broken RNA. Usage is a change among a "
        "gene's isoforms. Every method gets the same tests.",
        figure,
    )


def splicing(rows: list[Row]) -> Sheet:
    caption = (
        "All in percent; a dot is a library. (a, b) Bases at their true place, of all reads and of those across a "
        "junction that the annotation lacks. (c) Reads with one alignment, which is wrong. (d, e) Of the junctions "
        "that it lacks, from 2 reads up. The axes do not start at zero."
    )
    title = "Genome alignments against the true ones"
    return _by_measure(rows, _SPLICING, "percent", title, caption) or lacking("true alignments")


def mixtures(rows: list[Row]) -> Sheet:
    caption = "Filled dots are transcripts, and open ones genes. A method that errs alike in every blend passes."
    title = "How well each method follows known blends of two RNAs"
    return _by_measure(rows, _MIXTURES, "value", title, caption) or lacking("known blends")


def agreement(rows: list[Row]) -> Sheet:
    views = [
        (dataset, between, shown)
        for dataset, own in grouped(rows, "dataset").items()
        for between, shown in grouped(own, "between").items()
    ]
    figure, panels = tiles(len(views), 1, 0.3 + tall_enough(column(rows, "method")))
    for axes, (dataset, between, shown) in zip(panels, views, strict=True):
        if between == "methods":
            _between_methods(axes, shown)
        elif between == "halves":
            by_method(axes, shown, "mard", "zero")
            axes.set_xlabel("MARD")
        else:
            by_method(axes, shown, "spearman")
            axes.set_xlabel("Spearman correlation of TPM")
        axes.set_title(f"{literal(dataset)}: {_KNOWN.get(between, f'between {between}')}")
    caption = (
        "Filled dots and the lower left of a table are transcripts; open dots and the upper right are genes. Agreement "
        f"between halves measures noise, not accuracy. {_MARD}"
    )
    return Sheet("Agreement, where no true counts are needed", caption, figure)


def lacking(what: str) -> Sheet:
    return Sheet(f"No dataset has {what}", "")


def _by_measure(rows: list[Row], labels: dict[str, str], value: str, title: str, caption: str) -> Sheet | None:
    if not (datasets := grouped(rows, "dataset")):
        return None
    labels = {measure: label for measure, label in labels.items() if where(rows, measure=measure)}
    figure, panels = grid(len(datasets), len(labels), tall_enough(column(rows, "method")), sharey="row")
    for line, (dataset, own) in zip(panels, datasets.items(), strict=True):
        for axes, (measure, label) in zip(line, labels.items(), strict=True):
            by_method(axes, [row if row["measure"] == measure else row | {value: None} for row in own], value)
            axes.set_xlabel(label)
            low, high = axes.get_xlim()
            ticks = [tick for tick in axes.get_xticks() if low <= tick <= high]
            axes.set_xticks(ticks[:1] + ticks[-1:])  # a narrow panel has room for no more
        line[0].set_title(literal(dataset, 16))
    return Sheet(title, caption, figure)


def _between_methods(axes: Axes, rows: list[Row]) -> None:
    methods = list(dict.fromkeys(column(rows, "method") + column(rows, "other")))
    matrix, largest = np.full((len(methods), len(methods)), np.nan), max(column(rows, "mard")) or 1
    for row in rows:
        first, second = methods.index(row["method"]), methods.index(row["other"])
        x, y = (first, second) if row["level"] == "transcript" else (second, first)
        matrix[y, x] = row["mard"]
        look: dict[str, Any] = {"color": "w" if row["mard"] < 0.6 * largest else INK, "ha": "center", "va": "center"}
        axes.text(x, y, f"{row['mard']:.3f}", **look)
    axes.imshow(matrix, vmin=0, vmax=largest, aspect="auto")
    axes.set_xticks(range(len(methods)), [str(number + 1) for number in range(len(methods))])
    listed(axes, [f"{number + 1}  {name}" for number, name in enumerate(methods)])
    axes.grid(False)
