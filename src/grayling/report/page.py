"""Putting the page together."""

import base64
import datetime
import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from typing import Any, Literal

import jinja2

from grayling import __version__
from grayling.data.differences import Differences
from grayling.qc import similarity
from grayling.qc.findings import LOST_KINDS
from grayling.qc.samples import Summary, listed
from grayling.qc.verdict import Study
from grayling.report import comparison, differences, plots, table
from grayling.report.drawing import drawn
from grayling.report.labels import HIDING
from grayling.report.lookup import lookup
from grayling.report.methods import methods, settings
from grayling.report.style import INTERVALS, SOLVERS

_MOST_COMPARISONS = 8
_MOST_SOURCES = 12
_SCRIPTS = "report.js", "plots.js", "table.js", "lookup.js"


@dataclass(frozen=True)
class Context:
    """What the page tells beside the samples."""

    title: str | None = None
    reference: str | None = None
    files: Mapping[str, str] = field(default_factory=dict)  # what each path holds
    counts_file: str = "each sample's folder"
    # By sample: the rows of comparison.parquet that cover all transcripts, and its rows on the intervals.
    comparisons: Mapping[str, comparison.Runs] = field(default_factory=dict)
    intervals: Mapping[str, comparison.Runs] = field(default_factory=dict)
    differences: Sequence[Differences] = ()


def render_report(study: Study, context: Context) -> str:
    samples, folder = study.quantified, resources.files(__package__)
    typical = (study.usable or samples)[0]
    digest, unit, size = typical.reference
    reference = (
        f"{context.reference or 'a reference'} ({size:,} {unit}s{f'; sequence hash {digest[:12]}' * bool(digest)})"
    )
    races = {name: race for name, runs in context.comparisons.items() if (race := comparison.race(runs))}
    sections = plots.sections(study)
    sections["network"] = [
        comparison.convergence(name, context.comparisons[name]) for name in list(races)[:_MOST_COMPARISONS]
    ]
    contrasts = {f"contrast{at}": differences.section(each, study) for at, each in enumerate(context.differences, 1)}
    sections |= {name: each.plots for name, each in contrasts.items()}
    genes = lookup(study)
    script = "\n".join((folder / name).read_text("utf-8") for name in _SCRIPTS)

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["percent"] = lambda share: "" if share is None else f"{share:.1%}"
    environment.filters["thousands"] = lambda number: "" if number is None else f"{number:,.0f}"
    environment.filters["listed"] = listed
    environment.filters["drawn"] = drawn
    return environment.from_string((folder / "report.html.j2").read_text("utf-8")).render(
        study=study,
        context=context,
        unit=unit,
        reference=reference,
        version=__version__,
        date=datetime.date.today().isoformat(),
        columns=table.columns(study),
        sections=sections,
        contrasts=contrasts,
        outcomes={name: plots.OUTCOMES[name][1] for name in plots.seen_outcomes(samples)},
        sequences=_sources(samples, "sequences", lambda row: row["bases"]),
        loci=_sources(samples, "loci", lambda row: f"{row['chromosome']}:{row['start']:,}-{row['end']:,}"),
        lost_kinds=LOST_KINDS,
        most_variable=similarity.MOST_VARIABLE,
        least_count=similarity.LEAST_MEAN_COUNT,
        genes=genes,
        races=races,
        conclusion=comparison.conclusion(list(races.values())) if races else None,
        labels={method: label for method, (label, _, _) in (SOLVERS | INTERVALS).items()},
        methods=methods(study.usable or samples, reference, bool(study.identity.donors)),
        settings=settings(samples),
        style=(folder / "report.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data={"genes": genes and genes.data, "hiding": HIDING},
    )


def _sources(
    samples: Sequence[Summary], key: Literal["sequences", "loci"], label: Callable[[Any], str]
) -> list[dict[str, Any]]:
    """The largest in any sample. A sample's later ones weigh less, so that no sample fills the list."""
    rows: list[dict[str, Any]] = [
        row
        | {"label": label(row), "sample": each.name, "share": row["fragments"] / each.library.fragments, "rank": rank}
        for each in samples
        for rank, row in enumerate(each.library.lost.get(key, []))
    ]
    found: dict[str, dict[str, Any]] = {}
    for row in sorted(rows, key=lambda row: -row["share"] / (1 + row["rank"])):
        found.setdefault(row["label"], row | {"samples": 0})["samples"] += 1
    return sorted(list(found.values())[:_MOST_SOURCES], key=lambda row: -row["share"])
