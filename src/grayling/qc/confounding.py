"""Traits of the libraries that go with a contrast's groups, and so can pass for biology."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from grayling.data.library import Library
from grayling.study.design import Design

_SURE = 2.5  # standard errors


class Traits(NamedTuple):
    library: Library
    unspliced: float | None  # its share of the counts


def confounders(design: Design, samples: Sequence[Traits]) -> Iterator[str]:
    """`samples` are in the design's order."""
    matrix, libraries = np.array(design.matrix()).T, [each.library for each in samples]
    is_level, solver = matrix[:, -1] > 0, np.linalg.pinv(matrix)

    def goes_with_groups(values: Sequence[float], least: float) -> bool:
        effects = solver @ values
        variance = np.sum((values - matrix @ effects) ** 2) / (len(matrix) - len(effects)) * np.sum(solver[-1] ** 2)
        return bool(abs(effects[-1]) >= max(least, _SURE * np.sqrt(variance)))

    def said(trait: str, values: Sequence[float], form: str, risk: str) -> str:
        level, reference = (format(np.mean(np.array(values)[each]), form) for each in (is_level, ~is_level))
        return f"{trait} goes with the groups: {level} in {design.level}, and {reference} in {design.reference}. {risk}"

    shares = {
        "Decay (the share of fragments nearer the 3' end)": (
            [each.learned.three_prime_share for each in libraries],
            0.03,
            "Long genes, and isoforms that differ at their 5' ends, can seem to differ.",
        ),
        "Genomic DNA": ([each.learned.dna for each in libraries], 0.01, "Faint genes can seem to differ."),
        "Unspliced RNA": (
            [each.unspliced for each in samples],
            0.05,
            "Isoforms that retain an intron can seem to differ.",
        ),
    }
    for trait, (given, least, risk) in shares.items():
        if len(known := [each for each in given if each is not None]) == len(given) and goes_with_groups(known, least):
            yield said(trait, known, ".1%", risk)
    depths = [each.assigned for each in libraries]
    if goes_with_groups(np.log2(depths).tolist(), 1):
        yield said("Depth (assigned fragments)", depths, ",.0f", "Faint genes and rare isoforms can seem to differ.")
    kinds = {
        "Pairing of the reads": [each.paired for each in libraries],
        "Strandedness": [each.strandedness == "unstranded" for each in libraries],
        "The level of evidence": [each.level == "full" for each in libraries],
    }
    for trait, marks in kinds.items():
        if goes_with_groups(list(map(float, marks)), 0.5):
            yield f"{trait} goes with the groups. Genes that overlap, and isoforms, can seem to differ."
