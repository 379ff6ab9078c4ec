"""The annotation laid on the genome: checks that they belong together, transcript sequences and gene spans."""

from collections.abc import Collection, Sequence
from pathlib import Path

from grayling.errors import GraylingError
from grayling.formats.annotation import Isoform
from grayling.reference.names import category, plain_chromosome, some
from grayling.reference.records import GeneSpan, Transcript

_COMPLEMENT = bytes.maketrans(b"ACGTRYKMBDHVacgtrykmbdhv", b"TGCAYRMKVHDBtgcayrmkvhdb")


def reverse_complement(sequence: bytes) -> bytes:
    return sequence.translate(_COMPLEMENT)[::-1]


def place_isoforms(
    isoforms: Sequence[Isoform], chromosomes: dict[str, bytes], gtf: Path, genome: Path
) -> tuple[list[Isoform], list[str]]:
    """The isoforms that have exons on the genome, and warnings about the others."""
    named = list(dict.fromkeys(isoform.chromosome for isoform in isoforms))
    absent = [name for name in named if name not in chromosomes]
    unused = {plain_chromosome(name): name for name in chromosomes.keys() - set(named)}
    respelled = [name for name in absent if plain_chromosome(name) in unused]
    if respelled or len(absent) == len(named):
        theirs = [unused[plain_chromosome(name)] for name in respelled] or list(chromosomes)
        raise GraylingError(
            f"Chromosome names do not match: {gtf} has {some(respelled or absent)}, but {genome} has {some(theirs)}. "
            "Take both files from the same source, or rename the chromosomes in one."
        )

    warnings = []
    if absent:
        lost = sum(isoform.chromosome not in chromosomes for isoform in isoforms)
        warnings.append(f"{lost:,} transcripts of {gtf} lie on sequences that {genome} lacks ({some(absent)}).")
    if bare := [isoform.name for isoform in isoforms if not isoform.bounds]:
        warnings.append(f"{len(bare):,} transcripts of {gtf} have no exons ({some(bare)}).")
    placed = [isoform for isoform in isoforms if isoform.bounds and isoform.chromosome in chromosomes]
    if not placed:
        raise GraylingError(f"{gtf} has no exon on a sequence of {genome}.")
    for isoform in placed:
        if (end := max(isoform.bounds)) > (length := len(chromosomes[isoform.chromosome])):
            raise GraylingError(
                f"{gtf}: {isoform.name} ends at base {end:,} of {isoform.chromosome}, which has {length:,} bases in "
                f"{genome}. Are the two files of different assemblies?"
            )
    return placed, warnings


def spliced_sequence(isoform: Isoform, chromosomes: dict[str, bytes]) -> bytes:
    chromosome = chromosomes[isoform.chromosome]
    sequence = b"".join(chromosome[start:end] for start, end in isoform.exons())
    return reverse_complement(sequence) if isoform.reverse else sequence


def cut_transcripts(isoforms: Sequence[Isoform], chromosomes: dict[str, bytes]) -> tuple[list[Transcript], list[str]]:
    transcripts: dict[str, Transcript] = {}
    repeated = []
    for isoform in isoforms:
        if isoform.name in transcripts:
            repeated.append(isoform.name)
        else:
            kind = category(isoform.chromosome, isoform.biotype)
            transcripts[isoform.name] = Transcript(
                isoform.name, isoform.gene, kind, spliced_sequence(isoform, chromosomes)
            )
    repeated = list(dict.fromkeys(repeated))
    warning = (
        f"{len(repeated):,} transcripts lie on more than one chromosome or strand ({some(repeated)}). "
        "Each has the sequence of its first place in the annotation."
    )
    return list(transcripts.values()), [warning] if repeated else []


def gene_spans(isoforms: Sequence[Isoform], genes: Collection[str | None]) -> list[GeneSpan]:
    """A span for each of `genes`, on each chromosome and strand where it has an intron."""
    loci: dict[tuple[str, str, bool], list[Isoform]] = {}
    for isoform in isoforms:
        if isoform.gene in genes:
            loci.setdefault((isoform.gene, isoform.chromosome, isoform.reverse), []).append(isoform)
    return [
        GeneSpan(
            gene,
            chromosome,
            min(min(isoform.bounds) for isoform in isoforms),
            max(max(isoform.bounds) for isoform in isoforms),
            reverse,
            category(chromosome, isoforms[0].biotype),
        )
        for (gene, chromosome, reverse), isoforms in loci.items()
        if any(len(isoform.exons()) > 1 for isoform in isoforms)
    ]


def differs_from_genome(pairs: Sequence[tuple[Transcript, Isoform]], chromosomes: dict[str, bytes]) -> bool:
    """Whether most of a sample of transcripts are unlike their exons, as when the genome is another assembly."""
    sample = pairs[:: max(1, len(pairs) // 100)]
    unlike = 0
    for transcript, isoform in sample:
        given, cut = transcript.sequence.upper(), spliced_sequence(isoform, chromosomes).upper()
        # Releases move the ends of a transcript and add poly-A tails, so one shared word is enough.
        unlike += not any(cut[start : start + 24] in given for start in range(0, len(cut), max(24, len(cut) // 8)))
    return 2 * unlike > len(sample)
