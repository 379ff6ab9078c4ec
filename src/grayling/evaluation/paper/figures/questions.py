"""The study's two questions. Each title is the answer that the table gives, whichever way it falls."""

from statistics import median
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from grayling.evaluation.paper.figures.sheet import Sheet, grid, listed, looks, plain_ticks, say, set_scale
from grayling.evaluation.paper.tables import Row, column, grouped, where
from grayling.evaluation.paper.tools import FULL, GPU, LEVELS, PEERS
from grayling.report.comparison import race
from grayling.report.style import GRAY, SOLVERS, literal

_LEAST_NATS = 1e-3
_NEAR = 0.02  # a MARD to EM that is small beside any method's error
_TIE = 1.5  # a ratio of times that single runs do not resolve
_AMBIGUITIES = ["unique", "shared", "ambiguous"]
_EVIDENCE = [method.name for method in reversed(LEVELS)]


def approximation(rows: list[Row]) -> Sheet:
    datasets = grouped(rows, "dataset")
    figure, ((passes, places), (truth, costs)) = grid(2, 2, 1.9)
    first = next(iter(datasets))
    descent(passes, where(datasets[first], stratified_by="all"), ["plain_em", "accelerated_em", "neural"])
    passes.set(title=f"How fast each nears the optimum: {literal(first, 16)}", ylabel="Nats below the optimum")
    distances, ratios, errors = [], [], []
    for line, own in enumerate(datasets.values()):
        whole = where(own, stratified_by="all")
        network, em = (_longest(whole, method) for method in ("neural", "accelerated_em"))
        distances.append(network["mard_to_em"])
        strata = [_longest(where(own, stratum=stratum), "neural") for stratum in _AMBIGUITIES]
        places.plot([each.get("mard_to_em") for each in strata], "-o", color=SOLVERS["neural"][1], alpha=0.7)
        for run in (em, network) if em["mard_to_truth"] is not None else ():
            errors.append(run["mard_to_truth"])
            truth.plot(errors[-1], line + (0.12 if run is network else -0.12), ms=4.5, **_look(run["method"]))
        if em["mard_to_truth"] is None:
            say(truth, {line: "no true counts"})
        raced = race(whole)
        if raced and (cost := raced.costs["accelerated_em"]):
            ratios.append(cost.seconds / network["seconds"])
            costs.plot(ratios[-1], line, ms=4.5, **_look("accelerated_em"))
        else:
            say(costs, {line: "EM did not come as near"})
    places.set(title="Where the network differs from EM", ylabel="MARD to converged EM", ylim=0, xlim=(-0.3, 2.3))
    places.set_xticks(range(3), ["all", "some", "none"])
    places.set_xlabel("Of a transcript's fragments, those that fit it alone")
    truth.set(title="Error against the true counts", xlabel="MARD")
    costs.set(title="EM's time to come as near", xlabel="As a multiple of the network's time")
    costs.axvline(1, color=GRAY, zorder=1)
    set_scale(truth, errors, "zero")
    set_scale(costs, [*ratios, 1], "zero")
    for axes in truth, costs:
        listed(axes, list(datasets))
    distance, ratio = median(distances), median(ratios or [np.inf])
    near, faster = distance < _NEAR, ratio > _TIE
    answer = "A neural network can approximate EM" if near else "A neural network approximates EM only roughly"
    time = "less" if ratio < 1 / _TIE else "about the same"
    race_result = "takes longer to come as near" if faster else f"comes as near in {time} time"
    return Sheet(
        f"{answer} (MARD {distance:.3f}), {'and' if near == faster else 'but'} accelerated EM {race_result}",
        f"The network runs {_longest(rows, 'neural')['budget']} passes on each dataset's first library, and the title "
        "has the median over datasets. (a) A nat is a unit of log-likelihood; lower is nearer. (b) A line is a "
        "dataset. MARD is the mean absolute relative difference, from 0 to 1. (c) EM runs until it converges. (d) Left "
        "of the line, EM is faster. Times are the solver's alone, from one run.",
        figure,
    )


def descent(axes: Axes, runs: list[Row], methods: list[str]) -> None:
    for method in methods:
        if own := where(runs, method=method):
            nats = np.maximum(column(own, "nats_below_optimum"), _LEAST_NATS)
            axes.loglog(column(own, "passes"), nats, label=SOLVERS[method][0], **_look(method))
    axes.set_xlabel("Passes over the data")
    plain_ticks(axes.xaxis, 2)


def alignment(rows: list[Row]) -> Sheet:
    salmon = "salmon" if where(rows, method="salmon") and not where(rows, method="salmon 2") else "salmon2"
    lines = [*_EVIDENCE, GPU.name, *(PEERS[peer].name for peer in ("kallisto", salmon, "rsem"))]
    rows = [row | {"pace": 1e6 * row["seconds"] / row["fragments"]} for row in rows if row["method"] in lines]
    libraries = [own for runs in grouped(rows, "dataset").values() for own in grouped(runs, "replicate").values()]
    if scored := [library for library in libraries if library[0]["mard"] is not None]:
        libraries = scored
    shown = [row for library in libraries for row in library]
    styles = looks(column(shown, "dataset"))
    figure, (panels,) = grid(1, 3, 2.3, sharey=True)
    views = {
        "mard": ("What it buys", "Error (MARD to truth)", "zero"),
        "pace": ("What it costs in time", "Seconds for a million fragments", "log"),
        "megabytes": ("And in memory", "Peak MB", "log"),
    }
    for axes, (measure, (title, label, scale)) in zip(panels, views.items(), strict=True):
        for library in libraries:
            points = sorted((lines.index(row["method"]), row[measure]) for row in library if row[measure] is not None)
            look = styles[library[0]["dataset"]]
            ours = [point for point in points if point[0] <= lines.index(GPU.name)]
            axes.plot([x for _, x in points], [y for y, _ in points], ls=":", lw=0.7, **look)
            axes.plot([x for _, x in ours], [y for y, _ in ours], label=literal(library[0]["dataset"]), **look)
        listed(axes, lines)
        set_scale(axes, [value for value in column(shown, measure) if value is not None], scale)
        axes.set(title=title, xlabel=label)
        absent = [line for line, name in enumerate(lines) if not where(shown, method=name)]
        say(axes, {line: "no GPU ran" if lines[line] == GPU.name else "not run" for line in absent})

    def against_pseudo(name: str, measure: str) -> float | None:
        pairs = ((where(library, method=name), where(library, method=_EVIDENCE[0])) for library in libraries)
        ratios = [one[0][measure] / other[0][measure] for one, other in pairs if one and other[0][measure]]
        return median(ratios) if ratios else None

    error, time, on_card = (
        against_pseudo(*each) for each in ((FULL.name, "mard"), (FULL.name, "seconds"), (GPU.name, "seconds"))
    )
    gain = f"has {abs(1 - error):.0%} {'less' if error < 1 else 'more'} error and " if error else ""
    card = f"on a GPU, {on_card:.1f} times" if on_card else "no GPU ran, so what one adds is not measured"
    return Sheet(
        f"Against pseudoalignment, full alignment {gain}takes {time:.1f} times as long on a CPU; {card}",
        "A line joins one library's results: solid through Grayling's levels of evidence, dotted to its peers. Pseudo "
        "knows only which transcripts a fragment fits, rsem adds lengths and mismatches, and full adds biases and "
        "background. The title has full over pseudo, as medians over libraries. Times are of whole commands on "
        f"{rows[0]['threads']} threads, from one run. MARD is the mean absolute relative difference, from 0 to 1.",
        figure,
    )


def _longest(runs: list[Row], method: str) -> Row:
    return max(where(runs, method=method), key=lambda run: run["budget"], default={})


def _look(method: str) -> dict[str, Any]:
    return dict(zip(("color", "marker"), SOLVERS[method][1:], strict=True))
