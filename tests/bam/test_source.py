import gzip
import random
import subprocess
from collections import Counter

import pysam
import pytest
from read_files import piped, written
from whole_runs import COMMAND, refusal

from grayling.bam.source import BamSource
from grayling.errors import GraylingError
from grayling.store.index import open_index


@pytest.fixture(scope="session")
def made(plain, tmp_path_factory):
    """A BAM, its lines as SAM, and the result that came with it."""
    path = tmp_path_factory.mktemp("made") / "made.bam"
    result = plain.run(path.parent / "result", *plain.reads, "--write-bam", path)
    lines = pysam.view("-h", "--no-PG", str(path)).splitlines()
    header = [line for line in lines if line.startswith("@")]
    return path, header, [line.split("\t") for line in lines[len(header) :]], result


def sam(folder, header, rows):
    return written(folder / "in.sam", "".join(f"{line}\n" for line in [*header, *map("\t".join, rows)]).encode())


def flag(row):
    return int(row[1])


@pytest.mark.parametrize("level", ["pseudo", "rsem", "full"])
@pytest.mark.parametrize("mates", [1, 2])
def test_our_own_bam_gives_the_counts_of_its_reads(plain, tmp_path, level, mates):
    path = tmp_path / "out.bam"
    direct = plain.quantify(tmp_path, [plain.first, plain.second][:mates], "--evidence", level, "--write-bam", path)
    again = plain.run(tmp_path / "again", "--bam", path, "--evidence", level)
    assert again.abundance.library.fragments == 3000
    assert again.outcomes["assigned"] == direct.outcomes["assigned"]
    assert again.abundance.counts == pytest.approx(direct.abundance.counts, abs=0.5)


FORMS = {
    "secondary records without bases": lambda rows: [[*r[:9], "*", "*"] if flag(r) & 256 else r for r in rows],
    "no unaligned records, as STAR": lambda rows: [row for row in rows if not flag(row) & 4],
    "no record marked secondary, as Bowtie": lambda rows: [[r[0], str(flag(r) & ~256), *r[2:]] for r in rows],
    "sorted by name": lambda rows: sorted(rows, key=lambda row: (row[0], -(flag(row) & 0x1C0))),
    "mate suffixes": lambda rows: [[f"{row[0]}.{flag(row) >> 6 & 3}", *row[1:]] for row in rows],
    "supplementary records": lambda rows: [r for row in rows for r in (row, [row[0], str(flag(row) | 2048), *row[2:]])],
}


@pytest.mark.parametrize("form", FORMS)
def test_other_aligners_habits(plain, made, tmp_path, form):
    path, header, rows, _ = made
    expected = plain.run(tmp_path / "expected", "--bam", path)
    result = plain.run(tmp_path / "result", "--bam", sam(tmp_path, header, FORMS[form](rows)))
    assert result.outcomes["assigned"] == expected.outcomes["assigned"]
    # The bases of a lone read's unaligned mate have a small part in the fit.
    assert result.abundance.counts == pytest.approx(expected.abundance.counts, abs=0.5 if "STAR" in form else 0)


def test_a_header_in_another_order_with_versions_from_a_pipe(plain, made, tmp_path):
    path, header, rows, _ = made
    header = [line.replace("\tLN:", ".3\tLN:") for line in reversed(header) if line.startswith("@SQ")]
    rows = [[*row[:2], row[2] if row[2] == "*" else f"{row[2]}.3", *row[3:]] for row in rows]
    content = pysam.view("-b", str(sam(tmp_path, header, rows)))
    subprocess.run(
        [*COMMAND, "quant", "-i", plain.index, "--bam", "/dev/stdin", "-o", tmp_path], input=content, check=True
    )
    assert (tmp_path / "quant.sf").read_bytes() == plain.run(tmp_path / "expected", "--bam", path).table


def test_what_a_bam_cannot_tell_is_warned_of(study, made, tmp_path):
    messages = study.run(tmp_path / "empty", "--bam", sam(tmp_path, made[1][:3], [])).messages
    assert f"{len(study.transcripts) - 2} transcripts of the index are not in in.sam" in messages
    assert "unspliced RNA gets no reads" in messages
    assert "no reads, so every count is 0" in messages


def by_position(rows):
    return sorted(rows, key=lambda row: (row[2], int(row[3])))


def as_single(rows):
    return [[row[0], str(flag(row) & 0x114), *row[2:]] for row in rows if flag(row) & 64]


FAULTS = [
    (lambda header, rows: (["@HD\tVN:1.6\tSO:coordinate", *header[1:]], by_position(rows)), "is sorted by position"),
    (lambda header, rows: (header, by_position(r for r in rows if flag(r) & 2)), "sorted by position"),
    (lambda header, rows: (header, by_position(as_single(rows))), "sorted by position"),
    (lambda header, rows: ([*header, "@SQ\tSN:other\tLN:500"], rows), "another reference: 1 of its"),
    (lambda header, rows: (["@SQ\tSN:chr1\tLN:248956422"], []), "looks like a genome"),
    (lambda header, rows: (["@HD\tVN:1.6\tSO:coordinate", "@SQ\tSN:2L\tLN:23513712"], []), "looks like a genome"),
    (lambda header, rows: (["@HD\tVN:1.6\tSO:coordinate", "@SQ\tSN:chrI\tLN:9000"], []), "looks like a genome"),
    (lambda header, rows: ([header[1] + "0"], []), "bases there, but"),
    (lambda header, rows: (header[:1], []), "names no reference sequences"),
    (lambda header, rows: (header, rows + as_single(rows)), "mixes paired and single"),
    (lambda header, rows: (header, [["same", *row[1:]] for row in rows]), "Names must be unique"),
    (lambda header, rows: (header, [[*row[:9], "*", "*"] for row in rows]), "without its bases"),
    (
        lambda header, rows: (header, [[*"r0", rows[0][2], "1", "0", "1001M", *"*00", "A" * 1001, "*"]]),
        "limit of 1,000",
    ),
    (lambda header, rows: (header, [*rows[:10], rows[10][:5]]), "corrupt or cut short after record 10"),
]


@pytest.mark.parametrize(("spoil", "cause"), FAULTS, ids=[cause for _, cause in FAULTS])
def test_alignments_that_cannot_be_used(plain, made, tmp_path, spoil, cause):
    path = sam(tmp_path, *spoil(*made[1:3]))
    message = refusal("quant", "-i", plain.index, "--bam", path, output=tmp_path / "out")
    assert str(path) in message
    assert cause in message


@pytest.mark.parametrize("given", [written, piped])
def test_a_damaged_bam_or_another_kind_of_file(plain, made, tmp_path, given):
    whole = made[0].read_bytes()
    middle = len(whole) // 2
    for content, cause in [
        (whole[:middle], "cut short"),
        (whole[:-28], "cut short"),  # without the empty block that marks the end
        (whole[:middle] + bytes(9) + whole[middle + 9 :], "corrupt"),
        (b"transcript\tgene\n", "not a BAM file"),
        (plain.reads[1].read_bytes(), "with -1"),
    ]:
        path = given(tmp_path / "in.bam", content)
        assert cause in refusal("quant", "-i", plain.index, "--bam", path, output=tmp_path / "out")


@pytest.mark.parametrize("given", [written, piped])
def test_a_padded_bam(plain, made, tmp_path, given):
    path = given(tmp_path / "in.bam", made[0].read_bytes() + bytes(512))
    assert plain.run(tmp_path / "result", "--bam", path).table == plain.run(tmp_path / "bare", "--bam", made[0]).table


@pytest.mark.parametrize("layout", [list, as_single])
def test_one_alignment_a_read_is_warned_of(plain, made, tmp_path, layout):
    _, header, rows, _ = made
    every = plain.run(tmp_path / "every", "--bam", sam(tmp_path, header, layout(rows)))
    assert "one alignment a read" not in every.messages
    primary = [row[:11] for row in layout(rows) if not flag(row) & 256]
    one = plain.run(tmp_path / "one", "--bam", sam(tmp_path, header, primary))
    assert "warning: in.sam has one alignment a read" in one.messages


def test_one_alignment_a_read_is_right_where_the_header_has_one_isoform(plain, made, tmp_path):
    _, header, rows, _ = made
    name = Counter(row[2] for row in rows if flag(row) & 256).most_common(1)[0][0]
    rows = [[row[0], str(flag(row) & 16), *row[2:]] for row in as_single(rows) if row[2] == name]
    header = [line for line in header if f"\tSN:{name}\t" in line]
    assert "one alignment a read" not in plain.run(tmp_path / "result", "--bam", sam(tmp_path, header, rows)).messages


def test_reads_of_one_base_change_no_count(plain, made, tmp_path):
    _, header, rows, _ = made
    rows = as_single(rows)
    stubs = [[f"stub{at}", *"4*00**00", "ACGTN"[at % 5], quality] for at, quality in enumerate("FF!~*IIF")]
    stubs.append(["placed", "16", rows[0][2].replace("*", next(iter(plain.transcripts))), "5", "0", "1M", *"*00AF"])
    result = plain.run(tmp_path / "result", "--bam", sam(tmp_path, header, stubs + rows))
    expected = plain.run(tmp_path / "expected", "--bam", sam(tmp_path, header, rows))
    assert result.abundance.library.fragments == expected.abundance.library.fragments + len(stubs)
    assert result.abundance.counts == pytest.approx(expected.abundance.counts, abs=0.01)


def test_alignments_at_wrong_places_are_scored_not_trusted(plain, made, tmp_path):
    _, header, rows, _ = made
    generator = random.Random(0)
    for row in (rows := [list(row) for row in rows if flag(row) & 2]):
        row[3] = str(generator.choice([1, 2**31 - 200, len(plain.transcripts[row[2]]) - 1]))
        row[5] = generator.choice(["74S1M", "1M100000N74M", "75I"])
    outcomes = plain.run(tmp_path / "result", "--bam", sam(tmp_path, header, rows)).outcomes
    assert outcomes["assigned"] < 0.02 * sum(outcomes.values())


def test_the_lowest_position_that_bam_can_hold_is_no_place(plain, made, tmp_path):
    with (
        pysam.AlignmentFile(str(made[0])) as source,
        pysam.AlignmentFile(str(tmp_path / "in.bam"), "wb", source) as file,
    ):
        for record in (record for record in source if record.is_proper_pair):
            record.cigarstring, record.reference_start = f"5S{record.query_length - 5}M", 1 - 2**31
            file.write(record)
    outcomes = plain.run(tmp_path / "result", "--bam", tmp_path / "in.bam").outcomes
    assert outcomes["assigned"] == 0 < outcomes["low_score"]


@pytest.mark.parametrize("line", [b"@SQ\tSN:caf\xe9\tLN:5\n", b"@CO\tcaf\xe9\n"])
def test_a_header_that_is_not_text(plain, made, tmp_path, line):
    path = written(tmp_path / "in.sam", sam(tmp_path, made[1], []).read_bytes() + line)
    assert f"{path} has a header that is not UTF-8" in refusal(
        "quant", "-i", plain.index, "--bam", path, output=tmp_path / "out"
    )


@pytest.mark.parametrize("binary", [True, False])
def test_records_that_straddle_batches_are_read_whole(plain, made, tmp_path, monkeypatch, binary):
    """SAM has spaces and Windows line ends here, an empty line, and no end to its last."""
    expected = plain.run(tmp_path / "expected", "--bam", made[0]).table
    lines = sam(tmp_path, *made[1:3]).read_bytes().splitlines()
    path = made[0] if binary else written(tmp_path / "in.sam", b" \r\n".join([*lines[:-9], b"", *lines[-9:]]))
    monkeypatch.setattr("grayling.bam.source._BATCH_BYTES", 97)
    assert plain.run(tmp_path / "result", "--bam", path).table == expected


def test_any_changed_byte_of_a_bam_gives_reads_or_an_error_that_names_the_file(plain, made, tmp_path):
    whole, generator, index = gzip.decompress(made[0].read_bytes()), random.Random(1), open_index(plain.index)
    refused = 0
    for _ in range(300):
        content = bytearray(whole)
        content[generator.randrange(8000)] = generator.randrange(256)
        try:
            with BamSource(path := written(tmp_path / "in.bam", content), index) as source:
                batch = source.next_batch()
                assert 2990 < len(batch) <= 3001 and batch.hits.rows[:, 0].max() < len(plain.transcripts)
        except GraylingError as error:
            assert str(path) in str(error)
            refused += 1
    assert 30 < refused < 270
