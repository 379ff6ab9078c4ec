"""What expression tells: libraries given twice, samples like no other, and samples that look like another group."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from grayling.qc.findings import Finding
from grayling.qc.outliers import far_out
from grayling.qc.samples import Summary, groups_in, listed, sheet_columns
from grayling.qc.similarity import Similarity

_NEIGHBORS = 3
_LEAST_COUNT, _FEWEST_GENES = 10, 10
_SAME_READS = 0.6  # a dispersion; a library and its half give a third
_SURE_NATS = 10
_BIOLOGICAL = 2  # the study's usual dispersion, from which one of 1 stands out
_LEAST_DISTANCE = 0.02
_LONELY = 5  # times the usual distance to the nearest sample
_FEWEST_SAMPLES, _FEWEST_IN_GROUP = 6, 3
_TELLING = 0.75  # the share of samples that must lie nearest to their own group


def dispersion(first: Summary, second: Summary) -> tuple[float, int]:
    """How much two samples' counts differ, where 1 is by counting alone; and over how many genes."""
    totals = first.counts + second.counts
    own, totals = first.counts[totals >= _LEAST_COUNT], totals[totals >= _LEAST_COUNT].astype(np.float64)
    if len(totals) < _FEWEST_GENES or not 0 < (share := own.sum() / totals.sum()) < 1:
        return np.inf, 1
    return float(np.minimum((own - share * totals) ** 2 / (totals * share * (1 - share)), 16).mean()), len(totals)


def copies(alike: Similarity) -> Iterator[tuple[Summary, Finding]]:
    samples = alike.samples
    nearest = np.argsort(_to_others(alike), axis=1, kind="stable")[:, : min(_NEIGHBORS, len(samples) - 1)].tolist()
    pairs = {(min(row, other), max(row, other)) for row, others in enumerate(nearest) for other in others}
    found = {pair: dispersion(samples[pair[0]], samples[pair[1]]) for pair in sorted(pairs)}
    least = np.full(len(samples), np.inf)
    for pair, (value, _) in found.items():
        least[list(pair)] = np.minimum(least[list(pair)], value)

    same: dict[int, list[str]] = {}
    close: dict[int, list[str]] = {}
    for (first, second), (value, genes) in found.items():
        if value < _SAME_READS and genes * (value - 1 - np.log(value + 1e-9)) / 2 > _SURE_NATS:
            twins = same
        elif value < 1.1 + 2 * np.sqrt(2 / genes):
            twins = close
        else:
            continue
        twins.setdefault(first, []).append(samples[second].name)
        twins.setdefault(second, []).append(samples[first].name)
    meaning = "As two replicates, they make the variance look too small, and differences too sure."
    for row, names in same.items():
        seen = f"It has the same reads as {listed(names)}."
        yield (
            samples[row],
            Finding("check", "duplicate", seen, meaning, "Check the sheet's files, and keep one of them."),
        )
    stands_out = (
        len(close) <= len(samples) / 2 and np.median(np.delete(least, [*close, *same]).tolist() or 0) >= _BIOLOGICAL
    )
    for row in sorted(close.keys() - same.keys()):
        seen = f"It differs from {listed(close[row])} by no more than two runs of one library do."
        remedy = "If they are one library, give its files as lanes of one sample."
        yield samples[row], Finding("check" if stands_out else "note", "possible duplicate", seen, meaning, remedy)


def strangers(alike: Similarity) -> Iterator[tuple[Summary, Finding]]:
    samples, distances = alike.samples, _to_others(alike) + _LEAST_DISTANCE
    if len(samples) < _FEWEST_SAMPLES:
        return
    nearest = distances.min(axis=1)
    lonely = far_out(np.log(nearest), np.log(_LONELY))
    for row in np.flatnonzero(lonely).tolist():
        seen = f"It is {nearest[row] / np.median(nearest):.0f} times as far from its nearest sample as is usual here."
        meaning = "It will raise the variance of its group, and hide real differences."
        remedy = "Unless it is the only one of its kind, ask what tissue it is, and run the analysis without it too."
        yield samples[row], Finding("check", "like no other", seen, meaning, remedy)
    for column in sheet_columns(samples):
        for row, other in _misplaced(distances, np.where(lonely, -1, groups_in(samples, column))):
            label, looks = (samples[each].columns[column] for each in (row, other))
            seen = f"Its {column} is {label}, but its expression is that of {looks}."
            meaning = "If the label is wrong, it dilutes the difference between those groups."
            remedy = "Look up a gene that marks the group, and check the sample's records."
            yield samples[row], Finding("check", "unlike its group", seen, meaning, remedy)


def _to_others(alike: Similarity) -> NDArray[np.float64]:
    return alike.distances + np.diag(np.full(len(alike.samples), np.inf))


def _misplaced(distances: NDArray[np.float64], groups: NDArray[np.int64]) -> Iterator[tuple[int, int]]:
    """Each with a member of the group that it is nearest to. A column that expression does not follow gives none."""
    members = [
        rows
        for group in np.unique(groups[groups >= 0])
        if len(rows := np.flatnonzero(groups == group)) >= _FEWEST_IN_GROUP
    ]
    if len(members) < 2:
        return
    rows, own = np.concatenate(members), np.repeat(np.arange(len(members)), list(map(len, members)))
    others = np.where(np.isinf(distances[rows]), np.nan, distances[rows])
    medians = np.stack([np.nanmedian(others[:, each], axis=1) for each in members], axis=1)
    to_own = medians[np.arange(len(rows)), own]
    medians[np.arange(len(rows)), own] = np.inf
    leads = np.log(medians.min(axis=1) / to_own)
    if np.mean(leads > 0) >= _TELLING:
        for at in np.flatnonzero(far_out(-leads, 0.1) & (leads < -np.median(leads) / 2)):
            yield rows[at], members[medians[at].argmin()][0]
