"""Second copies of genes: on alt, patch and haplotype contigs, and in the pseudoautosomal region.

As genome, a copy takes the reads of a donor who has its variants. As a transcript, it takes half of them.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from grayling.reference.annotation import Isoform
from grayling.reference.genome import shared_words
from grayling.reference.names import SECOND, Kind, some
from grayling.reference.near_copies import Region, find_likenesses
from grayling.reference.records import Transcript

_LEAST_SHARED = 0.75  # of a Y transcript's words, which is 99% identity. Less alike, it is a gene of its own.


@dataclass
class Copies:
    transcripts: set[str] = field(default_factory=set)  # their reads belong to their originals
    regions: list[Region] = field(default_factory=list)  # of the genome, where Y repeats a gene of X
    doubtful: dict[str, str] = field(default_factory=dict)  # a gene that each sequence without annotation repeats


def copied_transcripts(
    transcripts: Sequence[Transcript],
    isoforms: Mapping[str, Isoform],
    symbols: Mapping[str, str],
    kinds: dict[str, Kind],
) -> set[str]:
    """Transcripts on Y that repeat one on X, and those on alternates whose gene is on the primary assembly too."""
    homes = {name: kinds[isoform.chromosome] for name, isoform in isoforms.items()}
    for name in (each.name for each in transcripts if each.name.endswith("_PAR_Y")):
        homes |= {name: Kind.Y, name.removesuffix("_PAR_Y"): Kind.X}

    def by_mark(*wanted: Kind) -> dict[object, list[Transcript]]:
        marked: dict[object, list[Transcript]] = {}
        for each in transcripts:
            if homes.get(each.name) in wanted:
                for mark in filter(None, (each.gene, symbols.get(each.gene or ""), each.sequence)):
                    marked.setdefault(mark, []).append(each)
        return marked

    found: set[str] = set()
    if on_alternates := by_mark(Kind.ALTERNATE):
        for mark in on_alternates.keys() & by_mark(Kind.OTHER, Kind.X, Kind.Y).keys():
            found.update(each.name for each in on_alternates[mark])
    if on_y := by_mark(Kind.Y):
        on_x = by_mark(Kind.X)
        for mark in on_y.keys() & on_x.keys():
            # A symbol alone does not tell: U6 and Y_RNA are on every chromosome.
            originals = b" ".join(each.sequence for each in on_x[mark])
            found.update(each.name for each in on_y[mark] if shared_words(each.sequence, originals) >= _LEAST_SHARED)
    return found


def find_copies(
    known: set[str],
    isoforms: Mapping[str, Isoform],
    annotated: Collection[str],
    chromosomes: dict[str, bytes],
    kinds: dict[str, Kind],
) -> Copies:
    """Adds to the `known` transcripts the copies that only the genome's sequence shows.

    `isoforms` has the transcripts' places, by name. `annotated` are the sequences that the annotation names.
    """
    genes: dict[tuple[str, str], Region] = {}
    loci: dict[str, dict[str, Region]] = {name: {} for name in chromosomes}
    for name, isoform in isoforms.items():
        if (home := isoform.chromosome) in chromosomes:
            locus = loci[home][name] = Region(home, min(isoform.bounds), max(isoform.bounds))
            if kinds[home] not in SECOND:
                _, start, end = genes.get((isoform.gene, home), locus)
                genes[isoform.gene, home] = Region(home, min(start, locus.start), max(end, locus.end))
    # Alternates leave the genome in any case, so only those with transcripts need a search.
    suspects = [
        name
        for name in chromosomes
        if (loci[name] if kinds[name] == Kind.ALTERNATE else kinds[name] == Kind.Y or name not in annotated)
    ]

    copies, keys = Copies(set(known)), list(genes)
    for number, region in find_likenesses(list(genes.values()), suspects, chromosomes):
        gene, origin = keys[number]
        inside = {name for name, locus in loci[region.chromosome].items() if region.holds_most_of(locus)}
        if kinds[region.chromosome] == Kind.ALTERNATE:
            copies.transcripts |= inside
        elif kinds[region.chromosome] != Kind.Y:
            copies.doubtful.setdefault(region.chromosome, gene)
        elif kinds[origin] == Kind.X and inside <= known:
            copies.regions.append(region)
    return copies


def exon_regions(isoforms: Iterable[Isoform]) -> list[Region]:
    return [Region(piece.chromosome, *exon) for each in isoforms for piece in each.pieces() for exon in piece.exons()]


def mask(chromosomes: dict[str, bytes], regions: Iterable[Region]) -> None:
    by_chromosome: dict[str, list[Region]] = {}
    for region in regions:
        by_chromosome.setdefault(region.chromosome, []).append(region)
    for name in by_chromosome.keys() & chromosomes.keys():
        letters = bytearray(chromosomes[name])
        for _, start, end in by_chromosome[name]:
            letters[start:end] = b"N" * (end - start)
        chromosomes[name] = bytes(letters)


def copy_warnings(copies: Copies, alternates: Sequence[str], unresolved: Sequence[str]) -> list[str]:
    """`unresolved` are transcripts that only their headers put on alternates."""
    examples = [f"{name} has {gene}" for name, gene in copies.doubtful.items()]
    texts = [
        (
            alternates,
            "alt, patch or haplotype contigs are left out of the genome ({}), since they would take reads from the "
            "genes that they repeat.",
        ),
        (
            sorted(copies.transcripts),
            "transcripts are second copies, in the pseudoautosomal region or on an alt contig ({}). They keep their "
            "rows, and their reads go to the originals.",
        ),
        (
            [f"{chromosome}:{start + 1}-{end}" for chromosome, start, end in copies.regions],
            "genes have a second copy in the pseudoautosomal region ({}). It is masked, so that they keep their reads.",
        ),
        (
            examples,
            "genome sequences without annotation hold a near copy of a gene ({}). Reads that fit the copy better are "
            "lost to the gene. If these are alt contigs or haplotigs, remove them.",
        ),
        (
            unresolved,
            "transcripts lie on alt, patch or haplotype contigs ({}), and take reads from the genes that they repeat. "
            "Remove them, or give an annotation that has them.",
        ),
    ]
    return [f"{len(names):,} {text.format(some(names))}" for names, text in texts if names]
