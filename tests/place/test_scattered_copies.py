"""Libraries in which a molecule's copies have different ends, and those in which they have not."""

import random

import numpy as np
import pytest
from copied_reads import library_of, miscalled, random_umi
from placing import bases, index_of, mates

from grayling.place.umi.scatter import _size_chances

GENES = [bases(900, seed) for seed in range(30)]


@pytest.fixture(scope="module")
def index():
    return index_of(*GENES)


def library(umi, molecules, ends, seed=1):
    """`ends` gives a copy's reads from its gene, its molecule's start, and a start of its own."""
    generator, copies = random.Random(seed), []
    for gene, count in zip(GENES, molecules, strict=True):
        for _ in range(count):
            tag, start = umi(generator), generator.randrange(400)
            for _ in range(generator.randint(1, 6)):
                copies.append((miscalled(generator, tag, 0.003), *ends(gene, start, generator.randrange(400))))
    return copies


ENDS = {
    "none shared": lambda gene, _, own: [gene[own:][:60]],
    "one shared": lambda gene, start, own: mates(gene[start : 500 + own], 60),
    "both shared": lambda gene, start, _: mates(gene[start : 500 + start * 7 % 400], 60),
}


@pytest.mark.parametrize("ends", ENDS)
@pytest.mark.parametrize(("length", "tolerance"), [(12, 0.01), (6, 0.05)])
def test_each_molecule_counts_once(index, tmp_path, ends, length, tolerance):
    molecules = [1500] + [60] * 29  # with 6 bases, a third of the first gene's share their UMI with another
    copies = library(lambda generator: random_umi(generator, length), molecules, ENDS[ends])
    assert library_of(index, tmp_path, copies).assigned == pytest.approx(sum(molecules), rel=tolerance)


@pytest.mark.parametrize("kind", ["listed", "one common"])
def test_umis_that_are_far_from_random_merge_no_distinct_molecules(index, tmp_path, kind):
    generator = random.Random(2)
    listed = [random_umi(generator, 10) for _ in range(96)]

    def umi():
        return generator.choice(listed) if kind == "listed" else ["G" * 10, random_umi(generator, 10)][draw() > 0.05]

    draw, sizes = generator.random, [8, 15, 200] * 10
    places = [(gene, at) for gene, size in zip(GENES, sizes, strict=True) for at in generator.sample(range(800), size)]
    copies = [(umi(), gene[start:][:60]) for gene, start in places] * 2
    assert library_of(index, tmp_path, copies).assigned == len(places)


def test_the_sizes_of_families_are_those_of_a_simulation():
    generator = np.random.default_rng(1)
    molecules = generator.poisson(0.7, 400_000)
    sizes = molecules[molecules > 0] + generator.negative_binomial(molecules[molecules > 0], 1 - 0.4)
    chances = np.concatenate(list(_size_chances(np.array([0.7]), np.array([0.4]))))
    assert chances[:8] == pytest.approx(np.bincount(sizes)[1:9] / len(sizes), abs=0.003)
