"""Each option, declared once. Its flag, its keyword, its config key and its rule's argument all follow from here.

Snakemake's own environment imports this, so it needs only the standard library.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeVar, get_args

from grayling.errors import GraylingError

AnyPath = str | os.PathLike[str]
AnyPaths = AnyPath | Sequence[AnyPath] | None
BamIndex = Literal["auto", "bai", "csi"]
Device = Literal["auto", "cpu", "gpu"]
Estimator = Literal["em", "vb", "neural"]
EvidenceLevel = Literal["pseudo", "rsem", "full"]
Strandedness = Literal["unstranded", "forward", "reverse"]
Value = TypeVar("Value")

MAX_FRAGMENT = 1000
DEFAULT_FRAGMENT_MEAN = 200.0
DEFAULT_FRAGMENT_SD = 80.0
MAX_UMI_BASES = 32
UMI_IN_NAME = "name"
ON_GENOME = "genome_bam", "junctions", "chimeras", "coverage"
NEED_READS = *ON_GENOME, "write_bam", "write_unassigned", "umi"

_EXCLUSIONS = [
    ("tx2gene", "gtf", "with which it could disagree on the genes. Give one, not both"),
    ("gibbs", "bootstraps", "which writes the same file of replicates. Choose one of them"),
    ("umi", "write_bam", "whose file is written before any copy is known as one"),
    *((name, "bam", "which takes the place of the reads") for name in ("first", "second", "interleaved")),
    *((name, "bam", "since it and its like need the reads. Give them with -1 and -2") for name in NEED_READS),
]


def paths_in(given: AnyPaths) -> list[Path]:
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given or ()) if path]


def option(default: Value, help: str, **limits: float) -> Value:
    """The limits are `ge` or `gt`, and `le`."""
    return field(default=default, metadata={"help": help, "limits": limits})


class Option(NamedTuple):
    name: str
    kind: type  # bool, int, float, str or Path
    choices: tuple[str, ...]
    several: bool  # whether it takes a list of files too
    default: Any
    help: str
    limits: dict[str, float]

    @property
    def flag(self) -> str:
        """A switch that is on by default has a flag that turns it off."""
        return f"--{'no-' * (self.default is True)}{self.name.replace('_', '-')}"

    def unmet(self, value: Any) -> str | None:
        """What the value must be, if it is not."""
        if self.choices:
            return None if value in self.choices else f"one of {', '.join(self.choices)}"
        least, above, most = (self.limits.get(key) for key in ("ge", "gt", "le"))
        if above is not None and not above < value <= self.limits["le"]:
            return f"above {above:,} and at most {most:,}"
        if least is not None and not least <= value <= (value if most is None else most):
            return f"at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        return None


@dataclass(frozen=True)
class Options:
    """A group of options, which checks its own values."""

    @classmethod
    def declared(cls) -> list[Option]:
        found = []
        for each in filter(lambda each: each.metadata, fields(cls)):
            parts = get_args(each.type) or (each.type,)
            kind = Path if os.PathLike[str] in parts else parts[0]
            choices = get_args(Literal[parts]) if not isinstance(kind, type) else ()
            several = each.type == AnyPaths
            found.append(Option(each.name, str if choices else kind, choices, several, each.default, **each.metadata))
        return found

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """This group's share of `values`."""
        return cls(**{each.name: values[each.name] for each in fields(cls)})

    def __post_init__(self) -> None:
        for each in self.declared():
            value = getattr(self, each.name)
            if (value is not None or each.default is not None) and (need := each.unmet(value)):
                raise GraylingError(f"{each.name} is {value!r}, but must be {need}.")
        refuse_conflicts(vars(self))


def conflicts(given: Mapping[str, Any], spell: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Each option that does not go with the others, and why. `spell` gives a name as the user would type it."""
    if "transcripts" in given and not given["transcripts"] and not (given.get("genome") and given.get("gtf")):
        yield "transcripts", f"is missing; give it, or both {spell('genome')} and {spell('gtf')}"
    for name, other, reason in _EXCLUSIONS:
        if given.get(name) and given.get(other):
            yield name, f"excludes {spell(other)}, {reason}"
    for name in "polish", "weights":
        if given.get(name) and given.get("estimator", "neural") != "neural":
            yield name, f"belongs to the network, so it needs {spell('estimator')} neural"


def refuse_conflicts(given: Mapping[str, Any]) -> None:
    for name, problem in conflicts(given, _as_flag):
        raise GraylingError(f"{_as_flag(name)} {problem}.")


def _as_flag(name: str) -> str:
    return {"first": "-1", "second": "-2", "transcripts": "A transcript FASTA"}.get(name, f"--{name.replace('_', '-')}")


@dataclass(frozen=True, kw_only=True)
class ReferenceOptions(Options):
    genome: AnyPaths = option(None, "Genome FASTA, one for each species. Reads that fit it better are set aside.")
    gtf: AnyPaths = option(None, "GTF or GFF3, one or more. Gives genes and, with the genome, their unspliced RNA.")
    tx2gene: AnyPaths = option(None, "A table of transcript and gene, or several, in place of a GTF.")
    spike_ins: AnyPaths = option(None, "FASTA of further transcripts that the annotation does not name, or several.")

    @property
    def files(self) -> list[tuple[str, Path]]:
        """Each with its option's name."""
        return [(role, path) for role, given in vars(self).items() for path in paths_in(given)]


@dataclass(frozen=True, kw_only=True)
class IndexOptions(Options):
    k: int = option(
        29, "Seed length: the shortest exact match that is always found, and the shortest read aligned.", ge=18, le=32
    )


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    interleaved: bool = option(False, "A file of first mates alone holds both mates, one after the other.")
    umi: str | None = option(
        None,
        "Count molecules by UMI. NNNNNNXXXX: the first mate starts with the UMI (N) and bases to skip (X). "
        "+NNNNNN: the second mate does. NNNXX+NNNXX: both do. name: the UMI ends the read's name.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.umi is not None and (need := unmet_by_umi(self.umi)):
            raise GraylingError(f"umi is {self.umi!r}, but must be {need}.")


def unmet_by_umi(umi: object) -> str | None:
    """What the value of `umi` must be, if it is not."""
    if str(umi).lower() == UMI_IN_NAME:
        return None
    if not isinstance(umi, str) or not re.fullmatch(r"[NX]{0,1000}(\+[NX]{0,1000})?", umi.upper()):
        return f"{UMI_IN_NAME}, or a pattern of N and X such as NNNNNNXXXX, with a + before the second mate's"
    return None if 0 < umi.upper().count("N") <= MAX_UMI_BASES else f"a pattern with 1 to {MAX_UMI_BASES} N"


@dataclass(frozen=True, kw_only=True)
class AlignOptions(Options):
    evidence: EvidenceLevel = option(
        "full", "pseudo: kallisto's model. rsem: RSEM's. full: also gaps, clips, biases and unspliced RNA."
    )
    strandedness: Literal["auto", Strandedness] = option(
        "auto", "How the first mate lies on its transcript; dUTP libraries are reverse."
    )
    fragment_mean: float | None = option(
        None, f"Mean fragment length of single reads; else {DEFAULT_FRAGMENT_MEAN:.0f}.", gt=0, le=MAX_FRAGMENT
    )
    fragment_sd: float | None = option(
        None, f"Its standard deviation; else {DEFAULT_FRAGMENT_SD:.0f}.", gt=0, le=MAX_FRAGMENT
    )
    length_correction: bool = option(True, "Turn length correction off for 3' tags, where length gives no more reads.")
    sketch: bool = option(True, "Make no sketch of variants, even where it is given a place.")


@dataclass(frozen=True, kw_only=True)
class SketchOptions(Options):
    write_sketch: AnyPath | None = option(
        None, "Also write a sketch of the variants, by which the report finds swaps. It can identify the donor."
    )


@dataclass(frozen=True, kw_only=True)
class GenomeOptions(Options):
    """Outputs on the genome's coordinates."""

    genome_bam: AnyPath | None = option(None, "Also write the alignments to the genome, as sorted and indexed BAM.")
    junctions: AnyPath | None = option(None, "Also write the splice junctions, in the columns of STAR's SJ.out.tab.")
    chimeras: AnyPath | None = option(
        None, "Also write fragments across fusions, as STAR's Chimeric.out.junction, and put them in the genome BAM."
    )
    coverage: AnyPath | None = option(
        None, "Also write coverage per million reads, to PATH.forward.bw, .reverse.bw and .both.bw."
    )
    read_group: str | None = option(None, "The genome BAM's read group and sample; else its file's name.")
    bam_index: BamIndex = option(
        "auto", "The kind of the genome BAM's index. auto is bai, or csi for long chromosomes."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if "-" in map(str, (self.genome_bam, self.junctions, self.chimeras, self.coverage)):
            raise GraylingError("The outputs on the genome cannot go to standard output. Give a file in place of '-'.")
        if self.read_group is not None and not (self.read_group and self.read_group.isprintable()):
            raise GraylingError(f"read_group is {self.read_group!r}, but must be printable text.")

    @property
    def sample_name(self) -> str:
        return self.read_group or "".join(filter(str.isprintable, Path(self.genome_bam or "").stem))

    @property
    def tracks(self) -> list[Path]:
        return [Path(f"{self.coverage}.{strand}.bw") for strand in ("forward", "reverse", "both") if self.coverage]

    @property
    def files(self) -> list[Path]:
        """Without the BAM's index."""
        return [Path(path) for path in (self.genome_bam, self.junctions, self.chimeras) if path] + self.tracks


@dataclass(frozen=True, kw_only=True)
class EstimateOptions(Options):
    estimator: Estimator = option(
        "vb", "em: maximum likelihood. vb: a sparse prior, usually nearer the truth. neural: a network in place of EM."
    )
    polish: bool = option(False, "Let EM finish wherever the network misses EM's tolerance.")
    bootstraps: int = option(0, "Bootstrap replicates.", ge=0, le=10_000)
    gibbs: int = option(0, "Replicates from the posterior sampler, in place of bootstraps.", ge=0, le=10_000)
    seed: int = option(0, "Seed of the bootstrap. It serves the sampler too.", ge=0)
    weights: AnyPath | None = option(None, "Network weights from grayling train, in place of the shipped ones.")
    interval_weights: AnyPath | None = option(None, "The same for the intervals, from grayling train --intervals.")


@dataclass(frozen=True, kw_only=True)
class TrainOptions(Options):
    seed: int = option(0, "Seed of the simulation and the training.", ge=0)
    steps: int = option(2000, "Steps of the optimizer.", ge=1)
    intervals: bool = option(False, "Train the network of the intervals instead.")
