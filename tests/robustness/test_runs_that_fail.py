"""Runs that meet another run, a signal, or a place that cannot be written."""

import errno
import fcntl
import os
import resource
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
from read_files import fasta, fastq, written
from whole_runs import COMMAND, contents, grayling, refusal, succeed

import grayling as api
from grayling.align import align_reads
from grayling.align.aligner import CpuAligner
from grayling.bam.writer import writing_bam
from grayling.errors import GraylingError
from grayling.io.atomic import claiming_folder
from grayling.options import AlignOptions
from grayling.reads import Lane
from grayling.store.index import open_index

KINDS = ["quant", "write-bam", "on-genome", "align", "index", "collect"]
REMAINS = "is still in place, unchanged"
# Takes every index for a large one.
MAPPING = [sys.executable, "-c", "import grayling.io.whole as w, grayling.cli as c; w.LARGEST_COPY = 0; c.main()"]


@pytest.fixture
def job(study, clean, tmp_path):
    """For a kind of run: its command, which writes under tmp_path/"results" and ends with an input, and that input."""
    out, reads = tmp_path / "results" / "out", fastq(study.first)
    aligning = ["-i", study.index, "--device", "cpu", "-t", "2"]
    on_genome = [f"--{name}={out}.{name}" for name in ("genome-bam", "junctions", "chimeras", "coverage")]
    return {
        "on-genome": (["quant", "-o", out, *aligning, *on_genome, "-1"], reads),
        "quant": (["quant", "-o", out, *aligning, "-1"], reads),
        "write-bam": (["quant", "-o", out, *aligning, "--write-bam", out.with_suffix(".bam"), "-1"], reads),
        "align": (["align", "-o", out, *aligning, "-1"], reads),
        "index": (["index", "-o", out], fasta((name, bases, "") for name, bases in study.transcripts.items())),
        "collect": (["collect", "-o", out, study.folder / "clean", "--samples"], b"sample,fastq_1\nclean,a.fq\n"),
    }.get


@contextmanager
def waiting_for_input(command, folder, program=COMMAND):
    """Yields a process that has started its work, and the pipe that it waits on."""
    os.mkfifo(path := folder / "pipe")
    with subprocess.Popen([*program, *command, path], stderr=subprocess.PIPE, text=True) as process:
        try:
            with path.open("wb") as pipe:  # returns once the process has opened it
                yield process, pipe
        finally:
            process.kill()


def hidden(folder):
    return list(folder.rglob(".*"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_second_run_is_turned_away_and_the_first_finishes(job, tmp_path, kind):
    command, content = job(kind)
    path = written(tmp_path / "input", content)
    with waiting_for_input(command, tmp_path) as (first, pipe):
        status, message = grayling(*command, path)
        assert status == 1
        assert f"another run is writing to {tmp_path}/results/out" in message
        pipe.write(content)
        pipe.close()
        assert first.wait() == 0
    names = contents(tmp_path / "results").keys()
    shutil.rmtree(tmp_path / "results")
    succeed(*command, path)
    assert names == contents(tmp_path / "results").keys()


def test_without_locks_the_later_run_wins_and_the_earlier_says_so(study, job, tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    command, content = job("quant")
    with waiting_for_input(command, tmp_path) as (first, pipe):
        monkeypatch.setattr(fcntl, "lockf", unsupported)
        succeed(*command, written(tmp_path / "input", content))
        result = contents(tmp_path / "results")
        pipe.write(fastq(study.first[:500]))
        pipe.close()
        assert first.wait() == 1
        assert "another run is writing" in first.stderr.read()
    assert "out/quant.sf" in result
    assert contents(tmp_path / "results") == result


def test_two_threads_of_one_program_are_kept_apart_too(study, tmp_path):
    with claiming_folder(tmp_path, "quant.sf"), ThreadPoolExecutor(1) as pool:
        other = pool.submit(api.quantify, study.index, fastq_1=study.reads[1], output=tmp_path)
        with pytest.raises(GraylingError, match="another run is writing"):
            other.result()


@pytest.mark.parametrize(("kind", "number"), [*((kind, signal.SIGTERM) for kind in KINDS), ("quant", signal.SIGHUP)])
def test_a_signal_leaves_nothing(job, tmp_path, kind, number, request):
    usual = signal.signal(number, signal.SIG_DFL)  # `nohup` would have the child ignore it
    request.addfinalizer(lambda: signal.signal(number, usual))
    with waiting_for_input(job(kind)[0], tmp_path) as (process, _):
        assert hidden(tmp_path / "results")
        process.send_signal(number)
        assert process.wait() == 128 + number
        assert process.stderr.read().strip() == f"Stopped by {number.name}."
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize("kind", KINDS)
def test_the_next_run_clears_what_a_kill_left(job, tmp_path, kind):
    command, content = job(kind)
    with waiting_for_input(command, tmp_path) as (process, _):
        process.kill()
    assert hidden(tmp_path / "results")
    succeed(*command, written(tmp_path / "input", content))
    assert not hidden(tmp_path / "results")


@pytest.mark.parametrize("kind", KINDS)
def test_a_failed_rerun_says_that_the_earlier_result_remains(job, tmp_path, kind):
    command, content = job(kind)
    bad = written(tmp_path / "bad", b"\0" * 10)
    assert REMAINS not in grayling(*command, bad)[1]
    succeed(*command, written(tmp_path / "input", content))
    before = contents(tmp_path / "results")
    for path in bad, tmp_path / "absent":
        status, message = grayling(*command, path)
        assert status
        assert REMAINS in message
    assert contents(tmp_path / "results") == before


def test_the_python_function_says_so_too(study, tmp_path):
    study.run(tmp_path / "out", *study.reads)
    with pytest.raises(GraylingError, match=REMAINS):
        api.quantify(study.index, fastq_1=written(tmp_path / "bad", b"?"), output=tmp_path / "out")


@pytest.mark.parametrize("kind", KINDS)
def test_an_unwritable_output_is_refused_before_the_input_is_read(job, tmp_path, kind):
    written(tmp_path / "results", b"a file, where a folder should be")
    status, message = grayling(*job(kind)[0], written(tmp_path / "bad", b"\0" * 10))
    assert status == 1
    assert message.startswith(f"error: Cannot write {tmp_path}/results/out")


def test_an_unwritable_bam_or_subfolder_is_refused_before_the_reads_are_read(study, tmp_path):
    command = ["quant", "-i", study.index, "-1", written(tmp_path / "bad", b"?")]
    bam = tmp_path / "bad" / "out.bam"
    assert f"Cannot write {bam}" in refusal(*command, "--write-bam", bam, output=tmp_path / "out")
    written(tmp_path / "aux_info", b"")
    assert "aux_info is not a writable folder" in grayling(*command, "-o", tmp_path)[1]


@pytest.mark.parametrize("command", ["quant", "align"])
def test_a_missing_tmpdir_is_refused_before_the_index_is_read(study, tmp_path, monkeypatch, command):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    message = refusal(command, "-i", tmp_path, *study.reads, output=tmp_path / "out")
    assert f"temporary folder {tmp_path}/absent" in message


@pytest.mark.parametrize("spoil", [lambda whole: b"", lambda whole: b"\xff" * len(whole)], ids=["emptied", "changed"])
def test_an_index_overwritten_during_a_run(study, clean, tmp_path, spoil):
    index = shutil.copytree(study.index, tmp_path / "index") / "index.bin"
    command = ["quant", "-i", index.parent, "-o", tmp_path / "out", "--device", "cpu", *study.reads[:3]]
    with waiting_for_input(command, tmp_path) as (process, pipe):
        index.write_bytes(spoil(index.read_bytes()))
        pipe.write(fastq(study.second))
        pipe.close()
        assert process.wait() == 0
    assert (tmp_path / "out" / "quant.sf").read_bytes() == clean.table


@pytest.mark.parametrize(
    "spoil",
    [lambda whole: b"", lambda whole: b"\x7f" * len(whole), lambda whole: whole[:-4097] + b"\1" + whole[-4096:]],
    ids=["emptied", "changed", "one byte"],
)
def test_a_mapped_index_overwritten_during_a_run(study, tmp_path, spoil):
    index = shutil.copytree(study.index, tmp_path / "index") / "index.bin"
    command = ["quant", "-i", index.parent, "-o", tmp_path / "out", "--write-bam", tmp_path / "out.bam", "-1"]
    with waiting_for_input(command, tmp_path, MAPPING) as (process, pipe):
        index.write_bytes(spoil(index.read_bytes()))
        pipe.write(fastq(study.first))
        pipe.close()
        assert process.wait() == 1
        assert process.stderr.read().startswith(f"error: {index} was overwritten")
    assert not list(tmp_path.rglob("quant.sf"))
    assert not (tmp_path / "out.bam").exists()


def test_a_mapped_index_may_be_built_again_during_a_run(study, clean, tmp_path):
    index = shutil.copytree(study.index, tmp_path / "index")
    command = ["quant", "-i", index, "-o", tmp_path / "out", "--device", "cpu", *study.reads[:3]]
    with waiting_for_input(command, tmp_path, MAPPING) as (process, pipe):
        succeed("index", study.folder / "transcripts.fa", "-o", index)
        pipe.write(fastq(study.second))
        pipe.close()
        assert process.wait() == 0
    assert (tmp_path / "out" / "quant.sf").read_bytes() == clean.table


def test_another_crash_is_not_blamed_on_the_index(study, tmp_path):
    command = ["quant", "-i", study.index, "-o", tmp_path / "out", "--device", "cpu", "-1"]
    with waiting_for_input(command, tmp_path, ["sh", "-c", 'ulimit -c 0 && exec "$@"', "sh", *MAPPING]) as (process, _):
        process.send_signal(signal.SIGSEGV)
        assert process.wait() == -signal.SIGSEGV


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_disk_that_fills_up_under_the_bam(study, tmp_path, capfd):
    index, batches, path = open_index(study.index), [], tmp_path / "out.bam"
    aligner = CpuAligner(alignment_sinks=[lambda *batch: batches.append(batch)])
    align_reads(index, [Lane(study.reads[1])], AlignOptions(), aligner=aligner)

    def write(room):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
        try:
            with writing_bam(path, index) as sink:
                for batch in batches:
                    sink(*batch)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    write(1 << 30)
    whole = path.read_bytes()
    for room in 10, len(whole) // 2, len(whole) - 100, len(whole) - 10:  # the header, records, and the end block
        with pytest.raises(OSError, match=f"File too large: '{path}'"):
            write(room)
        assert contents(tmp_path) == {"out.bam": whole}
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
@pytest.mark.parametrize("kind", ["quant", "index", "collect"])
def test_too_little_memory_is_one_error(job, tmp_path, kind):
    command, content = job(kind)
    path = written(tmp_path / "input", content)
    for mebibytes in 40, 140:
        capped = ["sh", "-c", f'ulimit -v {mebibytes << 10} && exec "$@"', "sh", *COMMAND]
        done = subprocess.run([*capped, *command, path], capture_output=True, text=True)
        assert done.returncode == 1
        assert f"error: out of memory. `ulimit -v` allows {mebibytes} MiB" in done.stderr
        assert "Traceback" not in done.stderr
        assert not (tmp_path / "results").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
@pytest.mark.parametrize("kind", ["quant", "write-bam", "index"])
def test_memory_that_runs_out_during_the_work(job, tmp_path, kind):
    command, content = job(kind)
    with waiting_for_input(command, tmp_path) as (process, pipe):
        resource.prlimit(process.pid, resource.RLIMIT_AS, (1 << 20, 1 << 20))
        with suppress(BrokenPipeError), pipe:
            pipe.write(content)
        assert process.wait(60) == 1
        assert process.stderr.read().startswith("error: out of memory.")
    assert not (tmp_path / "results").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
@pytest.mark.parametrize(("limit", "threads"), [("-v", 13), ("-d", 16), ("-v", 160)])
def test_many_threads_fit_in_a_clusters_limit_on_address_space(study, tmp_path, limit, threads):
    """The arenas are those that glibc allows on a node of 160 cores. The files are long enough for every inflater."""
    files = [written(tmp_path / path.name, path.read_bytes() * 40) for path in study.reads[1::2]]
    capped = ["sh", "-c", f'ulimit {limit} 8000000 && MALLOC_ARENA_MAX=1280 exec "$@"', "sh", *COMMAND]
    command = "quant", "-i", study.index, "-1", files[0], "-2", files[1], "-t", str(threads), "-o", tmp_path / "out"
    done = subprocess.run([*capped, *command, "--device", "cpu"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.partition(" on cpu")[0].splitlines()[-1:]) == (0, ["120,000 pairs"])


@pytest.mark.skipif(sys.platform != "linux", reason="the name is libstdc++'s")
def test_an_allocation_that_fails_where_no_code_catches_it():
    operator_new = "ctypes.CDLL('libstdc++.so.6')._Znwm(ctypes.c_size_t(2**62))"
    program = f"import ctypes, grayling.cli as c; c.cli = lambda **_: {operator_new}; c.main()"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr.partition(".")[0]) == (1, "error: out of memory")


def test_a_thread_that_lacks_the_memory_to_start_ends_the_run():
    program = """
import threading, grayling.cli as c
class Stillborn(threading.Thread):
    def _bootstrap(self): raise MemoryError
c.cli = lambda **_: Stillborn().start()
c.main()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr.partition(".")[0]) == (1, "error: out of memory")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
def test_an_error_far_from_the_limit_is_not_blamed_on_memory():
    program = "import grayling.cli as c; c.cli = lambda **_: __import__('absent'); c.main()"
    capped = ["sh", "-c", 'ulimit -v 8000000 && exec "$@"', "sh", sys.executable, "-c", program]
    done = subprocess.run(capped, capture_output=True, text=True)
    assert done.stderr.endswith("ModuleNotFoundError: No module named 'absent'\n")
