"""The FASTA files of a reference, read within the limits of the index."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from grayling.errors import GraylingError
from grayling.io.cells import as_text
from grayling.reference.annotation import Isoform
from grayling.reference.fasta import MAX_SEQUENCE_LENGTH, Record, SequenceTooLongError, read_fasta
from grayling.reference.names import (
    Kind,
    header_category,
    header_chromosome,
    header_gene,
    header_labels,
    kind_of,
    short_name,
)
from grayling.reference.records import Transcript

MAX_TARGETS = 16_000_000  # transcripts and gene spans; the genome may have as many sequences again
MAX_BASES = 32_000_000_000
MAX_TRANSCRIPT_LENGTH = 1_000_000

_CHROMOSOME = re.compile(r"chr(\d+|[XYZW]|[IVX]+)", re.I)
GENOME_ADVICE = (
    "Is this a genome? Give a genome with --genome (reference.genome in the config), and transcripts or a GTF with it."
)


class SequenceReader:
    """Reads one file after another. Limits and the uniqueness of transcript names hold across them."""

    def __init__(self, paths: Iterable[Path]) -> None:
        # What the transcripts' headers tell.
        self.symbols: dict[str, str] = {}  # by gene
        self.biotypes: dict[str, str] = {}
        self.on_alternates: list[str] = []
        self._bases = 0
        self._origins: dict[str, Path] = {}
        # Line breaks and headers are a few percent of a large FASTA file, so this spares reading one that cannot fit.
        for path in paths:
            if path.is_file() and path.stat().st_size > 1.1 * MAX_BASES:
                raise _too_many_bases(path)

    def transcripts(self, path: Path) -> list[Transcript]:
        transcripts = []
        records = self._records(path, MAX_TRANSCRIPT_LENGTH, len(self._origins))
        try:
            for number, (header, description, sequence) in enumerate(records, 1):
                if len(sequence) > 100_000 and _CHROMOSOME.fullmatch(header):
                    raise GraylingError(f"{path} holds {header}, of {len(sequence):,} bases. {GENOME_ADVICE}")
                name = short_name(header)
                self._claim(name, path, f"record {number:,}")
                gene, category = header_gene(header, description), header_category(header, description)
                if gene:
                    check_name(gene, path, "the gene")
                    for labels, label in zip(
                        (self.symbols, self.biotypes), header_labels(header, description), strict=True
                    ):
                        if label:
                            labels[gene] = label
                    if kind_of(header_chromosome(description)) == Kind.ALTERNATE:
                        self.on_alternates.append(name)
                transcripts.append(Transcript(name, gene, category, sequence))
        except SequenceTooLongError as error:
            raise GraylingError(f"{error} No transcript is that long. {GENOME_ADVICE}") from None
        return transcripts

    def chromosomes(self, path: Path) -> tuple[dict[str, bytes], dict[str, Kind]]:
        """The sequences and their kinds."""
        chromosomes: dict[str, bytes] = {}
        kinds: dict[str, Kind] = {}
        for number, (name, description, sequence) in enumerate(self._records(path, MAX_SEQUENCE_LENGTH, 0), 1):
            if name in chromosomes:
                raise GraylingError(f"{path}, record {number:,} repeats the name {name}. Remove or rename one.")
            chromosomes[name], kinds[name] = sequence, kind_of(name, description)
        if set(kinds.values()) == {Kind.ALTERNATE}:  # with no primary assembly beside them, they repeat nothing
            kinds = dict.fromkeys(kinds, Kind.OTHER)
        return chromosomes, kinds

    def admit(self, isoforms: Iterable[Isoform], path: Path) -> None:
        """Count in transcripts before they are cut from the genome."""
        for isoform in isoforms:
            self._claim(isoform.name, path, "a transcript")
            check_name(isoform.gene, path, "the gene")
            self._count(sum(sum(piece.bounds[1::2]) - sum(piece.bounds[::2]) for piece in isoform.pieces()), path)

    def _records(self, path: Path, max_length: int, earlier: int) -> Iterator[Record]:
        room = MAX_BASES - self._bases

        def share_of_limit(records: int, bases: int) -> float:
            check_count(earlier + records, path)
            if bases > room:
                raise _too_many_bases(path)
            return max(records / MAX_TARGETS, bases / MAX_BASES)

        for number, record in enumerate(read_fasta(path, max_length, share_of_limit), 1):
            if not record.sequence:
                raise GraylingError(
                    f"{path}, record {number:,} ({record.name}) has no sequence. Remove it, unless the file was cut."
                )
            self._count(len(record.sequence), path)
            yield record

    def _count(self, bases: int, path: Path) -> None:
        self._bases += bases
        if self._bases > MAX_BASES:
            raise _too_many_bases(path)

    def _claim(self, name: str, path: Path, place: str) -> None:
        check_name(name, path, "the transcript")
        if name in self._origins:
            earlier = "an earlier record" if self._origins[name] == path else self._origins[name]
            raise GraylingError(
                f"{path}, {place} repeats the name {name}, which {earlier} has too. Names end at the first space, "
                "and must be unique. Remove or rename one."
            )
        self._origins[name] = path
        check_count(len(self._origins), path)


def check_count(count: int, path: Path) -> None:
    if count > MAX_TARGETS:
        raise GraylingError(f"{path} takes the reference past the limit of {MAX_TARGETS:,} sequences and gene spans.")


def check_name(name: str, path: Path, what: str) -> None:
    """Names are cells of quant.sf and of the matrices."""
    if '"' in name or as_text(name) != name:
        raise GraylingError(
            f"{path} has {what} {name[:50]!r}. A name may not start with =, +, - or @, which a spreadsheet runs as a "
            "formula, or hold a double quote, which makes readers of tables merge rows. Rename it."
        )


def _too_many_bases(path: Path) -> GraylingError:
    return GraylingError(f"{path} takes the reference past the limit of {MAX_BASES:,} bases.")
