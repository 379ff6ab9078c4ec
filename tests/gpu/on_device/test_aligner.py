from collections import Counter

import numpy as np
import pytest
from made_libraries import lab as lab
from made_libraries import sequenced
from read_files import fastq, random_reads, unpack, written

from grayling.align import align_reads
from grayling.align.aligner import CpuAligner
from grayling.data.evidence import Kind
from grayling.gpu.aligner import HANDED_SHARE, GpuAligner
from grayling.gpu.place import BatchPlacer
from grayling.gpu.selftest import evidence_difference
from grayling.gpu.source import DeviceReads
from grayling.io.spool import Spool
from grayling.kernels.source import constant
from grayling.options import AlignOptions
from grayling.place.placed import DELETION, EDIT_VALUES, INSERTION, LONE, NOVEL
from grayling.place.rules import RULES
from grayling.place.survey import Survey, spooled
from grayling.reads import Lane, Reads, ReadSource
from grayling.reference.indexing import make_index
from grayling.reference.read import read_reference
from grayling.store.index import open_index


def gpu_aligner(index, **settings):
    """With no room, every placement goes to the spool."""
    aligner = GpuAligner(index.tables, threads=2)
    vars(aligner).update({"batch_size": 400, "room": 0} | settings)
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
            for first, content, count, *bases, outcome in placed.fragments.tolist():
                fragments[content, tuple(bases), outcome, tuple(rows[first : first + count])] += 1
    return fragments, survey.subset_bases().tolist()


@pytest.mark.parametrize("level", RULES)
@pytest.mark.parametrize("paired", [True, False])
def test_every_placement_and_edit_is_the_cpus(trial, tmp_path, level, paired):
    lanes = trial.lanes(tmp_path, paired)
    expected = placements(CpuAligner(), trial.index, lanes, level)
    assert placements(gpu_aligner(trial.index), trial.index, lanes, level) == expected


def test_the_trial_has_gaps_new_junctions_lone_mates_and_repeats_that_go_to_the_host(trial, tmp_path):
    aligner = gpu_aligner(trial.index, batch_size=2000)
    fragments, _ = placements(aligner, trial.index, trial.lanes(tmp_path))
    rows = [row for *_, rows in fragments for row in rows]
    assert {INSERTION, DELETION} <= {code // EDIT_VALUES for *_, edits in rows for code, _ in edits}
    assert any(flags & LONE for _, _, _, flags, _ in rows)
    assert any(flags & NOVEL for _, _, _, flags, _ in rows)
    repeats = sum(count for (*_, rows), count in fragments.items() if len(rows) >= 600)
    placements(aligner, trial.index, trial.lanes(tmp_path), "pseudo")  # which looks for no introns
    assert 0 < repeats <= sum(aligner.handed) <= HANDED_SHARE * fragments.total()


@pytest.mark.parametrize("paired", [True, False])
def test_a_diverged_allele_is_placed_as_on_the_cpu(lab, paired):
    gene, *others = lab.index_random([1200] * 6).values()
    allele = lab.pieces(lab.changed(gene, 0.08), 200, 250)
    pairs = sequenced([*allele, *(piece for text in others for piece in lab.pieces(text, 150, 250))], 100)
    assert lab.count(pairs if paired else [first for first, _ in pairs]).counts["t0"] > 140
    index, lanes = open_index(lab.folder / "index"), [Lane(*sorted(lab.folder.glob("?.fq")))]
    assert placements(gpu_aligner(index), index, lanes) == placements(CpuAligner(), index, lanes)


def test_the_card_places_repeats_as_the_host_does(trial, tmp_path, monkeypatch):
    monkeypatch.setattr("grayling.gpu.place._LIGHT_RANKS", constant("gpu/cuda/place.cu", "RANKS"))
    aligner, lanes = gpu_aligner(trial.index), trial.lanes(tmp_path)
    assert placements(aligner, trial.index, lanes, "pseudo") == placements(CpuAligner(), trial.index, lanes, "pseudo")
    assert not any(aligner.handed)


@pytest.mark.parametrize("room", [0, 150_000, 10**8])
def test_what_has_no_room_on_the_card_is_spooled_and_gives_the_same_classes(
    trial, tmp_path, monkeypatch, launches, room
):
    monkeypatch.setattr("grayling.place.survey.SUBSET_LIMIT", 200)  # so that only a sample comes to the host
    monkeypatch.setattr("grayling.gpu.aligner._HANDED_AT_ONCE", 3)
    monkeypatch.setattr("grayling.gpu.aligner._FEWEST_TO_WEIGH", 4)
    lanes = trial.lanes(tmp_path)
    found = align_reads(trial.index, lanes, AlignOptions(), aligner=gpu_aligner(trial.index, room=room, batch_size=100))
    assert evidence_difference(align_reads(trial.index, lanes, AlignOptions()), found) is None
    counts = Counter(name for name, _ in launches)
    kept = counts["tally_fragments"] / counts["record_placements"]
    assert {0: kept == 0, 150_000: 0 < kept < 1, 10**8: kept == 1}[room]
    assert bool(counts["copy_reads"]) == bool(room)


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
    found = align_reads(trial.index, lanes, options, aligner=gpu_aligner(trial.index, share=50_000, room=10**8))
    assert evidence_difference(align_reads(trial.index, lanes, options), found) is None
    assert found.library.device == "gpu"
    counts = Counter(name for name, _ in launches)
    assert 2 * counts["pack_read"] < counts["choose_seeds"]
    assert counts["align_bands"] > counts["order_bands"] or options.evidence == "rsem"
    assert counts["gather_classes"] > 1


def test_equal_rows_of_many_batches_are_merged_on_the_device(trial, tmp_path, monkeypatch):
    monkeypatch.setattr("grayling.gpu.aligner._FEWEST_TO_WEIGH", 0)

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


def test_an_empty_batch_has_no_placements(trial):
    aligner = gpu_aligner(trial.index)
    nothing = DeviceReads.of(Reads(np.zeros(64, np.uint8), np.zeros((0, 5), np.uint32)))
    assert (
        BatchPlacer(aligner.reference, aligner.sizes, RULES["full"], [nothing], aligner.share).place(0, 0, None) == []
    )


def test_real_reads(shared_data, tmp_path):
    folder = shared_data / "airway-chr1"
    index = make_index(read_reference([next(folder.glob("*.fa.gz"))]))
    paths = sorted(folder.glob("SRR1039508_*"))
    with ReadSource([Lane(*paths)], 5000, 1) as source:
        texts = [fastq(reads) for reads in unpack([source.next_batch()])]
    lanes = [Lane(written(tmp_path / "1.fq", texts[0]), written(tmp_path / "2.fq", texts[1]))]
    assert placements(gpu_aligner(index, batch_size=2000), index, lanes) == placements(CpuAligner(), index, lanes)
