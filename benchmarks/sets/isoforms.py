"""Genes with many isoforms."""

from array import array
from dataclasses import replace
from itertools import chain

import numpy as np

from grayling.errors import GraylingError
from grayling.reference.annotation import Isoform

Exons = tuple[tuple[int, int], ...]

_FEWEST_EXONS, _MOST_EXONS = 10, 25  # of a gene that can be enriched
_EVENTS = {"skip": 0.45, "site": 0.3, "retain": 0.05, "cut": 0.2}
_SITE_SHIFTS, _SHORTEST_SHIFTED = [3, 12, 30], 61
_LONGEST_RETAINED = 1499
_MOST_EVENTS = 3
_TRIES_AN_ISOFORM, _TRIES_IN_A_TAIL = 1000, 20


def remade(genes: list[list[Isoform]], count: int, size: int, random: np.random.Generator) -> list[Isoform]:
    """Some random genes alone, each grown from one isoform. A gene has the same variants whatever else is chosen."""
    usable = _usable(genes, count)
    isoforms = []
    for number in sorted(random.choice(len(usable), count, replace=False)):
        first = _richest(usable[number])
        isoforms += _enriched([replace(first, name=f"{first.gene}-0")], size, np.random.default_rng(number))
    return isoforms


def enrich_expressed(
    genes: list[list[Isoform]], tpm: dict[str, float], count: int, size: int, random: np.random.Generator
) -> list[Isoform]:
    """All genes, with more isoforms for the most expressed."""
    ranked = sorted(_usable(genes, count), key=lambda gene: sum(tpm[isoform.name] for isoform in gene))
    richer = {id(gene): _enriched(gene, size, random) for gene in ranked[-count:]}
    return [isoform for gene in genes for isoform in richer.get(id(gene), gene)]


def with_long_tail(genes: list[list[Isoform]], total: int, random: np.random.Generator) -> list[list[Isoform]]:
    """`total` isoforms in all. Genes with many gain most, each new one by one event in an earlier one."""
    parents = [[isoform for isoform in gene if len(isoform.exons()) > 3] for gene in genes]
    seen = [{tuple(isoform.exons()) for isoform in gene} for gene in genes]
    weights = np.array([len(each) for each in parents]) * random.lognormal(0, 1, len(genes))
    grown, missing = [list(gene) for gene in genes], total - sum(map(len, genes))
    for number in random.choice(len(genes), max(0, missing) * _TRIES_IN_A_TAIL, p=weights / weights.sum()):
        parent = parents[number][random.integers(len(parents[number]))]
        exons = _varied(tuple(parent.exons()), random)
        if exons not in seen[number]:
            seen[number].add(exons)
            name = f"{parent.gene}-{len(grown[number])}"
            grown[number].append(replace(parent, name=name, bounds=array("q", chain(*exons))))
            parents[number] += grown[number][-1:] * (len(exons) > 3)
            if not (missing := missing - 1):
                break
    return grown


def _richest(gene: list[Isoform]) -> Isoform:
    return max(gene, key=lambda isoform: len(isoform.exons()))


def _usable(genes: list[list[Isoform]], wanted: int) -> list[list[Isoform]]:
    usable = [gene for gene in genes if _FEWEST_EXONS <= len(_richest(gene).exons()) <= _MOST_EXONS]
    if len(usable) < wanted:
        raise GraylingError(f"Only {len(usable)} genes have {_FEWEST_EXONS} to {_MOST_EXONS} exons, not {wanted}.")
    return usable


def _enriched(gene: list[Isoform], size: int, random: np.random.Generator) -> list[Isoform]:
    isoforms, parent, seen = list(gene), _richest(gene), {tuple(isoform.exons()) for isoform in gene}
    for _ in range(_TRIES_AN_ISOFORM * size):
        if len(isoforms) >= size:
            return isoforms
        exons = tuple(parent.exons())
        for _ in range(random.integers(1, _MOST_EVENTS + 1)):
            exons = _varied(exons, random) if len(exons) > 3 else exons
        if exons not in seen:
            seen.add(exons)
            isoforms.append(replace(parent, name=f"{parent.gene}-{len(isoforms)}", bounds=array("q", chain(*exons))))
    raise GraylingError(f"{parent.gene} gives only {len(isoforms)} different isoforms, not {size}.")


def _varied(exons: Exons, random: np.random.Generator) -> Exons:
    """Skip an inner exon, move its splice site, retain the intron after it, or cut the transcript there."""
    place = int(random.integers(1, len(exons) - 1))
    event = random.choice(list(_EVENTS), p=list(_EVENTS.values()))
    before, (start, end), after = exons[:place], exons[place], exons[place + 1 :]
    if event == "skip":
        return before + after
    if event == "site" and end - start >= _SHORTEST_SHIFTED:
        return (*before, (start + int(random.choice(_SITE_SHIFTS)), end), *after)
    if event == "retain" and after[0][0] - end <= _LONGEST_RETAINED:
        return (*before, (start, after[0][1]), *after[1:])
    if event == "cut":
        return exons[place:] if place < len(exons) / 2 else exons[: place + 1]
    return exons
