import os

import numpy as np
import pytest

from grayling import _align
from grayling.io.spool import Spool
from grayling.place.placed import EDIT, FRAGMENT, PLACEMENT, Placed


def random_placed(seed, count):
    """Numbers of every size, targets in any order, and neighbors that share their edits or their shape."""
    random = np.random.default_rng(seed)
    fragments, edits = np.zeros(count, FRAGMENT), random.integers(0, 2**16, 600, np.uint16).view(EDIT)
    for name, limit in {"hash": 2**32, "placement_count": 6, "bases": 2**16, "outcome": 7}.items():
        fragments[name] = random.integers(0, limit, count)
    placements = np.zeros(200, PLACEMENT)
    fragments["first_placement"] = random.integers(0, 195, count)
    for name in "target", "start":
        placements[name] = random.integers(0, 2**32, 200) >> random.integers(0, 33, 200)
    for name, values in {
        "first_edit": [0, 7],
        "length": [90, 1000],
        "edit_count": [0, 2, 255],
        "flags": [0, 63],
    }.items():
        placements[name] = random.choice(values, 200)
    return Placed(fragments, placements, edits)


def meaning(placed):
    rows = [
        (target, start, length, flags, placed.edits[first : first + count].tolist())
        for target, start, first, length, count, flags in placed.placements.tolist()
    ]
    return [
        (content, bases, outcome, rows[first : first + count])
        for first, content, count, *bases, outcome in placed.fragments.tolist()
    ]


@pytest.mark.parametrize(("seed", "count"), list(enumerate([0, 1, 2, 500, 500])))
def test_placements_come_back_as_they_were_packed(seed, count):
    placed = random_placed(seed, count)
    assert meaning(Placed.from_bytes(*_align.unpack_placed(_align.pack_placed(placed)))) == meaning(placed)


def test_a_further_isoform_takes_four_bytes():
    def size(isoforms):
        placements = np.array([(300_000 + number, 2000, 0, 200, 1, 0) for number in range(isoforms)], PLACEMENT)
        return len(
            _align.pack_placed(
                Placed(np.array([(0, 1, isoforms, 200, 100, 0)], FRAGMENT), placements, np.ones(1, EDIT))
            )
        )

    assert size(101) - size(1) == 400


def test_the_file_shrinks_to_the_last_arrays_that_are_left():
    with Spool() as spool:
        for number in 0, 2, 1, 0:
            spool.write(number, [np.full(10, number, np.uint8), np.arange(5, dtype=np.uint16)])
        sizes = []
        for number in 1, 0:
            spool.drop(number)
            sizes.append(os.fstat(spool.file.fileno()).st_size)
        assert sizes == [80, 40]
        assert (spool.numbers, spool.read(2)[0].tolist(), spool.read_part(2, 1, 2, 6).tolist()) == (
            [2],
            [2] * 10,
            [1, 0, 2, 0],
        )
