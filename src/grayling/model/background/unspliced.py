"""Unspliced RNA: it fills an intron and crosses both its borders, in every intron that its gene splices."""

from dataclasses import dataclass

import numpy as np

from grayling.data.arrays import Floats, highest_of, sums_by
from grayling.model.background.agreement import (
    RNA_SPREAD,
    UNEVEN,
    agreed_levels,
    allowed_level,
    most_by_chance,
    proven_level,
)
from grayling.model.background.genes import keyed
from grayling.model.background.scene import Scene


@dataclass(frozen=True)
class Unspliced:
    """Levels are fragments a base on the gene's channel, beyond those of DNA."""

    exon_levels: Floats
    intron_levels: Floats
    # For each gene:
    crossing: Floats  # the reads across the borders of its introns
    leaping: Floats  # and those across junctions over its introns


@dataclass(frozen=True)
class _Introns:
    counts: Floats  # the fragments that an intron's inside and both its borders agree on
    bases: Floats  # of those three witnesses
    of_dna: Floats  # the fragments that DNA gives there
    crossing: Floats
    leaping: Floats


def unspliced_levels(scene: Scene, dna: Floats) -> Unspliced:
    """`dna` has the level of each part."""
    genes, introns = scene.genes, _introns(scene, dna)
    levels = _gene_levels(scene, introns)
    expected = levels[genes.introns.genes] * introns.bases
    own = np.clip(introns.counts - introns.of_dna, 0, most_by_chance(expected))
    intron_levels = levels[genes.introns.genes] * (own + 1 / RNA_SPREAD) / (expected + 1 / RNA_SPREAD)
    exon_levels = levels[genes.exons.genes]
    for exons in genes.before_introns, genes.before_introns + 1:  # what covers an exon goes on to both sides
        exon_levels[exons] = np.minimum(exon_levels[exons], intron_levels)
    totals = (genes.sums(genes.introns, each) for each in (introns.crossing, introns.leaping))
    return Unspliced(exon_levels, intron_levels, *totals)


def _gene_levels(scene: Scene, introns: _Introns) -> Floats:
    genes, owners = scene.genes, scene.genes.introns.genes

    def agreed(votes: Floats) -> Floats:
        return agreed_levels(introns.counts, introns.bases, owners, len(genes), votes=votes, known=introns.of_dna)

    votes = introns.leaping + 1  # an intron that the gene does not splice says little
    levels = agreed(votes)
    # The intron that says most may be a retained one. So the others, or the library's genes, have to bear it out.
    votes[highest_of(votes * (introns.counts + 1e-9), owners)] = 0
    others, bases = agreed(votes), genes.sums(genes.introns, introns.bases * (votes > 0))
    sizes = np.bincount(owners, minlength=len(genes))
    junctions = genes.sums(genes.introns, introns.leaping) / np.maximum(sizes, 1)
    usual = _usual_share(others[sizes > 1], junctions[sizes > 1]) * (junctions + 1)
    borne_out = UNEVEN * np.maximum(proven_level(others * bases, bases), usual)
    return np.minimum(levels, borne_out if scene.opening else 0)


def _usual_share(levels: Floats, junctions: Floats) -> float:
    """The median gene's level for each read across one of its junctions. Genes with few of those have less say."""
    if not junctions.any():
        return 0.0
    shares = levels / np.maximum(junctions, 1e-300)
    return float(np.quantile(shares, 0.5, weights=np.sqrt(junctions), method="inverted_cdf"))


def _introns(scene: Scene, dna: Floats) -> _Introns:
    introns = scene.genes.introns
    borders = scene.parts.border_at(np.array([introns.starts, introns.ends]))
    crossing, (inner, inner_bases) = scene.across[scene.channels[introns.genes], borders], _insides(scene)
    counts, room = np.vstack([inner, crossing]), np.vstack([inner_bases, np.full(borders.shape, scene.opening)])
    levels = agreed_levels(counts.ravel(), room.ravel(), np.tile(np.arange(len(introns)), 3), len(introns))
    levels, bases = np.minimum(levels, UNEVEN * allowed_level(counts, room).min(axis=0)), room.sum(axis=0)
    beneath = dna[scene.parts.after_borders[borders[0]]]
    return _Introns(levels * bases, bases, beneath * bases, crossing.sum(axis=0), _junctions_over(scene))


def _insides(scene: Scene) -> tuple[Floats, Floats]:
    """The fragments that cover each intron evenly, and the bases on which they were counted."""
    introns = scene.genes.introns
    members, parts = scene.parts.between(introns.starts, introns.ends)
    free = ~scene.parts.exonic[parts]
    members, parts = members[free], parts[free]
    counts, bases = scene.unique[scene.channels[introns.genes][members], parts], scene.telling_bases[parts]
    room = sums_by(members, bases, len(introns))
    # Most parts are empty. Those of an intron are one witness, with all their votes.
    seen = counts > 0
    empty, empty_room = (
        np.bincount(members[~seen], minlength=len(room)),
        room - sums_by(members[seen], bases[seen], len(room)),
    )
    counts, bases = np.r_[counts[seen], 0 * room], np.r_[bases[seen], np.maximum(empty_room, 0) / np.maximum(empty, 1)]
    groups, votes = np.r_[members[seen], : len(room)], np.r_[np.ones(seen.sum()), empty]
    return agreed_levels(counts, bases, groups, len(room), votes=votes) * room, room


def _junctions_over(scene: Scene) -> Floats:
    """The reads of its own gene that leap over each intron."""
    genes, exons, lefts = scene.genes, scene.tables.exons, np.flatnonzero(scene.junctions)
    owners, introns = genes.of_transcripts[exons["transcript"][lefts]], keyed(genes.introns.genes, genes.introns.starts)
    begun, ended = (
        np.bincount(np.searchsorted(introns, keyed(owners, edges)), scene.junctions[lefts], len(introns) + 1)
        for edges in (exons["end"][lefts], exons["start"][lefts + 1])
    )
    return np.cumsum(begun - ended, dtype=np.float64)[:-1]
