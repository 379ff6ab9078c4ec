"""New isoforms from a gene's exons: whole ones that are spliced otherwise, and partial ones as in GENCODE."""

import numpy as np

Exons = tuple[tuple[int, int], ...]

_SHORTEST_WHOLE, _SHORTEST_PARTIAL = 300, 100


def whole_isoforms(random: np.random.Generator, first: Exons) -> list[Exons]:
    """`first`, and others that are each one event away from an earlier one."""
    isoforms = [first]
    for _ in range(min(int(random.lognormal(1.0, 0.9)), 40, 3 * len(first) - 2)):
        exons = _respliced(random, isoforms[random.integers(len(isoforms))])
        if exons not in isoforms and _length(exons) >= _SHORTEST_WHOLE:
            isoforms.append(exons)
    return isoforms


def partial_isoform(random: np.random.Generator, parent: Exons, own_exon_share: float) -> Exons | None:
    """None if it comes out too short."""
    exons = _trimmed(random, parent)
    if random.random() < own_exon_share:
        exons = _with_own_exon(random, exons)
    return exons if _length(exons) >= _SHORTEST_PARTIAL else None


def _length(exons: Exons) -> int:
    return sum(end - start for start, end in exons)


def _respliced(random: np.random.Generator, exons: Exons) -> Exons:
    event, where, how_far = random.random(3).tolist()
    chosen = int(where * len(exons))
    before, (start, end), after = exons[:chosen], exons[chosen], exons[chosen + 1 :]
    inside = start + int((0.1 + 0.8 * how_far) * (end - start))
    if event < 0.3 and before and after:  # a skipped exon
        return before + after
    if event < 0.42 and after:  # a retained intron
        return (*before, (start, after[0][1]), *after[1:])
    if event < 0.6 and end - start > 40:  # another splice site
        return (*before, (start, inside) if how_far > 0.5 else (inside, end), *after)
    if event < 0.8:  # a later start
        return ((inside, end), *after)
    return (*before, (start, max(inside, start + 1)))  # an earlier end


def _trimmed(random: np.random.Generator, exons: Exons) -> Exons:
    """A few hundred bases of the parent, or else all of it but a little at its ends."""
    length = _length(exons)
    if random.random() < 0.7:
        size = min(int(random.lognormal(6.4, 0.5)), length)
        first = int(random.integers(length - size + 1))
    else:
        first, cut = (min(int(bases), length // 3) for bases in random.lognormal(3.5, 1.5, 2))
        size = length - first - cut
    part, passed = [], 0
    for start, end in exons:
        low, high = max(first - passed, 0), min(first + size - passed, end - start)
        if low < high:
            part.append((start + low, start + high))
        passed += end - start
    return tuple(part)


def _with_own_exon(random: np.random.Generator, exons: Exons) -> Exons:
    """With a stretch of an intron as a new exon, at an end or inside."""
    if len(exons) < 2:
        return exons
    intron = int(random.choice([0, len(exons) - 2, int(random.integers(len(exons) - 1))]))
    before, after = exons[: intron + 1], exons[intron + 1 :]
    low, high = before[-1][1] + 25, after[0][0] - 25
    if high - low < 25:
        return exons
    size = min(int(random.lognormal(4.7, 0.6)) + 20, high - low)
    start = int(random.integers(low, high - size + 1))
    return (*before * (intron > 0), (start, start + size), *after * (intron == 0 or len(after) > 1))
