"""Each sample against the rest of its study, measure by measure."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats
from grayling.qc.findings import LEAST_ASSIGNED, Finding, Kind, losses
from grayling.qc.samples import Names, Summary, groups_in, listed, sheet_columns

FEWEST_SAMPLES = 3
LEAST_DEPTH = 0.1  # of the median sample's
_DEVIATIONS = 4
_LEAST_DETECTED = 0.6  # of the median sample's
_FEWEST_IN_GROUP = 3
_MOST_HIGHEST = 4


class Measure(NamedTuple):
    label: str
    margin: float  # by which a sample must pass the median, apart from lying far out
    meaning: str
    remedy: str


LEARNED = {
    "three_prime_share": Measure(
        "3' bias",
        0.08,
        "Its RNA is more degraded. TPM allows for that, but long genes have too few counts, and isoforms that share a "
        "3' end are hard to tell apart.",
        "Use the effective lengths, as tximport does. For work on isoforms, leave it out.",
    ),
    "dna": Measure(
        "genomic DNA",
        0.05,
        "The DNA's even level was taken off, but the counts of faint genes are noisier.",
        "Do not trust faint genes in this sample, or treat the RNA with DNase and make the library again.",
    ),
    "duplication": Measure(
        "duplication",
        0.2,
        "The library came from few molecules, so its counts vary more than their size suggests.",
        "Give it less weight, as limma's sample weights do, or make the library again from more RNA.",
    ),
}


def learned(samples: Sequence[Summary], key: str) -> Floats:
    return np.array([getattr(sample.library.learned, key) for sample in samples], np.float64)


def detected(sample: Summary, depth: float = np.inf) -> float:
    """The genes that would have a fragment, if no more than `depth` were drawn."""
    counts = sample.counts[sample.counts >= 0.5].astype(np.float64)
    return float((1 - (1 - min(depth / max(counts.sum(), 1), 1)) ** counts).sum())


def far_out(values: Floats, margin: float) -> NDArray[np.bool_]:
    """Above the median by the margin, and by several robust standard deviations."""
    known = values[~np.isnan(values)]
    if len(known) < FEWEST_SAMPLES:
        return np.zeros(len(values), bool)
    middle = np.median(known)
    return np.asarray(values - middle > max(margin, _DEVIATIONS * 1.48 * np.median(np.abs(known - middle))))


def outliers(samples: Sequence[Summary]) -> Iterator[tuple[Summary, Finding]]:
    yield from _by_protocol(samples)
    for key, measure in LEARNED.items():
        values = learned(samples, key)
        for row in np.flatnonzero(far_out(values, measure.margin)).tolist():
            seen = f"Its {measure.label} is {values[row]:.0%}, against {np.nanmedian(values):.0%} in the median sample."
            yield samples[row], Finding("check", measure.label, seen, measure.meaning, measure.remedy)
    shares = np.array([sample.assigned_share for sample in samples])
    for row, kind, excuse in _excused(samples, far_out(-shares, 0.2) & (shares >= LEAST_ASSIGNED)):
        seen = f"{losses(samples[row].library)} The median sample has {np.median(shares):.0%} assigned.{excuse}"
        advice = "It holds something that the others do not. Its counts stand.", "See where the lost reads come from."
        yield samples[row], Finding(kind, "few assigned", seen, *advice)
    yield from _by_detection(samples)


def _by_protocol(samples: Sequence[Summary]) -> Iterator[tuple[Summary, Finding]]:
    depth = np.median([sample.library.assigned for sample in samples])
    usual, agreeing = Counter(sample.library.strandedness for sample in samples).most_common(1)[0]
    for sample in samples:
        library = sample.library
        if library.assigned < LEAST_DEPTH * depth:
            seen = f"{library.assigned:,} fragments were assigned, against {depth:,.0f} in the median sample."
            advice = "Faint genes are missing, and the others are noisy.", "Sequence it deeper, or leave it out."
            yield sample, Finding("check", "shallow", seen, *advice)
        if library.strandedness != usual and 2 * agreeing > len(samples):
            seen = f"Its strandedness is {library.strandedness}, but that of most samples is {usual}."
            meaning = "Another kit, or mates given in the other order, does this. A kit changes many genes' counts."
            yield sample, Finding("check", "strandedness", seen, meaning, "If the kit differs, put that in the design.")


def _by_detection(samples: Sequence[Summary]) -> Iterator[tuple[Summary, Finding]]:
    """Each sample is compared at its own depth or half the median's, whichever is less, rounded down to a halving."""
    depths = np.array([sample.counts.sum() + 1.0 for sample in samples])
    levels = np.median(depths) / 2 ** np.ceil(np.log2(np.median(depths) / depths)).clip(1)
    own, usual, low = np.zeros(len(samples)), np.zeros(len(samples)), np.zeros(len(samples), bool)
    for level in np.unique(levels):
        found = np.array(
            [detected(each, level) if depth >= level else np.nan for each, depth in zip(samples, depths, strict=True)]
        )
        here = levels == level
        own[here], usual[here] = found[here], np.nanmedian(found)
        low[here] = far_out(-np.log(found + 1), -np.log(_LEAST_DETECTED))[here]
    names = samples[0].read_names() if low.any() else ()
    for row, kind, excuse in _excused(samples, low):
        unit = samples[row].unit
        seen = (
            f"{levels[row]:,.0f} of its fragments find {own[row]:,.0f} {unit}s, against {usual[row]:,.0f} "
            "in the median sample."
        )
        meaning = f"A few {unit}s take most of the library, so the others' zeros do not mean absence."
        remedy = "Unless it is another tissue, leave it out."
        seen += f" Its highest {unit}s are {_highest(samples[row], names)}." if names else ""
        yield samples[row], Finding(kind, f"few {unit}s detected", seen + excuse, meaning, remedy)


def _highest(sample: Summary, names: Names) -> str:
    shares = sample.counts / sample.counts.sum()
    rows = np.argsort(-shares, kind="stable")[:_MOST_HIGHEST].tolist()
    return listed([f"{names[row][1] or names[row][0]} ({shares[row]:.0%})" for row in rows if shares[row]])


def _excused(samples: Sequence[Summary], odd: NDArray[np.bool_]) -> Iterator[tuple[int, Kind, str]]:
    """What a whole group of the sheet shares is its nature, and only a note."""
    columns = {column: groups_in(samples, column) for column in sheet_columns(samples)}
    for row in np.flatnonzero(odd).tolist():
        fellows = {column: odd[groups == groups[row]] for column, groups in columns.items() if groups[row] >= 0}
        column = next((name for name, each in fellows.items() if each.all() and len(each) >= _FEWEST_IN_GROUP), None)
        if column is None:
            yield row, "check", ""
        else:
            yield row, "note", f" So it is with every sample whose {column} is {samples[row].columns[column]}."
