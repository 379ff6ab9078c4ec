"""The report's plots, by section. Failed samples are only in those of fragment outcomes."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from grayling.qc.donors import LEAST_DIFFERENT, LEAST_MIXTURE, MOST_DISCORDANT
from grayling.qc.findings import LOST_KINDS, MOST_SHARES
from grayling.qc.outliers import detected
from grayling.qc.samples import Summary, groups_in, listed, sheet_columns
from grayling.qc.similarity import Similarity
from grayling.qc.verdict import Study
from grayling.report.curves import CURVES, Curve
from grayling.report.plot import MOST_ON_AXIS, Plot, Series
from grayling.report.style import BLUE, COLORS, GRAY, GREEN, ORANGE, PURPLE, SKY, VERMILION, YELLOW
from grayling.study.sample_sheet import natural

OUTCOMES = {
    "assigned": (BLUE, "aligned to a transcript or to a gene's unspliced RNA"),
    "duplicate": (GRAY, "is a copy of a molecule that is counted once, by its ends and its UMI"),
    "genome": (SKY, "fits the genome better than any transcript"),
    "no_seed": (
        ORANGE,
        "shares no seed (an exact match of about 30 bases) with the reference, as another organism's RNA does",
    ),
    "low_score": (VERMILION, "has a seed, but aligns too poorly"),
    "wrong_strand": (PURPLE, "aligns only against the library's strand"),
    "repetitive": (GREEN, "has only seeds that occur too often"),
    "too_short": (YELLOW, "is shorter than a seed"),
}
_MOST_COLORINGS = 6
_MOST_COLORED_CURVES = 6
_FEW_SAMPLES = 8  # so that all get their names in the plots of similarity
_MOST_NAMED = 20
_NORMAL_SHARES = {
    "unspliced": "Usually under 15% after poly-A selection, and 20 to 50% in total RNA. It stays out of quant.sf.",
    "rRNA": "Usually under 5%, of the rRNA that the annotation has.",
    "mitochondrial": "Usually under 20%, and more in heart and muscle.",
}
_NORMAL_LEARNED = {
    "three_prime_share": (
        "3' bias",
        "fragments nearer the 3' end",
        70,
        "Near 50% in intact RNA, and near 100% in 3' tags.",
    ),
    "dna": ("Genomic DNA", "fragments", 10, "Under 2% after treatment with DNase."),
    "duplication": (
        "Duplication",
        "fragments that repeat another",
        50,
        "It rises with depth. Like samples should be alike.",
    ),
}


def sections(study: Study) -> dict[str, list[Plot]]:
    working = [verdict.sample for verdict in study.verdicts if verdict.status != "failed"]
    doubtful, identity = study.named("check"), study.identity
    everyone = [each.name for each in working]
    named = doubtful if len(everyone) > MOST_ON_AXIS and len(doubtful) <= _FEW_SAMPLES else []

    def measure(
        title: str, label: str, most: float, caption: str, of: Callable[[Summary], float | None]
    ) -> Iterator[Plot]:
        known = [
            (place, sample.name, value) for place, sample in enumerate(working) if (value := of(sample)) is not None
        ]
        series = []
        for status, color in ("fine", BLUE), ("check", ORANGE):
            if rows := [row for row in known if (row[1] in doubtful) == (status == "check")]:
                places, names, values = map(list, zip(*rows, strict=True))
                series.append(Series(status, color, places, values, names))
        if series:
            yield Plot(title, caption, "points", series, label, categories=everyone, span=(0, most), named=named)

    def share(title: str, label: str, most: float, caption: str, of: Mapping[str, float | None]) -> Iterator[Plot]:
        percents = {name: 100 * value for name, value in of.items() if value is not None}
        return measure(title, f"% of {label}", most, caption, lambda sample: percents.get(sample.name))

    library = [
        *measure(
            "Depth",
            "million assigned fragments",
            0,
            "Samples usually lie within a factor of 3.",
            lambda each: each.library.assigned / 1e6,
        ),
        *measure(
            "Detection",
            "with a fragment" if not working else f"{working[0].unit}s with a fragment",
            0,
            "Alike in samples of one tissue and depth.",
            detected,
        ),
        *share(
            "Strandedness",
            "first reads in sense",
            100,
            "Near 0 (reverse), 50 (unstranded) or 100 (forward). Between those, suspect DNA or mixed libraries.",
            {each.name: each.forward_share for each in working},
        ),
    ]
    for key, row in _NORMAL_LEARNED.items():
        library += share(*row, {each.name: getattr(each.library.learned, key) for each in working})
    for sort in MOST_SHARES:
        title = "rRNA" if sort == "rRNA" else f"{sort.capitalize()} RNA"
        library += share(
            title, "counts", 10, _NORMAL_SHARES[sort], {each.name: each.shares.get(sort) for each in working}
        )
    discordance = (
        f"Under {MOST_DISCORDANT:.0%} if the study has another sample of that donor. Strangers differ at "
        f"{LEAST_DIFFERENT:.0%} to 100%: the rarer their variants, the more."
    )
    return {
        "outcomes": list(_outcomes(study.quantified)),
        "library": library,
        "identity": [
            *share(
                "Variants against the nearest sample",
                "sites that differ",
                100,
                discordance,
                {name: row[1] for name, row in identity.nearest.items()},
            ),
            *share("Second donor", "the sample", 20, f"Under {LEAST_MIXTURE:.0%} is within the noise.", identity.mixed),
        ],
        "similarity": _components(study.alike, doubtful) if study.alike else [],
        "biases": [_curves(curve, working, doubtful) for curve in CURVES if working],
    }


def seen_outcomes(samples: Sequence[Summary]) -> list[str]:
    return [name for name in OUTCOMES if name == "assigned" or any(each.library.outcomes.get(name) for each in samples)]


def telling_columns(samples: Sequence[Summary]) -> list[str]:
    """The sheet's columns that sort samples into groups."""
    kinds = {column: groups_in(samples, column).max(initial=-1) + 1 for column in sheet_columns(samples)}
    return [column for column, count in kinds.items() if 1 < count <= max(len(samples) - 1, len(COLORS))]


def _outcomes(samples: Sequence[Summary]) -> Iterator[Plot]:
    names, totals = [each.name for each in samples], np.array([max(each.library.fragments, 1) for each in samples])

    def layer(label: str, color: str, counts: list[int]) -> Series:
        return Series(label, color, np.arange(len(names)), 100 * np.array(counts) / totals, names)

    layers = [
        layer(name.replace("_", " "), OUTCOMES[name][0], [each.library.outcomes.get(name, 0) for each in samples])
        for name in seen_outcomes(samples)
    ]
    caption = "On a complete reference, 70 to 95% are assigned, and the samples of a study are alike."
    yield Plot("All fragments", caption, "stack", layers, "% of fragments", categories=names, span=(0, 100))
    if any(kinds := [each.library.lost.get("kinds", {}) for each in samples]):
        layers = [
            layer(label, color, [each.get(kind, 0) for each in kinds])
            for (kind, label), color in zip(
                (LOST_KINDS | {"other": "other"}).items(), [*COLORS[1:5], GRAY], strict=True
            )
        ]
        caption = (
            "Each known kind is usually under 2%. Only the conserved parts of rRNA are recognized, so there is more."
        )
        yield Plot("Fragments that align nowhere", caption, "stack", layers, "% of fragments", categories=names)


def _curves(curve: Curve, samples: Sequence[Summary], doubtful: Sequence[str]) -> Plot:
    everyone = [each.name for each in samples]
    rows = {each.name: row for each in samples if np.isfinite(row := curve.of(each.library)).any()}
    groups = {name: (color, [name]) for name, color in zip(everyone, COLORS, strict=False)}
    if len(everyone) > _MOST_COLORED_CURVES:
        groups = {"fine": (SKY, [name for name in everyone if name not in doubtful]), "check": (VERMILION, [*doubtful])}
    series = [
        Series(label, color, curve.x, [rows[name] for name in known], known)
        for label, (color, names) in groups.items()
        if (known := [name for name in names if name in rows])
    ]
    lacking = [name for name in everyone if name not in rows]
    caption = curve.caption + f" No curve was learned for {listed(lacking)}." * bool(lacking)
    return Plot(
        curve.title,
        caption if series else "No curve was learned for any sample.",
        "curves",
        series,
        curve.y_label,
        curve.x_label,
        logarithmic="y" * (not curve.span),
        span=curve.span,
    )


def _components(alike: Similarity, doubtful: Sequence[str]) -> list[Plot]:
    names = np.array([sample.name for sample in alike.samples], object)
    x, y = (alike.coordinates * (alike.explained > 1e-6)).T  # with two samples, the second is only rounding
    x_label, y_label = (
        f"component {number} ({share:.0%} of variance)" for number, share in enumerate(alike.explained, 1)
    )
    flagged = [name for name in doubtful if name in names]
    named, caption = flagged[:_MOST_NAMED], "Replicates should lie together, and batches should not."
    if len(names) <= _FEW_SAMPLES:
        named = [*flagged, *(name for name in names if name not in flagged)]
    elif flagged:
        caption += f" The {f'{_MOST_NAMED} worst ' * (named != flagged)}samples to check are named."

    def plot(column: str | None) -> Plot:
        values = np.array(_binned([sample.columns.get(column or "", "") for sample in alike.samples]), object)
        common = sorted((value for value, _ in Counter(filter(None, values)).most_common(len(COLORS))), key=natural)
        groups = [(value, color, values == value) for value, color in zip(common, COLORS, strict=False)]
        groups.append(("other or none", GRAY if common else BLUE, np.array([value not in common for value in values])))
        series = [
            Series(label, color, x[rows], y[rows], names[rows].tolist(), values[rows].tolist())
            for label, color, rows in groups
            if rows.any()
        ]
        title = f"By {column}" if column else "All samples"
        return Plot(title, caption, "points", series, y_label, x_label, named=named, counts_hidden=True)

    return list(map(plot, telling_columns(alike.samples)[:_MOST_COLORINGS])) or [plot(None)]


def _binned(values: list[str]) -> list[str]:
    """Numbers that are too many for a color each become their quarters."""
    try:
        numbers = np.array([float(value) if value not in ("", "NA") else np.nan for value in values])
    except ValueError:
        return values
    if len(np.unique(numbers[known := np.isfinite(numbers)])) <= len(COLORS):
        return values
    edges = np.quantile(numbers[known], np.linspace(0, 1, 5), method="nearest")
    quarters = np.searchsorted(edges[1:-1], numbers)
    return [
        f"{edges[at]:g} to {edges[at + 1]:g}" if is_known else "" for at, is_known in zip(quarters, known, strict=True)
    ]
