"""The sets that follow no quantifier's model: total and degraded."""

from collections import defaultdict
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grayling.errors import GraylingError
from grayling.reference.annotation import Isoform
from sets.data import Annotated
from sets.donor import VARIANT_RATE, substituted
from sets.folder import write_exons, write_sequences, write_transcripts, write_truth
from sets.fragments import Coverage, Integers, Molecule, Pool
from sets.sequencer import Letters, write_reads


class Library(NamedTuple):
    """Shares of the pairs."""

    mature: float
    unspliced: float
    genomic: float
    piled: float  # of the unspliced pairs
    degraded: bool


LIBRARIES = {
    "total": Library(mature=0.52, unspliced=0.45, genomic=0.03, piled=0.15, degraded=False),
    "degraded": Library(mature=0.92, unspliced=0.08, genomic=0, piled=0, degraded=True),
}
_WITHHELD_SHARE = 0.25  # of the isoforms, after one of each gene
_INTRON_FLANK = 80
_NASCENT_LEVEL = 0.4
_PILES, _PILE_LENGTH, _LOG_PILE_SD = 150, 260, 1.5


def write_set(
    folder: Path,
    human: Annotated,
    tpm: dict[str, float],
    qualities: Letters,
    library: Library,
    unbroken: float,
    pairs: int,
    seed: int,
) -> None:
    """`unbroken` is the mean stretch between two breaks of degraded RNA, in bases."""
    random, transcripts = np.random.default_rng(seed), human.transcripts()
    write_transcripts(folder, transcripts)
    write_sequences(folder / "genome.fa", human.genome.items())
    write_exons(folder / "annotation.gtf", human.isoforms)
    write_exons(folder / "partial.gtf", _partial(human.isoforms, seed, random))

    genome = np.frombuffer(b"".join(human.genome.values()), np.uint8).copy()
    sites = np.flatnonzero((random.random(len(genome), np.float32) < VARIANT_RATE) & (genome != ord("N")))
    genome[sites] = substituted(genome[sites], random)
    spans = list(pairwise(accumulate(map(len, human.genome.values()), initial=0)))
    offsets = {name: start for name, (start, _) in zip(human.genome, spans, strict=True)}

    mature = [molecule_of(isoform, offsets[isoform.chromosome], tpm[isoform.name]) for isoform in human.isoforms]
    genes = spliced_genes(human.isoforms, mature)
    nascent = [molecule for gene in genes for molecule in nascent_of(gene, random)]
    piles = _piles(genes, random)
    dna = [Molecule([span], reverse, 1) for reverse in (False, True) for span in spans]
    coverage = Coverage(genome, unbroken, random)
    piled = library.unspliced * library.piled
    plan = [
        (Pool(mature), library.mature, coverage.degraded if library.degraded else coverage.lumpy),
        (Pool(nascent), library.unspliced - piled, coverage.lumpy),
        (Pool(piles), piled, coverage.lumpy),
        (Pool(dna), library.genomic, coverage.lumpy),
    ]
    drawn = [(pool, pool.draw(round(share * pairs), keep, random)) for pool, share, keep in plan]
    order = _shuffled(sum(len(fragments.starts) for _, fragments in drawn), seed)
    write_reads(folder, drawn, order, genome, offsets, qualities, random)

    levels = np.array([molecule.level for molecule in mature])
    counts = np.bincount(drawn[0][1].molecules, minlength=len(mature))
    expected = plan[0][0].expected(counts, plan[0][2], random).round(3)
    shares = 1e6 * levels / levels.sum()
    write_truth(
        folder / "truth.tsv", transcripts, count=counts.tolist(), tpm=shares.tolist(), expected=expected.tolist()
    )


def _shuffled(count: int, seed: int) -> Integers:
    return np.random.RandomState(seed).permutation(count).astype(np.int64)


def _partial(isoforms: list[Isoform], seed: int, random: np.random.Generator) -> list[Isoform]:
    """An annotation that lacks some isoforms, but no gene."""
    safe = {isoforms[number].gene: number for number in _shuffled(len(isoforms), seed)[::-1]}
    withheld = random.random(len(isoforms)) < _WITHHELD_SHARE
    return [isoform for number, isoform in enumerate(isoforms) if safe[isoform.gene] == number or not withheld[number]]


def molecule_of(isoform: Isoform, offset: int, level: float) -> Molecule:
    return Molecule([(offset + start, offset + end) for start, end in isoform.exons()], isoform.reverse, level)


def spliced_genes(isoforms: list[Isoform], mature: list[Molecule]) -> list[Molecule]:
    """Of each gene's expressed isoforms with introns, the major one, at the level of them all."""
    genes: dict[tuple[str, str], list[Molecule]] = defaultdict(list)
    for isoform, molecule in zip(isoforms, mature, strict=True):
        if molecule.level and len(molecule.blocks) > 1:
            genes[isoform.gene, isoform.chromosome].append(molecule)
    return [
        max(isoforms, key=lambda each: each.level)._replace(level=float(np.sum([each.level for each in isoforms])))
        for _, isoforms in sorted(genes.items())
    ]


def nascent_of(gene: Molecule, random: np.random.Generator) -> list[Molecule]:
    """The whole span, and each intron again with its flanks, at a level of its own."""
    level = _NASCENT_LEVEL * (gene.level * random.lognormal(0, 1))
    molecules = [Molecule([(gene.blocks[0][0], gene.blocks[-1][1])], gene.reverse, level)]
    for (before, start), (end, after) in pairwise(gene.blocks):
        flanked = max(before, start - _INTRON_FLANK), min(after, end + _INTRON_FLANK)
        molecules.append(Molecule([flanked], gene.reverse, level * random.lognormal(0, 1)))
    return molecules


def _piles(genes: list[Molecule], random: np.random.Generator) -> list[Molecule]:
    """Short stretches of introns that give many reads."""
    introns = [
        (start, end, gene.reverse)
        for gene in genes
        for (_, start), (end, _) in pairwise(gene.blocks)
        if end - start > 2 * _PILE_LENGTH
    ]
    if not introns:
        raise GraylingError(f"The profile expresses no gene with an intron of over {2 * _PILE_LENGTH} bases.")
    chosen = [introns[number] for number in random.choice(len(introns), _PILES)]
    starts = [int(random.integers(start, end - _PILE_LENGTH)) for start, end, _ in chosen]
    return [
        Molecule([(start, start + _PILE_LENGTH)], reverse, level)
        for start, (_, _, reverse), level in zip(starts, chosen, random.lognormal(0, _LOG_PILE_SD, _PILES), strict=True)
    ]
