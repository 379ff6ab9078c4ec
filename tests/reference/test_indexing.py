import hashlib
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from placing import bases, flip, index_of, place_all

from grayling.errors import GraylingError
from grayling.reference import indexing
from grayling.reference.records import Reference, Transcript
from grayling.store.index import FILE_NAME, open_index, write_index


@pytest.mark.parametrize("k", [18, 20, 25, 29, 32])
def test_every_exact_match_of_k_bases_is_found_on_both_strands(k):
    sequence = bases(1500, k)
    starts = range(len(sequence) - k + 1)
    index = index_of(sequence, k=k)
    for turn in str, flip:
        results = place_all(index, [(turn(sequence[start : start + k]),) for start in starts], "rsem")
        assert [[found.start for found in placements] for _, placements in results] == [[start] for start in starts]


def test_about_one_kmer_in_six_is_a_seed():
    assert index_of(bases(120_000, 1)).tables.buckets[-1] == pytest.approx(20_000, rel=0.05)


@given(st.lists(st.text("ACGTacgtNnRY", min_size=1, max_size=200), min_size=1, max_size=4))
def test_the_index_keeps_the_reference_whole(sequences):
    index = index_of(*sequences)
    assert [index.sequence(number).decode() for number in range(len(sequences))] == [s.upper() for s in sequences]


def test_the_file_depends_on_neither_threads_nor_the_size_of_a_step(tmp_path, monkeypatch):
    def written(name, threads):
        transcripts = [Transcript(f"t{n}", None, None, bases(300 * n + 7, n % 9).encode()) for n in range(30)]
        genome = {"chr": (bases(9000, 1) + "N" * 100 + "A" * 300 + bases(9000, 2)).encode()}
        write_index(tmp_path / name, indexing.make_index(Reference(transcripts, genome), threads=threads), threads)
        return (tmp_path / name / FILE_NAME).read_bytes()

    whole = written("whole", 1)
    monkeypatch.setattr(indexing, "_STEP", 1024)
    assert written("stepped", 3) == whole


def test_a_stored_index_opens_as_it_was_made(tmp_path):
    sequence = bases(500, 1)
    index = index_of(sequence, sequence, genome=bases(700, 2))
    write_index(tmp_path, index)
    opened = open_index(tmp_path)
    assert opened.names == ["t0", "t1"]  # identical sequences keep their rows
    assert opened.sequence(2).decode() == bases(700, 2)
    assert opened.hashes["sequence_hash"] == hashlib.sha256(2 * sequence.encode()).hexdigest()
    assert np.array_equal(opened.tables.seeds, index.tables.seeds)


def test_an_index_from_a_newer_release_is_refused(tmp_path):
    write_index(tmp_path, index_of(bases(500, 1)))
    with (tmp_path / FILE_NAME).open("r+b") as file:
        file.seek(8)
        file.write(struct.pack("<I", 99))
    with pytest.raises(GraylingError, match=r"index\.bin has format version 99, from a newer Grayling"):
        open_index(tmp_path)


def test_a_reference_shorter_than_a_seed_has_none():
    assert place_all(index_of("ACGTACGT"), [(bases(75, 1),)]) == [("no_seed", [])]


@pytest.mark.parametrize(("check_bits", "size"), [(10, 5), (30, 6), (38, 7), (46, 8)])
def test_seeds_of_every_size_find_the_same(check_bits, size, tmp_path, monkeypatch):
    monkeypatch.setattr(indexing, "_LEAST_CHECK_BITS", check_bits)
    shared = bases(200, 1)
    sequences = [bases(100 + number, number + 2) + shared for number in range(40)]
    write_index(tmp_path, index_of(*sequences))
    index = open_index(tmp_path)
    (_, everywhere), (_, once) = place_all(index, [(shared[50:125],), (flip(sequences[39][20:95]),)])
    assert index.tables.seed_bytes == size
    assert [found.start for found in everywhere] == [150 + number for number in range(40)]
    assert [found.start for found in once] == [20]
