"""What `index` says of its memory, and the bars that a terminal shows."""

import gzip
import os
import re
import subprocess
import termios
from contextlib import nullcontext, suppress

import numpy as np
import pytest
from whole_runs import COMMAND, succeed

from grayling import pipeline
from grayling.evaluation.paper.tools import timed
from grayling.options import IndexOptions, ReferenceOptions
from grayling.reference.index_cost import IndexCost


def write_random(path, records, length):
    random, letters = np.random.default_rng(1), np.frombuffer(b"ACGT", np.uint8)
    with path.open("wb") as file:
        for number in range(records):
            file.write(
                b">%b%d\n%b\n"
                % (path.stem.encode(), number, letters[random.integers(0, 4, length, np.uint8)].tobytes())
            )
    return path


@pytest.fixture(scope="module")
def transcripts(tmp_path_factory):
    return write_random(tmp_path_factory.mktemp("cost") / "t.fa", 2000, 2000)


@pytest.mark.slow
@pytest.mark.parametrize("k", [18, 29])
def test_the_stated_memory_is_near_the_peak(transcripts, tmp_path, k):
    genome = write_random(tmp_path / "g.fa", 20, 10_000_000)
    cost = timed([*COMMAND, "index", transcripts, "--genome", genome, "--k", k, "-t", 2, "-o", tmp_path / "index"])
    assert 0.95 < IndexCost([transcripts], genome, None, 2).memory(k) / (1e6 * cost.megabytes) < 1.3


def test_a_compressed_file_needs_as_much_as_its_text(transcripts, tmp_path):
    genome = write_random(tmp_path / "g.fa", 5, 10_000_000)
    (tmp_path / "g.fa.gz").write_bytes(gzip.compress(genome.read_bytes(), 1))
    plain, compressed = (IndexCost([transcripts], path, None, 1).memory(29) for path in (genome, tmp_path / "g.fa.gz"))
    assert compressed == pytest.approx(plain, rel=0.06) and plain > 1.5 * IndexCost(
        [transcripts], None, None, 1
    ).memory(29)


def test_the_memory_is_stated_before_a_fault_in_the_file_is_met(tmp_path):
    (tmp_path / "t.fa").write_text(">t\nACGT!\n")
    result = subprocess.run([*COMMAND, "index", "t.fa", "-o", "index"], cwd=tmp_path, capture_output=True, text=True)
    assert re.match(r"Indexing needs about 0\.\d GB of memory\.\nerror: t\.fa, record 1", result.stderr)


def test_a_pipe_is_left_whole_for_its_reader(transcripts, tmp_path):
    command = [*COMMAND, "index", "/dev/stdin", "-o", tmp_path / "index"]
    result = subprocess.run(command, input=transcripts.read_bytes(), capture_output=True, check=True)
    assert result.stderr.startswith(b"Indexed 2,000 transcripts")


def test_progress_rises_to_the_whole(transcripts, tmp_path):
    shares = []
    run = pipeline.Run(2, progress=lambda: nullcontext(lambda _, share: shares.append(share)))
    pipeline.index([transcripts], ReferenceOptions(), IndexOptions(), tmp_path / "index", run)
    assert len(set(shares)) > 5 and shares == sorted(shares) and shares[-1] == pytest.approx(1)


def on_terminal(*arguments):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    environment, shown = os.environ | {"TQDM_MININTERVAL": "0"}, b""
    with subprocess.Popen([*COMMAND, *map(str, arguments)], stderr=theirs, env=environment) as process:
        os.close(theirs)
        with suppress(OSError), os.fdopen(ours, "rb", 0) as terminal:
            while part := terminal.read(4096):
                shown += part
    assert process.returncode == 0, shown
    return shown.decode()


def test_a_terminal_shows_the_time_left_and_a_log_does_not(transcripts, tmp_path):
    left = r"\d+%\|.*\| \d\d:\d\d, \d\d:\d\d left"
    assert re.search(f"indexing: +{left}", on_terminal("index", transcripts, "-o", tmp_path / "index"))
    (tmp_path / "reads.fa").write_text(f">read\n{transcripts.read_text().split()[1][:90]}\n" * 3)
    quant = "quant", "-i", tmp_path / "index", "-1", tmp_path / "reads.fa", "-o", tmp_path / "out", "--device=cpu"
    assert re.search(f"aligning: +{left}, 3 fragments", on_terminal(*quant))
    assert "\r" not in succeed(*quant)
