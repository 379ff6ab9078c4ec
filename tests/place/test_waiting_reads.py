import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from grayling import _align
from grayling.place.waiting_reads import WaitingReads
from grayling.reads import ReadBatch, Reads


def reads_of(rows):
    text, records = b"", []
    for name, letters, qualities in rows:
        records.append((len(text), len(name), len(text) + len(name), len(text) + len(name + letters), len(letters)))
        text += name + letters + qualities
    return Reads(np.frombuffer(text + bytes(64), np.uint8), np.array(records, np.uint32))


@st.composite
def any_read(draw):
    name = draw(st.sampled_from(["", "run:1:", "x" * 300])) + draw(st.text("ab", max_size=3))
    letters = draw(st.text(draw(st.sampled_from(["ACGT", "ACGTNacgtUE."])), max_size=70))
    qualities = st.integers(33, draw(st.sampled_from([96, 126])))
    return (
        name.encode(),
        letters.encode(),
        bytes(draw(st.lists(qualities, min_size=len(letters), max_size=len(letters)))),
    )


@given(st.lists(any_read(), min_size=1, max_size=6), st.booleans())
def test_reads_come_back_letter_for_letter(rows, with_names):
    with WaitingReads() as waiting:
        waiting.add(ReadBatch(3, (reads_of(rows),)), np.arange(len(rows))[::-1].copy(), with_names)
        (reads,) = waiting.next_batch().mates
    found = [(reads.name(row), reads.sequence(row), reads.quality(row)) for row in range(len(reads))]
    assert found == [(name * with_names, *rest) for name, *rest in rows[::-1]]


def test_an_ordinary_read_takes_a_byte_a_base_and_the_end_of_its_name():
    rows = [(b"machine:run:lane:tile:%d" % number, b"ACGT" * 25, b"F:,#" * 25) for number in range(10)]
    sizes = [len(_align.pack_reads(reads_of(rows), np.arange(count), True)) for count in (1, 10)]
    assert sizes[1] - sizes[0] == 9 * (100 + 1 + 6)
