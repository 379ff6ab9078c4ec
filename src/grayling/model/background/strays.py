"""Fragments that fit no transcript. They are the background's as far as its level explains them. Beyond that, those on
a gene's exons are from RNA that continues the gene, such as a retained intron, and count for it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from grayling.data.arrays import Floats, highest_of, ranges, sums_by
from grayling.model.background.agreement import UNEVEN, most_by_chance
from grayling.model.background.levels import Levels
from grayling.model.background.scene import Scene
from grayling.model.strand import Strand, leaked_shares
from grayling.place.survey import Survey


@dataclass(frozen=True)
class Strays:
    """For each gene."""

    unspliced: Floats
    continuing: Floats  # whole numbers
    refused: Floats  # those of `continuing` that fit a transcript of the other strand
    uncounted: Floats  # the others on its exons
    piled: float  # in all genes, the fragments off the exons that nothing explains

    def __add__(self, other: "Strays") -> "Strays":
        return Strays(**{name: values + vars(other)[name] for name, values in vars(self).items()})


def refused_at(scene: Scene, survey: Survey, strand: Strand) -> Floats:
    """The fragments against each border that are no leak of the transcripts that they fit, and so count for none."""
    beyond = np.maximum(scene.against - most_by_chance(strand.leak * scene.against[::-1]), 0)
    most = scene.wrong_strand @ (1 - leaked_shares(survey.transcripts, strand))
    return np.asarray(beyond * min(most / max(beyond.sum(), 1), 1))


def strays_on(scene: Scene, levels: Levels, fitting: Floats, refused: Floats) -> Strays:
    """Of one channel. `fitting` has about the fragments that each gene's transcripts hold."""
    exons, by_gene = scene.genes.exons, partial(scene.genes.sums, scene.genes.exons)
    alone, against = _by_exon(scene, levels.channel, fitting, scene.on_exon, refused)
    expected, unspliced_shares = _across_edges(scene, levels)
    touching, explained = by_gene(alone + against), by_gene(expected)

    beyond = by_gene(np.maximum(alone + against - UNEVEN * expected, 0)) - UNEVEN * np.sqrt(explained)
    # What outweighs the gene's own fragments is rather another RNA beside it.
    continuing = np.clip(beyond, 0, fitting).round()
    from_against = np.floor(continuing * by_gene(against) / np.maximum(touching, 1))
    from_alone = np.minimum(continuing - from_against, by_gene(alone))

    left = alone * (1 - from_alone / np.maximum(by_gene(alone), 1))[exons.genes]
    at_borders = np.minimum(by_gene(left * unspliced_shares), most_by_chance(explained))
    in_introns, piled = _off_exons(scene, levels)
    continuing = from_against + from_alone
    return Strays(in_introns + at_borders, continuing, from_against, touching - continuing, piled)


def _by_exon(scene: Scene, channel: int, fitting: Floats, *by_border: Floats) -> list[Floats]:
    """The sums for the exons of this channel. Where they overlap, the gene with most fragments gets what lies there."""
    exons = scene.genes.exons
    firsts, lasts = scene.parts.border_at(exons.starts), scene.parts.border_at(exons.ends)
    members, borders = ranges(firsts, np.where(scene.channels[exons.genes] == channel, lasts, firsts))
    best = highest_of(fitting[exons.genes[members]], borders)
    return [sums_by(members[best], counts[channel, borders[best]], len(exons)) for counts in by_border]


def _across_edges(scene: Scene, levels: Levels) -> tuple[Floats, Floats]:
    """The fragments of the background across both edges of each exon, and the share of them that is its gene's RNA."""
    genes = scene.genes
    after = scene.parts.after_borders[scene.parts.border_at(np.array([genes.exons.starts, genes.exons.ends]))]
    higher = np.where(levels.totals[after - 1] > levels.totals[after], after - 1, after)
    expected = 2 * scene.reach * levels.totals[higher].sum(axis=0)
    shares = levels.unspliced_shares(higher).mean(axis=0) * (genes.spans[genes.exons.genes] >= 0)
    return expected * (scene.channels[genes.exons.genes] == levels.channel), shares


def _off_exons(scene: Scene, levels: Levels) -> tuple[Floats, float]:
    """Each gene's unspliced RNA among the fragments that touch no exon, and all those that are piled up in genes."""
    counts, size = scene.stray[levels.channel], len(scene.genes)
    parts = np.flatnonzero((counts > 0) & scene.in_genes)
    believed = np.minimum(counts[parts], most_by_chance(levels.totals[parts] * scene.bases[parts]) + 1)
    unspliced = sums_by(levels.owners[parts], believed * levels.unspliced_shares(parts), size)
    expected = sums_by(levels.owners, levels.unspliced * scene.bases, size)
    return np.minimum(unspliced, most_by_chance(expected)), float(counts[parts].sum() - believed.sum())
