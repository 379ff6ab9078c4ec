"""A small human genome with its genes, made without the code under test."""

import gzip
import random
from typing import NamedTuple


class Isoform(NamedTuple):
    gene: str
    chromosome: str
    strand: str
    exons: list[tuple[int, int]]  # 0-based and half-open
    tpm: float


def _exons(start, count):
    return [(start + 900 * number, start + 900 * number + 200) for number in range(count)]


GENOME = {name: "".join(random.Random(name).choices("ACGT", k=40_000)) for name in ("chr20", "chrX")}
ISOFORMS = {
    "ENST1": Isoform("A", "chr20", "+", _exons(1000, 12), 30),
    "ENST2": Isoform("A", "chr20", "+", _exons(1000, 12)[::2], 0),
    "ENST3": Isoform("B", "chr20", "-", _exons(20_000, 12), 10),
    "ENST4": Isoform("C", "chrX", "-", _exons(5000, 12), 60),
}


def reverse_complement(bases):
    return bases[::-1].translate(str.maketrans("ACGT", "TGCA"))


def sequence(name):
    isoform = ISOFORMS[name]
    bases = "".join(GENOME[isoform.chromosome][start:end] for start, end in isoform.exons)
    return bases if isoform.strand == "+" else reverse_complement(bases)


def write_gzip(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode(), compresslevel=1))


def read_gzip(path):
    return gzip.decompress(path.read_bytes()).decode()


def read_bases(path):
    return read_gzip(path).splitlines()[1::4]


def read_fasta(path):
    return {name: "".join(lines) for name, *lines in map(str.split, path.read_text().split(">")[1:])}


def read_truth(path):
    return {name: int(count) for name, _, count, *_ in map(str.split, path.read_text().splitlines()[1:])}


def write_data(folder):
    """What the rough sets need of a data folder."""
    for name, bases in GENOME.items():
        write_gzip(folder / f"chr20X/{name}.fa.gz", f">{name}\n{bases}\n")
    exons = [
        f'{chromosome}\tmade\texon\t{start + 1}\t{end}\t.\t{strand}\t.\tgene_id "{gene}"; transcript_id "{name}";\n'
        for name, (gene, chromosome, strand, exons, _) in ISOFORMS.items()
        for start, end in exons
    ]
    write_gzip(folder / "chr20X/annotation.gtf.gz", "".join(exons))
    levels = "".join(f"{name}\t{isoform.tpm}\n" for name, isoform in ISOFORMS.items())
    write_gzip(folder / "chr20X/profile.tsv.gz", f"transcript\ttpm\n{levels}")
    write_gzip(folder / "mouse/GLDS-104_FLT1_R2.fastq.gz", f"@r\n{'A' * 120}\n+\n{'I' * 120}\n")
    return folder
