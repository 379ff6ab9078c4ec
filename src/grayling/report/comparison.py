"""EM against the network, from the rows of comparison.parquet that cover all transcripts."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from grayling.report.plot import Plot, Series
from grayling.report.style import SOLVERS

Runs = Sequence[Mapping[str, Any]]

_FLOOR = 1e-3  # nats
_TIE = 1.5  # a ratio of times that single runs do not resolve


class Cost(NamedTuple):
    passes: float
    seconds: float


class Race(NamedTuple):
    nats: float  # where the network's longest run ends
    costs: dict[str, Cost | None]  # of coming as near; None if no run did


def race(runs: Runs) -> Race | None:
    """EM's cost is interpolated between its runs, since the first one to pass the network may pass it by far."""
    if not (network := _of(runs, "neural")):
        return None
    nats = max(network[-1]["nats_below_optimum"], _FLOOR)

    def cost(own: Runs) -> Cost | None:
        at = next((at for at, run in enumerate(own) if run["nats_below_optimum"] <= nats), None)
        if at is None:
            return None
        pair = own[at], own[max(at - 1, 0)]
        gaps = np.log([max(run["nats_below_optimum"], _FLOOR) for run in pair])
        logs = (np.log([max(run[key], 1e-9) for run in pair]) for key in Cost._fields)
        return Cost(*(float(np.exp(np.interp(np.log(nats), gaps, each))) for each in logs))

    costs = {method: cost(_of(runs, method)) for method in ("accelerated_em", "plain_em")}
    return Race(nats, {"neural": Cost(network[-1]["passes"], network[-1]["seconds"]), **costs})


def conclusion(races: Sequence[Race]) -> str:
    costs = [(each.costs["accelerated_em"], each.costs["neural"]) for each in races]
    ratio = median(em.seconds / max(network.seconds, 1e-9) if em and network else np.inf for em, network in costs)
    if 1 / _TIE <= ratio <= _TIE:
        return "EM and the network tie: they come equally near the best fit in about the same time."
    if ratio < 1:
        return f"EM wins: it comes as near the best fit as the network does in {ratio:.0%} of the time."
    if np.isinf(ratio):
        return "The network wins: no timed run of EM came as near the best fit."
    return f"The network leads at first: EM takes {ratio:.1f} times as long to come as near the best fit."


def convergence(name: str, runs: Runs) -> Plot:
    series = [
        Series(
            label,
            color,
            [max(run["passes"], 1) for run in own],
            [max(run["nats_below_optimum"], _FLOOR) for run in own],
            notes=[f"{label}: {run['nats_below_optimum']:.3g} nats after {run['passes']:,.0f} passes" for run in own],
        )
        for method, (label, color, _) in SOLVERS.items()
        if (own := _of(runs, method))
    ]
    caption = "Every line should fall; lower and further left is better. Passes differ in cost: see the table."
    return Plot(name, caption, "paths", series, "nats below the best fit", "passes", logarithmic="xy")


def _of(runs: Runs, method: str) -> Runs:
    return sorted((run for run in runs if run["method"] == method), key=lambda run: run["budget"])
