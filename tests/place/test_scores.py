"""Alignment scores against independent oracles."""

import random

import parasail
import pytest
from placing import bases, flip, index_of, mutate, place, place_all, reads_of

from grayling import _align

MATRIX = parasail.matrix_create("ACGT", 2, -9)
FIRST_GAP, GAP_EXTEND, CLIP = 15, 1, 10


def edited(sequence, chance, edits, margin=0):
    for _ in range(edits):
        at, size = chance.randrange(margin, len(sequence) - margin), chance.randint(1, 4)
        sequence = chance.choice(
            [
                mutate(sequence, at),
                sequence[:at] + sequence[at + size :],
                sequence[:at] + bases(size, chance.random()) + sequence[at:],
            ]
        )
    return sequence


@pytest.mark.parametrize(("clip", "oracle"), [(0, parasail.sw), (5000, parasail.sg_dx)])
def test_banded_scores_equal_parasails(clip, oracle):
    gapped = 0
    for seed in range(400):
        chance = random.Random(seed)
        length = chance.randint(50, 200)
        reference = bases(length + 30, seed)
        read = edited(reference[15 : 15 + length], chance, chance.randint(0, 4))
        expected = oracle(read, reference, FIRST_GAP, GAP_EXTEND, MATRIX).score
        assert _align.banded_score(index_of(reference).tables, reads_of([read]), -4, 40, clip) == expected, seed
        gapped += expected > oracle(read, reference, 1000, 1000, MATRIX).score
    assert gapped > 200


def test_a_seeded_read_with_an_indel_gets_parasails_score():
    transcript = bases(5000, 1)
    index = index_of(transcript)
    for seed in range(300):
        chance = random.Random(seed)
        start = chance.randrange(100, 4700)
        read, at, size = transcript[start : start + 120], chance.randint(30, 75), chance.randint(1, 15)
        read = chance.choice([read[:at] + read[at + size :], read[:at] + bases(size, -seed) + read[at:]])
        expected = parasail.sg_dx(read, transcript[start - 20 : start + 140], FIRST_GAP, GAP_EXTEND, MATRIX).score
        _, placements = place(index, chance.choice([str, flip])(read))
        assert max(found.scores[0] for found in placements) == expected, seed


def plain_score(read, qualities, reference):
    """The best stretch of an ungapped alignment, by trying every one."""
    penalties = [min(max((5 * (ord(quality) - 33) + 2) // 16, 1), 9) for quality in qualities]
    scores = [2 if a == b else -1 if a == "N" else -p for a, b, p in zip(read, reference, penalties, strict=True)]
    return max(
        sum(scores[begin:end]) - CLIP * (begin > 0) - CLIP * (end < len(read))
        for begin in range(len(read))
        for end in range(begin + 1, len(read) + 1)
    )


def test_ungapped_scores_follow_qualities_and_clips():
    transcript = bases(3000, 2)
    reads, expected = [], []
    for seed in range(200):
        chance = random.Random(seed)
        start, length = chance.randrange(2800), chance.randint(90, 140)
        reference = transcript[start : start + length]
        read = mutate(reference, *chance.sample([*range(0, 30, 3), *range(length - 1, 60, -3)], chance.randint(0, 4)))
        read = read[:70] + chance.choice([read[70], "N"]) + read[71:]
        qualities = "".join(chance.choices("#+5?I", k=length))
        reads.append(((read, qualities),) if seed % 2 else ((flip(read), qualities[::-1]),))
        expected.append([[plain_score(read, qualities, reference)]])
    results = place_all(index_of(transcript), reads)
    assert [[found.scores for found in placements] for _, placements in results] == expected
