"""A study with known differences: three groups of four samples, with the reads of the rough sets."""

from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from grayling.simulate.groups import GENE_SD, GROUPS, PREPARATION_SD, samples, treat
from sets.data import Annotated
from sets.folder import write_exons, write_sequences, write_transcripts, write_truth, write_tsv
from sets.fragments import Coverage, Molecule, Pool
from sets.rough import molecule_of, nascent_of, spliced_genes
from sets.sequencer import Letters, write_reads


def write_study(
    folder: Path, human: Annotated, tpm: dict[str, float], qualities: Letters, isoform_sd: float, pairs: int, seed: int
) -> None:
    random, transcripts = np.random.default_rng(seed), human.transcripts()
    write_transcripts(folder, transcripts)
    write_sequences(folder / "genome.fa", human.genome.items())
    write_exons(folder / "annotation.gtf", human.isoforms)
    genes = np.unique([each.gene for each in human.isoforms], return_inverse=True)[1]
    control = np.array([tpm[each.name] for each in human.isoforms])
    treated = treat(control, genes, random)
    write_truth(folder / "truth.tsv", transcripts, control=control.tolist(), treated=treated.tolist())
    write_tsv(folder / "samples.tsv", [("sample", "group"), *samples()])

    genome = np.frombuffer(b"".join(human.genome.values()), np.uint8)
    spans = list(pairwise(accumulate(map(len, human.genome.values()), initial=0)))
    offsets = {name: start for name, (start, _) in zip(human.genome, spans, strict=True)}
    dna = Pool([Molecule([span], reverse, 1) for reverse in (False, True) for span in spans])
    for name, group in samples():
        levels = (control if group == "control" else treated) * random.lognormal(0, isoform_sd, len(genes))
        levels *= random.lognormal(0, GENE_SD, len(genes))[genes]
        mature = [
            molecule_of(each, offsets[each.chromosome], x) for each, x in zip(human.isoforms, levels, strict=True)
        ]
        unspliced, genomic, breaks = GROUPS[group] * random.lognormal(0, PREPARATION_SD, 3)
        # The lumps, and each gene's share of unspliced RNA, belong to the genome and not to a sample.
        coverage = Coverage(genome, 1000 / breaks, np.random.default_rng([seed, 0]))
        nascent = [
            molecule
            for number, gene in enumerate(spliced_genes(human.isoforms, mature), 1)
            for molecule in nascent_of(gene, np.random.default_rng([seed, number]))
        ]
        plan = [
            (Pool(mature), 1 - unspliced - genomic, coverage.degraded),
            (Pool(nascent), unspliced, coverage.lumpy),
            (dna, genomic, coverage.lumpy),
        ]
        depth = pairs * 3 ** random.uniform(-0.5, 0.5)
        drawn = [(pool, pool.draw(round(share * depth), keep, random)) for pool, share, keep in plan]
        (folder / name).mkdir()
        order = random.permutation(sum(len(fragments.starts) for _, fragments in drawn))
        write_reads(folder / name, drawn, order, genome, offsets, qualities, random)
