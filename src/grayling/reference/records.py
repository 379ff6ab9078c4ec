"""What the index is built from."""

from dataclasses import dataclass, field
from typing import NamedTuple

from grayling.reference.annotation import Isoform


class Transcript(NamedTuple):
    name: str
    gene: str | None
    category: str | None  # "rRNA" or "mitochondrial"
    sequence: bytes  # as given, in either case and with IUPAC codes, but T for U; never empty


class GeneSpan(NamedTuple):
    """A gene's unspliced RNA: an interval of a chromosome, 0-based and half-open."""

    gene: str
    chromosome: str
    start: int
    end: int
    reverse: bool
    category: str | None


@dataclass(frozen=True)
class Reference:
    transcripts: list[Transcript]
    chromosomes: dict[str, bytes] = field(default_factory=dict)
    spans: list[GeneSpan] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    isoforms: dict[str, Isoform] = field(default_factory=dict)  # where transcripts lie on the chromosomes, by name
    copies: set[str] = field(default_factory=set)  # transcripts that only repeat others, and are to get no reads
    symbols: dict[str, str] = field(default_factory=dict)  # by gene, where known
    biotypes: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, int] = field(default_factory=dict)  # the annotation's rows that no transcript has, by kind
    origins: dict[str | None, str] = field(default_factory=dict)  # by gene, its genome's label, if there are several
