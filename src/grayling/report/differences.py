"""A contrast's section: its plots, its top genes and its methods."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grayling.data.differences import CALLED, Differences, Unit
from grayling.qc.samples import listed
from grayling.qc.verdict import Study
from grayling.report.methods import Methods, cited
from grayling.report.plot import Plot, Series
from grayling.report.style import BLUE, COLORS, GRAY, VERMILION

_MOST_POINTS = 900  # of a series
_MOST_ROWS = 15


@dataclass(frozen=True)
class Section:
    found: Differences
    warnings: list[str]
    plots: list[Plot]
    top: dict[Unit, list[dict[str, Any]]]
    methods: Methods


def section(found: Differences, study: Study) -> Section:
    doubtful = [name for name in study.named("failed") + study.named("check") if name in found.account.samples]
    warnings = [f"The test includes {listed(doubtful)}, marked in the table of samples."] * bool(doubtful)
    top = {unit: found.called(unit).slice(0, _MOST_ROWS).to_pylist() for unit in found.tables}
    return Section(found, warnings + found.account.warnings, _clouds(found) + _switch(found), top, _methods(found))


def _clouds(found: Differences) -> list[Plot]:
    unit, account = next(iter(found.tables)), found.account
    if not len(table := found.tested(unit)):
        return []
    changes, p, fdr = (table[name].to_numpy() for name in ("log2_fold_change", "p", "fdr"))
    means = np.mean([table[f"mean_{group}"].to_numpy() for group in (account.level, account.reference)], axis=0)
    names = [symbol or name for name, symbol in zip(table[0].to_pylist(), table["symbol"].to_pylist(), strict=True)]
    kinds = {
        ("not called", GRAY): np.flatnonzero(fdr >= CALLED),
        ("higher", VERMILION): np.flatnonzero((fdr < CALLED) & (changes > 0)),
        ("lower", BLUE): np.flatnonzero((fdr < CALLED) & (changes <= 0)),
    }
    thinned = " Dense parts are thinned." * any(len(rows) > _MOST_POINTS for rows in kinds.values())
    # The rows are by rising p, so steps that grow keep all of the surest.
    drawn = {
        kind: rows[np.unique((np.linspace(0, 1, _MOST_POINTS) ** 2 * (len(rows) - 1)).round().astype(int))]
        if len(rows) > _MOST_POINTS
        else rows
        for kind, rows in kinds.items()
        if len(rows)
    }

    def series(x: Any, y: Any) -> list[Series]:
        return [Series(*kind, x[rows], y[rows], notes=[names[row] for row in rows]) for kind, rows in drawn.items()]

    change = "log2 fold change"
    volcano = f"The surest {unit} are at the top. Those on the right are higher in {account.level}.{thinned}"
    level = f"The gray band should center on zero at every level.{thinned}"
    return [
        Plot("Volcano", volcano, "points", series(changes, -np.log10(np.maximum(p, 1e-300))), "-log10 p", change),
        Plot("MA", level, "points", series(means, changes), change, "mean fragments", logarithmic="x"),
    ]


def _switch(found: Differences) -> list[Plot]:
    account = found.account
    if not account.switch:
        return []
    samples, size = list(account.samples), list(account.samples.values()).count(account.reference)
    series = [
        Series(isoform, color, range(len(samples)), 100 * np.array(shares, np.float64), samples)
        for (isoform, shares), color in zip(account.switch["shares"].items(), COLORS, strict=False)
    ]
    caption = f"The first {size} samples are {account.reference}, and the others {account.level}."
    title = f"The surest switch of isoforms: {account.switch['gene']}"
    return [Plot(title, caption, "points", series, "% of its molecules", categories=samples, span=(0, 100))]


def _methods(found: Differences) -> Methods:
    account, groups = found.account, list(found.account.samples.values())
    sizes = [f"{groups.count(group)} {group}" for group in (account.level, account.reference)]
    usage = ", and their usage was tested with diffSplice" * ("usage" in found.tables)
    return cited(
        f"Isoforms were estimated jointly in {account.estimated_together} samples, without their labels, under a "
        f"Dirichlet prior of up to {account.strength:.3g} fragments a gene that was centered on the study's shares. "
        f"By {account.column}, {sizes[0]} samples were compared with {sizes[1]} samples"
        f"{f', allowing for {listed(account.blocks)}' * bool(account.blocks)}, using edgeR's robust quasi-likelihood "
        f"F-tests (Chen et al. 2025) as implemented in {account.tester}, with TMM normalization and effective lengths "
        "as offsets. Transcripts' counts were divided by their overdispersion from ambiguous reads (Baldoni et al. "
        f"2024), taken from the curvature of the posterior{usage}. "
        f"The false discovery rate was held at {CALLED:.0%} (Benjamini and Hochberg 1995)."
    )
