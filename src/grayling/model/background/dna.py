"""Genomic DNA: it lies on both strands, in genes as between them, so the quietest kind of place gives its level."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grayling.data.arrays import Floats, Indices, heads
from grayling.model.background.agreement import DNA_SPREAD, agreed_levels, allowed_level, proven_level
from grayling.model.background.scene import Scene
from grayling.model.strand import LEAST_LEAK

_BLOCK = 8192  # the most bases of one witness
_GENE_MARGIN = 1000  # bases beside a gene, into which its RNA often runs on
_ENOUGH_DESERT = 0.1  # of the genome; where less lies outside those margins, it is mostly genes that are not annotated
_BY_CHANCE = 4  # standard errors; a genome may have thousands of sequences

# Kinds of place, on each channel. Where the antisense of genes is known, the kinds are the strands on which genes lie.
_PLACES = 4
_DESERT, _BESIDE_GENE, _INTRON, _EXON = range(_PLACES)
_KINDS = 2 * _PLACES


@dataclass(frozen=True)
class _Witnesses:
    """Blocks of one kind."""

    counts: Floats
    bases: Floats
    leaked: Floats  # the fragments that the other channel accounts for
    kinds: Indices
    chromosomes: Indices

    def quietest(self, owners: Indices, size: int) -> tuple[Floats, Floats]:
        """For each owner, the level and the bases of the kinds that agree with the one that allows least."""
        groups = owners * _KINDS + self.kinds
        levels = agreed_levels(self.counts, self.bases, groups, size * _KINDS, DNA_SPREAD, known=self.leaked)
        bases = np.bincount(groups, self.bases, len(levels)).reshape(size, _KINDS)
        counts = levels.reshape(size, _KINDS) * bases
        allowed = allowed_level(counts, bases).min(axis=1)
        agreeing = proven_level(counts, bases) <= allowed[:, None]
        counts, bases = (np.sum(each * agreeing, axis=1) for each in (counts, bases))
        return np.minimum(counts / np.maximum(bases, 1), allowed), bases


def dna_levels(scene: Scene) -> Floats:
    """Each chromosome's fragments a base, on one channel."""
    has_antisense = scene.stranded and len(scene.genes) > 0
    witnesses = _witnesses(scene, _strands_of_genes(scene) if has_antisense else _places(scene))
    (common,) = _departing(0, *witnesses.quietest(np.zeros_like(witnesses.kinds), 1))
    own, bases = witnesses.quietest(witnesses.chromosomes, scene.parts.chromosome_count)
    if not has_antisense:  # then RNA that fills the gaps of a dense genome, or all of a short sequence, looks like DNA
        desert = witnesses.bases[witnesses.kinds % _PLACES == _DESERT].sum() / max(witnesses.bases.sum(), 1)
        common = max(common * min(desert / _ENOUGH_DESERT, 1) ** 2, min(common, _against_transcripts(scene)))
        own = np.minimum(own, common)
    return _departing(common, own, bases)


def _against_transcripts(scene: Scene) -> float:
    """The level on their wrong strand, which is a witness even if their places on the genome are not known."""
    bases = np.maximum(scene.tables.lengths[: scene.tables.transcript_count] - 2.0 * scene.reach, 1)
    return float(agreed_levels(scene.wrong_strand, bases, np.zeros(len(bases), np.int64), 1, DNA_SPREAD)[0])


def _departing(assumed: float, measured: Floats, bases: Floats) -> Floats:
    """From the assumed level toward each measured one, as far as chance cannot explain their difference."""
    departures = 4 * bases * (np.sqrt(measured) - np.sqrt(assumed)) ** 2  # in standard errors, squared
    return np.asarray(measured + (assumed - measured) * _BY_CHANCE**2 / np.maximum(departures, _BY_CHANCE**2))


def leak_beside(scene: Scene, dna: Floats) -> float:
    """The share of a transcript's fragments on the wrong strand, without the DNA that passes for it. `dna` has the
    level of each part."""
    of_dna = scene.on_exons(np.broadcast_to(dna * scene.telling_bases, scene.unique.shape))
    own, against = np.maximum(scene.on_exons(scene.unique) - of_dna, 0), scene.on_exons(scene.unique[::-1])
    if not own.any():
        return scene.strand.leak
    (odds,) = agreed_levels(against, own, np.zeros(len(own), np.int64), 1, known=of_dna)
    return min(max(float(odds / (1 + odds)), scene.spliced_leak, LEAST_LEAK), scene.strand.leak)


def _strands_of_genes(scene: Scene) -> NDArray[np.uint8]:
    genes = scene.genes
    first, second = (scene.parts.inside(genes.starts[own], genes.ends[own]) for own in (genes.reverse, ~genes.reverse))
    return np.asarray(first + second * np.uint8(2))


def _places(scene: Scene) -> NDArray[np.uint8]:
    parts, starts, ends, exonic = scene.parts, scene.genes.starts, scene.genes.ends, scene.parts.exonic
    places = scene.in_genes * np.uint8(_INTRON)
    if not len(starts):  # without an annotation, the reads show where the exons are
        exonic = np.asarray(scene.shared.any(axis=0))
        starts, ends = parts.starts[exonic], parts.ends[exonic]
    is_near = parts.bases_in(starts - _GENE_MARGIN, ends + _GENE_MARGIN) > 0
    return np.asarray(np.maximum.reduce([places, is_near * np.uint8(_BESIDE_GENE), exonic * np.uint8(_EXON)]))


def _witnesses(scene: Scene, places: NDArray[np.uint8]) -> _Witnesses:
    parts, leak = scene.parts, scene.spliced_leak
    firsts = heads(places, parts.chromosomes, parts.starts // _BLOCK)
    counts, bases = (np.add.reduceat(each, firsts, -1, np.float64) for each in (scene.unique, scene.telling_bases))
    telling = bases > 0
    counts, bases, firsts = counts[:, telling], bases[telling], firsts[telling]
    kinds = places[firsts] + _PLACES * np.arange(len(counts))[:, None]
    columns = np.broadcast_arrays(counts, bases, counts[::-1] * leak / (1 - leak), kinds, parts.chromosomes[firsts])
    return _Witnesses(*(column.ravel() for column in columns))
