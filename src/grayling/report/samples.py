"""What the report knows of each sample, and whether that looks fine."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grayling.abundance import Fit
from grayling.evidence import Library
from grayling.formats.abundance import VERSION
from grayling.formats.parquet import read_table

Status = Literal["failed", "check", "fine"]

LEAST_ASSIGNED = 0.5
LEAST_DEPTH = 0.1  # of the median sample's
MOST_SHARES = {"unspliced": 0.5, "rRNA": 0.2, "mitochondrial": 0.4}
_SHARE_CAUSES = {
    "unspliced": "That is usual for nuclear RNA; otherwise suspect genomic DNA.",
    "rRNA": "Depletion or poly-A selection may have failed.",
    "mitochondrial": "That is usual for heart and muscle; otherwise suspect damaged cells.",
}


@dataclass(frozen=True)
class Summary:
    name: str
    columns: dict[str, str]  # the sample sheet's further ones
    library: Library
    fit: Fit
    shares: dict[str, float | None]
    unit: Literal["gene", "transcript"]
    counts: NDArray[np.float32]  # of each `unit`

    @property
    def assigned_share(self) -> float:
        return self.library.share_of("assigned")

    @property
    def forward_share(self) -> float | None:
        forward, reverse = (self.library.orientations.get(strand, 0) for strand in ("forward", "reverse"))
        return forward / (forward + reverse) if forward + reverse else None

    @property
    def mean_length(self) -> float:
        return float(np.arange(len(self.library.fragment_lengths)) @ self.library.fragment_lengths)

    @property
    def reference(self) -> tuple[str, str, int]:
        """The same for samples whose counts can be compared."""
        return self.library.reference.get("sequence_hash", ""), self.unit, len(self.counts)


class Verdict(NamedTuple):
    status: Status
    findings: list[str]


def load_sample(name: str, folder: Path, columns: dict[str, str]) -> Summary:
    """Only counts and metadata are read, which is what keeps hundreds of samples quick."""
    table, metadata = read_table(folder / "abundance.parquet", "abundance", VERSION, ["count"])
    unit: Literal["gene", "transcript"] = "gene" if (folder / "genes.parquet").exists() else "transcript"
    if unit == "gene":
        table, _ = read_table(folder / "genes.parquet", "genes", VERSION, ["count"])
    library, fit = Library(**metadata["library"]), Fit(**metadata["fit"])
    return Summary(name, columns, library, fit, metadata["shares"], unit, table["count"].to_numpy().astype(np.float32))


def judge(samples: Sequence[Summary]) -> list[Verdict]:
    """A sample's own warnings, then what stands out against fixed bounds or against the other samples."""
    working = [sample for sample in samples if sample.library.assigned] or samples
    depth = median(sample.library.assigned for sample in working)
    strandedness, agreeing = Counter(sample.library.strandedness for sample in working).most_common(1)[0]
    reference = usual_reference(samples)

    verdicts = []
    for sample in samples:
        library = sample.library
        findings = [*library.warnings, *sample.fit.warnings]
        if not library.assigned:
            verdicts.append(Verdict("failed", findings or ["No fragment was assigned."]))
            continue
        if sample.assigned_share < LEAST_ASSIGNED and not any("assigned" in warning for warning in library.warnings):
            findings.append(f"Only {sample.assigned_share:.0%} of the fragments were assigned.")
        if library.assigned < LEAST_DEPTH * depth:
            findings.append(f"{library.assigned:,} fragments were assigned, against {depth:,.0f} in the median sample.")
        for sort, most in MOST_SHARES.items():
            if (share := sample.shares.get(sort) or 0) > most:
                findings.append(f"{share:.0%} of the counts are {sort}. {_SHARE_CAUSES[sort]}")
        if library.strandedness != strandedness and 2 * agreeing > len(working):
            findings.append(f"Its strandedness is {library.strandedness}, but that of most samples is {strandedness}.")
        if sample.reference != reference:
            findings.append("It was quantified against another reference than the other samples.")
        verdicts.append(Verdict("check" if findings else "fine", findings))
    return verdicts


def usual_reference(samples: Sequence[Summary]) -> tuple[str, str, int]:
    return Counter(sample.reference for sample in samples).most_common(1)[0][0]
