"""Inputs that stress time and memory, from any genome and its GTF. Each function is a command of make_set.py."""

import argparse
import math
from pathlib import Path

import numpy as np

from grayling.errors import GraylingError
from grayling.io.atomic import replacing
from grayling.reference.annotation import Isoform, read_annotation
from grayling.reference.genome import place_isoforms
from grayling.reference.records import Transcript
from sets.copies import repeat_copies
from sets.data import Annotated, read_profile
from sets.even import Library, random_levels
from sets.folder import create_reads, write_exons, write_sequences, write_truth
from sets.genome import LETTERS, Genome, by_gene, encode, read_chromosomes
from sets.isoforms import enrich_expressed, remade


def transcripts(arguments: argparse.Namespace, random: np.random.Generator) -> None:
    """Cut the transcripts, and write them as FASTA."""
    _, _, found = _reference(arguments.genome, arguments.gtf)
    with replacing(arguments.output) as fasta:
        write_sequences(fasta, [(each.name, LETTERS[encode(each.sequence)].tobytes()) for each in found])


def repeats(arguments: argparse.Namespace, random: np.random.Generator) -> None:
    """Write FASTA which, joined to the genome, gives it the repeats of a larger one."""
    genome = Genome.join(read_chromosomes(arguments.genome))
    with replacing(arguments.output) as fasta:
        write_sequences(fasta, repeat_copies(genome.codes, arguments.times, random))


def isoforms(arguments: argparse.Namespace, random: np.random.Generator) -> None:
    """Write a GTF of some genes with many isoforms or, with --profile, of all genes with the top ones enriched."""
    annotated = read_annotation(arguments.gtf).isoforms
    if arguments.profile:
        tpm = read_profile(arguments.profile, [isoform.name for isoform in annotated])
        annotated = enrich_expressed(by_gene(annotated), tpm, arguments.genes, arguments.isoforms, random)
    else:
        annotated = remade(by_gene(annotated), arguments.genes, arguments.isoforms, random)
    with replacing(arguments.output) as gtf:
        write_exons(gtf, annotated, source="made")


def reads(arguments: argparse.Namespace, random: np.random.Generator) -> None:
    """Write total RNA as OUTPUT_1.fq.gz and OUTPUT_2.fq.gz, with its true counts in OUTPUT.truth.tsv."""
    if min(arguments.mix) < 0 or not math.isclose(sum(arguments.mix), 1, rel_tol=1e-12):
        raise GraylingError("--mix needs three shares from 0 up that add up to 1.")
    if not 0 <= arguments.bias <= 1:
        raise GraylingError("--bias needs a share from 0 to 1.")
    chromosomes, genes, found = _reference(arguments.genome, arguments.gtf)
    if arguments.profile:
        tpm = read_profile(arguments.profile, [each.name for each in found])
        levels = [tpm[each.name] for each in found]
    else:
        levels = random_levels(genes, random)
    sequences = [encode(each.sequence) for each in found]
    library = Library(Genome.join(chromosomes), genes, sequences, levels, arguments.bias, random)
    with (
        replacing(Path(f"{arguments.output}.truth.tsv")) as truth,
        replacing(Path(f"{arguments.output}_1.fq.gz")) as first_path,
        replacing(Path(f"{arguments.output}_2.fq.gz")) as second_path,
        create_reads(first_path) as first_file,
        create_reads(second_path) as second_file,
    ):
        for first, second in library.fastq(arguments.pairs, arguments.mix):
            first_file.write(first)
            second_file.write(second)
        write_truth(truth, found, count=library.counts.tolist())


def _reference(genome: Path, gtf: Path) -> tuple[dict[str, bytes], list[list[Isoform]], list[Transcript]]:
    chromosomes = read_chromosomes(genome)
    genes = by_gene(place_isoforms(read_annotation(gtf).isoforms, chromosomes, gtf, genome)[0])
    return chromosomes, genes, Annotated(chromosomes, [isoform for gene in genes for isoform in gene]).transcripts()
