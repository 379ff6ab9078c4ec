"""What the counts say about a library: its strandedness, and what a user should be warned of."""

import numpy as np

from grayling.evidence import Classes, Kind, Library, Targets
from grayling.options import DEFAULT_FRAGMENT_MEAN, DEFAULT_FRAGMENT_SD, AlignOptions, Strandedness

STRANDED_SHARE = 0.8
FEWEST_FOR_STRAND = 50
LOW_ASSIGNMENT = 0.5
MANY_LONE_MATES = 0.2
SHORT_TRANSCRIPT_SHARE = 0.01  # of TPM; nearly every sample has a few reads on small RNAs

_CAUSES = {
    "too_short": "are shorter than the index's seed. Were they over-trimmed? For short reads, index with a smaller --k",
    "no_seed": "share no seed with the reference. Is it the right species? Introns, rRNA and contamination do this too",
    "repetitive": "lie in repeats or have low complexity",
    "low_score": "match the reference only in part. Introns, another strain or species, or UMIs and barcodes do this",
    "genome": "fit the genome better than any gene. Genomic DNA, or an annotation with genes missing, does this",
    "wrong_strand": "lie on the wrong strand. Is the strandedness right?",
}


def detect_strandedness(forward: int, reverse: int) -> Strandedness:
    total = forward + reverse
    if total < FEWEST_FOR_STRAND or max(forward, reverse) < STRANDED_SHARE * total:
        return "unstranded"
    return "forward" if forward > reverse else "reverse"


def warnings_for(library: Library, options: AlignOptions) -> list[str]:
    if not library.fragments:
        return ["The input holds no reads, so every count is 0."]
    found = [_assignment_warning(library), _strand_warning(library), _length_warning(library, options)]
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


def _assignment_warning(library: Library) -> str | None:
    if library.assigned >= LOW_ASSIGNMENT * library.fragments:
        return None
    largest = max(_CAUSES, key=lambda outcome: library.outcomes[outcome])
    opening = (
        f"Only {library.assigned / library.fragments:.1%} of {library.fragments:,} fragments were assigned."
        if library.assigned
        else f"None of {library.fragments:,} fragments was assigned, so every count is 0."
    )
    cause = _CAUSES[largest] if _CAUSES[largest].endswith("?") else f"{_CAUSES[largest]}."
    return f"{opening} {library.outcomes[largest] / library.fragments:.1%} ({largest}) {cause}"


def _strand_warning(library: Library) -> str | None:
    forward, reverse = library.orientations["forward"], library.orientations["reverse"]
    detected = detect_strandedness(forward, reverse)
    if detected == library.strandedness or forward + reverse < FEWEST_FOR_STRAND:
        return None
    lost = library.outcomes["wrong_strand"]
    return (
        f"Strandedness is stated as {library.strandedness}, but the reads look {detected}: "
        f"{forward / (forward + reverse):.1%} lie forward. "
        f"{lost / (lost + library.assigned):.1%} of aligned fragments were lost as wrong_strand."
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
