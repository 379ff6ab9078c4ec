"""The columns of the table of samples."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from grayling.qc.outliers import detected
from grayling.qc.samples import sheet_columns
from grayling.qc.verdict import Study
from grayling.report.labels import text_width

SIGNS = {"fine": "✓", "check": "▲", "failed": "✕"}

_WIDEST_PHRASE, _WIDEST_WORD = 14, 50  # em; a printed line has 68
_MEASURED = 20


@dataclass(frozen=True)
class Column:
    label: str
    kind: Literal["status", "name", "text", "number", "other"]
    cells: Mapping[str, str]  # by sample
    keys: Mapping[str, float] = field(default_factory=dict)  # to sort by, in place of the cells

    @property
    def printed_width(self) -> float:
        """In em. On paper the rows wrap, so a browser cannot fit a column to its cells."""
        weight = "bold" if self.kind in ("status", "name") else "normal"
        words = (
            _widest(self.label.split(), "bold"),
            _widest(" ".join(self.cells.values()).split(" "), weight),
        )
        whole = min(_widest(self.cells.values(), weight), _WIDEST_PHRASE)
        return round(min(max(*words, whole), _WIDEST_WORD) + 0.2, 1)


def _widest(texts: Iterable[str], weight: str) -> float:
    longest = sorted(dict.fromkeys(texts), key=len)[-_MEASURED:]
    return max((text_width(text, 1, weight) for text in longest), default=0)


def columns(study: Study) -> list[Column]:
    samples = [verdict.sample for verdict in study.verdicts]
    libraries = {
        each.sample.name: ("paired" if each.sample.library.paired else "single")
        + f", {each.sample.library.strandedness}" * (each.status != "failed")
        for each in study.verdicts
        if not each.sample.error
    }
    nearest = study.alike.nearest() if study.alike else {}
    every = [
        Column(
            "Status",
            "status",
            {each.sample.name: f"{SIGNS[each.status]}\xa0{each.status}" for each in study.verdicts},
            {each.sample.name: rank for rank, each in enumerate(study.worst_first)},
        ),
        Column("Sample", "name", {each.name: each.name for each in samples}),
        *(
            Column(column, "text", {each.name: each.columns.get(column, "") for each in samples})
            for column in sheet_columns(samples)
        ),
        *_figures(study),
        Column("Library", "other", libraries),
        Column(
            "Most like (r)",
            "other",
            {name: f"{other} ({correlation:.3f})" for name, (other, correlation) in nearest.items()},
            {name: correlation for name, (_, correlation) in nearest.items()},
        ),
    ]
    return [column for column in every if column.cells]


def _figures(study: Study) -> Iterator[Column]:
    def figure(label: str, form: str, values: Mapping[str, float | None]) -> Column:
        known = {name: value for name, value in values.items() if value is not None}
        return Column(label, "number", {name: format(value, form) for name, value in known.items()}, known)

    samples, whole, share = study.quantified, ",.0f", ".1%"
    working = [verdict.sample for verdict in study.verdicts if verdict.status != "failed"]
    yield figure("Fragments", whole, {each.name: each.library.fragments for each in samples})
    yield figure("Assigned", share, {each.name: each.assigned_share for each in samples})
    yield figure(f"{samples[0].unit.capitalize()}s", whole, {each.name: detected(each) for each in samples})
    yield figure("Mean length", whole, {each.name: each.mean_length for each in working})
    for label, key in ("3' bias", "three_prime_share"), ("Duplication", "duplication"), ("DNA", "dna"):
        yield figure(label, share, {each.name: getattr(each.library.learned, key) for each in working})
    for label, key in ("Unspliced", "unspliced"), ("rRNA", "rRNA"), ("Mitochondrial", "mitochondrial"):
        yield figure(label, share, {each.name: each.shares.get(key) for each in working})
    for name in dict.fromkeys(name for each in samples for name in each.reference_shares):
        yield figure(f"From {name}", share, {each.name: each.reference_shares.get(name) for each in samples})
    yield figure("Donor by variants", whole, study.identity.donors)
