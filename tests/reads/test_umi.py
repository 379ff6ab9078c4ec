import pytest
from placing import bases
from read_files import Read, fasta, fastq, interleave, unpack, written

from grayling.errors import GraylingError
from grayling.options import ReadOptions
from grayling.reads import Lane, ReadSource

ONE, OTHER = bases(40, 1), bases(40, 2)


def reads(*sequences):
    return [Read(f"r{row}x", each, ("0123456789" * 20)[: len(each)]) for row, each in enumerate(sequences)]


def lane(folder, umi, *mates, form=fastq):
    return Lane(*(written(folder / f"{number}.fq", form(mate)) for number, mate in enumerate(mates, 1)), umi=umi)


def taken(*lanes):
    with ReadSource(lanes, 2, 1) as source:
        batches = list(iter(source.next_batch, None))
    return ["".join("ACTGN"[code] for code in row) for each in batches for row in each.umis.codes], unpack(batches)


def refusal(*lanes):
    with pytest.raises(GraylingError) as error:
        taken(*lanes)
    return str(error.value)


@pytest.mark.parametrize(
    ("pattern", "umi", "cuts"),
    [
        ("NNNNXX", "ACGT", (6, 0)),
        ("xnnxn", "CGN", (5, 0)),
        ("+NNN", "TTG", (0, 3)),
        ("NNX+NNNX", "ACTTG", (3, 4)),
        ("XXX+NN", "TT", (3, 2)),
    ],
)
def test_a_pattern_takes_the_umi_and_cuts_bases_and_qualities(tmp_path, pattern, umi, cuts):
    first, second = reads("ACgU.A" + ONE), reads("TTGC" + OTHER)
    cut = zip(first + second, cuts, strict=True)
    expected = [umi], [[Read(name, letters[at:], quality[at:])] for (name, letters, quality), at in cut]
    assert taken(lane(tmp_path, pattern, first, second)) == expected
    together = written(tmp_path / "both.fq", fastq(interleave(first, second)))
    assert taken(Lane(together, interleaved=True, umi=pattern)) == expected


def test_fasta_has_umis_too(tmp_path):
    assert taken(lane(tmp_path, "NNNN", reads("ACGT" + ONE), form=fasta)) == (["ACGT"], [[("r0x", ONE, "?" * 40)]])


@pytest.mark.parametrize("spare", ["", "T"])
def test_a_mate_that_is_only_a_umi_leaves_single_reads(tmp_path, spare):
    umis, data = reads("ACGT" + spare, "GGCC" + spare), reads(ONE, OTHER)
    empty = Lane(written(tmp_path / "a.fq", b""), written(tmp_path / "b.fq", b""), umi="NNNNXX")
    assert taken(empty, lane(tmp_path, "NNNNXX", umis, data)) == (["ACGT", "GGCC"], [data])
    assert taken(lane(tmp_path, "+NNNN", data, umis)) == (["ACGT", "GGCC"], [data])


def test_such_a_mate_cannot_have_bases_later(tmp_path):
    umis = reads(*["ACGT"] * 5000, "ACGT" + ONE)
    message = refusal(lane(tmp_path, "NNNN", umis, reads(*[OTHER] * 5001)))
    assert "1.fq: record 5,001 ('r5000x') has bases to align after its UMI" in message


def test_a_fragment_with_part_of_its_umi_missing_loses_its_bases(tmp_path):
    _, mates = taken(lane(tmp_path, "NNNNXX", reads(ONE, "ACG", "ACGTA", ""), reads(*[OTHER] * 4)))
    assert [[len(read.sequence) for read in mate] for mate in mates] == [[34, 0, 0, 0], [40, 0, 40, 0]]


def test_a_pattern_that_the_reads_cannot_have(tmp_path):
    assert "2.fq: record 1 ('r0x') and those after it are too short" in refusal(
        lane(tmp_path, "+NNNNNN", reads(ONE), reads("ACGT"))
    )
    assert "1.fq has single reads" in refusal(lane(tmp_path, "+NNNN", reads(ONE)))


@pytest.mark.parametrize(
    "name",
    [
        "SRR1.7_ACGTNA",
        "r7_ACGTNA/1",
        "r7:UMI_acgtna more_TTTTTT",
        "A01:8:HCATGDSXX:1:1101:1:2:ACGTNA 1:N:0:GGGGGG+CCCCCC",
        "A01:8:H7:1:1101:1:2:ACG+TNA",
        "A01:8:H7:1:1101:1:2:ACG+rTNA",
        "r7:ACG-TNA",
    ],
)
def test_a_umi_in_the_name(tmp_path, name):
    umis, ((read,),) = taken(lane(tmp_path, "Name", [Read(name, ONE, "I" * 40)]))
    assert (umis, read.sequence) == (["ACGTNA"], ONE)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("r7", "has no UMI"),
        ("ACGTAC", "has no UMI"),
        ("r7_A", "has no UMI"),
        ("r7 1:N:0:ACGTAC", "has no UMI"),
        ("r7_GGTTCCAA_ACGTAC", "its UMI is ambiguous"),
        ("r7:GGTT_ACGTAC", "its UMI is ambiguous"),
        ("r7_" + "ACGT" * 9, "has a UMI of "),
    ],
)
@pytest.mark.parametrize("before", [0, 3])
def test_a_name_without_one_clear_umi_is_refused(tmp_path, name, cause, before):
    named = [Read(each, ONE, "I" * 40) for each in [*(f"good{row}_ACGTAC" for row in range(before)), name]]
    message = refusal(lane(tmp_path, "name", named))
    assert f"1.fq: record {before + 1} ('{name.split()[0]}')" in message and cause in message


@pytest.mark.parametrize("umi", ["", "+", "XXXX", "NNNNCC", "6", 6, "N+N+N", "N" * 33, "names"])
def test_what_is_no_pattern_is_refused(umi):
    with pytest.raises(GraylingError, match="but must be"):
        ReadOptions(umi=umi)
