"""What was learned about a library, in words, where it is not as most libraries are."""

from collections.abc import Iterator

from grayling.data.library import Learned
from grayling.place.adapters import is_illuminas
from grayling.place.facing import MIXED
from grayling.place.rules import DIVERGED

_FACINGS = {"outward": "mates face outward", "same_way": "mates face the same way", MIXED: "mates face in mixed ways"}
_NOTABLE_DNA, _NOTABLE_OVERHANG = 0.01, 0.25


def library_notes(learned: Learned) -> Iterator[str]:
    if (coverage := learned.coverage or "").endswith("tags"):
        yield f"the reads are {coverage}, so effective lengths hardly depend on length"
    elif coverage.endswith("biased"):
        yield f"coverage is {coverage}, as from degraded RNA, and effective lengths follow it"
    if (learned.overhang or 0) >= _NOTABLE_OVERHANG:
        yield "fragments overhang the transcripts, as in operons and assemblies, and effective lengths follow that"
    if (learned.dna or 0) >= _NOTABLE_DNA:
        yield f"genomic DNA {learned.dna:.1%}"
    if learned.mates in _FACINGS:
        yield _FACINGS[learned.mates]
    if (adapter := learned.adapter) and not is_illuminas(adapter):
        yield f"adapter {adapter}"
    if (divergence := learned.divergence or 0) >= DIVERGED:
        yield f"reads diverge from the reference at {divergence:.1%} of bases"
