"""Second copies of genes: on alt, patch and haplotype contigs, and in the pseudoautosomal region.

As genome, a copy takes the reads of a donor who has its variants. As a transcript, it takes half of them.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from grayling.formats.annotation import Isoform
from grayling.reference.likeness import Region, find_likenesses
from grayling.reference.names import is_second, partner, plain_chromosome, some
from grayling.reference.records import Transcript


@dataclass
class Copies:
    transcripts: set[str] = field(default_factory=set)  # their reads belong to their originals
    regions: list[Region] = field(default_factory=list)  # of the genome, where Y repeats a gene of X
    repeats: list[Region] = field(default_factory=list)  # the exons of a transcript's further loci
    doubtful: dict[str, str] = field(default_factory=dict)  # a gene that each sequence of unknown status repeats


def _named_copies(
    transcripts: Sequence[Transcript],
    isoforms: dict[str, Isoform],
    symbols: dict[str, str],
    alternates: Collection[str],
) -> set[str]:
    """Transcripts on Y that repeat one on X, and those on alternates whose gene is on the primary assembly too."""
    homes = {name: isoform.chromosome for name, isoform in isoforms.items()}
    for name in (each.name for each in transcripts if each.name.endswith("_PAR_Y")):
        homes |= {name: "Y", name.removesuffix("_PAR_Y"): "X"}
    seconds = {home for home in set(homes.values()) if is_second(home, alternates)}
    if not seconds:
        return set()

    def marks(transcript: Transcript) -> set[str | bytes | None]:
        return {transcript.gene, symbols.get(transcript.gene or ""), transcript.sequence.upper()} - {None}

    found, partners = set(), {home: partner(home) for home in seconds}  # None stands for all the primary assembly
    plain = {home: plain_chromosome(home) for home in set(homes.values()) - seconds}
    for wanted in set(partners.values()):
        suspects = [each for each in transcripts if partners.get(homes.get(each.name, ""), "") == wanted]
        sought = set().union(*map(marks, suspects))
        originals = (
            each for each in transcripts if (home := plain.get(homes.get(each.name, ""))) and wanted in (None, home)
        )
        seen = set().union(*(marks(each) & sought for each in originals))
        found |= {each.name for each in suspects if marks(each) & seen}
    return found


def find_copies(
    transcripts: Sequence[Transcript],
    isoforms: dict[str, Isoform],
    repeats: Sequence[Isoform],
    symbols: dict[str, str],
    chromosomes: dict[str, bytes],
    alternates: Collection[str],
) -> Copies:
    """`isoforms` has the transcripts' places, by name. `repeats` are their further loci."""
    named = _named_copies(transcripts, isoforms, symbols, alternates)
    exons = [Region(piece.chromosome, *exon) for each in repeats for piece in each.pieces() for exon in piece.exons()]
    copies = Copies(set(named), repeats=exons)
    isoforms = {name: isoform for name, isoform in isoforms.items() if isoform.chromosome in chromosomes}
    seconds: dict[str, dict[str, Region]] = {name: {} for name in chromosomes if is_second(name, alternates)}
    genes: dict[tuple[str, str], Region] = {}
    for name, isoform in isoforms.items():
        locus = Region(isoform.chromosome, min(isoform.bounds), max(isoform.bounds))
        if locus.chromosome in seconds:
            seconds[locus.chromosome][name] = locus
        else:
            _, start, end = genes.get((isoform.gene, locus.chromosome), locus)
            genes[isoform.gene, locus.chromosome] = Region(
                locus.chromosome, min(start, locus.start), max(end, locus.end)
            )
    annotated = {piece.chromosome for isoform in [*isoforms.values(), *repeats] for piece in isoform.pieces()}
    # Alternates leave the genome in any case, so only those with transcripts need a search.
    suspects = [
        name for name in chromosomes if (seconds[name] or partner(name) if name in seconds else name not in annotated)
    ]

    keys = list(genes)
    for number, region in find_likenesses(list(genes.values()), suspects, chromosomes):
        gene, origin = keys[number]
        if region.chromosome not in seconds:
            copies.doubtful.setdefault(region.chromosome, gene)
            continue
        inside = {name for name, locus in seconds[region.chromosome].items() if region.holds_most_of(locus)}
        if region.chromosome in alternates:
            copies.transcripts |= inside
        elif partner(region.chromosome) == plain_chromosome(origin) and inside <= named:
            copies.regions.append(region)
    return copies


def blanked(transcript: Transcript) -> Transcript:
    """It keeps its name and length, which a BAM's header or a user's table may have, and fits no read."""
    return transcript._replace(sequence=b"N" * len(transcript.sequence))


def mask(chromosomes: dict[str, bytes], regions: Iterable[Region]) -> None:
    by_chromosome: dict[str, list[Region]] = {}
    for region in regions:
        by_chromosome.setdefault(region.chromosome, []).append(region)
    for name in by_chromosome.keys() & chromosomes.keys():
        letters = bytearray(chromosomes[name])
        for _, start, end in by_chromosome[name]:
            letters[start:end] = b"N" * (end - start)
        chromosomes[name] = bytes(letters)


def copy_warnings(copies: Copies, alternates: Sequence[str]) -> list[str]:
    warnings = []
    if alternates:
        warnings.append(
            f"{len(alternates):,} alt, patch or haplotype contigs are left out of the genome ({some(alternates)}), "
            "since they would take reads from the genes that they repeat."
        )
    if copies.transcripts:
        warnings.append(
            f"{len(copies.transcripts):,} transcripts are second copies, in the pseudoautosomal region or on an alt "
            f"contig ({some(sorted(copies.transcripts))}). They keep their rows, and their reads go to the originals."
        )
    if copies.regions:
        names = sorted({region.chromosome for region in copies.regions})
        warnings.append(
            f"{len(copies.regions):,} genes have a second copy on {some(names)}, as in the pseudoautosomal region. "
            "It is masked, so that they keep their reads."
        )
    if copies.doubtful:
        examples = [f"{name} has {gene}" for name, gene in copies.doubtful.items()]
        warnings.append(
            f"{len(examples):,} genome sequences without annotation hold a near copy of a gene ({some(examples)}). "
            "Reads that fit the copy better are lost to the gene. If these are alt contigs or haplotigs, remove them."
        )
    return warnings
