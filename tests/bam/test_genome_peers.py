"""The genome BAM beside STAR's, and in the programs that read such files."""

import numpy as np
import pytest
from genome_bam import agreement
from workflow_runs import require, run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def both(study, tmp_path_factory):
    require("STAR")
    folder = tmp_path_factory.mktemp("beside-star")
    study.run(folder, *study.reads, "--genome-bam", folder / "ours.bam", "--junctions", folder / "ours.tab")
    reference = ["--genomeFastaFiles", study.folder / "genome.fa", "--sjdbGTFfile", study.folder / "genes.gtf"]
    run("STAR", "--runMode", "genomeGenerate", *reference, "--genomeSAindexNbases", 7, cwd=folder)
    reads = ["--readFilesIn", *study.reads[1::2], "--readFilesCommand", "zcat"]
    run("STAR", *reads, "--outSAMtype", "BAM", "SortedByCoordinate", cwd=folder)
    return folder / "ours.bam", folder / "Aligned.sortedByCoord.out.bam"


def test_stars_unique_reads_are_at_stars_places(both):
    assert agreement(*both)["same"] > 99


def test_stars_junctions_have_the_same_columns(both):
    """Apart from the strand, which STAR leaves open for these introns without a motif."""
    ours, theirs = (
        {(*row[:3], *row[4:6]): int(row[6]) for row in map(str.split, both[0].with_name(name).read_text().splitlines())}
        for name in ("ours.tab", "SJ.out.tab")
    )
    common = {junction: count for junction, count in theirs.items() if count >= 5}
    assert len(common) > 20
    assert np.corrcoef(list(common.values()), [ours[junction] for junction in common])[0, 1] > 0.99


def test_picard_finds_no_fault(study, both, tmp_path):
    require("PicardCommandLine")
    (tmp_path / "genome.fa").write_bytes((study.folder / "genome.fa").read_bytes())
    assert (
        "No errors found"
        in run("PicardCommandLine", "ValidateSamFile", "-I", both[0], "-R", "genome.fa", cwd=tmp_path).stdout
    )


def test_featurecounts_gives_the_counts_of_stars_bam(study, both, tmp_path):
    require("featureCounts")
    run(
        "featureCounts",
        "-p",
        "--countReadPairs",
        "-s",
        2,
        "-a",
        study.folder / "genes.gtf",
        "-o",
        "counts",
        *both,
        cwd=tmp_path,
    )
    ours, theirs = np.loadtxt(tmp_path / "counts", skiprows=2, usecols=(6, 7), unpack=True)
    assert theirs.sum() > 1000
    assert abs(ours - theirs).sum() < 0.03 * theirs.sum()


def test_stringtie_assembles_spliced_transcripts(both, tmp_path):
    require("stringtie")
    run("stringtie", "--rf", "-o", "found.gtf", both[0], cwd=tmp_path)
    assert (tmp_path / "found.gtf").read_text().count('exon_number "2"') > 5
