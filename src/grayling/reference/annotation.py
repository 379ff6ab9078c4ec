"""The transcripts of a GTF or GFF3 file, by one rule over its graph of features.

A transcript is a feature that owns exons or coding rows, or an RNA that has no parts. Its gene is the nearest feature
above it that is no RNA. A gene's own parts, and a CDS that stands alone, count only where no transcript has them.
"""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from sys import intern

from grayling.errors import GraylingError
from grayling.reference.attributes import attribute, is_gff3
from grayling.reference.exons import Interval, Piece, joined, loci, overlapping, roles
from grayling.reference.features import CDS, EXON, GENE, NO_OWNER, RNA, Feature, Graph, Place, role_of

_BIOTYPE_KEYS = ("transcript_biotype", "transcript_type", "biotype", "gene_biotype", "gene_type")
_GENE_BIOTYPE_KEYS = ("gene_biotype", "gene_type", "locus_type")
_SYMBOL_KEYS = ("gene_name", "gene_symbol", "ref_gene_name", "symbol", "gene", "locus")
_TYPE_PREFIX = re.compile(r"^(?:(?i:transcript|gene|pseudogene|cds):|(?:rna|gene|cds)-)(?=.)")
_MOST_SHARED = 100  # bases that a CDS alone may have in common with transcripts, as neighbors in an operon do


@dataclass(slots=True)
class Isoform:
    """A transcript at one locus. A name may have several, as on chromosomes X and Y."""

    name: str
    gene: str
    biotype: str
    chromosome: str
    reverse: bool
    aliases: tuple[str, ...] = ()  # by which a FASTA file may name the sequence, the likeliest first
    bounds: "array[int]" = field(default_factory=lambda: array("q"))  # start and end of each exon
    rest: "tuple[Isoform, ...]" = ()  # the pieces that follow, if it is trans-spliced or crosses an origin

    def exons(self) -> list[Interval]:
        """Those of the first piece: 0-based and half-open, in chromosome order."""
        return joined(zip(self.bounds[::2], self.bounds[1::2], strict=True))

    def pieces(self) -> "tuple[Isoform, ...]":
        return (self, *self.rest)


@dataclass(frozen=True)
class Annotation:
    isoforms: list[Isoform] = field(default_factory=list)  # in the order of their first lines
    symbols: dict[str, str] = field(default_factory=dict)  # by gene, where known
    biotypes: dict[str, str] = field(default_factory=dict)
    circular: set[str] = field(default_factory=set)
    left_out: dict[str, int] = field(default_factory=dict)  # rows by kind, the commonest first
    doubts: dict[str, list[str]] = field(default_factory=dict)  # transcripts, by what had to be assumed of them


def read_annotation(path: Path) -> Annotation:
    graph = Graph(path)
    _link_orphans(graph)
    found = {
        feature: places for feature in graph.features if _is_rna(feature, graph) and (places := loci(feature, graph))
    }
    genes = {feature: _gene_of(feature) for feature in found}
    _drop_covered(found, genes, graph)
    if not found:
        raise GraylingError(f"{path} describes no transcripts: it has no exon lines, and no CDS or RNA lines.")
    annotation = Annotation(circular=graph.circular, left_out=_left_out(graph, {*found, *map(genes.get, found)}))
    chromosomes: dict[str, str] = {}  # of each name's first use
    has_exons = any(EXON in roles(feature) for feature in found)
    for feature, places in found.items():
        for piece in chain.from_iterable(places):
            graph.check_strand(piece.place)
        name = _add(annotation, feature, genes[feature], places, chromosomes)
        for doubt in _doubts(feature, places, has_exons):
            annotation.doubts.setdefault(doubt, []).append(name)
    for isoform in annotation.isoforms:
        if not (isoform.name + isoform.gene).isprintable():
            raise GraylingError(
                f"{path}: the transcript {isoform.name[:50]!r} or its gene {isoform.gene[:50]!r} has an unprintable "
                "character in its name, or one that is not UTF-8."
            )
    return annotation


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


def _link_orphans(graph: Graph) -> None:
    """A feature without a parent belongs to the gene that shares its CDS, or else its locus tag."""
    orphans = [feature for feature in graph.features if not feature.parent and feature.role in (CDS, RNA)]
    genes = (feature for feature in graph.features if feature.role == GENE) if orphans else ()
    tagged = {attribute(gene.attributes, "locus_tag") or None: gene for gene in genes}
    for orphan in orphans:
        sharing = (fellow for fellow in orphan.fellows or () if fellow.role == GENE)
        orphan.parent = next(sharing, tagged.get(attribute(orphan.attributes, "locus_tag")))


def _is_rna(feature: Feature, graph: Graph) -> bool:
    if feature.role == NO_OWNER:
        return False
    # A further parent of a CDS, with neither exons nor a row of its own, is a protein whose row was filtered out.
    if not feature.kind and roles(feature) == {CDS} and any(each.kind for each in feature.fellows or ()):
        return False
    if not roles(feature).isdisjoint((EXON, CDS)):
        return True
    # Without parts, an RNA that is cut from another one is a product of that, as a mature miRNA is.
    sources = feature.parent, graph.by_identifier.get(attribute(feature.attributes, "Derives_from"))
    if feature.role == RNA:
        return not any(source and source.role == RNA for source in sources)
    return feature.kind.lower().endswith("rna_gene")


def _gene_of(feature: Feature) -> Feature:
    """The feature itself, if nothing is above it."""
    for _ in range(10):  # parents may form a circle
        parent = feature.parent
        if not parent or parent.role == NO_OWNER or (feature.role == GENE and parent.role != GENE):
            break
        feature = parent
        if feature.role != RNA:
            break
    return feature


def _drop_covered(found: dict[Feature, list[list[Piece]]], genes: dict[Feature, Feature], graph: Graph) -> None:
    """Removes what only repeats a transcript: a gene's own parts, and a CDS alone, such as a rival prediction."""
    children: dict[Feature, list[Feature]] = {}
    for feature, gene in genes.items():
        if gene is not feature and gene.role == GENE and gene in found:
            children.setdefault(gene, []).append(feature)
    for gene, its_children in children.items():
        bare = [child for child in its_children if child in found and roles(child).isdisjoint((EXON, CDS))]
        if len(its_children) == len(bare) == 1 and _share(found[gene], _by_place([found[bare[0]]])) == 1:
            # The parts are the RNA's, though they name the gene.
            bare[0].rows.extend(chain.from_iterable(_parts(gene)))
            found[bare[0]] = loci(bare[0], graph) or found[bare[0]]
        covering = _by_place(found.get(child, []) for child in its_children)
        if roles(gene).isdisjoint((EXON, CDS)) or _share(found[gene], covering) > 0.5:
            del found[gene]

    if alone := [feature for feature in found if feature.role == CDS]:
        owners = (feature for feature in found if feature.role != CDS and roles(feature) & {EXON, CDS})
        covering = _by_place(map(found.__getitem__, owners))
        for feature in alone:
            if _share(found[feature], covering) > min(0.5, _MOST_SHARED / _length(found[feature])):
                del found[feature]


def _parts(feature: Feature) -> Iterable[Sequence[int]]:
    rows = (feature.rows[at : at + 3] for at in range(0, len(feature.rows), 3))
    return [row for row in rows if row[0] % 16 < RNA]


def _by_place(features: Iterable[list[list[Piece]]]) -> dict[Place, list[Interval]]:
    exons: dict[Place, list[Interval]] = {}
    for place, its_exons in chain.from_iterable(chain.from_iterable(features)):
        exons.setdefault(place, []).extend(its_exons)
    return {place: joined(each) for place, each in exons.items()}


def _length(places: list[list[Piece]]) -> int:
    return sum(end - start for piece in chain.from_iterable(places) for start, end in piece.exons)


def _share(places: list[list[Piece]], covering: dict[Place, list[Interval]]) -> float:
    """Of the bases in `places`, those that are covered."""
    shared = 0
    for place, exons in chain.from_iterable(places):
        others = covering.get(place, [])
        for start, end in exons:
            shared += sum(min(end, high) - max(start, low) for low, high in overlapping(others, start, end))
    return shared / _length(places)


def _left_out(graph: Graph, used: set[Feature | None]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for kind, count in graph.left_out.items():
        counts[f"{kind} without a parent" if role_of(kind) < RNA else kind] += count
    for feature in graph.features:
        if feature.kind and feature not in used:
            why = {GENE: " without a transcript", CDS: " within a transcript", RNA: " within a transcript"}
            counts[feature.kind + why.get(feature.role, "")] += 1
    return {kind[:80] if kind.isprintable() else ascii(kind[:80]): count for kind, count in counts.most_common()}


def _add(
    annotation: Annotation, feature: Feature, owner: Feature, places: list[list[Piece]], chromosomes: dict[str, str]
) -> str:
    """Adds an isoform for each of the feature's `places`, and returns their name."""
    first, attributes = places[0][0], feature.attributes
    own, gene = _names(feature, owner)
    own = own or gene or f"{first.place.chromosome}:{first.exons[0][0] + 1}-{first.exons[-1][1]}"
    gff3 = is_gff3(attributes)
    name = (attribute(attributes, "transcript_id") if gff3 else "") or own
    if chromosomes.get(name) == first.place.chromosome:  # on another chromosome it may be a copy
        name = own if own not in chromosomes else f"{own}:{first.exons[0][0] + 1}-{first.exons[-1][1]}"
    chromosomes.setdefault(name, first.place.chromosome)
    gene = gene or name

    kind = "" if feature.kind.lower() == "transcript" else feature.kind
    biotype = attribute(attributes, *_BIOTYPE_KEYS) or kind or attribute(attributes, "gbkey")
    biotype = intern(biotype or attribute(owner.attributes, *_BIOTYPE_KEYS))
    keys = ("Name", "locus_tag", "protein_id") if gff3 else ("transcript_id",) * (feature.identifier != name)
    aliases = (feature.identifier, *(attribute(attributes, key) for key in keys)) if keys else ()
    for locus in places:
        head, *rest = (
            Isoform(name, gene, biotype, place.chromosome, place.strand == "-", aliases, array("q", chain(*exons)))
            for place, exons in locus
        )
        head.rest = tuple(rest)
        annotation.isoforms.append(head)

    if gene not in annotation.biotypes:
        _label(annotation, gene, feature, owner, biotype)
    return name


def _doubts(feature: Feature, places: list[list[Piece]], others_have_exons: bool) -> Iterator[str]:
    if places[0][0].place.strand == ".":
        yield "have no strand, and are read as forward"
    if feature.kind.lower() in ("mrna", "transcript") and roles(feature) == {RNA}:
        yield "have no exons, and are read as one exon"
    if feature.role == CDS and not feature.parent and others_have_exons:
        yield "are a CDS without a gene or RNA, which may be only a prediction"


def _names(feature: Feature, owner: Feature) -> tuple[str, str]:
    """The feature's and its gene's. Either is empty if the file has none."""
    attributes = feature.attributes
    own, gene = feature.identifier, owner.identifier if owner is not feature else ""
    if not attributes or is_gff3(attributes):
        # Where both identifiers are their features' names with the same ending, that is the release's number.
        shown, gene_shown = attribute(attributes, "Name"), attribute(owner.attributes, "Name")
        ending = own.removeprefix(shown)
        if shown and gene_shown and re.match(r"\.\d*[^\d.]", ending) and gene == gene_shown + ending != own:
            own, gene = shown, gene_shown
        stated = attribute(attributes, "gene_id", "geneID") or attribute(owner.attributes, "gene_id")
        own, gene = _TYPE_PREFIX.sub("", own), stated or _TYPE_PREFIX.sub("", gene)
    return own or ("" if gene else attribute(attributes, "locus_tag", "protein_id")), gene


def _label(annotation: Annotation, gene: str, feature: Feature, owner: Feature, biotype: str) -> None:
    """From the gene's row, or else from its first transcript."""
    of_gene = owner.attributes if owner.role == GENE else ""
    symbol = attribute(of_gene, *_SYMBOL_KEYS, "Name") or attribute(feature.attributes, *_SYMBOL_KEYS)
    if symbol and symbol.isprintable():
        annotation.symbols[gene] = symbol
    stated = attribute(of_gene, *_GENE_BIOTYPE_KEYS, "biotype") or attribute(feature.attributes, *_GENE_BIOTYPE_KEYS)
    if not stated and owner.kind.lower() in ("pseudogene", "transposable_element_gene"):
        stated = owner.kind
    if not stated and (CDS in roles(feature) or biotype.lower() == "mrna"):
        stated = "protein_coding"
    if (stated := stated or biotype.removesuffix("_gene")) and stated.isprintable():
        annotation.biotypes[gene] = intern(stated)
