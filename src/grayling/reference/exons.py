"""From the rows of one feature to the exons of its RNA."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from grayling.reference.features import CDS, EXON, GENE, INTRON, LEADER, RNA, ROLE_BITS, Feature, Graph, Place

Interval = tuple[int, int]  # 0-based and half-open
Row = tuple[int, int, int]  # as in Feature.rows

_ROLE = (1 << ROLE_BITS) - 1
_LONGEST_SLIP = 3  # a gap between coding rows that is a frameshift or a stop codon, and no intron


class Piece(NamedTuple):
    """Exons that are transcribed together, in chromosome order."""

    place: Place
    exons: list[Interval]


def joined(intervals: Iterable[Interval], gap: int = 0) -> list[Interval]:
    """In order, with those that overlap or lie within `gap` made one."""
    result: list[Interval] = []
    for start, end in sorted(intervals):
        if result and start <= result[-1][1] + gap:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result


def overlapping(intervals: list[Interval], start: int, end: int) -> list[Interval]:
    """Of `intervals`, which are joined."""
    return intervals[bisect_right(intervals, start, key=lambda each: each[1]) : bisect_left(intervals, (end,))]


def roles(feature: Feature) -> set[int]:
    return {tag & _ROLE for tag in set(feature.rows[::3])}


def loci(feature: Feature, graph: Graph) -> list[list[Piece]]:
    """Each locus at which the file has the feature. A trans-spliced RNA is one locus of several pieces."""
    numbers = iter(feature.rows)
    rows = list(zip(numbers, numbers, numbers, strict=True))
    own = [row for row in rows if row[0] & _ROLE > INTRON]
    parts = [row for row in rows if row[0] & _ROLE <= INTRON]
    if all(row[0] & _ROLE == INTRON for row in parts):
        parts += own
    by_place, own_by_place = _grouped(parts), _grouped(own)
    if feature.ranks is not None:
        pieces = _in_stated_order(feature, rows, by_place, graph.places)
        return [pieces] if pieces else []
    # One row of its own over parts on both strands: trans-spliced too, and it starts where its 5' UTR is.
    if len(by_place) > 1 and len(own) == 1 and len({graph.places[place].chromosome for place in by_place}) == 1:
        leading = sorted(by_place, key=lambda place: all(row[0] & _ROLE != LEADER for row in by_place[place]))
        groups = [[(place, by_place[place], own[:0]) for place in leading]]
    else:
        groups = [
            [(place, *locus)]
            for place, its_rows in by_place.items()
            for locus in _apart(its_rows, own_by_place.get(place, []), graph)
        ]
    found = (
        [Piece(graph.places[place], exons) for place, *its in group if (exons := _exons(feature, *its))]
        for group in groups
    )
    return list(filter(None, found))


def _grouped(rows: list[Row]) -> dict[int, list[Row]]:
    by_place: dict[int, list[Row]] = {}
    for row in rows:
        by_place.setdefault(row[0] >> ROLE_BITS, []).append(row)
    return by_place


def _apart(parts: list[Row], own: list[Row], graph: Graph) -> list[tuple[list[Row], list[Row]]]:
    """An identifier that has several rows of its own, each with parts inside, stands for several loci."""
    if len(own) < 2 or parts[-1] in own:
        return [(parts, own)]
    extents = joined(row[1:] for row in own)
    if extents[0][0] == 0 and graph.places[own[0][0] >> ROLE_BITS].chromosome in graph.circular:
        return [(parts, [])]
    inside: list[list[Row]] = [[] for _ in extents]
    number = 0
    for row in sorted(parts, key=lambda row: row[1]):
        while number + 1 < len(extents) and row[1] >= extents[number + 1][0]:
            number += 1
        inside[number].append(row)
    return [(rows, [(own[0][0], *extent)]) for rows, extent in zip(inside, extents, strict=True)]


def _exons(feature: Feature, parts: list[Row], own: list[Row]) -> list[Interval]:
    """The exon rows, if there are any. Or else the other parts together, out to the ends of the RNA's own row."""
    if feature.role != GENE and (exons := [row[1:] for row in parts if row[0] & _ROLE == EXON]):
        return joined(exons)
    exons = joined((row[1:] for row in parts if row[0] & _ROLE != INTRON), _LONGEST_SLIP)
    if exons and own and feature.role == RNA:
        exons[0] = min(exons[0][0], *(row[1] for row in own)), exons[0][1]
        exons[-1] = exons[-1][0], max(exons[-1][1], *(row[2] for row in own))
    return _without(exons, joined(row[1:] for row in parts if row[0] & _ROLE == INTRON))


def _without(exons: list[Interval], introns: list[Interval]) -> list[Interval]:
    """An intron may be at either end, as in a gene that runs off its contig."""
    kept = []
    for start, end in exons:
        for low, high in overlapping(introns, start, end):
            kept.append((start, low))
            start = high
        kept.append((start, end))
    return [(start, end) for start, end in kept if start < end]


def _in_stated_order(
    feature: Feature, rows: list[Row], by_place: dict[int, list[Row]], places: Sequence[Place]
) -> list[Piece]:
    """A piece for each exon, in the order of the rows' numbers, or else in that of the file."""
    ranks, has = feature.ranks or {}, roles(feature)
    guide = EXON if EXON in has else CDS if CDS in has else None
    order = sorted(range(len(rows)), key=lambda at: (rows[at][0] & _ROLE != guide, ranks.get(at, 0)))
    exons = {place: _exons(feature, parts, []) for place, parts in by_place.items()}
    met = dict.fromkeys(
        (tag >> ROLE_BITS, exon)
        for tag, start, end in map(rows.__getitem__, order)
        for exon in overlapping(exons.get(tag >> ROLE_BITS, []), start, end)
    )
    return [Piece(places[place], [exon]) for place, exon in met]
