"""A model of a whole human genome, made of copies of chromosomes 20 and X, and total RNA from it.

Each copy has the real genes' exons and splice sites, and new members of the real families of repeats. Its other bases
are new, and so are its added isoforms and its levels.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from grayling.reference.annotation import Isoform
from grayling.reference.records import Transcript
from sets.copies import genome_copies
from sets.data import Annotated
from sets.even import Library, random_levels, records
from sets.folder import create_reads, reads_of, write_exons, write_sequences, write_transcripts, write_truth
from sets.genome import LETTERS, Codes, Genome, by_gene, encode
from sets.isoforms import with_long_tail

COPIES = 23
_TRANSCRIPTS_A_COPY = 385_000 // COPIES + 1
_MIX = 0.7, 0.3, 0  # transcripts, introns, and between genes
_PAIRS_AT_ONCE = 20_000


def write_set(folder: Path, human: Annotated, tpm: dict[str, float], copies: int, pairs: int, seed: int) -> None:
    random = np.random.default_rng(seed)
    real, genes = Genome.join(human.genome), by_gene(human.isoforms)
    gene_levels = [sum(tpm[isoform.name] for isoform in gene) for gene in genes]
    sites = _splice_sites(real, human.isoforms)
    isoforms: list[Isoform] = []
    transcripts: list[Transcript] = []
    counts: list[int] = []
    mates: list[tuple[Codes, Codes]] = []

    def chromosomes() -> Iterator[tuple[str, bytes]]:
        """One copy at a time, with its transcripts and reads made on the way."""
        for number, codes in enumerate(islice(genome_copies(real.codes, random), copies)):
            codes[sites] = real.codes[sites]
            starts = {_renamed(name, number): start for name, start in real.starts.items()}
            lengths = map(len, human.genome.values())
            letters = {
                name: LETTERS[codes[start : start + length]].tobytes()
                for (name, start), length in zip(starts.items(), lengths, strict=True)
            }
            grown = [
                [_moved(each, number) for each in gene] for gene in with_long_tail(genes, _TRANSCRIPTS_A_COPY, random)
            ]
            copy = Annotated(letters, [isoform for gene in grown for isoform in gene])
            levels = np.repeat(gene_levels, list(map(len, grown))) * random_levels(grown, random)
            cut = copy.transcripts()
            sequences = [encode(each.sequence) for each in cut]
            library = Library(Genome(codes, starts), grown, sequences, levels.tolist(), 0, random)
            mates.extend(library.mates((pairs + number) // copies, _MIX))
            isoforms.extend(copy.isoforms)
            transcripts.extend(cut)
            counts.extend(library.counts.tolist())
            yield from letters.items()

    write_sequences(folder / "genome.fa", chromosomes())
    write_exons(folder / "annotation.gtf", isoforms, source="made")
    write_transcripts(folder, transcripts)
    write_truth(folder / "truth.tsv", transcripts, count=counts)
    order = random.permutation(pairs)
    for path, parts in zip(reads_of(folder), zip(*mates, strict=True), strict=True):
        reads = np.concatenate(parts)
        with create_reads(path) as file:
            for done in range(0, pairs, _PAIRS_AT_ONCE):
                file.write(records(reads[order[done : done + _PAIRS_AT_ONCE]], done, random))


def _splice_sites(genome: Genome, isoforms: list[Isoform]) -> list[int]:
    """The first two and the last two bases of each intron."""
    return [
        genome.starts[isoform.chromosome] + place
        for isoform in isoforms
        for (_, start), (end, _) in pairwise(isoform.exons())
        for place in (start, start + 1, end - 2, end - 1)
    ]


def _renamed(name: str, copy: int) -> str:
    return f"m{copy}-{name}"


def _moved(isoform: Isoform, copy: int) -> Isoform:
    name, gene, chromosome = (_renamed(each, copy) for each in (isoform.name, isoform.gene, isoform.chromosome))
    return replace(isoform, name=name, gene=gene, chromosome=chromosome, aliases=())
