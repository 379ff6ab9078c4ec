"""A kill, Ctrl-C or a full disk leaves the earlier result or the new one, never a part, and the rerun succeeds."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
from read_files import fastq
from whole_runs import COMMAND, contents, succeed

# Runs a command once for each value, in a fork, so that Python starts once. The n-th run gets the n-th output folder.
# With a signal, the value counts changes to that folder before it is sent; with 0, it is the largest file size.
DRIVER = """
import os, resource, signal, sys
import grayling.bam.genome, grayling.bam.writer, grayling.cli.collect, grayling.cli.index, grayling.cli.quant
from grayling.cli import main

_, number, values, base, *arguments = sys.argv
for value in map(int, values.split()):
    folder = os.path.join(base, str(value))
    if child := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        continue
    changes = 0

    def count(event, details):
        global changes
        if event in ("open", "os.rename", "os.mkdir") and str(details[0]).startswith(folder):
            changes += 1
            if changes == value:
                os.kill(os.getpid(), int(number))

    if int(number):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.addaudithook(count)
    else:
        resource.setrlimit(resource.RLIMIT_FSIZE, (value, value))
    sys.argv = ["grayling", *(argument.replace("FOLDER", folder) for argument in arguments)]
    main()
"""

STAGES = {"index": range(1, 5), "align": range(1, 8), "quant": range(1, 60, 7), "collect": range(1, 90, 17)}  # changes


def commands(study, name):
    """An earlier run and a later one with another result, both into FOLDER."""
    if name == "index":
        earlier = ["index", study.folder / "transcripts.fa", "-o", "FOLDER"]
        return earlier, [*earlier, "--k", "19"]
    if name == "collect":
        study.run(study.folder / "single", *study.reads[:2])
        earlier = ["collect", "-o", "FOLDER", study.folder / "clean"]
        return earlier, [*earlier, study.folder / "single"]
    outputs = ["FOLDER/evidence.parquet", "--write-bam", "FOLDER/out.bam"] if name == "align" else ["FOLDER"]
    earlier = [name, "-i", study.index, *study.reads, "--device", "cpu", "-o", *outputs]
    return earlier, [*earlier, "--evidence", "pseudo"]


def run_into(folder, arguments):
    succeed(*(str(argument).replace("FOLDER", str(folder)) for argument in arguments))
    return visible(folder)


def visible(folder):
    return {name: data for name, data in contents(folder).items() if not name.startswith(".")}


def disturb(study, folder, name, signal_number, values):
    """Check what each disturbed run leaves. Returns their exit statuses and all that they printed."""
    earlier, later = commands(study, name)
    old, new = run_into(folder / "old", earlier), run_into(folder / "new", later)
    assert old != new
    for value in values:
        shutil.copytree(folder / "old", folder / str(value))
    driver = [sys.executable, "-c", DRIVER, str(int(signal_number)), " ".join(map(str, values)), folder]
    finished = subprocess.run([*driver, *later], capture_output=True, text=True, check=True)
    statuses = list(map(int, finished.stdout.split()))
    for value, status in zip(values, statuses, strict=True):
        left = visible(folder / str(value))
        if status == 0:
            assert left == new
        elif name != "quant":  # each file stands on its own
            assert left.keys() == old.keys()
            assert all(left[file] in (old[file], new[file]) for file in left)
        elif "quant.sf" in left:
            assert left in (old, new)
        else:  # killed between two renames: nothing looks complete, and the earlier files are in a hidden folder
            assert signal_number == signal.SIGKILL
            assert set(old.values()) <= set(contents(folder / str(value)).values())
        assert run_into(folder / str(value), later) == new
    assert "Traceback" not in finished.stderr
    return statuses, finished.stderr


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
@pytest.mark.parametrize("name", STAGES)
def test_a_signal_between_any_two_changes_to_the_output(study, clean, tmp_path, name, signal_number):
    statuses, _ = disturb(study, tmp_path, name, signal_number, [*STAGES[name], 1000])
    assert statuses[0] != 0
    assert statuses[-1] == 0


@pytest.mark.parametrize("name", STAGES)
def test_a_full_disk(study, clean, tmp_path, name):
    statuses, messages = disturb(study, tmp_path, name, 0, [100, 100_000, 250_000, 10**9])
    assert statuses[0] == 1
    assert statuses[-1] == 0
    assert len(re.findall(f"error: .*({tmp_path}|temporary folder)", messages)) == statuses.count(1)
    assert set(statuses) == {0, 1}


@pytest.mark.parametrize("endless", [True, False], ids=["busy", "waiting"])
def test_ctrl_c_stops_a_run_that_would_never_end(study, tmp_path, endless):
    reads = fastq(study.first)
    command = [*COMMAND, "quant", "-i", study.index, "-1", "/dev/stdin", "-o", tmp_path / "out"]
    options = {
        "stdin": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "bufsize": 0,
        "env": os.environ | {"TMPDIR": tmp_path},
    }
    # A shell that starts the tests in the background has them ignore Ctrl-C.
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options
    ) as process:
        try:
            process.stdin.write(reads * 10)
            process.send_signal(signal.SIGINT)
            with suppress(BrokenPipeError):
                for _ in range(1000 * endless):
                    process.stdin.write(reads)
            assert process.wait(timeout=60) == 130
        finally:
            process.kill()
        assert b"Traceback" not in process.stderr.read()
    assert not list(tmp_path.iterdir())
