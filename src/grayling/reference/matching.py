"""The annotation's isoform for each transcript of a FASTA file."""

from collections.abc import Sequence
from pathlib import Path

from grayling.errors import GraylingError
from grayling.formats.annotation import Isoform
from grayling.reference.genome import first_loci
from grayling.reference.names import Kind, match_names
from grayling.reference.sequences import GENOME_ADVICE
from grayling.reference.tx2gene import no_common_identifier


def match_isoforms(
    names: Sequence[str], isoforms: Sequence[Isoform], kinds: dict[str, Kind], gtf: Path, fasta: Path
) -> dict[str, Isoform]:
    """By the isoforms' names, and then by each of their aliases in turn."""
    known = first_loci(isoforms, kinds)
    matched = {name: known[listed] for name, listed in match_names(names, known).items()}
    for rank in range(max(len(isoform.aliases) for isoform in isoforms)):
        if len(matched) < len(names):
            known = _by_alias(isoforms, rank)
            matched = {name: known[listed] for name, listed in match_names(names, known).items()} | matched
    if matched:
        return matched
    if names[0] in kinds:
        raise GraylingError(f"{fasta} holds {names[0]}, which is a chromosome in {gtf}. {GENOME_ADVICE}")
    raise no_common_identifier(gtf, isoforms[0].name, names[0])


def _by_alias(isoforms: Sequence[Isoform], rank: int) -> dict[str, Isoform]:
    """Without the aliases that several genes have."""
    known: dict[str, Isoform] = {}
    shared = {""}
    for isoform in isoforms:
        for alias in isoform.aliases[rank : rank + 1]:
            if known.setdefault(alias, isoform).gene != isoform.gene:
                shared.add(alias)
    return {alias: isoform for alias, isoform in known.items() if alias not in shared}
