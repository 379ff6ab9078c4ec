"""A small genome with what makes quantification hard: isoforms, paralogs, repeats and pseudogenes."""

from array import array
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from grayling.reference.annotation import Isoform
from grayling.reference.genome import cut_transcript, gene_spans
from grayling.reference.records import Reference
from grayling.simulate.bases import Codes, decode, reverse_complement
from grayling.simulate.isoforms import Exons, whole_isoforms
from grayling.simulate.options import generator

_PARALOG_SHARE = 0.15
_PSEUDOGENE_SHARE = 0.04
_REPEAT_LENGTH = 280
_ORGANELLE_GENES = 3  # one rRNA and two mitochondrial genes, in genomes of 20 genes or more


@dataclass(frozen=True)
class _Gene:
    codes: Codes  # unspliced, in the sense of the gene
    isoforms: list[Exons]
    biotype: str = "protein_coding"


def simulate_reference(genes: int = 200, seed: int = 1) -> tuple[Reference, list[Isoform]]:
    """The reference and its annotation. A gene brings about 4 transcripts of 2 kb, and 9 kb of genome."""
    random = generator(seed, "genome")
    special = _ORGANELLE_GENES if genes >= 20 else 0
    nuclear = _nuclear_genes(random, genes - special)
    count = min(22, 1 + genes // 100)
    layout = {f"chr{number + 1}": nuclear[number::count] for number in range(count)}
    if special:
        layout["chr1"].append(_intronless(random, 1900, 0.56, "rRNA"))
        layout["chrM"] = [_intronless(random, 1550, 0.44, "Mt_rRNA"), _intronless(random, 1100, 0.44, "protein_coding")]

    chromosomes, isoforms = {}, []
    number = 0
    for chromosome, residents in layout.items():
        pieces, position = [], 0
        for gene in residents:
            spacer = _spacer(random, nuclear)
            reverse = bool(random.random() < 0.5)
            number += 1
            isoforms += _isoforms(gene, f"gene{number}", chromosome, position + len(spacer), reverse)
            pieces += [spacer, reverse_complement(gene.codes) if reverse else gene.codes]
            position += len(spacer) + len(gene.codes)
        chromosomes[chromosome] = decode(np.concatenate([*pieces, _random_bases(random, [500], [0.4])]))
    return reference_of(isoforms, chromosomes), isoforms


def reference_of(isoforms: list[Isoform], chromosomes: dict[str, bytes]) -> Reference:
    transcripts = [cut_transcript(isoform, chromosomes) for isoform in isoforms]
    spans = gene_spans(isoforms, {isoform.gene for isoform in isoforms})
    return Reference(transcripts, chromosomes, spans, isoforms={each.name: each for each in isoforms})


def _nuclear_genes(random: np.random.Generator, count: int) -> list[_Gene]:
    repeat = _random_bases(random, [_REPEAT_LENGTH], [0.55])
    genes: list[_Gene] = []
    paralogs: list[_Gene] = []
    for _ in range(count):
        if genes and random.random() < _PARALOG_SHARE:
            # Copies of copies make a few families large.
            donors = paralogs if paralogs and random.random() < 0.6 else genes
            donor = donors[random.integers(len(donors))]
            divergence = 0 if random.random() < 0.05 else 10 ** random.uniform(-2.5, -1)
            paralogs.append(_Gene(_diverged(random, donor.codes, divergence), donor.isoforms))
            genes.append(paralogs[-1])
        else:
            genes.append(_new_gene(random, repeat))
    return genes


def _new_gene(random: np.random.Generator, repeat: Codes) -> _Gene:
    exon_count = 1 if random.random() < 0.1 else 2 + int(random.gamma(2, 3.5))
    lengths = np.empty(2 * exon_count - 1, np.int64)  # exons and introns in turn
    lengths[::2] = 40 + random.lognormal(4.5, 0.5, exon_count)
    lengths[1::2] = 80 + random.lognormal(5.9, 0.8, exon_count - 1)
    lengths[-1] = 320 + min(random.lognormal(6.3, 0.9), 8000)
    gc = random.normal(0.5, 0.07) + random.normal(0, 0.05, len(lengths))
    gc[1::2] -= 0.05
    codes = _random_bases(random, lengths, gc)

    bounds = [0, *np.cumsum(lengths).tolist()]
    for part, (start, end) in enumerate(pairwise(bounds)):
        in_intron, last = part % 2 == 1, part == len(lengths) - 1
        if end - start > 2 * _REPEAT_LENGTH and random.random() < (0.3 if in_intron else 0.1 * last):
            place = random.integers(start, end - _REPEAT_LENGTH)
            codes[place : place + _REPEAT_LENGTH] = _diverged(random, repeat, random.uniform(0.01, 0.15))

    return _Gene(codes, whole_isoforms(random, tuple(zip(bounds[::2], bounds[1::2], strict=True))))


def _intronless(random: np.random.Generator, length: int, gc: float, biotype: str) -> _Gene:
    return _Gene(_random_bases(random, [length], [gc]), [((0, length),)], biotype)


def _spacer(random: np.random.Generator, genes: list[_Gene]) -> Codes:
    """Sequence between genes, now and then with a processed pseudogene that the annotation does not list."""
    codes = _random_bases(random, [random.integers(500, 2500)], [0.4])
    if random.random() >= _PSEUDOGENE_SHARE:
        return codes
    donor = genes[random.integers(len(genes))]
    spliced = np.concatenate([donor.codes[start:end] for start, end in donor.isoforms[0]])
    return np.concatenate([codes[:250], _diverged(random, spliced, 0.04), codes[250:]])


def _isoforms(gene: _Gene, name: str, chromosome: str, position: int, reverse: bool) -> list[Isoform]:
    isoforms = []
    for number, exons in enumerate(gene.isoforms, 1):
        if reverse:
            exons = tuple((len(gene.codes) - end, len(gene.codes) - start) for start, end in exons)
        bounds = array("q", [position + bound for exon in exons for bound in exon])
        isoforms.append(Isoform(f"{name}-{number}", name, gene.biotype, chromosome, reverse, bounds=bounds))
    return isoforms


def _random_bases(random: np.random.Generator, lengths: ArrayLike, gc: ArrayLike) -> Codes:
    """Stretches of the given lengths and GC shares, end to end."""
    thresholds = np.repeat((256 * np.clip(gc, 0.2, 0.8)).astype(np.uint8), np.asarray(lengths))
    draws = np.frombuffer(random.bytes(len(thresholds)), np.uint8)
    return np.asarray(((draws & 1) * 3) ^ (draws < thresholds), np.uint8)  # A or T, turned to C or G


def _diverged(random: np.random.Generator, codes: Codes, rate: float) -> Codes:
    places = random.integers(len(codes), size=random.binomial(len(codes), rate))
    copy = codes.copy()
    copy[places] ^= random.integers(1, 4, len(places), np.uint8)
    return copy
