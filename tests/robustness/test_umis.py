import gzip
import json
import random
import subprocess

import pytest
from copied_reads import random_umi, tag_library
from placing import bases
from read_files import Read, fastq, interleave, written
from whole_runs import COMMAND, grayling, refusal

import grayling as package

TAGS = "--no-length-correction", "--umi"
MOLECULES = [1500, 800, 400, 300]


def reads_of(sequences):
    return [Read(f"r{row}x", each, "I" * len(each)) for row, each in enumerate(sequences)]


@pytest.fixture(scope="module")
def tags(study, tmp_path_factory):
    transcripts = {f"t{number}": bases(1000, number) for number in range(len(MOLECULES))}
    copies = tag_library(transcripts.values(), MOLECULES, seed=3, starts=300)
    tagged, folder = study.reindexed(tmp_path_factory.mktemp("tags"), transcripts), tmp_path_factory.mktemp("counts")
    return (
        tagged,
        copies,
        tagged.quantify(folder, [reads_of(f"{umi}TATA{read}" for umi, read in copies)], *TAGS, "NNNNNNXXXX"),
    )


def test_tags_with_copies_and_miscalled_umis_are_counted_within_3_percent(tags):
    _, copies, result = tags
    assert result.abundance.counts == pytest.approx(MOLECULES, rel=0.03)
    assert sum(result.outcomes.values()) == len(copies)
    assert result.abundance.library.learned.duplication == pytest.approx(1 - sum(MOLECULES) / len(copies), abs=0.01)
    assert "warning" not in result.messages and "duplicate " in result.messages


def test_a_umi_counts_alike_in_the_read_in_its_name_and_in_a_mate_of_its_own(tags, tmp_path):
    tagged, copies, result = tags
    umis, data = (reads_of(part) for part in zip(*copies, strict=True))
    named = [read._replace(name=f"{read.name}_{umi.sequence}") for read, umi in zip(data, umis, strict=True)]
    for mates, umi in ([named], "name"), ([umis, data], "NNNNNN"), ([data, umis], "+NNNNNN"):
        other = tagged.quantify(tmp_path, mates, *TAGS, umi)
        assert other.table == result.table and "warning" not in other.messages


def test_copied_pairs_from_a_pipe_count_as_their_molecules_do_without_umis(study, clean, tmp_path):
    generator, pairs = random.Random(0), []
    for pair in zip(study.first, study.second, strict=True):
        tagged = [
            Read(name, random_umi(generator, 5) + "GT" + letters, "I" * 7 + quality) for name, letters, quality in pair
        ]
        pairs += [tagged] * generator.randint(1, 3)
    generator.shuffle(pairs)
    command = [*COMMAND, "quant", "-i", study.index, "-1", "/dev/stdin", "--interleaved", "-o", tmp_path]
    text = gzip.compress(fastq(interleave(*zip(*pairs, strict=True))), 1)
    subprocess.run([*command, "--umi", "NNNNNXX+NNNNNXX", "-t", "2"], input=text, check=True)
    outcomes = json.loads((tmp_path / "aux_info/meta_info.json").read_text())["grayling"]["outcomes"]
    assert (outcomes["assigned"], sum(outcomes.values())) == (clean.outcomes["assigned"], len(pairs))
    counts = package.load_transcripts(tmp_path)["count"].to_numpy()
    assert counts == pytest.approx(clean.abundance.counts[: len(counts)], rel=0.01, abs=0.5)


@pytest.mark.parametrize("umi", ["NNNNNNXX", "+NNNNNN"])
def test_a_pattern_on_reads_that_have_no_umi_is_warned_of(study, tmp_path, umi):
    with pytest.warns(UserWarning, match="The UMIs are part of the RNA"):
        package.quantify(study.index, fastq_1=study.reads[1], fastq_2=study.reads[3], umi=umi, output=tmp_path)


def test_a_name_without_a_umi_leaves_no_output(study, tmp_path):
    message = refusal("quant", "-i", study.index, *study.reads, "--umi", "name", output=tmp_path / "out")
    assert "sample1_1.fq.gz: record 1 " in message


def test_bam_files_are_refused_with_umis(study, tmp_path):
    for flags in ["--bam", written(tmp_path / "in.bam", b"")], [*study.reads, "--write-bam", tmp_path / "out.bam"]:
        status, message = grayling("quant", "-i", study.index, *flags, "--umi", "name", "-o", tmp_path / "out")
        assert status and "--umi" in message
    assert [path.name for path in tmp_path.iterdir()] == ["in.bam"]
