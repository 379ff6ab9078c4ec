from collections import Counter

import numpy as np
import pytest
from read_files import fastq, random_reads, unpack, written

from grayling.align import align_reads
from grayling.align.aligner import CpuAligner
from grayling.align.placed import DELETION, EDIT_VALUES, INSERTION, LONE, NOVEL
from grayling.align.rules import RULES
from grayling.align.spool import Spool
from grayling.align.survey import Survey, spooled
from grayling.evidence import Kind
from grayling.gpu.aligner import GpuAligner
from grayling.gpu.place import BatchPlacer
from grayling.gpu.selftest import evidence_difference
from grayling.gpu.source import DeviceReads
from grayling.indexing import make_index
from grayling.options import AlignOptions
from grayling.reads import Lane, Reads, ReadSource
from grayling.reference import read_reference


def gpu_aligner(index, **settings):
    aligner = GpuAligner(index.tables, threads=2)
    vars(aligner).update({"batch_size": 400} | settings)
    return aligner


def placements(aligner, index, lanes, level="full"):
    """Each fragment with all its placements and their edits, in no order; and the counted bases."""
    fragments = Counter()
    with Spool() as spool:
        survey = Survey(spool, index.tables)
        aligner.place(index.tables, lanes, RULES[level], survey, lambda fragments, share: None)
        for placed in (spooled(spool, number) for number in spool.numbers):
            edits = placed.edits.tolist()
            rows = [
                (target, start, length, flags, tuple(edits[first : first + count]))
                for target, start, first, length, count, flags in placed.placements.tolist()
            ]
            for first, content, count, bases, outcome in placed.fragments.tolist():
                fragments[content, bases, outcome, tuple(rows[first : first + count])] += 1
    return fragments, survey.subset_bases().tolist()


@pytest.mark.parametrize("level", RULES)
@pytest.mark.parametrize("paired", [True, False])
def test_every_placement_and_edit_is_the_cpus(trial, tmp_path, level, paired):
    lanes = trial.lanes(tmp_path, paired)
    expected = placements(CpuAligner(), trial.index, lanes, level)
    assert placements(gpu_aligner(trial.index), trial.index, lanes, level) == expected


def test_the_trial_has_gaps_new_junctions_lone_mates_and_repeats_in_a_batch_of_their_own(trial, tmp_path, launches):
    fragments, _ = placements(gpu_aligner(trial.index, batch_size=2000), trial.index, trial.lanes(tmp_path))
    rows = [row for *_, rows in fragments for row in rows]
    assert {INSERTION, DELETION} <= {edit // EDIT_VALUES for *_, edits in rows for edit in edits}
    assert any(flags & LONE for _, _, _, flags, _ in rows)
    assert any(flags & NOVEL for _, _, _, flags, _ in rows)
    repeats = sum(count for (*_, rows), count in fragments.items() if len(rows) >= 600)
    assert repeats and ("select_placements", repeats) in launches


@pytest.mark.parametrize(
    ("options", "paired"),
    [
        (AlignOptions(), True),
        (AlignOptions(evidence="rsem", strandedness="forward"), False),
        (AlignOptions(evidence="pseudo", strandedness="unstranded", length_correction=False), True),
    ],
)
def test_classes_are_the_cpus_even_when_every_step_is_cut_into_parts(trial, tmp_path, launches, options, paired):
    lanes = trial.lanes(tmp_path, paired)
    found = align_reads(trial.index, lanes, options, aligner=gpu_aligner(trial.index, share=100_000))
    assert evidence_difference(align_reads(trial.index, lanes, options), found) is None
    assert found.library.device == "gpu"
    counts = Counter(name for name, _ in launches)
    assert 2 * counts["pack_read"] < counts["choose_seeds"] < counts["list_hits"]
    assert counts["gather_classes"] > 1


def test_equal_rows_of_many_batches_are_merged_on_the_device(trial, tmp_path):
    class Table:
        def add(self, offsets, entries, counts):
            rows.extend(
                (tuple(row), count) for row, count in zip(np.split(entries, offsets[1:-1]), counts, strict=True)
            )

    class Spying(GpuAligner):
        def weigh(self, model, spool, table):
            return super().weigh(model, spool, Table())

    rows, lanes, aligner = [], trial.lanes(tmp_path), Spying(trial.index.tables, threads=1)
    aligner.batch_size, aligner.workers = 200, 1
    align_reads(trial.index, lanes, AlignOptions(), aligner=aligner)
    evidence = align_reads(trial.index, lanes, AlignOptions())
    weighed = evidence.targets.kinds[evidence.classes.targets[evidence.classes.offsets[:-1]]] != Kind.UNSPLICED
    assert sorted(count for _, count in rows) == sorted(evidence.classes.counts[weighed])


def test_memory_stays_bounded_when_every_read_is_a_repeat(trial, tmp_path, card):
    bases = trial.index.sequence(trial.index.tables.transcript_count - 1)[-100:]
    lanes = [
        Lane(
            written(
                tmp_path / "reads.fq", b"".join(b"@r%dx\n%s\n+\n%s\n" % (at, bases, b"F" * 100) for at in range(200))
            )
        )
    ]
    aligner = gpu_aligner(trial.index, share=200_000, workers=1)
    card.peak = before = card.used
    fragments, _ = placements(aligner, trial.index, lanes)
    assert [(len(rows), count) for (*_, rows), count in fragments.items()] == [(600, 200)]  # 7 MB of candidates
    assert card.peak - before < 2_200_000 + 400_000 + 4 * aligner.share  # the base counters, the batch and the shares


@pytest.mark.parametrize("content", [b"", b"@empty\n\n+\n\n", fastq(random_reads(5))])
def test_samples_with_nothing_to_assign(trial, tmp_path, content):
    lanes = [Lane(written(tmp_path / "reads.fq", content))]
    found = align_reads(trial.index, lanes, AlignOptions(), aligner=gpu_aligner(trial.index))
    assert evidence_difference(align_reads(trial.index, lanes, AlignOptions()), found) is None


def test_an_empty_batch_launches_no_thread(trial, launches):
    aligner = gpu_aligner(trial.index)
    nothing = DeviceReads.of(Reads(np.zeros(64, np.uint8), np.zeros((0, 5), np.uint32)))
    launches.clear()
    assert list(BatchPlacer(aligner._reference, aligner._sizes, RULES["full"], [nothing], aligner.share).place()) == []
    assert launches == []


def test_real_reads(shared_data, tmp_path):
    folder = shared_data / "airway-chr1"
    index = make_index(read_reference([next(folder.glob("*.fa.gz"))]))
    paths = sorted(folder.glob("SRR1039508_*"))
    with ReadSource([Lane(*paths)], 5000, 1) as source:
        texts = [fastq(reads) for reads in unpack([source.next_batch()])]
    lanes = [Lane(written(tmp_path / "1.fq", texts[0]), written(tmp_path / "2.fq", texts[1]))]
    assert placements(gpu_aligner(index, batch_size=2000), index, lanes) == placements(CpuAligner(), index, lanes)
