"""The rows of a GTF or GFF3 file, joined into one graph of features. Each row tells its own format."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from sys import intern
from typing import NamedTuple

from grayling.errors import GraylingError
from grayling.io.bounded import bounded_lines
from grayling.reference.attributes import attribute, gff3_pattern, gff3_text, gtf_pattern, gtf_text, is_gff3

# What a kind of row can be. The roles up to INTRON are parts of another feature.
EXON, CDS, LEADER, TRAILER, INTRON, RNA, GENE, OTHER, NO_OWNER, ALIGNMENT = range(10)
ROLE_BITS = 4

# Terms of the Sequence Ontology, by name or accession, and those of GTF.
_ROLES = {
    EXON: r"(\w+_)?exon|so:0000147",
    CDS: r"cds|pseudogenic_cds|initial|internal|terminal|single|so:0000316",
    LEADER: r"(five_prime|5'?)[_-]?utr|utr_?5|start_codon|so:0000204",
    TRAILER: r"(three_prime|3'?)[_-]?utr|utr_?3?|stop_codon|so:0000205",
    INTRON: r"(\w+_)?intron|so:0000188",
    RNA: r"\w*(rna|transcript|gene_segment|ribozyme)|mrna_te_gene|so:0000(234|673|655|252|253)",
    GENE: r"\w*gene|so:0000(704|336)",
    NO_OWNER: r"protein|polypeptide|operon|region|chromosome|(super)?contig|scaffold|source|so:0000104",
    ALIGNMENT: r"\w*match(_part)?",
}
_STRANDS = {"+": "+", "-": "-", ".": ".", "?": ".", "*": "."}  # R writes the last
_BAD_STRAND = "\t"  # which no cell can hold
_MOST_FELLOWS = 10
_PLACEHOLDER = re.compile(r"unknown_transcript_\d+|\.?")
_TRANSCRIPT_ID, _GENE_ID = gtf_pattern("transcript_id").search, gtf_pattern("gene_id").search
_ID, _PARENT = gff3_pattern("ID").search, gff3_pattern("Parent").search
_SEQUENCE = re.compile(r">|[A-Za-z*\-\s]*$").match


class Place(NamedTuple):
    chromosome: str
    strand: str  # "+", "-", or "." where it is unknown


@dataclass(slots=True, eq=False)
class Feature:
    identifier: str  # empty where the file gives none
    attributes: str = ""  # of its own row or, in a GTF without one, of its first part
    kind: str = ""  # empty if it has no row of its own
    role: int = OTHER
    parent: "Feature | None" = None
    # Three numbers for each of its own rows and those of its parts: place << ROLE_BITS | role, start and end.
    rows: "array[int]" = field(default_factory=lambda: array("q"))
    ranks: dict[int, int] | None = None  # by index in `rows`, if the file says that coordinates do not give the order
    fellows: "list[Feature] | None" = None  # the first parents of a CDS that has several


class Graph:
    def __init__(self, path: Path) -> None:
        self.features: list[Feature] = []  # in the order of their first mention
        self.places: list[Place] = []
        self.circular: set[str] = set()
        self.left_out: Counter[str] = Counter()  # rows that belong to no feature, by kind
        self.by_identifier: dict[str, Feature] = {}  # GFF3's features and GTF's genes
        self._path = path
        self._transcripts: dict[str, Feature] = {}  # GTF's, in the first gene that has the identifier
        self._namesakes: dict[tuple[str, str], Feature] = {}  # and in further genes
        self._nameless: Feature | None = None
        self._bad_strands: dict[str, tuple[bool, int, str]] = {}  # by chromosome, the row to blame if it is used
        with bounded_lines(path) as lines:
            self._read(lines)

    def _read(self, lines: Iterable[str]) -> None:
        places: dict[tuple[str, str], int] = {}
        in_sequence, known = False, "\0"  # a row whose attributes start with `known` has the last row's owners
        owners: list[Feature] = []
        for line, text in enumerate(lines, 1):
            fields = text.split("\t", 8)
            if len(fields) < 9 or not fields[0] or fields[0][0] == "#":
                in_sequence = in_sequence or text.startswith("##FASTA") or (text[:1] == ">" and bool(places))
                if not (in_sequence and _SEQUENCE(text)):
                    self._check_remark(line, text)
                continue
            chromosome, _, kind, first, last, _, strand, _, attributes = fields
            role = role_of(kind)
            if role == ALIGNMENT:
                self.left_out[kind.strip()] += 1
                continue
            if (place := places.get((chromosome, strand))) is None:
                place = self._place(line, role, chromosome, strand, places)
            if role > INTRON or not attributes.startswith(known):
                attributes = attributes.strip()
                if attributes[:1] == '"' == attributes[-1:]:  # as a spreadsheet saves it
                    attributes = attributes[1:-1].replace('""', '"')
                if is_gff3(attributes):
                    owners, known = self._gff3_owners(line, kind, role, place, attributes), "\0"
                else:
                    owners, known = self._gtf_owners(line, kind, role, place, attributes)
                if not owners:
                    self.left_out[kind.strip()] += 1
                    continue
            try:
                start, end = int(first), int(last)
            except ValueError:
                start = end = 0
            if not 0 < start <= end < 2**60:
                if role > GENE or (role > INTRON and "trans-splicing" in attributes):
                    continue
                raise GraylingError(
                    f"{self._path}, line {line:,}: start {first[:30]!r} and end {last[:30]!r} must be whole numbers, "
                    "counted from 1, with the start first."
                )
            for owner in owners:
                if "part" in attributes or "exception" in attributes:
                    _rank(owner, attributes)
                owner.rows.extend((place << ROLE_BITS | role, start - 1, end))
        if not places:
            raise GraylingError(f"{self._path} holds no features. A GTF or GFF3 file with exons is needed.")

    def _check_remark(self, line: int, text: str) -> None:
        if text.strip() and not text.lstrip(' \t"\ufeff').startswith(("#", "track ", "browser ")):
            raise GraylingError(
                f"{self._path}, line {line:,} is not GTF or GFF3, which have 9 columns separated by tabs: "
                f"{text.strip()[:60]!r}."
            )

    def check_strand(self, place: Place) -> None:
        """For a transcript's place. The strand of a row that is not used does not matter."""
        if place.strand == _BAD_STRAND:
            _, line, strand = self._bad_strands[place.chromosome]
            raise GraylingError(f"{self._path}, line {line:,}: the strand {strand!r} must be '+', '-' or '.'.")

    def _place(self, line: int, role: int, chromosome: str, strand: str, places: dict[tuple[str, str], int]) -> int:
        place = Place(intern(gff3_text(chromosome.lstrip("\ufeff"))), _STRANDS.get(strand.strip(), _BAD_STRAND))
        if place not in places:
            places[place] = len(self.places)
            self.places.append(place)
        if place.strand != _BAD_STRAND:
            places[chromosome, strand] = places[place]
        else:
            row = role > RNA, line, strand[:30]
            self._bad_strands[place.chromosome] = min(row, self._bad_strands.get(place.chromosome, row))
        return places[place]

    def _new(self, identifier: str, attributes: str = "") -> Feature:
        self.features.append(Feature(identifier, attributes))
        return self.features[-1]

    def _named(self, identifier: str) -> Feature:
        if (feature := self.by_identifier.get(identifier)) is None:
            feature = self.by_identifier[identifier] = self._new(identifier)
        return feature

    def _gff3_owners(self, line: int, kind: str, role: int, place: int, attributes: str) -> list[Feature]:
        """A part's parents, or else the row's own feature."""
        names = dict.fromkeys(map(gff3_text, match[1].split(","))) if (match := _PARENT(attributes)) else {}
        parents = [self._named(name) for name in names if name]
        if role <= INTRON:
            owners = [parent for parent in parents if parent.role != NO_OWNER]
            if len(owners) > 1 and role == CDS:
                fellows = owners[:_MOST_FELLOWS]
                for owner in owners:
                    owner.fellows = fellows
            if owners:
                return owners
        elif "ircular" in attributes and attribute(attributes, "Is_circular", "is_circular").lower() == "true":
            self.circular.add(self.places[place].chromosome)
        identifier = gff3_text(match[1]) if (match := _ID(attributes)) else ""
        if role == EXON and not identifier and not parents:
            raise GraylingError(f"{self._path}, line {line:,}: this exon has no Parent: {attributes[:100]!r}.")
        if role not in (CDS, RNA, GENE) and (role <= INTRON or not identifier):
            return []
        feature = self._named(identifier) if identifier else self._new("")
        _describe(feature, kind, role, attributes)
        feature.parent = feature.parent or next((parent for parent in parents if parent is not feature), None)
        return [feature]

    def _gtf_owners(self, line: int, kind: str, role: int, place: int, attributes: str) -> tuple[list[Feature], str]:
        """The row's transcript or gene, and how a row starts that has the same transcript."""
        if role > GENE:
            return [], "\0"
        transcript_match, gene_match = _TRANSCRIPT_ID(attributes), _GENE_ID(attributes)
        name, gene, known = gtf_text(transcript_match), gtf_text(gene_match), "\0"
        if role > INTRON and attributes and " " not in attributes:  # a bare identifier
            name, gene = (attributes.rstrip(";"), "") if role == RNA else ("", attributes.rstrip(";"))
        if role == GENE and (_PLACEHOLDER.fullmatch(name) or kind.strip().lower() == "gene"):
            if not gene:
                return [], known
            _describe(feature := self._named(gene), kind, role, attributes)
            return [feature], known
        if role == EXON and not transcript_match:
            raise GraylingError(f"{self._path}, line {line:,}: this exon has no transcript_id: {attributes[:100]!r}.")
        if gene or not _PLACEHOLDER.fullmatch(name):
            feature = self._transcript(name, gene, attributes)
            if transcript_match and gene_match:
                known = attributes[: max(transcript_match.end(), gene_match.end())] + ";"
        elif self._nameless and _continues(self._nameless, role, place, attributes):
            feature = self._nameless
        elif role in (EXON, CDS, RNA):
            feature = self._nameless = self._new("", attributes)
        else:
            return [], known
        if role > INTRON:
            _describe(feature, kind, RNA, attributes)
        return [feature], known

    def _transcript(self, name: str, gene: str, attributes: str) -> Feature:
        """An identifier that several genes use names a transcript in each."""
        parent = self._named(gene) if gene else None
        if (feature := self._transcripts.get(name)) is None:
            feature = self._transcripts[name] = self._new("" if _PLACEHOLDER.fullmatch(name) else name, attributes)
        elif parent and feature.parent and feature.parent is not parent:
            if (name, gene) not in self._namesakes:
                self._namesakes[name, gene] = self._new(feature.identifier and f"{gene}:{name}", attributes)
            feature = self._namesakes[name, gene]
        feature.parent = feature.parent or parent
        return feature


@lru_cache(1024)
def role_of(kind: str) -> int:
    plain = kind.strip().lower()[:100]
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, plain)), OTHER)


def _describe(feature: Feature, kind: str, role: int, attributes: str) -> None:
    """Where a gene and its RNA share an identifier, the feature is the RNA."""
    if not feature.kind or (feature.role, role) == (GENE, RNA):
        feature.kind, feature.role, feature.attributes = intern(kind.strip()), role, attributes


def _continues(feature: Feature, role: int, place: int, attributes: str) -> bool:
    """Whether a GTF row without identifiers belongs with the one before."""
    if role == RNA or not feature.rows or feature.rows[-3] >> ROLE_BITS != place:
        return False
    begun = any(tag == place << ROLE_BITS | role for tag in feature.rows[-30::3])
    if role == EXON or (role == CDS and not feature.kind):
        return attribute(attributes, "exon_number") not in ("", "1") or bool(feature.kind and not begun)
    return True


def _rank(feature: Feature, attributes: str) -> None:
    part = attribute(attributes, "part")
    if part[:1].isdigit() or "trans-splicing" in attribute(attributes, "exception"):
        feature.ranks = feature.ranks or {}
        number = re.match(r"[0-9]{1,9}", part or attribute(attributes, "exon_number"))
        feature.ranks[len(feature.rows) // 3] = int(number[0]) if number else 0
