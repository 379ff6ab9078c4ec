"""What the place step may do at each level of evidence."""

from dataclasses import dataclass
from enum import IntEnum

from grayling.options import Level


class GenomeUse(IntEnum):
    IGNORED = 0
    DECOY = 1
    SOURCE = 2  # a decoy, and the source of unspliced RNA and DNA


@dataclass(frozen=True)
class Rules:
    """The kernels' `Rules`."""

    whole_reads: bool
    genome_use: GenomeUse
    margin: int  # in bits; a high-quality mismatch costs 11
    # The share of a perfect score that each needs. A lone mate needs most, since its partner speaks against it.
    pair_percent: int = 65
    single_percent: int = 55
    lone_mate_percent: int = 85
    least_overlap: int = 20


RULES: dict[Level, Rules] = {
    "pseudo": Rules(whole_reads=False, genome_use=GenomeUse.DECOY, margin=0),
    "rsem": Rules(whole_reads=True, genome_use=GenomeUse.IGNORED, margin=24),
    "full": Rules(whole_reads=False, genome_use=GenomeUse.SOURCE, margin=24),
}
