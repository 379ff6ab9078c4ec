"""What gives fragments under exons apart from transcripts: unspliced RNA and genomic DNA.

Their level is read where no transcript interferes: DNA between genes, and unspliced RNA in the introns next to each
exon. Each patch of exons then is a target with a Gamma prior around that level. So an exon's own reads can raise
the level only as far as introns are seen to differ, and where introns are empty, not at all.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling._align import CHANNEL_SHIFT
from grayling.align.model import MOST_TARGETS, TARGET
from grayling.align.strand import Strand
from grayling.align.survey import Survey
from grayling.align.windows import (
    WINDOW,
    Floats,
    Indices,
    Overlaps,
    covered,
    even_level,
    merged,
    most_by_chance,
    running,
    without_piles,
)
from grayling.index import Index

PATCH = np.dtype(
    [
        ("key", "i8"),  # of its first window
        ("windows", "i8"),
        ("reverse", "?"),  # the strand of its RNA, where the library tells
        ("room", "f8"),  # the windows' worth of it that its fragments can lie in
        ("expected", "f8"),  # fragments, before its own are seen
        ("shape", "f8"),  # of the Gamma prior
        ("seen", "f8"),  # its fragments that fit no transcript
        ("span", "i8"),  # the gene whose unspliced RNA it mostly is
        ("unspliced", "f8"),  # the share that is not DNA
    ]
)

_PATCH_WINDOWS = 2
_LEAST_EXPOSURE = 0.25
_GENE_MARGIN = 1000  # bases beside genes, where RNA is more common than DNA
_ENOUGH = 10  # fragments on one side of a patch
_REACHES = [4, 8, 16, 32, 64, 128, 256]  # windows that are searched for those
_LEAST_SPREAD = 0.02
_LEAST_EXPECTED = 1e-3


@dataclass(frozen=True)
class Background:
    patches: NDArray[Any] = field(default_factory=lambda: np.zeros(0, PATCH))
    unspliced: Indices = field(default_factory=lambda: np.zeros(0, np.int64))  # by span: fragments on no transcript
    learned: dict[str, float] = field(default_factory=dict)


def learn_background(index: Index, survey: Survey, strand: Strand, reach: int) -> Background:
    """A fragment's middle lies `reach` bases from its ends."""
    if not survey.windows.size:
        return Background()
    spans, windows = index.tables.spans, survey.windows.shape[2]
    stranded = strand.strandedness != "unstranded"
    alone, shared = survey.windows if stranded else survey.windows.sum(axis=1, keepdims=True, dtype=np.uint32)
    on_transcripts = np.asarray(shared.any(axis=0))
    known, exonic, far = _layout(index, on_transcripts, reach)
    dna = min(even_level(counts[far]) for counts in alone)

    # From here on the introns' windows are listed end to end.
    exposures = covered(spans["start"], spans["end"], windows) * known * (1 - exonic)
    intronic = np.flatnonzero(exposures >= _LEAST_EXPOSURE)
    exposures = exposures[intronic]
    known_windows, exposure_sums = float(known.sum(dtype=np.float64)), running(exposures)
    firsts, sizes = _cut((exonic > 0) | on_transcripts)
    del known, exonic, far

    genes = _Genes(spans, intronic, windows, reach)
    neighbors = genes.introns(genes.at(intronic))
    hosts = genes.at(firsts, firsts + sizes - 1)
    (low, high), inside = genes.introns(hosts), genes.inside(hosts, firsts, sizes)
    left, right = (np.searchsorted(intronic, edge).clip(low, high) for edge in (firsts, firsts + sizes))

    overlaps = Overlaps(*_windows_of(spans), windows)
    parts, unspliced, piles = [], np.zeros(len(spans)), 0.0
    for channel, counts in enumerate(alone):
        in_introns = counts[intronic]
        typical = without_piles(in_introns, exposures, *neighbors)
        piled = np.flatnonzero(typical != in_introns)
        excess = in_introns[piled] - typical[piled]
        piles += excess.sum()
        sums = running(typical), exposure_sums
        level, shape = _levels(_flank(*sums, left, low, -1), _flank(*sums, right, high, 1), dna)
        reverse = stranded and channel == (strand.strandedness == "forward")
        affinities = np.where((spans["reverse"] == reverse) | (not stranded), 1, max(strand.leak, 1e-3))
        parts_of_piles = np.searchsorted(overlaps.edges, intronic[piled], "right") - 1
        in_parts = np.add.reduceat(counts, overlaps.edges[:-1], dtype=np.int64)
        in_parts = np.maximum(in_parts - np.bincount(parts_of_piles, excess, len(in_parts)), 0)
        fragments, owners = _share_among_spans(spans, affinities, overlaps, in_parts, dna, firsts + sizes // 2)
        unspliced += fragments

        patches = np.zeros(len(firsts), PATCH)
        patches["key"], patches["windows"], patches["reverse"] = channel << CHANNEL_SHIFT | firsts, sizes, reverse
        seen = np.minimum(_totals(counts, firsts, sizes), most_by_chance(level * sizes))
        rna = 1 - dna / np.maximum(level, 1e-300)
        # Unspliced RNA stops at its gene's ends, unless it is seen to go on.
        room = sizes - rna * np.maximum(sizes - inside - seen / np.maximum(level, 1e-300), 0)
        room = np.maximum(room, _LEAST_EXPOSURE)
        patches["room"], patches["expected"], patches["shape"], patches["seen"] = room, level * room, shape, seen
        patches["span"], patches["unspliced"] = owners, (owners >= 0) * rna
        parts.append(patches[(_totals(shared[channel], firsts, sizes) > 0) & (level * room > _LEAST_EXPECTED)])

    patches = np.concatenate(parts)
    # Should there be more than a class can name, the faintest go.
    most = MOST_TARGETS - index.tables.transcript_count - len(spans)
    patches = patches[np.sort(np.argsort(-patches["expected"], kind="stable")[:most])]
    total = max(int(survey.outcomes.sum()), 1)
    learned = {"dna": min(dna * len(alone) * known_windows / total, 1), "piles": piles / total}
    whole = np.diff(np.floor(running(unspliced) + 0.5)).astype(np.int64)
    return Background(patches, whole, {name: round(float(share), 4) for name, share in learned.items()})


def patch_targets(patches: NDArray[Any], margin: int) -> NDArray[Any]:
    """Each with `margin` more bases on both sides, since it has the fragments whose middles lie in it."""
    targets = np.zeros(len(patches), TARGET)
    targets["start"] = (patches["key"] & (1 << CHANNEL_SHIFT) - 1) * WINDOW - margin
    targets["length"] = patches["windows"] * WINDOW + 2 * margin
    targets["reverse"], targets["unspliced"] = patches["reverse"], True
    return targets


def _layout(
    index: Index, shared: NDArray[np.bool_], reach: int
) -> tuple[NDArray[np.float32], NDArray[np.float32], Indices]:
    """The share of each window that has known bases, and that where a fragment would fit a transcript; and the
    windows far from any gene."""
    tables, windows = index.tables, len(shared)
    chromosomes, exons, ends = tables.sequences[tables.transcript_count :], tables.exons, tables.ends["position"]
    gaps = index.ambiguous["start"]
    known = covered(chromosomes["start"], chromosomes["end"], windows)
    known = np.maximum(known - covered(gaps, gaps + index.ambiguous["length"], windows), 0)
    exonic = covered(np.r_[exons["start"] + reach, ends - reach], np.r_[exons["end"] - reach, ends + reach], windows)
    if not len(exons):  # without an annotation, the reads show where the exons are
        exonic = shared.astype(np.float32)
    read = np.flatnonzero(shared) * WINDOW
    starts = np.r_[tables.spans["start"], exons["start"], read] - _GENE_MARGIN
    near = covered(starts, np.r_[tables.spans["end"], exons["end"], read + WINDOW] + _GENE_MARGIN, windows)
    return known, exonic, np.flatnonzero((near == 0) & (known == 1))


class _Genes:
    """The spans that have introns, and after them one that stands for none."""

    def __init__(self, spans: NDArray[Any], intronic: Indices, windows: int, reach: int) -> None:
        starts, ends = (spans["start"] + reach) / WINDOW, (spans["end"] - reach) / WINDOW  # of fragments' middles
        lows, highs = np.searchsorted(intronic, np.ceil(starts)), np.searchsorted(intronic, np.floor(ends))
        kept = highs > lows
        self._overlaps = Overlaps(*_windows_of(spans[kept]), windows)
        self._starts, self._ends = np.r_[starts[kept], 0], np.r_[ends[kept], windows + 1]
        self._lows, self._highs = np.r_[lows[kept], 0], np.r_[highs[kept], 0]

    def at(self, *windows: Indices) -> Indices:
        """The smallest gene at any of these, since one inside another may be far more active than that."""
        sizes = self._ends - self._starts
        found = np.array([self._overlaps.best(-sizes[self._overlaps.members], each) for each in windows])
        return np.asarray(np.choose(sizes[found].argmin(axis=0), found))

    def introns(self, genes: Indices) -> tuple[Indices, Indices]:
        """Each one's range of `intronic`."""
        return self._lows[genes], self._highs[genes]

    def inside(self, genes: Indices, firsts: Indices, sizes: Indices) -> Floats:
        starts, ends = self._starts[genes], self._ends[genes]
        return np.asarray(np.clip(firsts + sizes, starts, ends) - np.clip(firsts, starts, ends))


def _windows_of(spans: NDArray[Any]) -> tuple[Indices, Indices]:
    return spans["start"] // WINDOW, -(-spans["end"] // WINDOW)


def _cut(exonic: NDArray[np.bool_]) -> tuple[Indices, Indices]:
    """The first window and the size of each patch."""
    numbers = np.flatnonzero(exonic)
    starts, ends = merged(numbers, numbers + 1)
    heads = (numbers - np.repeat(starts, ends - starts)) % _PATCH_WINDOWS == 0
    return numbers[heads], np.diff(np.flatnonzero(heads), append=len(numbers))


def _totals(counts: NDArray[Any], firsts: Indices, sizes: Indices) -> Floats:
    totals = np.zeros(len(firsts))
    for step in range(_PATCH_WINDOWS):
        totals += counts.take(firsts + step, mode="clip") * (step < sizes)
    return totals


def _flank(counts: Floats, exposures: Floats, edges: Indices, limits: Indices, step: int) -> tuple[Floats, Floats]:
    """The fragments and windows on one side of each patch, from as near as there are enough."""
    far = edges.copy()
    for reach in _REACHES:
        further = edges + step * np.minimum(reach, np.abs(limits - edges))
        far = np.where(np.abs(counts[far] - counts[edges]) < _ENOUGH, further, far)
    return np.abs(counts[far] - counts[edges]), np.abs(exposures[far] - exposures[edges])


def _levels(left: tuple[Floats, Floats], right: tuple[Floats, Floats], dna: float) -> tuple[Floats, Floats]:
    """Each patch's fragments a window, and the shape of its prior. Unspliced RNA that covers an exon goes on to both
    sides. So where they disagree, the higher one has something of its own, and the lower one counts."""
    counts, exposures = np.array([left[0], right[0]]), np.array([left[1], right[1]])
    rates = counts / np.maximum(exposures, 1e-9)
    pooled = counts.sum(axis=0) / np.maximum(exposures.sum(axis=0), 1e-9)
    chance = pooled * (1 / np.maximum(exposures, 1e-9)).sum(axis=0)
    differ = (rates[0] - rates[1]) ** 2 > 4 * chance
    level = np.where(differ, rates.min(axis=0), pooled)
    evidence = np.where(differ, np.choose(rates.argmin(axis=0), counts), counts.sum(axis=0))

    # How much two introns differ, as the variance of a log level, from the median so that few cannot sway it.
    solid = counts.min(axis=0) >= _ENOUGH
    spread = _LEAST_SPREAD
    if solid.any():
        variance = (np.median(np.abs(np.log(rates[0, solid] / rates[1, solid]))) / 0.6745) ** 2
        spread = max((variance - np.median((1 / counts[:, solid]).sum(axis=0))) / 2, spread)
    rna = np.maximum(level - dna, 0)
    level = np.maximum(level, dna)
    doubt = (rna / np.maximum(level, 1e-300)) ** 2 * (spread + 1 / np.maximum(evidence, 1))
    return level, 1 / np.maximum(doubt, _LEAST_SPREAD)


def _share_among_spans(
    spans: NDArray[Any], affinities: Floats, overlaps: Overlaps, counts: Floats, dna: float, windows: Indices
) -> tuple[Floats, Indices]:
    """By EM, each span's share of the `counts` in the parts of `overlaps`; and which gives most at `windows`."""
    firsts, lasts = _windows_of(spans)
    widths, members, parts = np.diff(overlaps.edges), overlaps.members, overlaps.parts
    fragments = np.ones(len(spans))
    for _ in range(30):
        rates = (fragments * affinities / (lasts - firsts))[members] * widths[parts]
        totals = np.bincount(parts, rates, len(counts)) + dna * widths + 1e-300
        fragments = np.bincount(members, rates / totals[parts] * counts[parts], len(spans)).astype(np.float64)
    return fragments, overlaps.best(rates, windows)
