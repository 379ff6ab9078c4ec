"""A chromosome with introns where a test wants them, and reads whose true alignments are known."""

from dataclasses import dataclass, field
from itertools import pairwise

import pysam
from made_libraries import Lab
from placing import flip

GENE = [(1000, 1300), (1800, 1950), (2600, 2900), (3500, 3900)]


@dataclass
class Chromosome:
    lab: Lab
    size: int = 30_000
    letters: list[str] = field(init=False)

    def __post_init__(self):
        self.letters = list(self.lab.bases(self.size))

    def put(self, start, bases):
        self.letters[start : start + len(bases)] = bases

    def splice(self, exons, strand="+", motif="GTAG"):
        """Gives each intron its motif. The bases beside it let no alignment slide, or run on into it."""
        ends = motif if strand == "+" else flip(motif)
        for (_, start), (end, _) in pairwise(exons):
            self.put(start, ends[:2])
            self.put(end - 2, ends[2:])
            self.put(start - 1, flip(ends[3]))
            self.put(end, flip(ends[0]))
        return exons

    def text(self, blocks):
        return "".join("".join(self.letters[start:end]) for start, end in blocks)

    def index(self, genes):
        return self.lab.index_genome("".join(self.letters), genes)

    def align(self, reads, *options):
        """Each read's records, with the primary ones first."""
        path = self.lab.folder / "genome.bam"
        self.lab.count(reads, "--genome-bam", path, *options)
        found = [[] for _ in reads]
        for record in sorted(records_of(path), key=lambda record: (record.is_secondary, record.is_read2)):
            found[int(record.query_name[1:])].append(record)
        return found


def records_of(path):
    with pysam.AlignmentFile(str(path)) as file:
        return list(file)


def piece(exons, start, length):
    """The blocks on the genome of a stretch of the joined exons."""
    blocks = []
    for left, right in exons:
        if start < right - left and start + length > 0:
            blocks.append((left + max(start, 0), min(right, left + start + length)))
        start -= right - left
    return blocks
