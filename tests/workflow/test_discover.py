"""From the names of FASTQ files to a sample sheet."""

import csv
import gzip
import random

import pytest
from workflow_runs import run

from grayling.workflow.discover import discover


def write(folder, files):
    """`files` has the name of each file's first read."""
    for name, read in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        bases = "".join(random.Random(name.split("/")[-1]).choices("ACGT", k=30))
        text = f"@{read}\n{bases}\n+\n{'I' * 30}\n".encode()
        (folder / name).write_bytes(gzip.compress(text) if name.lower().endswith("gz") else text)


def found_in(folder, files):
    write(folder, files)
    found = discover(folder)
    samples = {
        name: [[str(file.path.relative_to(folder)) for file in lane.files] for lane in lanes]
        for name, lanes in found.samples.items()
    }
    return samples, {str(path.relative_to(folder)): reason for path, reason in found.left_out}, found.guesses


@pytest.mark.parametrize(
    ("pattern", "sample"),
    [
        ("liver_S3_L001_R{}_001.fastq.gz", "liver"),
        ("liver_S3_R{}_001.fastq.gz", "liver"),
        ("SRR1039508_{}.fastq.gz", "SRR1039508"),
        ("day_1_R{}.fq", "day_1"),
        ("day_1_{}.fq", "day_1"),
        ("mouse1.r{}.FQ.GZ", "mouse1"),
        ("a b-read{}.fastq", "a b"),
        ("wt_R{0}_val_{0}.fq.gz", "wt"),
        ("wt_{}P.fq.gz", "wt"),
        ("wt_R{}_trimmed.fq.gz", "wt_trimmed"),
        ("R1_R{}.fq", "R1"),
        ("=sum(A)_R{}.fq", "_sum(A)"),
        ("kidney/R{}.fq.gz", "kidney"),
    ],
)
def test_mates_are_found(tmp_path, pattern, sample):
    names = [pattern.format(mate) for mate in "12"]
    assert found_in(tmp_path, {names[0]: "r/1", names[1]: "r/2"}) == ({sample: [names]}, {}, [])


def test_lanes_and_runs_join_and_samples_come_in_natural_order(tmp_path):
    files = {
        f"{folder}/p{number}_S{number}_L00{lane}_R{mate}_001.fq": f"{folder}{number}{lane} {mate}:N"
        for folder in ("run1", "run2")
        for number in (10, 2)
        for lane in (1, 2)
        for mate in (1, 2)
    }
    samples, left_out, guesses = found_in(tmp_path, files)
    assert ({name: len(lanes) for name, lanes in samples.items()}, left_out) == ({"p2": 4, "p10": 4}, {})
    assert list(samples) == ["p2", "p10"]
    assert "runs of one sample" in guesses[0]


@pytest.mark.parametrize(
    ("files", "samples"),
    [
        ({"wt_1.fq": "a", "wt_2.fq": "b", "wt_3.fq": "c"}, ["wt_1", "wt_2", "wt_3"]),
        ({"worm_L1.fq": "M:1:F:5:1:1:1", "worm_L2.fq": "M:1:F:5:1:1:2"}, ["worm_L1", "worm_L2"]),
        ({"a/reads.fq": "a", "b/reads.fq": "b"}, ["a_reads", "b_reads"]),
        ({"wt_S1_R1_001.fq": "a", "wt_S2_R1_001.fq": "b"}, ["wt_S1", "wt_S2"]),
    ],
    ids=["replicates", "larval stages", "one name in two folders", "one name at two positions"],
)
def test_different_samples_are_never_joined(tmp_path, files, samples):
    assert found_in(tmp_path, files)[:2] == ({name: [[file]] for name, file in zip(samples, files, strict=True)}, {})


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"b_R2.fq": "b"}, "first mates are missing"),
        ({"b_R1.fq": "b", "b_R2.fq": "c"}, "not mates"),
        ({"b_R1.fq": "b", "b_R2.fq": "b", "b_R3.fq": "b"}, "three reads"),
        ({"a_L002_R1.fq": "b"}, "no mate"),
        ({"a_L001_I1.fq": "a", "Undetermined_S0_R1_001.fq": "u"}, "index reads"),
        ({"copy/a_L001_R1.fq": "a", "copy/a_L001_R2.fq": "a"}, "same read"),
        ({"b.fq": ""}, "does not start with a read"),
    ],
)
def test_what_is_left_out_has_its_reason(tmp_path, files, reason):
    good = {"a_L001_R1.fq": "a", "a_L001_R2.fq": "a"}
    samples, left_out, _ = found_in(tmp_path, good | files)
    assert samples == {"a": [list(good)]}
    assert left_out.keys() == files.keys()
    assert all(reason in text for text in left_out.values())


def test_a_link_back_to_the_folder_is_walked_once(tmp_path):
    (tmp_path / "again").symlink_to(tmp_path)
    assert found_in(tmp_path, {"a.fq": "a"})[:2] == ({"a": [["a.fq"]]}, {})


def test_init_writes_the_sheet_and_says_what_it_could_not_pair(tmp_path):
    write(tmp_path / "reads", {"a,b_1.fq": "a", "a,b_2.fq": "a", "c_R2.fq": "c"})
    said = run("grayling", "init", "study", "--reads", "reads", cwd=tmp_path).stdout
    with (tmp_path / "study/config/samples.csv").open() as file:
        rows = list(csv.reader(file))
    assert rows[1:] == [["a_b", *(str(tmp_path / f"reads/a,b_{mate}.fq") for mate in "12"), "auto"]]
    assert "c_R2.fq: its first mates are missing" in said
    assert "Edit study/config/config.yaml" in said


@pytest.mark.parametrize(("flag", "message"), [("--reads", "no usable FASTQ"), ("--index", "index")])
def test_init_writes_nothing_from_an_empty_folder(tmp_path, flag, message):
    (tmp_path / "empty").mkdir()
    result = run("grayling", "init", "study", flag, "empty", cwd=tmp_path, check=False)
    assert (result.returncode, message in result.stdout, "Traceback" in result.stdout) == (1, True, False)
    assert not (tmp_path / "study").exists()


def test_init_adds_new_files_to_a_sheet_and_keeps_what_the_user_wrote(tmp_path):
    def lane(name, number):
        return {f"{name}_S1_L00{number}_R{mate}_001.fq": f"{name}{number}" for mate in "12"}

    write(tmp_path / "reads", lane("a", 1) | {"c.fq": "c"})
    run("grayling", "init", "--reads", "reads", cwd=tmp_path)
    sheet, config = tmp_path / "config/samples.csv", (tmp_path / "config/config.yaml").read_text()
    first, second = (f"reads/{name}" for name in lane("a", 1))
    edited = f"Our study\nGroup;Sample;fastq_2;fastq_1\nx, y;liver;{second};{first}\nz;c;;elsewhere/c.fq\n"
    sheet.write_text(edited)
    write(tmp_path / "reads", lane("a", 2) | {"b.fq": "b"})
    said = run("grayling", "init", "--reads", "reads", cwd=tmp_path).stdout
    first, second = (tmp_path / "reads" / name for name in lane("a", 2))
    expected = f"{edited}x, y;liver;{second};{first}\n;b;;{tmp_path}/reads/b.fq\n"
    assert (sheet.read_text(), (tmp_path / "config/config.yaml").read_text()) == (expected, config)
    assert "c.fq: it may or may not be a lane of c" in said
    assert "nothing to add" in run("grayling", "init", "--reads", "reads", cwd=tmp_path).stdout
    assert sheet.read_text() == expected
