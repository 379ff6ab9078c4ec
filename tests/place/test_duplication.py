import numpy as np
import pytest
from placing import bases, index_of
from read_files import Read, fastq, written

from grayling.align import align_reads
from grayling.options import AlignOptions
from grayling.place import duplication
from grayling.place.placed import FRAGMENT, Placed
from grayling.reads import Lane


def share_of(hashes, batches):
    sketch, empty = duplication.Duplication(), Placed.joined([])
    for part in np.array_split(hashes, batches):
        fragments = np.zeros(len(part), FRAGMENT)
        fragments["hash"], fragments["placement_count"] = part, 1
        sketch.add(Placed(fragments, empty.placements, empty.edits))
    return sketch.share()


def test_the_sketch_estimates_the_share_in_any_order_though_one_read_is_a_quarter_of_all(monkeypatch):
    monkeypatch.setattr(duplication, "SKETCH_SIZE", 4096)
    generator = np.random.default_rng(0)
    distinct = generator.integers(2**32, size=50_000)
    hashes = np.concatenate([distinct, distinct[:25_000], np.full(25_000, distinct[0])])
    assert share_of(hashes, 7) == share_of(generator.permutation(hashes), 50) == pytest.approx(0.5, abs=0.025)


def test_without_umis_repeats_are_reported_and_still_counted(tmp_path):
    gene = bases(500, 1)
    sequences = [gene[row % 75 :][:60] for row in range(100)] + [bases(60, 2)] * 50
    path = written(tmp_path / "reads.fq", fastq(Read(f"r{row}x", each, "I" * 60) for row, each in enumerate(sequences)))
    library = align_reads(index_of(gene), [Lane(path)], AlignOptions()).library
    assert (library.assigned, library.learned.duplication) == (100, 0.25)
    assert "duplicate" not in library.outcomes
