"""What a user should be warned of about a library."""

import numpy as np

from grayling.data.evidence import Classes, Kind, Targets
from grayling.data.index import SeedTables
from grayling.data.library import Library
from grayling.model.strand import FEWEST_FOR_STRAND, Strand
from grayling.options import DEFAULT_FRAGMENT_MEAN, DEFAULT_FRAGMENT_SD, AlignOptions

MUCH_DNA = 0.1
MANY_TRANSCRIPTS = 0.1  # of the well-covered ones
FEWEST_TRANSCRIPTS = 3
LOW_ASSIGNMENT = 0.5
MANY_LONE_MATES = 0.2
SHORT_TRANSCRIPT_SHARE = 0.01  # of TPM; nearly every sample has a few reads on small RNAs

_CAUSES = {
    "too_short": "are shorter than the index's seed. Were they over-trimmed? For short reads, index with a smaller --k",
    "no_seed": "share no seed with the reference. Is it the right species? Introns, rRNA and contamination do this too",
    "repetitive": "lie in repeats or have low complexity",
    "low_score": "match the reference only in part. Introns, another strain or species, or UMIs and barcodes do this",
    "genome": "fit the genome better than any gene. An annotation with genes missing does this",
    "wrong_strand": "lie on the wrong strand. Is the strandedness right?",
}


def warnings_for(library: Library, options: AlignOptions, strand: Strand) -> list[str]:
    if not library.fragments:
        return ["The input holds no reads, so every count is 0."]
    found = [_assignment_warning(library), _strand_warning(library, strand), _length_warning(library, options)]
    found += [_dna_warning(library, strand), _coverage_warning(library, options)]
    if library.lone_mates > MANY_LONE_MATES * library.assigned:
        found.append(
            f"{library.lone_mates / library.assigned:.1%} of assigned pairs rest on one mate, because the other is "
            "empty, very short or unaligned. Is one file over-trimmed, or an index or UMI read?"
        )
    return [warning for warning in found if warning]


def short_transcript_warnings(library: Library, targets: Targets, classes: Classes) -> list[str]:
    """A tiny effective length turns a few reads into a large TPM. This judges TPM roughly, before EM has run."""
    mean = np.dot(np.arange(len(library.fragment_lengths)), library.fragment_lengths)
    transcript = targets.kinds == Kind.TRANSCRIPT
    first = classes.targets[classes.offsets[:-1]]
    total = (np.bincount(first, classes.counts, len(targets)) / targets.effective_lengths)[transcript].sum()
    alone = np.diff(classes.offsets) == 1
    rates = np.bincount(first[alone], classes.counts[alone], len(targets)) / targets.effective_lengths
    short = np.flatnonzero(transcript & (targets.lengths < mean) & (rates > 0))
    if not library.options.get("length_correction", True) or rates[short].sum() <= SHORT_TRANSCRIPT_SHARE * total:
        return []
    names = ", ".join(targets.names[number] for number in short[np.argsort(-rates[short], kind="stable")[:3]])
    return [
        f"Transcripts shorter than the fragments (mean {mean:.0f} bases) take about {rates[short].sum() / total:.0%} "
        f"of TPM, led by {names}. Their counts stand, but their effective lengths, and so their TPM, are uncertain."
    ]


def exonless_warnings(tables: SeedTables, options: AlignOptions) -> list[str]:
    if options.evidence != "full" or not tables.span_count or len(tables.exons):
        return []
    return [
        "The index has genes but not their exons, as one of release 0.1.0 does. So nothing can prove unspliced RNA, "
        "and none is taken off the counts. Build the index again."
    ]


def _assignment_warning(library: Library) -> str | None:
    if library.share_of("assigned") >= LOW_ASSIGNMENT:
        return None
    largest = max(_CAUSES, key=library.share_of)
    opening = (
        f"Only {library.share_of('assigned'):.1%} of {library.fragments:,} fragments were assigned."
        if library.assigned
        else f"None of {library.fragments:,} fragments was assigned, so every count is 0."
    )
    cause = _CAUSES[largest] if _CAUSES[largest].endswith("?") else f"{_CAUSES[largest]}."
    return f"{opening} {library.share_of(largest):.1%} ({largest}) {cause}"


def _strand_warning(library: Library, strand: Strand) -> str | None:
    forward, reverse = library.orientations["forward"], library.orientations["reverse"]
    lost = library.outcomes["wrong_strand"]
    loss = f"{lost / max(lost + library.assigned, 1):.1%} of aligned fragments were lost as wrong_strand."
    covered = strand.forward + strand.reverse + strand.both
    against = strand.reverse if strand.strandedness == "forward" else strand.forward
    if (
        strand.strandedness != "unstranded"
        and against >= FEWEST_TRANSCRIPTS
        and MANY_TRANSCRIPTS <= against / covered < 0.9
    ):
        return (
            f"{against:,} of {covered:,} well-covered transcripts have their reads on the other strand. {loss} If the "
            "reference is an assembly, whose contigs come in either orientation, use --strandedness unstranded."
        )
    if strand.detected == strand.strandedness or forward + reverse < FEWEST_FOR_STRAND:
        return None
    return (
        f"Strandedness is stated as {strand.strandedness}, but the reads look {strand.detected}: "
        f"{forward / (forward + reverse):.1%} lie forward. {loss}"
    )


def _dna_warning(library: Library, strand: Strand) -> str | None:
    dna = library.learned.dna
    if dna and dna >= MUCH_DNA:
        return (
            f"About {dna:.0%} of the fragments are genomic DNA. Its even level was taken off the "
            "counts, but those of faint genes are noisy. Was the RNA treated with DNase?"
        )
    covered = strand.forward + strand.reverse + strand.both
    if (
        dna is not None
        or strand.detected == "unstranded"
        or strand.both < max(FEWEST_TRANSCRIPTS, 2 * MANY_TRANSCRIPTS * covered)
    ):
        return None
    return (
        f"The library is stranded, but {strand.both:,} of {covered:,} well-covered transcripts have reads on both "
        "strands alike, as genomic DNA gives. To take it off the counts, index with --genome and use full evidence."
    )


def _coverage_warning(library: Library, options: AlignOptions) -> str | None:
    """Too few transcripts cannot teach how coverage falls, but can show that it does."""
    share = library.learned.three_prime_share or 0
    if library.learned.coverage != "unknown" or share < 0.9 or library.assigned < 100 or not options.length_correction:
        return None
    return (
        f"{share:.0%} of the fragments lie toward their transcript's 3' end, as in tags or degraded RNA, but there are "
        "too few to learn that from. So TPM is too low for long transcripts. For tags, use --no-length-correction."
    )


def _length_warning(library: Library, options: AlignOptions) -> str | None:
    if library.paired:
        stated = options.fragment_mean is not None or options.fragment_sd is not None
        return "Pairs tell their own fragment lengths, so the stated ones are not used." if stated else None
    if options.fragment_mean is not None or not options.length_correction:
        return None
    sd = options.fragment_sd or DEFAULT_FRAGMENT_SD
    assumed = (
        "as long as their reads, as RSEM does"
        if options.evidence == "rsem"
        else f"{DEFAULT_FRAGMENT_MEAN:.0f} bases long, with standard deviation {sd:.0f}"
    )
    return (
        f"Single reads do not tell the fragment length, so fragments are assumed to be {assumed}. "
        "This matters most for short transcripts; state it with --fragment-mean and --fragment-sd."
    )
