"""The samples whose counts are of no use. They stay out of all that the others are judged by."""

from collections.abc import Sequence
from statistics import median

from grayling.data.library import Library
from grayling.qc.findings import Finding, losses

FEWEST_ASSIGNED = 100
LEAST_SHARE = 0.1
LEAST_DEPTH = 0.02  # of the median sample's
_LEAST_OF_USUAL_SHARE = 0.2
_FOREIGN = 0.04  # divergence, beyond the study's; strains of one species seldom reach half of it

_EMPTY = "Its counts are noise.", "Leave it out. See whether the file is whole, or sequence the library again."
_NO_COUNTS = "It has no counts to compare."
_NO_RESULT = (
    "It has no counts, so the study has no matrices yet.",
    "Mend the cause, or take the sample out of the sheet, and run again.",
)
_FOREIGN_READS = (
    "Its counts come from the few genes that align, and compare with no other sample's.",
    "Leave it out. To learn what it is, search a database for its commonest lost sequences.",
)


def not_quantified(error: str) -> Finding:
    return Finding("failed", "not quantified", error, *_NO_RESULT)


def failures(libraries: Sequence[Library]) -> list[Finding | None]:
    sound = [each for each in libraries if each.assigned >= FEWEST_ASSIGNED and _share(each) >= LEAST_SHARE]
    depth, share, divergence = (
        median([*map(measure, sound)] or [0]) for measure in (lambda each: each.assigned, _share, _divergence)
    )

    def failure(library: Library) -> Finding | None:
        if library.fragments >= FEWEST_ASSIGNED and _share(library) < max(LEAST_SHARE, _LEAST_OF_USUAL_SHARE * share):
            usual = f" The median sample has {share:.0%} assigned." * bool(sound)
            return Finding("failed", "does not fit the reference", losses(library) + usual, *_FOREIGN_READS)
        if library.assigned < max(FEWEST_ASSIGNED, LEAST_DEPTH * depth):
            seen = (
                f"{library.assigned:,} fragments were assigned"
                + f", against {depth:,.0f} in the median sample" * bool(sound)
            )
            return Finding("failed", "nearly empty", f"{seen}.", *_EMPTY)
        if _divergence(library) >= divergence + _FOREIGN:
            seen = (
                f"Its reads differ from the reference at {_divergence(library):.0%} of their bases, "
                "as another species' do."
            )
            return Finding("failed", "another species", seen, *_FOREIGN_READS)
        return None

    return [
        finding._replace(meaning=_NO_COUNTS) if (finding := failure(each)) and not each.assigned else finding
        for each in libraries
    ]


def _share(library: Library) -> float:
    return library.share_of("assigned")


def _divergence(library: Library) -> float:
    return library.learned.divergence or 0
