"""Between a BAM header and the index."""

import re
from pathlib import Path

from grayling.bam.file import Header
from grayling.data.index import Index
from grayling.errors import GraylingError
from grayling.reference.names import match_names, short_name, some

REGROUP = "Use the aligner's own output, or bring each read's records together with `samtools collate`."

_CHROMOSOME_NAME = re.compile(r"chr_?([\dIVX]+[LR]?|[YZWM]|MT)", re.IGNORECASE)
_CHROMOSOME_LENGTH = 100_000  # hardly a transcript is as long


def match_header(path: Path, header: Header, index: Index) -> tuple[list[int], list[str]]:
    """The index's number for each of the header's sequences, and warnings."""
    if not header.references:
        raise GraylingError(f"{path} names no reference sequences. If its reads are unaligned, use `samtools fastq`.")

    lengths = _transcript_lengths(index)
    names = list(map(short_name, header.references))
    matched = match_names(names, lengths)
    advice = "Align to the transcripts that the index was built from."
    if unknown := [name for name in names if name not in matched]:
        sizes = dict(zip(names, header.lengths, strict=True))
        if _is_genome({name: sizes[name] for name in unknown}, index):
            raise GraylingError(
                f"{path} is aligned to what looks like a genome ({some(unknown)}), but --bam needs transcripts.\n"
                "Give the reads with -1 and -2 instead; `samtools collate -O` and `samtools fastq` recover them. "
                "Or run STAR with --quantMode TranscriptomeSAM."
            )
        raise GraylingError(
            f"{path} is aligned to another reference: {len(unknown):,} of its {len(names):,} sequences "
            f"({some(unknown)}) are not transcripts of the index ({some(list(lengths))}).\n{advice}"
        )
    for name, length in zip(names, header.lengths, strict=True):
        if length != lengths[matched[name]]:
            raise GraylingError(
                f"{path} is aligned to another reference: {name} has {length:,} bases there, but "
                f"{lengths[matched[name]]:,} in the index.\n{advice}"
            )
    first_line = header.text.partition("\n")[0].split("\t")
    if first_line[0] == "@HD" and "SO:coordinate" in first_line:  # last, since regrouping mends nothing else
        raise GraylingError(f"{path} is sorted by position, which scatters the alignments of a read.\n{REGROUP}")

    numbers = {name: number for number, name in enumerate(lengths)}
    present = set(matched.values())
    absent = [name for name in lengths if name not in present]
    warning = f"{len(absent):,} transcripts of the index are not in {path.name}, so they get no reads ({some(absent)})."
    return [numbers[matched[name]] for name in names], [warning] if absent else []


def _is_genome(lengths: dict[str, int], index: Index) -> bool:
    """By the sequences that are not transcripts of the index."""
    if not lengths.keys().isdisjoint(index.chromosomes) or any(map(_CHROMOSOME_NAME.fullmatch, lengths)):
        return True
    return 2 * sum(size for size in lengths.values() if size >= _CHROMOSOME_LENGTH) > sum(lengths.values())


def _transcript_lengths(index: Index) -> dict[str, int]:
    return dict(zip(index.names, index.tables.lengths[: index.tables.transcript_count].tolist(), strict=False))
