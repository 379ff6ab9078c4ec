"""What alignment found out about a sample. It holds nothing that depends on threads, paths or the clock."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypedDict

from grayling.options import EvidenceLevel, Strandedness

Coverage = Literal["even", "3' biased", "5' biased", "3' tags", "5' tags", "unknown"]

# A lost sequence with fewer copies, or a smaller share, is no artifact or contaminant but one of the donor's reads.
_FEWEST_COPIES, _LEAST_SHARE = 10, 0.001


@dataclass(frozen=True)
class Learned:
    """As docs/reference/outputs.md lists it. None is for what the reads or the index cannot tell."""

    dna: float | None = None
    piles: float | None = None
    coverage: Coverage | None = None
    three_prime_share: float | None = None
    overhang: float | None = None
    lumpiness: float | None = None
    strand_leak: float | None = None
    duplication: float | None = None
    adapter: str | None = None
    mates: str | None = None
    divergence: float | None = None

    def stated(self) -> dict[str, Any]:
        """For users' files. The traits of the reads are always there, if only as null."""
        traits = "adapter", "mates", "divergence"
        return {name: value for name, value in vars(self).items() if value is not None or name in traits}


class Lost(TypedDict, total=False):
    """Where the fragments that count for no gene come from."""

    kinds: dict[str, int]
    sequences: list[dict[str, Any]]
    loci: list[dict[str, Any]]


@dataclass(frozen=True)
class Library:
    level: EvidenceLevel
    paired: bool
    strandedness: Strandedness  # as stated, or else as detected
    # Every fragment has one outcome: assigned, too_short, no_seed, repetitive, low_score, genome, wrong_strand;
    # and with UMIs duplicate, for each copy of a placed molecule but one.
    outcomes: dict[str, int]
    # Fragments whose first mate aligns only in the transcript's sense (forward) or only against it (reverse).
    orientations: dict[str, int]
    fragment_lengths: list[float]  # probabilities, from length 0
    lone_mates: int = 0  # assigned pairs of which one mate aligned
    # The learned terms as named curves, for example "position", "gc" and "error_rate"; an absent bias has none.
    model: dict[str, list[float]] = field(default_factory=dict)
    learned: Learned = Learned()
    lost: Lost = field(default_factory=Lost)
    reference: dict[str, str] = field(default_factory=dict)  # sequence_hash and name_hash: SHA-256 over transcripts
    options: dict[str, Any] = field(default_factory=dict)
    device: str = "cpu"
    warnings: list[str] = field(default_factory=list)

    @property
    def fragments(self) -> int:
        return sum(self.outcomes.values())

    @property
    def assigned(self) -> int:
        return self.outcomes["assigned"]

    def share_of(self, outcome: str) -> float:
        """Of all fragments, with the duplicates shared out among the outcomes that their molecules can have."""
        placed = ("assigned", "genome", "wrong_strand")
        copies = self.outcomes.get("duplicate", 0) / max(sum(self.outcomes.get(name, 0) for name in placed), 1)
        return self.outcomes.get(outcome, 0) * (1 + copies * (outcome in placed)) / max(self.fragments, 1)

    def publishable(self) -> "Library":
        """Without the bases of lost reads that are not overrepresented, since those can show the donor's variants."""
        if "sequences" not in self.lost:
            return self
        least = max(_FEWEST_COPIES, _LEAST_SHARE * self.fragments)
        common = [row for row in self.lost["sequences"] if row["fragments"] >= least]
        return replace(self, lost=self.lost | {"sequences": common})
