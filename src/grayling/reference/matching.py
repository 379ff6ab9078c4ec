"""The annotation's isoform for each transcript of a FASTA file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from grayling.errors import GraylingError
from grayling.reference.annotation import Annotation, Isoform
from grayling.reference.genome import first_loci
from grayling.reference.names import Kind, match_names
from grayling.reference.sequences import GENOME_ADVICE
from grayling.reference.tx2gene import no_common_identifier


def match_annotations(
    names: Sequence[str], annotations: Mapping[Path, Annotation], kinds: dict[str, Kind], fasta: Path, can_cut: bool
) -> dict[Path, dict[str, Isoform]]:
    """For each annotation that has some of `names`. With `can_cut`, a genome can give the others' transcripts."""
    matches = {gtf: _match_isoforms(names, each.isoforms, kinds) for gtf, each in annotations.items()}
    for gtf, matched in matches.items():
        if not matched and not (can_cut and any(matches.values())):
            if names[0] in kinds:
                raise GraylingError(f"{fasta} holds {names[0]}, which is a chromosome in {gtf}. {GENOME_ADVICE}")
            raise no_common_identifier(gtf, annotations[gtf].isoforms[0].name, names[0])
    return {gtf: matched for gtf, matched in matches.items() if matched}


def _match_isoforms(names: Sequence[str], isoforms: Sequence[Isoform], kinds: dict[str, Kind]) -> dict[str, Isoform]:
    """By the isoforms' names, and then by each of their aliases in turn."""
    known = first_loci(isoforms, kinds)
    matched = {name: known[listed] for name, listed in match_names(names, known).items()}
    for rank in range(max(len(isoform.aliases) for isoform in isoforms)):
        if len(matched) < len(names):
            known = _by_alias(isoforms, rank)
            matched = {name: known[listed] for name, listed in match_names(names, known).items()} | matched
    return matched


def _by_alias(isoforms: Sequence[Isoform], rank: int) -> dict[str, Isoform]:
    """Without the aliases that several genes have."""
    known: dict[str, Isoform] = {}
    shared = {""}
    for isoform in isoforms:
        for alias in isoform.aliases[rank : rank + 1]:
            if known.setdefault(alias, isoform).gene != isoform.gene:
                shared.add(alias)
    return {alias: isoform for alias, isoform in known.items() if alias not in shared}
