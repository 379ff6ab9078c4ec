import random
from collections import Counter

import pytest
from placing import bases, flip, index_of, mutate, place_raw

from grayling.place.variant_sketch import sketch_of

TEXT = bases(640, 1)


@pytest.mark.parametrize("paired", [True, False])
def test_sites_and_depths_are_those_of_a_plain_pileup(paired):
    """With mates of any lengths, on either strand, that may overlap; and an isoform that shares the reads' edits."""
    generator, haplotypes = random.Random(2), [mutate(TEXT, 200, 420), mutate(TEXT, 200, 310)]
    index, fragments, pile = index_of(TEXT, TEXT[:305] + TEXT[315:]), set(), Counter()
    while len(fragments) < 300:
        donor, start, length = generator.choice(haplotypes), generator.randrange(1, 380), generator.randrange(110, 250)
        left, right = generator.randrange(50, 100), generator.randrange(50, 100)
        reads = [(donor[start:][:left], start), (flip(donor[: start + length][-right:]), start + length - right)]
        generator.shuffle(reads)
        reads = reads[: 1 + paired]
        if (key := frozenset(min(read, flip(read)) for read, _ in reads)) not in {each for each, _ in fragments}:
            fragments.add((key, tuple(read for read, _ in reads)))
            pile.update(
                (at, donor[at])
                for at in {at for read, first in reads for at in range(first + 8, first + len(read) - 8)}
            )
    sketch = sketch_of(index.tables, place_raw(index, sorted(reads for _, reads in fragments) * 2)[0])
    depths = [sum(pile[at, base] for base in "ACGT") for at in range(640)]
    expected = [
        (0, 4 * at + "ACTG".index(base), count, depths[at])
        for (at, base), count in sorted(pile.items())
        if base != TEXT[at]
    ]
    assert sketch.sites.tolist() == expected and len(expected) == 3
    assert sketch.bins.tolist() == [(0, at, least) for at in range(20) if (least := min(depths[32 * at :][:32])) >= 6]
