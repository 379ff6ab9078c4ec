"""Which samples share a donor, which are mixtures, and which labels of the sheet that contradicts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from grayling.qc.findings import Finding
from grayling.qc.genotypes import BOTH_COPIES, LEAST_DEPTH, Genotypes, side_by_side
from grayling.qc.mixtures import SURE_NATS, Mixture, mixtures
from grayling.qc.samples import Summary, groups_in, listed, sheet_columns

Pairs = NDArray[np.bool_]

MOST_DISCORDANT = 0.18  # of two samples of one donor
LEAST_MIXTURE = 0.05
_EVEN_BLEND = 0.33
LEAST_DIFFERENT = 0.25  # of two strangers
_ONE_DONOR, _TWO_DONORS = 0.08, 0.5  # their usual discordance, on the cautious side
_FEWEST_SITES = 15
_FEWEST_VARIANTS = 1e-4  # for each covered base; a person has five times that or more
_ENOUGH_BASES = 100_000
_LEAST_HETEROZYGOUS = 0.25
_NAMES_A_DONOR = re.compile(
    r"(donor|patient|subject|individual|participant|person|animal|cellline)(id|name|no|number|code)?"
)
_FOLLOWS_THE_DONOR = re.compile(r"sex|gender|strain|breed|ancestry|ethnicity|population")


@dataclass(frozen=True)
class Identity:
    """All by sample name."""

    statement: str
    donors: dict[str, int] = field(default_factory=dict)  # numbered from 1, where the sketches tell
    nearest: dict[str, tuple[str, float, int]] = field(default_factory=dict)  # a sample, the discordance, the sites
    mixed: dict[str, float] = field(default_factory=dict)  # the share from a second donor
    findings: list[tuple[Summary, Finding]] = field(default_factory=list)


def identify(usable: Sequence[Summary]) -> Identity:
    samples = [sample for sample in usable if sample.sketch]
    if len(samples) < 2:
        return Identity(
            "The report cannot tell donors apart, since that takes two samples with a sketch of their variants. "
            "Make those with --write-sketch, and give their folder as --sketches."
        )
    genotypes = side_by_side([sample.sketch for sample in samples if sample.sketch])
    differing, sites = genotypes.discordance()
    np.fill_diagonal(sites, 0)
    shares, blends = differing / np.maximum(sites, 1), mixtures(genotypes)
    blended = np.array([each.share for each in blends])
    mixed = (blended >= LEAST_MIXTURE + np.median(blended)) & np.array([each.nats >= SURE_NATS for each in blends])

    # The more pairs there are, the more evidence each one needs.
    needed, judged = 4 + 3 * np.log(len(samples) / 1.4), (sites >= _FEWEST_SITES) & ~mixed & ~mixed[:, None]
    same = judged & (shares <= MOST_DISCORDANT) & (sites * _divergence(shares, _TWO_DONORS) >= needed)
    apart = judged & (shares >= LEAST_DIFFERENT) & (sites * _divergence(shares, _ONE_DONOR) >= needed)

    findings = [(samples[row], _mixture(blends[row], samples, same, mixed)) for row in np.flatnonzero(mixed)]
    if doubt := _why_not(genotypes, sites, same, apart, float(np.median(blended))):
        return Identity(f"The report cannot tell donors apart. {doubt}", findings=findings)
    told = (same | apart).any(axis=1)
    firsts = _components(same)
    numbers = {first: number for number, first in enumerate(dict.fromkeys(firsts[told].tolist()), 1)}
    closest = np.where(sites >= _FEWEST_SITES, shares, np.inf).argmin(axis=1)
    untold = [sample.name for row, sample in enumerate(samples) if not told[row] and not mixed[row]]
    untold += [sample.name for sample in usable if not sample.sketch]
    return Identity(
        statement=(
            f"The variants sort {told.sum():,} samples into {len(numbers):,} donors. Two samples typically share "
            f"{_typical(sites):,.0f} well-covered sites with a variant."
            + f" The report cannot tell for {listed(untold)}, for lack of a sketch or of depth."
            * bool(untold)
        ),
        donors={samples[row].name: numbers[firsts[row]] for row in np.flatnonzero(told)},
        nearest={
            samples[row].name: (samples[other].name, shares[row, other], int(sites[row, other]))
            for row, other in enumerate(closest)
            if sites[row, other] >= _FEWEST_SITES
        },
        mixed={
            sample.name: share for sample, share, known in zip(samples, blended, told | mixed, strict=True) if known
        },
        findings=findings
        + [each for column in sheet_columns(samples) for each in _contradictions(samples, column, same, apart)],
    )


def _why_not(
    genotypes: Genotypes, sites: NDArray[np.float64], same: Pairs, apart: Pairs, usual_blend: float
) -> str | None:
    covered, variants = np.median(genotypes.covered), np.median(genotypes.variants)
    measured = (
        f"The median sample has {covered:,.0f} bases under {LEAST_DEPTH} fragments or more, with "
        f"{variants:,.0f} variants"
    )
    if covered >= _ENOUGH_BASES and variants < _FEWEST_VARIANTS * covered:
        return f"The samples hardly differ from the reference, as inbred ones of its strain do. {measured}."
    heterozygous = np.mean(genotypes.fractions[genotypes.carries] < BOTH_COPIES) if genotypes.carries.any() else 1
    if heterozygous < _LEAST_HETEROZYGOUS:
        if covered >= _ENOUGH_BASES:
            return f"The samples are inbred or haploid: only {heterozygous:.0%} of their variants are heterozygous."
        return (
            f"The samples are too shallow. {measured}. Only {heterozygous:.0%} of those are heterozygous, and under "
            f"{_ENOUGH_BASES:,} bases that may mean inbred donors, or no more than mitochondria and pseudogenes."
        )
    if not (same | apart).any():
        return (
            f"The samples are too shallow. {measured}, and two samples typically share "
            f"{_typical(sites):,.0f} such sites."
        )
    if not apart.any():
        return "All that can be compared have the same variants, as one donor, a clone or one cross has."
    if usual_blend >= 2 * LEAST_MIXTURE:
        return "Most samples have variants in other fractions than a half or all, as pools, polyploids and tumors do."
    return None


def _typical(sites: NDArray[np.float64]) -> float:
    return float(np.median(sites[np.triu_indices(len(sites), 1)]))


def _divergence(shares: NDArray[np.float64], expected: float) -> NDArray[np.float64]:
    shares = shares.clip(1e-6, 1 - 1e-6)
    return np.asarray(shares * np.log(shares / expected) + (1 - shares) * np.log((1 - shares) / (1 - expected)))


def _components(linked: Pairs) -> NDArray[np.int64]:
    """The first member of each one's component."""
    firsts = np.arange(len(linked))
    while ((lowest := np.where(linked, firsts, firsts[:, None]).min(axis=1)) < firsts).any():
        firsts = np.minimum(firsts, lowest)
    return firsts


def _mixture(blend: Mixture, samples: Sequence[Summary], same: Pairs, mixed: NDArray[np.bool_]) -> Finding:
    """Near a half, nothing says which donor is the second, so both are named."""
    firsts = _components(same)
    donors = dict.fromkeys(firsts[row] for row in blend.sources if not mixed[row])
    whose = [
        f"the donor of {listed([samples[row].name for row in np.flatnonzero(firsts == first).tolist()])}"
        for first in donors
    ]
    seen = f"about {blend.share:.0%} of it comes from {[*whose, 'a second donor'][0]}"
    if blend.share >= _EVEN_BLEND:
        seen = (
            f"it is a nearly even blend of {', and '.join([*whose, 'a second donor'][:2]) if whose else 'two donors'}"
        )
    return Finding(
        "check",
        "mixture",
        f"By its variants, {seen}.",
        "Its counts are a blend of two samples. A tumor, a transplant or a pregnancy can look the same.",
        "Check the neighboring wells and the indexes. Make the library again, or leave it out.",
    )


def _contradictions(
    samples: Sequence[Summary], column: str, same: Pairs, apart: Pairs
) -> Iterator[tuple[Summary, Finding]]:
    """A sample is blamed unless more samples vouch for it than for each one that it conflicts with."""
    groups, name = groups_in(samples, column), re.sub(r"[\W_]", "", column.casefold())
    known = (groups >= 0) & (groups >= 0)[:, None]
    alike = known & (groups == groups[:, None])
    agreeing, split, joined = same & alike, same & known & ~alike, apart & alike
    if _FOLLOWS_THE_DONOR.fullmatch(name):
        conflicts = split
    elif _NAMES_A_DONOR.fullmatch(name) or agreeing.sum() >= max(split.sum(), joined.sum(), 6):
        # Where most labels share their variants with another, they name clones or twins.
        conflicts = joined | (split & bool(joined.any() or split.any(axis=1).mean() <= 0.5))
    else:
        return
    support = agreeing.sum(axis=1)
    for row in np.flatnonzero((conflicts & (support >= support[:, None])).any(axis=1)).tolist():
        twins, strangers = (np.flatnonzero(conflicts[row] & each[row]).tolist() for each in (split, joined))
        labels = [f"{samples[other].name} ({samples[other].columns[column]})" for other in twins]
        parts = [f"are those of {listed(labels)}"] * bool(labels)
        parts += [f"differ from those of {listed([samples[other].name for other in strangers])}"] * bool(strangers)
        yield (
            samples[row],
            Finding(
                "check",
                "label contradicts the variants",
                f"Its {column} is {samples[row].columns[column]}, but its variants {', and '.join(parts)}.",
                "Samples were probably swapped, so counts stand under the wrong label.",
                "Check the records of the samples named, and correct the sheet.",
            ),
        )
