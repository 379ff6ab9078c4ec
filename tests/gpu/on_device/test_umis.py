import random

import pytest
from copied_reads import miscalled, random_umi
from read_files import Read, fastq, read_all, written

from grayling.align import align_reads
from grayling.gpu.aligner import GpuAligner
from grayling.gpu.selftest import evidence_difference
from grayling.options import AlignOptions
from grayling.reads import Lane


@pytest.mark.parametrize("umi", ["NNNNNNX", "name"])
def test_molecules_are_the_cpus_though_batches_come_back_in_parts(trial, tmp_path, umi):
    generator, pairs = random.Random(0), []
    for first, second in list(zip(*read_all(*trial.lanes(tmp_path)), strict=True))[:400]:
        true = random_umi(generator, 6)
        for called in [miscalled(generator, true, 0.02) for _ in range(generator.randint(1, 3))]:
            start, name = "" if umi == "name" else f"{called}T", f"{first.name}:{called}"
            tagged = Read(name, start + first.sequence[:900], "F" * len(start) + first.quality[:900])
            pairs.append((tagged, second._replace(name=name)))
    generator.shuffle(pairs)
    paths = [written(tmp_path / f"{mate}.fq", fastq(pair[mate] for pair in pairs)) for mate in range(2)]
    lanes = [Lane(*paths, umi=umi)]
    aligner = GpuAligner(trial.index.tables, threads=2)
    aligner.batch_size, aligner.share = 300, 100_000
    expected = align_reads(trial.index, lanes, AlignOptions())
    assert expected.library.outcomes["duplicate"] > 300
    assert evidence_difference(expected, align_reads(trial.index, lanes, AlignOptions(), aligner=aligner)) is None
