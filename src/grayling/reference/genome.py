"""The annotation laid on the genome: checks that they belong together, transcript sequences and gene spans."""

from array import array
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path

from grayling.errors import GraylingError
from grayling.reference.annotation import Isoform
from grayling.reference.names import SECOND, Kind, category, plain_chromosome, some
from grayling.reference.records import GeneSpan, Transcript

_COMPLEMENT = bytes.maketrans(b"ACGTRYKMBDHVacgtrykmbdhv", b"TGCAYRMKVHDBtgcayrmkvhdb")
_WORD = 24  # bases that two sequences do not share by chance


def reverse_complement(sequence: bytes) -> bytes:
    return sequence.translate(_COMPLEMENT)[::-1]


def place_isoforms(
    isoforms: Sequence[Isoform],
    chromosomes: dict[str, bytes],
    gtf: Path,
    genome: Path | str,
    circular: Collection[str] = (),
) -> tuple[list[Isoform], list[str]]:
    """The isoforms that have exons on the genome, and warnings about the others."""
    named = list(dict.fromkeys(piece.chromosome for isoform in isoforms for piece in isoform.pieces()))
    absent = [name for name in named if name not in chromosomes]
    unused = {plain_chromosome(name): name for name in chromosomes.keys() - set(named)}
    respelled = [name for name in absent if plain_chromosome(name) in unused]
    if respelled or len(absent) == len(named):
        theirs = [unused[plain_chromosome(name)] for name in respelled] or list(chromosomes)
        raise GraylingError(
            f"Chromosome names do not match: {gtf} has {some(respelled or absent)}, but {genome} has {some(theirs)}. "
            "Take both files from the same source, or rename the chromosomes in one."
        )

    placed = [each for each in isoforms if all(piece.chromosome in chromosomes for piece in each.pieces())]
    if not placed:
        raise GraylingError(f"{gtf} has no exon on a sequence of {genome}.")
    for number, isoform in enumerate(placed):
        pieces: list[Isoform] = []
        for piece in isoform.pieces():
            end, length, is_ring = max(piece.bounds), len(chromosomes[piece.chromosome]), piece.chromosome in circular
            if end > length * (1 + is_ring):
                raise GraylingError(
                    f"{gtf}: {isoform.name} ends at base {end:,} of {piece.chromosome}, which has {length:,} bases in "
                    f"{genome}. Are the two files of different assemblies? A circular sequence needs a GFF3 row with "
                    "Is_circular=true."
                )
            pieces += _around_origin(piece, length) if is_ring and end >= length else [piece]
        if pieces[0] is not isoform or isoform.rest:
            placed[number] = replace(pieces[0], rest=tuple(pieces[1:]))
    lost = len(isoforms) - len(placed)
    warning = f"{lost:,} transcripts of {gtf} lie on sequences that {genome} lacks ({some(absent)})."
    return placed, [warning] if absent else []


def _around_origin(piece: Isoform, length: int) -> list[Isoform]:
    """Its parts before and after the origin. A file either counts on past the end, or starts again at 1."""
    exons = piece.exons()
    before = [(start, min(end, length)) for start, end in exons if start < length]
    after = [(max(start - length, 0), end - length) for start, end in exons if end > length]
    if not after and exons[0][0] == 0:
        for number, (left, right) in enumerate(pairwise(exons), 1):
            if 2 * (right[0] - left[1]) > length:
                before, after = exons[number:], exons[:number]
    parts = [replace(piece, bounds=array("q", chain(*each)), rest=()) for each in (before, after) if each]
    return parts[::-1] if piece.reverse else parts


def spliced_sequence(isoform: Isoform, chromosomes: dict[str, bytes]) -> bytes:
    parts = []
    for piece in isoform.pieces():
        chromosome = chromosomes[piece.chromosome]
        sequence = b"".join(chromosome[start:end] for start, end in piece.exons())
        parts.append(reverse_complement(sequence) if piece.reverse else sequence)
    return b"".join(parts)


def first_loci(isoforms: Sequence[Isoform], kinds: dict[str, Kind]) -> dict[str, Isoform]:
    """For each name, its first locus on the primary assembly."""
    firsts: dict[str, Isoform] = {}
    for isoform in isoforms:
        first = firsts.setdefault(isoform.name, isoform)
        if kinds[first.chromosome] in SECOND and kinds[isoform.chromosome] not in SECOND:
            firsts[isoform.name] = isoform
    return firsts


def tell_apart(
    isoforms: Sequence[Isoform], chromosomes: dict[str, bytes], kinds: dict[str, Kind]
) -> tuple[dict[str, Isoform], list[Isoform]]:
    """One locus for each name, and those that repeat it. A locus with another sequence gets a name of its own."""
    named, repeats = first_loci(isoforms, kinds), []
    for isoform in isoforms:
        first = named[isoform.name]
        if isoform is first:
            continue
        sequence = spliced_sequence(isoform, chromosomes)
        name = f"{isoform.name}@{isoform.chromosome}:{min(isoform.bounds) + 1}"
        is_masked = len(sequence) - sequence.upper().count(b"N") < _WORD
        if name in named or is_masked or _alike(sequence, spliced_sequence(first, chromosomes)):
            repeats.append(isoform)
        else:
            elsewhere = isoform.chromosome != first.chromosome and isoform.gene == first.gene
            named[name] = replace(isoform, name=name, gene=isoform.gene + f"@{isoform.chromosome}" * elsewhere)
    return named, repeats


def cut_transcript(isoform: Isoform, chromosomes: dict[str, bytes]) -> Transcript:
    kind = category(isoform.chromosome, isoform.biotype)
    return Transcript(isoform.name, isoform.gene, kind, spliced_sequence(isoform, chromosomes))


def gene_spans(isoforms: Sequence[Isoform], genes: Collection[str | None]) -> list[GeneSpan]:
    """A span for each of `genes`, on each chromosome and strand where it has an intron."""
    loci: dict[tuple[str, str, bool], list[Isoform]] = {}
    for isoform in isoforms:
        if isoform.gene in genes and not isoform.rest:  # pieces may lie at opposite ends of a chromosome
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


def differs_from_genome(
    transcripts: Sequence[Transcript], isoforms: dict[str, Isoform], chromosomes: dict[str, bytes]
) -> bool:
    """Whether most of a sample of transcripts are unlike their exons, as when the genome is another assembly."""
    pairs = [(each, isoforms[each.name]) for each in transcripts if each.name in isoforms]
    sample = pairs[:: max(1, len(pairs) // 100)]
    unlike = sum(not _alike(spliced_sequence(isoform, chromosomes), given.sequence) for given, isoform in sample)
    return 2 * unlike > len(sample)


def shared_words(one: bytes, other: bytes, most: int = 64) -> float:
    """Of up to `most` words from along `one`, the share that `other` has too."""
    one, other = one.upper(), other.upper()
    starts = range(0, max(len(one) - _WORD, 0) + 1, max(_WORD, len(one) // most))
    return sum(one[start : start + _WORD] in other for start in starts) / len(starts)


def _alike(one: bytes, other: bytes) -> bool:
    """Releases move the ends of a transcript and add poly-A tails, so one shared word is enough."""
    return shared_words(one, other, 8) > 0
