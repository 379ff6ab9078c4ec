"""STAR's two passes to a sorted genome BAM, and its alignments to transcripts for salmon: nf-core/rnaseq's default."""

import math
from array import array
from dataclasses import replace
from pathlib import Path

from grayling.reference.annotation import Isoform, write_gtf
from grayling.reference.fasta import write_fasta
from grayling.reference.records import Reference

GENOME_BAM, TRANSCRIPT_BAM = "Aligned.sortedByCoord.out.bam", "Aligned.toTranscriptome.out.bam"
_SORT_BYTES = 16 << 30  # a limit only. STAR's own is the genome's size, which is too little for a small one


def write_genome(reference: Reference, folder: Path) -> tuple[Path, Path]:
    """Its FASTA and GTF. A transcript that the genome lacks, such as a spike-in, becomes a chromosome."""
    chromosomes, isoforms = dict(reference.chromosomes), []
    for name, gene, _, sequence in reference.transcripts:
        isoform = reference.isoforms.get(name)
        if not isoform or sum(end - start for start, end in isoform.exons()) != len(sequence):
            chromosomes[name] = sequence
            isoform = Isoform(name, gene or name, "", name, False, bounds=array("q", [0, len(sequence)]))
        isoforms.append(replace(isoform, name=name))
    folder.mkdir(exist_ok=True)
    write_fasta(folder / "genome.fa", chromosomes.items())
    write_gtf(folder / "genes.gtf", isoforms)
    return folder / "genome.fa", folder / "genes.gtf"


def index_command(reference: Reference, folder: Path, threads: int) -> list[object]:
    """It writes STAR's inputs."""
    genome, genes = write_genome(reference, folder)
    words = min(14, int(math.log2(genome.stat().st_size) / 2 - 1))  # as STAR's manual says
    inputs = ["--genomeFastaFiles", genome, "--sjdbGTFfile", genes]
    return [*_star(folder, folder, threads), "--runMode", "genomeGenerate", *inputs, "--genomeSAindexNbases", words]


def align_command(index: Path, reads: list[Path], output: Path, threads: int) -> list[object]:
    links = [output / f"reads{number}" for number, _ in enumerate(reads)]  # STAR hands their names to a shell
    for link, path in zip(links, reads, strict=True):
        link.unlink(missing_ok=True)
        link.symlink_to(path.absolute())
    inputs = ["--readFilesIn", *links, "--readFilesCommand", "zcat", "-f"]
    outputs = ["--outSAMtype", "BAM", "SortedByCoordinate", "--quantMode", "TranscriptomeSAM"]
    return [
        *_star(index, output, threads),
        "--twopassMode",
        "Basic",
        *inputs,
        *outputs,
        "--limitBAMsortRAM",
        _SORT_BYTES,
    ]


def _star(index: Path, output: Path, threads: int) -> list[object]:
    return ["STAR", "--runThreadN", threads, "--genomeDir", index, "--outFileNamePrefix", f"{output}/"]
