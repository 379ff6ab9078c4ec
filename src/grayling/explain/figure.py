"""A gene's accounts as a figure: isoforms on their exons, counts with intervals, and with whom fragments are shared."""

import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grayling.explain.account import Account
from grayling.explain.exons import Exons
from grayling.explain.text import gaps, remarks
from grayling.report.style import BLUE, COLORS, GRAY, INK, MARKERS, ORANGE, PURPLE, SKY, literal, styled

_MOST_ISOFORMS = 40
_MOST_REMARKS = 8
_BARS = {
    "no_other": ("fit no other transcript", BLUE),
    "isoforms": ("fit another isoform too", SKY),
    "other_genes": ("fit another gene too", ORANGE),
    "unspliced": ("fit unspliced RNA or DNA too", PURPLE),
}


def save_figure(path: Path, accounts: Sequence[Account]) -> None:
    totals: dict[str, float] = {}
    for each in (each for account in accounts for each in account.isoforms):
        totals[each.name] = totals.get(each.name, 0) + each.count
    names, exons = sorted(totals, key=lambda name: -totals[name])[:_MOST_ISOFORMS], Exons.of(accounts)
    said = [
        f"{account.sample}: {' '.join(remarks(account))}"
        for account in accounts[:_MOST_REMARKS]
        if any(remarks(account))
    ]
    said += [f"The {len(names)} highest of {len(totals):,} isoforms are shown."] * (len(totals) > len(names))
    lines = [literal(line, 200) for text in [*said, *gaps(accounts)] for line in textwrap.wrap(text, 180)]
    with styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((12, 2.2 + 0.4 * len(names) + 0.15 * len(lines)))
        *drawing, counts, shared = figure.subplots(
            1, 2 + bool(exons), sharey=True, width_ratios=[2] * bool(exons) + [1.2, 1]
        )
        if exons:
            _draw_exons(drawing[0], exons, names)
        _draw_counts(counts, accounts, names)
        _draw_sharing(shared, accounts, names)
        figure.axes[0].set_yticks(range(len(names)), list(map(literal, names)))
        figure.axes[0].set_ylim(len(names) - 0.5, -0.5)
        for axes in figure.axes:
            axes.grid(axis="y", visible=False)
        figure.suptitle(literal(accounts[0].label, 100), x=0.01, ha="left", weight="bold")
        figure.legend(loc="outside right upper", fontsize=8)
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", size=8)
        figure.savefig(path)


def _draw_exons(axes: Axes, exons: Exons, names: list[str]) -> None:
    for row, name in enumerate(names):
        if (spans := exons.spans.get(name)) is not None:
            axes.hlines(row, spans[0, 0], spans[-1, 1], GRAY, linewidth=0.8)
            axes.barh(row, spans[:, 1] - spans[:, 0], 0.5, spans[:, 0], color=INK, zorder=3)
    axes.set(title="Exons, with the introns shortened", xlabel=literal(exons.place, 80), xticks=[])


def _draw_counts(axes: Axes, accounts: Sequence[Account], names: list[str]) -> None:
    for number, account in enumerate(accounts):
        shift, is_named = 0.7 * ((number + 0.5) / len(accounts) - 0.5), len(accounts) <= len(COLORS)
        color, marker = (COLORS[number], MARKERS[number]) if is_named else (BLUE, ".")
        own = [each for each in account.isoforms if each.name in names]
        rows = [names.index(each.name) + shift for each in own]
        label = literal(account.sample) if is_named else None
        axes.plot([each.count for each in own], rows, marker, color=color, label=label, clip_on=False)
        lows, highs = np.array([each.limits or (np.nan, np.nan) for each in own]).reshape(-1, 2).T
        axes.hlines(rows, lows, highs, color, linewidth=1)
    axes.set_xscale("symlog", linthresh=10)
    axes.set(title="Count, and its 95% interval", xlabel="fragments", xlim=(0, None))
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:,.0f}")


def _draw_sharing(axes: Axes, accounts: Sequence[Account], names: list[str]) -> None:
    for number, (key, (label, color)) in enumerate(_BARS.items()):
        sums = np.zeros(len(names))
        for each in (each for account in accounts for each in account.isoforms if each.name in names):
            sums[names.index(each.name)] += (each.sharing or {"no_other": each.alone}).get(key, 0)
        if sums.any():
            axes.barh(np.arange(len(names)) + 0.2 * number - 0.3, sums, 0.2, color=color, label=label)
    axes.set(title="The fragments that fit it", xlabel="fragments" + ", in all samples" * (len(accounts) > 1))
    axes.locator_params(axis="x", nbins=4)
