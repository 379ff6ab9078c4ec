"""Small libraries of each kind that laboratories make, whose right counts are known, run through the whole command."""

import random
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from placing import ADAPTER, flip
from read_files import Read, fasta, fastq, written
from whole_runs import succeed

from grayling.data.library import Learned
from grayling.store.abundance import read_abundance


@dataclass
class Counted:
    counts: dict[str, float]
    tpm: dict[str, float]
    learned: Learned
    outcomes: dict[str, int]
    warnings: str
    messages: str
    genes: dict[str, dict]  # the rows of genes.parquet

    def total(self, names=None):
        return sum(self.counts[name] for name in names or self.counts)


@dataclass
class Lab:
    """Genes are (strand, exons) on one chromosome; a name's part before a dot is its gene."""

    folder: Path
    random: random.Random
    transcripts: dict[str, str] = field(default_factory=dict)

    def bases(self, count):
        return "".join(self.random.choices("ACGT", k=count))

    def changed(self, sequence, rate):
        return "".join(
            self.random.choice("ACGT".replace(base, "")) if self.random.random() < rate else base for base in sequence
        )

    def pieces(self, source, count, mean=180, sd=25):
        sizes = (min(round(self.random.gauss(mean, sd)), len(source)) for _ in range(count))
        return [source[self.random.randint(0, len(source) - size) :][:size] for size in sizes]

    def either_way(self, fragments, flipped=0.5):
        return [flip(each) if self.random.random() < flipped else each for each in fragments]

    def index(self, transcripts, *options):
        self.transcripts = transcripts
        path = written(self.folder / "transcripts.fa", fasta((name, text, "") for name, text in transcripts.items()))
        succeed("index", path, *options, "-o", self.folder / "index")
        return transcripts

    def index_random(self, lengths):
        return self.index({f"t{number}": self.bases(length) for number, length in enumerate(lengths)})

    def index_genome(self, chromosome, genes, plasmid=("", {})):
        """A plasmid is a further sequence and its genes."""
        sequences = {name: each for name, each in {"c": (chromosome, genes), "p": plasmid}.items() if each[0]}
        lines = [
            f"{sequence}\tlab\texon\t{start + 1}\t{end}\t.\t{strand}\t.\t"
            f'gene_id "g{name.split(".")[0]}"; transcript_id "{name}";\n'
            for sequence, (_, its_genes) in sequences.items()
            for name, (strand, exons) in its_genes.items()
            for start, end in exons
        ]
        genome = fasta((name, text, "") for name, (text, _) in sequences.items())
        return self.index(
            {name: spliced(text, *gene) for text, its_genes in sequences.values() for name, gene in its_genes.items()},
            *("--genome", written(self.folder / "genome.fa", genome)),
            *("--gtf", written(self.folder / "genes.gtf", "".join(lines).encode())),
        )

    def count(self, reads, *options):
        """Each is one read, or a pair of them."""
        mates = [reads] if isinstance(reads[0], str) else zip(*reads, strict=True)
        for number, texts in enumerate(mates, 1):
            records = fastq(Read(f"r{row}", text, "F" * len(text)) for row, text in enumerate(texts))
            options += (f"-{number}", written(self.folder / f"{number}.fq", records))
        messages = succeed("quant", "-i", self.folder / "index", "-o", self.folder / "out", "--device", "cpu", *options)
        found = read_abundance(self.folder / "out" / "abundance.parquet")
        counts, tpm = (dict(zip(self.transcripts, each.tolist(), strict=False)) for each in (found.counts, found.tpm))
        library = found.library
        path = self.folder / "out" / "genes.parquet"
        genes = {row["gene"]: row for row in pq.read_table(path).to_pylist()} if path.exists() else {}
        return Counted(counts, tpm, library.learned, library.outcomes, " ".join(library.warnings), messages, genes)


def spliced(chromosome, strand, exons):
    text = "".join(chromosome[start:end] for start, end in exons)
    return text if strand == "+" else flip(text)


def sequenced(fragments, length=70, adapters=(ADAPTER, ADAPTER)):
    """As in a dUTP library, the second mate has the fragment's sense."""
    return [((flip(each) + adapters[0])[:length], (each + adapters[1])[:length]) for each in fragments]


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path, random.Random(14))
