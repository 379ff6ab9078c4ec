"""GTF and GFF3 annotation, told apart by content."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from sys import intern
from typing import NamedTuple
from urllib.parse import unquote

from grayling.errors import GraylingError
from grayling.formats.text import read_lines

_BIOTYPE_KEYS = ("transcript_biotype", "transcript_type", "biotype", "gene_biotype", "gene_type")
_GFF3_ATTRIBUTES = re.compile(r'[^\s=;"]+\s*=')
_GFF3_PREFIX = re.compile(r"^(?:transcript:|gene:|rna-|gene-)")  # Ensembl's and NCBI's
_UNUSED_TYPES = {"start_codon", "stop_codon", "utr", "five_prime_utr", "three_prime_utr", "intron", "selenocysteine"}


@dataclass(slots=True)
class Isoform:
    """A transcript at one locus. A name may have several, as on chromosomes X and Y."""

    name: str
    gene: str
    biotype: str
    chromosome: str
    reverse: bool
    identifier: str = ""  # GFF3's ID, by which some tools name the sequence
    bounds: "array[int]" = field(default_factory=lambda: array("q"))  # start and end of each exon line
    coding_only: bool = True  # `bounds` holds CDS lines until an exon line comes: bacterial files have no others

    def add(self, kind: str, start: int, end: int) -> None:
        if kind == "exon" and self.coding_only:
            self.coding_only = False
            del self.bounds[:]
        if kind == "exon" or self.coding_only:
            self.bounds.extend((start, end))

    def exons(self) -> list[tuple[int, int]]:
        """0-based and half-open, in chromosome order, with those that touch or overlap joined."""
        joined: list[tuple[int, int]] = []
        for start, end in sorted(zip(self.bounds[::2], self.bounds[1::2], strict=True)):
            if joined and start <= joined[-1][1]:
                joined[-1] = joined[-1][0], max(end, joined[-1][1])
            else:
                joined.append((start, end))
        return joined


class _Feature(NamedTuple):
    line: int
    kind: str
    chromosome: str
    start: int
    end: int
    reverse: bool
    attributes: str


def read_annotation(path: Path) -> list[Isoform]:
    """The transcripts, in the order of their first lines."""
    features = _features(path)
    first = next((feature for feature in features if feature.attributes not in ("", ".")), None)
    if first is None:
        raise GraylingError(f"{path} holds no features. A GTF or GFF3 file with exons is needed.")
    parse = _gff3_isoforms if _GFF3_ATTRIBUTES.match(first.attributes) else _gtf_isoforms
    isoforms = parse(path, chain([first], features))
    if not isoforms:
        raise GraylingError(f"{path} describes no transcripts: it has no exon lines.")
    for isoform in isoforms:
        if not (isoform.name + isoform.gene).isprintable():
            raise GraylingError(
                f"{path}: the transcript {isoform.name[:50]!r} or its gene {isoform.gene[:50]!r} has an unprintable "
                "character in its name."
            )
    return isoforms


def write_gtf(path: Path, isoforms: Iterable[Isoform]) -> None:
    with path.open("w") as file:
        for isoform in isoforms:
            exons = isoform.exons()
            rest = (
                f'.\t{"-" if isoform.reverse else "+"}\t.\tgene_id "{isoform.gene}"; transcript_id "{isoform.name}"; '
                f'transcript_biotype "{isoform.biotype}";\n'
            )
            file.write(f"{isoform.chromosome}\tgrayling\ttranscript\t{exons[0][0] + 1}\t{exons[-1][1]}\t{rest}")
            file.writelines(f"{isoform.chromosome}\tgrayling\texon\t{start + 1}\t{end}\t{rest}" for start, end in exons)


def _features(path: Path) -> Iterator[_Feature]:
    for number, line in enumerate(read_lines(path), 1):
        fields = line.split("\t", 8)
        if len(fields) < 9 or not fields[0] or fields[0][0] == "#":
            if line.startswith("##FASTA"):
                return
            if not line.strip() or line.lstrip().startswith(("#", "track ", "browser ")):
                continue
            raise GraylingError(
                f"{path}, line {number:,} is not GTF or GFF3, which have 9 columns separated by tabs: "
                f"{line.strip()[:60]!r}."
            )
        kind = fields[2].strip().lower()
        if kind in _UNUSED_TYPES:
            continue
        try:
            start, end = int(fields[3]), int(fields[4])
        except ValueError:
            start = end = 0
        if not 0 < start <= end < 2**62:
            raise GraylingError(
                f"{path}, line {number:,}: start {fields[3][:30]!r} and end {fields[4][:30]!r} must be whole numbers, "
                "counted from 1, with the start first."
            )
        strand = fields[6].strip()
        if strand not in ("+", "-", ".", "?"):
            raise GraylingError(f"{path}, line {number:,}: the strand {strand[:30]!r} must be '+', '-' or '.'.")
        yield _Feature(number, kind, intern(fields[0].strip()), start - 1, end, strand == "-", fields[8].strip())


def _gtf_pattern(key: str) -> re.Pattern[str]:
    # The look behind follows the key so that the search can skip ahead to a literal.
    return re.compile(rf'{key}(?<![^\s;]{key})\s+(?:"([^"]*)"|([^\s;"]+)(?=\s*(?:;|$)))')


_GTF_VALUES = {key: _gtf_pattern(key) for key in ("transcript_id", "gene_id", *_BIOTYPE_KEYS)}


def _gtf_value(attributes: str, key: str) -> str:
    match = _GTF_VALUES[key].search(attributes)
    return (match[1] or match[2] or "").strip() if match else ""


def _gtf_isoforms(path: Path, features: Iterable[_Feature]) -> list[Isoform]:
    isoforms: dict[tuple[str, str, bool], Isoform] = {}
    for line, kind, chromosome, start, end, reverse, attributes in features:
        if kind not in ("exon", "cds", "transcript"):
            continue
        name = _gtf_value(attributes, "transcript_id")
        if not name:
            if kind == "exon":
                raise GraylingError(f"{path}, line {line:,}: this exon has no transcript_id: {attributes[:100]!r}.")
            continue
        isoform = isoforms.get((name, chromosome, reverse))
        if isoform is None:
            biotype = next(filter(None, (_gtf_value(attributes, key) for key in _BIOTYPE_KEYS)), "")
            gene = _gtf_value(attributes, "gene_id")
            isoform = isoforms[name, chromosome, reverse] = Isoform(name, gene, intern(biotype), chromosome, reverse)
        elif not isoform.gene:
            isoform.gene = _gtf_value(attributes, "gene_id")
        if kind != "transcript":
            isoform.add(kind, start, end)
    for isoform in isoforms.values():
        isoform.gene = isoform.gene or isoform.name
    return list(isoforms.values())


class _Parent(NamedTuple):
    """What a GFF3 feature with an ID says, should it turn out to be a transcript or a gene."""

    transcript: str
    gene: str
    biotype: str
    parent: str


def _gff3_value(attributes: str, key: str) -> str:
    match = _GFF3_VALUES[key].search(attributes)
    return match[1].strip() if match else ""


_GFF3_VALUES = {
    key: re.compile(rf"{key}(?<![^\s;]{key})=([^;]*)")
    for key in ("ID", "Parent", "transcript_id", "gene_id", "geneID", *_BIOTYPE_KEYS)
}


def _gff3_isoforms(path: Path, features: Iterable[_Feature]) -> list[Isoform]:
    isoforms: dict[tuple[str, str, bool], Isoform] = {}
    parents: dict[str, _Parent] = {}
    for line, kind, chromosome, start, end, reverse, attributes in features:
        parent = _gff3_value(attributes, "Parent")
        if kind in ("exon", "cds"):
            if kind == "exon" and not parent:
                raise GraylingError(f"{path}, line {line:,}: this exon has no Parent: {attributes[:100]!r}.")
            for identifier in filter(None, map(str.strip, parent.split(","))):
                key = identifier, chromosome, reverse
                if key not in isoforms:
                    isoforms[key] = Isoform("", "", "", chromosome, reverse, identifier)
                isoforms[key].add(kind, start, end)
        elif identifier := _gff3_value(attributes, "ID"):
            biotype = next(filter(None, (_gff3_value(attributes, key) for key in _BIOTYPE_KEYS)), kind)
            gene = _gff3_value(attributes, "gene_id") or _gff3_value(attributes, "geneID")
            transcript = _gff3_value(attributes, "transcript_id")
            parents[identifier] = _Parent(transcript, gene, intern(biotype), parent.split(",")[0])
            if kind in ("mrna", "transcript"):
                isoforms.setdefault(
                    (identifier, chromosome, reverse), Isoform("", "", "", chromosome, reverse, identifier)
                )

    unknown = _Parent("", "", "", "")
    for isoform in isoforms.values():
        own = parents.get(isoform.identifier, unknown)
        gene = own.gene or parents.get(own.parent, unknown).gene
        isoform.name = unquote(own.transcript or _GFF3_PREFIX.sub("", isoform.identifier) or isoform.identifier)
        isoform.gene = unquote(gene or _GFF3_PREFIX.sub("", own.parent)) or isoform.name
        isoform.biotype, isoform.identifier = own.biotype, unquote(isoform.identifier)
    return list(isoforms.values())
