"""What the report can say of a sample, and what a sample shows on its own."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from grayling.data.library import Library
from grayling.qc.samples import Summary

Kind = Literal["failed", "check", "note"]

LEAST_ASSIGNED = 0.5
MOST_SHARES = {"unspliced": 0.5, "rRNA": 0.2, "mitochondrial": 0.4}
LOST_KINDS = {"rRNA": "rRNA", "adapter": "adapter dimers", "no_signal": "poly-G or N", "poly_a": "poly-A"}
_NOTABLE_LOSS = 0.02


class Finding(NamedTuple):
    """A note changes no status, and is said once for the study."""

    kind: Kind
    topic: str
    seen: str
    meaning: str  # for the counts
    remedy: str

    def __str__(self) -> str:
        return " ".join(filter(None, (self.seen, self.meaning, self.remedy)))


_SHARES = {
    "unspliced": (
        "That is usual for nuclear RNA. It was taken off the counts, but those of faint genes are noisy.",
        "If the other samples have much less, adjust for the share or leave the sample out.",
    ),
    "rRNA": (
        "Depletion or poly-A selection may have failed, so the other genes have fewer fragments and lower TPM.",
        "Take the rRNA genes out before normalizing, and see that enough fragments are left.",
    ),
    "mitochondrial": (
        "That is usual for heart and muscle. Otherwise it points to damaged cells, and lowers every other TPM.",
        "Take the mitochondrial genes out before normalizing, and ask how the tissue was handled.",
    ),
}
_AGAIN = "Mend the cause, and quantify the sample again."
# A pattern in a run's warning, and then its kind, its topic, and what the warning leaves unsaid.
_WARNINGS: list[tuple[str, Kind, str, str, str]] = [
    ("^Transcripts shorter than", "note", "short transcripts", "", "Compare samples by counts, and not by TPM."),
    ("^Single reads do not tell", "note", "assumed fragment length", "", ""),
    ("^Pairs tell their own", "note", "stated fragment length", "The counts stand.", "Nothing needs doing."),
    ("^A transcriptome BAM", "note", "BAM input", "Some of it counts as transcripts.", "Give the reads instead."),
    ("on the CPU instead", "note", "GPU not used", "The counts stand.", "grayling gpu-check tests the card."),
    ("had not converged", "check", "not converged", "", "Do not rely on the isoforms that have a large bound."),
    ("wrong_strand\\.", "check", "strandedness", "Their genes are counted too low.", _AGAIN),
    ("genomic DNA", "check", "genomic DNA", "", "Do not trust faint genes in this sample."),
    ("diverge from", "check", "diverged reads", "", ""),
    ("", "check", "warning", "The counts may be off for that reason.", _AGAIN),
]
_ABOUT_ASSIGNMENT = re.compile(r"(Only \S+|None) of \S+ fragments (were|was) assigned|The input holds no reads")


def own_findings(sample: Summary) -> Iterator[Finding]:
    for warning in [*sample.library.warnings, *sample.fit.warnings]:
        if not _ABOUT_ASSIGNMENT.match(warning):
            _, kind, topic, meaning, remedy = next(row for row in _WARNINGS if re.search(row[0], warning))
            yield Finding(kind, topic, warning, meaning, remedy)
    if sample.assigned_share < LEAST_ASSIGNED:
        meaning = "The counts rest on the rest, and are skewed if the loss favors some genes."
        yield Finding("check", "few assigned", losses(sample.library), meaning, "See where the lost reads come from.")
    for sort, most in MOST_SHARES.items():
        if (share := sample.shares.get(sort) or 0) > most:
            yield Finding("check", f"much {sort}", f"{share:.0%} of the counts are {sort}.", *_SHARES[sort])


def losses(library: Library) -> str:
    """How much was assigned, in the run's own words if it warned, and what is known of the rest."""
    said = next(filter(_ABOUT_ASSIGNMENT.match, library.warnings), None)
    kinds = {
        name: library.lost.get("kinds", {}).get(kind, 0) / max(library.fragments, 1)
        for kind, name in LOST_KINDS.items()
    }
    known = ", ".join(f"{share:.0%} {name}" for name, share in kinds.items() if share >= _NOTABLE_LOSS)
    opening = said or f"{library.share_of('assigned'):.1%} of {library.fragments:,} fragments were assigned."
    return opening + f" The library holds at least {known}." * bool(known)
