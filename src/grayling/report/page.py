"""Putting the page together."""

import base64
import datetime
import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from typing import Any, Literal

import jinja2
from plotly.offline import get_plotlyjs

from grayling import __version__
from grayling.data.differences import Differences
from grayling.qc import similarity
from grayling.qc.findings import LOST_KINDS
from grayling.qc.outliers import detected
from grayling.qc.samples import Summary, listed, sheet_columns
from grayling.qc.verdict import Study
from grayling.report import comparison, differences, lookup, plots
from grayling.report.methods import methods, settings
from grayling.report.style import INTERVALS, SOLVERS

_MOST_COMPARISONS = 8
_MOST_SOURCES = 12


@dataclass(frozen=True)
class Context:
    """What the page tells beside the samples."""

    title: str | None = None
    reference: str | None = None
    names: Sequence[tuple[str, str]] = ()  # the identifier and symbol of each count of the usable samples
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
    genes = lookup.embedded(study.usable, context.names)
    plotly, script = get_plotlyjs().replace("\r\n", "\n"), (folder / "report.js").read_text("utf-8")

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["percent"] = lambda share: "" if share is None else f"{share:.1%}"
    environment.filters["thousands"] = lambda number: "" if number is None else f"{number:,.0f}"
    environment.filters["listed"] = listed
    return environment.from_string((folder / "report.html.j2").read_text("utf-8")).render(
        study=study,
        context=context,
        unit=unit,
        reference=reference,
        version=__version__,
        date=datetime.date.today().isoformat(),
        sheet=sheet_columns(samples),
        figures=_figures(study),
        nearest=study.alike.nearest() if study.alike else {},
        sections=sections,
        contrasts=contrasts,
        outcomes={name: plots.OUTCOMES[name][1] for name in plots.seen_outcomes(samples)},
        sequences=_sources(samples, "sequences", lambda row: row["bases"]),
        loci=_sources(samples, "loci", lambda row: f"{row['chromosome']}:{row['start']:,}-{row['end']:,}"),
        lost_kinds=LOST_KINDS,
        most_variable=similarity.MOST_VARIABLE,
        least_count=similarity.LEAST_MEAN_COUNT,
        groupings=plots.telling_columns(study.usable),
        has_genes=bool(genes),
        races=races,
        conclusion=comparison.conclusion(list(races.values())) if races else None,
        labels={method: label for method, (label, _, _) in (SOLVERS | INTERVALS).items()},
        methods=methods(study.usable or samples, reference, bool(study.identity.donors)),
        settings=settings(samples),
        style=(folder / "report.css").read_text("utf-8"),
        plotly=plotly,
        script=script,
        hashes=[base64.b64encode(hashlib.sha256(each.encode()).digest()).decode() for each in (plotly, script)],
        data={
            "plots": {f"{name}-{at}": plot.data() for name, some in sections.items() for at, plot in enumerate(some)},
            "genes": genes,
            "columns": {
                column: [each.columns.get(column, "") for each in study.usable] for column in sheet_columns(samples)
            },
        },
    )


def _figures(study: Study) -> dict[str, tuple[bool, dict[str, float | None]]]:
    """The table's columns of numbers that any sample has: whether each is a share, and its values by sample."""
    samples = study.quantified
    working = [verdict.sample for verdict in study.verdicts if verdict.status != "failed"]
    columns: dict[str, tuple[bool, dict[str, float | None]]] = {
        "Fragments": (False, {each.name: each.library.fragments for each in samples}),
        "Assigned": (True, {each.name: each.assigned_share for each in samples}),
        f"{samples[0].unit.capitalize()}s": (False, {each.name: detected(each) for each in samples}),
        "Mean length": (False, {each.name: each.mean_length for each in working}),
    }
    for label, key in ("3' bias", "three_prime_share"), ("Dupli\xadcation", "duplication"), ("DNA", "dna"):
        columns[label] = True, {each.name: getattr(each.library.learned, key) for each in working}
    for label, key in ("Un\xadspliced", "unspliced"), ("rRNA", "rRNA"), ("Mito\xadchondrial", "mitochondrial"):
        columns[label] = True, {each.name: each.shares.get(key) for each in working}
    for name in dict.fromkeys(name for each in samples for name in each.reference_shares):
        columns[f"From {name}"] = True, {each.name: each.reference_shares.get(name) for each in samples}
    columns["Donor by variants"] = False, dict(study.identity.donors)
    return {label: column for label, column in columns.items() if any(each is not None for each in column[1].values())}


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
