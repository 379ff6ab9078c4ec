import random

import pysam
import pytest
from placing import bases, flip, mates
from read_files import Read, fastq, written
from whole_runs import grayling, succeed

from grayling.store.abundance import read_abundance

GENOME, FOREIGN = bases(60_000, 1), bases(200, 2)
RIBOSOMAL = bases(100, 3) + "GTGCCAGCAGCCGCGGTAATACG" + bases(30, 4)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Reads of a gene, of a place outside it, and of nowhere; the last two are named `lost`."""
    folder = tmp_path_factory.mktemp("lost")
    (folder / "genome.fa").write_text(f">other\n{bases(5000, 9)}\n>chr\n{GENOME}\n")
    (folder / "genes.gtf").write_text('chr\tx\texon\t1001\t3000\t.\t+\t.\tgene_id "g"; transcript_id "t";\n')
    pairs = [("kept", mates(GENOME[at:][:200])) for at in range(1000, 2800, 6)]
    lost = [mates(GENOME[at:][:200]) for at in range(40_000, 40_400, 4)] + [mates(FOREIGN)] * 40
    lost += [mates("")] * 30 + [mates(flip(RIBOSOMAL))] * 20 + [("G" * 75, "G" * 75)] * 10
    pairs += [("lost", each) for each in lost + [mates(bases(200, seed)) for seed in range(100, 400)]]
    random.Random(5).shuffle(pairs)
    reads = [
        [Read(f"{kind}{at}", each[mate], "I" * len(each[mate])) for at, (kind, each) in enumerate(pairs)]
        for mate in range(2)
    ]
    succeed("index", "--genome", folder / "genome.fa", "--gtf", folder / "genes.gtf", "-o", folder / "index")
    files = [word for mate in range(2) for word in (f"-{mate + 1}", written(folder / f"{mate}.fq", fastq(reads[mate])))]
    return ("quant", "-i", folder / "index", *files), reads


def test_the_sources_of_lost_reads_are_counted(run, tmp_path):
    succeed(*run[0], "-o", tmp_path)
    lost = read_abundance(tmp_path / "abundance.parquet").library.lost
    assert lost["kinds"] == {"rRNA": 20, "adapter": 30, "no_signal": 10, "poly_a": 0, "other": 340}
    common = [
        (FOREIGN, "other", 40),
        (mates("")[0], "adapter", 30),
        (flip(RIBOSOMAL), "rRNA", 20),
        ("G" * 48, "no_signal", 10),
    ]
    assert [tuple(row.values()) for row in lost["sequences"]] == [
        (text[:48], kind, count) for text, kind, count in common
    ]
    (locus,) = lost["loci"]
    assert (locus["chromosome"], locus["fragments"]) == ("chr", pytest.approx(100, abs=5))
    assert (locus["start"], locus["end"]) == pytest.approx((40_100, 40_500), abs=300)


def test_the_unassigned_reads_are_saved_in_order_and_change_no_count(run, tmp_path):
    command, reads = run
    succeed(*command, "-o", tmp_path / "plain")
    succeed(*command, "--write-unassigned", tmp_path / "lost.fq.gz", "-o", tmp_path / "saved")
    saved = [(each.name, each.sequence, each.quality) for each in pysam.FastxFile(str(tmp_path / "lost.fq.gz"))]
    assert saved == [
        (read.name, read.sequence, read.quality)
        for pair in zip(*reads, strict=True)
        for read in pair
        if "lost" in read.name
    ]
    for name in "quant.sf", "aux_info/meta_info.json":
        assert (tmp_path / "plain" / name).read_bytes() == (tmp_path / "saved" / name).read_bytes()


def test_an_input_is_not_replaced(run, tmp_path):
    status, messages = grayling(*run[0], "--write-unassigned", run[0][-1], "-o", tmp_path / "out")
    assert status == 1 and "is an input" in messages
