"""The device's scanner gives the host's reads and the host's errors."""

import gzip
import os
import random
import threading

import pytest
from read_files import Read, fasta, fastq, interleave, random_reads, read_all, unpack, written

from grayling.align import align_reads
from grayling.bam import bgzf
from grayling.errors import GraylingError
from grayling.gpu import device
from grayling.gpu.aligner import GpuAligner
from grayling.gpu.source import DeviceReads, DeviceSource
from grayling.options import AlignOptions
from grayling.reads import MAX_READ_LENGTH, Lane, ReadSource

READS = random_reads(700)  # more than the head of a file
MATES = random_reads(700, seed=1)
CLEAN = fastq(READS)
LONG = [read._replace(name=f"long{read.name}") for read in random_reads(150, 2, MAX_READ_LENGTH, MAX_READ_LENGTH)]


def scan(*lanes, batch_size=128, threads=1):
    """The reads, and for each batch whether the device found its records."""
    with DeviceSource(lanes, batch_size, threads) as source:
        batches = list(iter(source.next_batch, None))
    for reads in (reads for batch in batches for reads in map(DeviceReads.of, batch.mates)):
        assert device.download(reads.device_records).tolist() == reads.records.ravel().tolist()
        assert (device.download(reads.device_text) == reads.text[: reads.device_text.size]).all()
    return unpack(batches), [all(isinstance(reads, DeviceReads) for reads in batch.mates) for batch in batches]


@pytest.mark.parametrize("length", [100, 250, 1000])
def test_pinned_texts_stay_under_one_power_of_two_however_long_the_reads(tmp_path, monkeypatch, length):
    limit, sizes, pinned = 1 << 21, [], device.pinned
    monkeypatch.setattr("grayling.gpu.source.PINNED_BYTES", limit)
    monkeypatch.setattr(device, "pinned", lambda count, *kind: sizes.append(count) or pinned(count, *kind))
    count = 2 * limit // length
    short, long = (fastq(random_reads(50, 0, size, size)) * (count // 50) for size in (40, length))
    lane = Lane(written(tmp_path / "1.fq", short), written(tmp_path / "2.fq", long))
    with DeviceSource([lane], 1 << 18, 1) as source:
        assert sum(map(len, iter(source.next_batch, None))) == count // 50 * 50
    assert 0.85 * limit < max(sizes) <= limit


PLAIN = {
    "clean": CLEAN,
    "whole batches": fastq(READS[:640]),
    "comments": fastq(READS, suffix=" 1:N:0:ACGT").replace(b"\n+\n", b"\n+again\n"),
    "byte-order mark": b"\xef\xbb\xbf" + CLEAN,
    "empty reads and names": fastq([Read("a", "", ""), Read("", "acgtnRY.", "!" * 7 + "~"), *READS, Read("b", "", "")]),
    "records that grow": fastq(READS + LONG),
    "records that shrink": fastq(LONG + READS),
    "gzip": gzip.compress(CLEAN),
}
OTHER = {
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "no last line feed": CLEAN[:-1],
    "blank lines at the end": CLEAN + b"\n" * 4,
    "a blank line on the way": fastq(READS[:500]) + b"\n" + fastq(READS[500:]),
    "wrapped from half way": fastq(READS[:400]) + fastq(READS[400:], width=20),
    "long lines after plus": fastq(MATES) + CLEAN.replace(b"\n+\n", b"\n+" + b"x" * 15_000 + b"\n", 130),
    "fasta": fasta(READS),
}


@pytest.mark.parametrize("form", PLAIN | OTHER)
def test_plain_records_are_found_on_the_device_and_others_on_the_host(tmp_path, form):
    lane = Lane(written(tmp_path / "reads", (PLAIN | OTHER)[form]))
    reads, on_device = scan(lane)
    assert reads == read_all(lane)
    assert all(on_device) == (form in PLAIN)


@pytest.mark.parametrize("threads", [1, 4])
def test_lanes_of_bgzf_pairs_and_interleaved_pairs(tmp_path, threads):
    texts = [fastq(READS), fastq(MATES)]
    paths = [
        written(
            tmp_path / f"{mate}.gz",
            bgzf.compressed(text) + bgzf.END_BLOCK,
        )
        for mate, text in enumerate(texts)
    ]
    together = Lane(written(tmp_path / "both.fq", fastq(interleave(READS, MATES))), interleaved=True)
    assert scan(Lane(*paths), together, threads=threads) == ([READS * 2, MATES * 2], [True] * 12)


@pytest.mark.parametrize("suffixes", [("", ""), ("/1", "/2"), (" 1:N", " 2:N"), (".1", ".3")])
def test_the_host_compares_only_unusual_names(tmp_path, monkeypatch, suffixes):
    asked, paired = [], ReadSource._paired
    monkeypatch.setattr(ReadSource, "_paired", lambda *given: asked.append(given) or paired(*given))
    paths = [
        written(tmp_path / f"{at}.fq", fastq(reads[:100], suffix=suffixes[at]))
        for at, reads in enumerate([READS, MATES])
    ]
    assert len(outcome(DeviceSource([Lane(*paths)], 128, 1))[1]) == 100
    assert bool(asked) == (suffixes[1] == ".3")


def test_a_pipe_that_changes_form(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=written, args=(tmp_path / "pipe", OTHER["wrapped from half way"]), daemon=True).start()
    assert scan(Lane(tmp_path / "pipe")) == ([READS], [True] * 3 + [False] * 3)


def outcome(source):
    try:
        with source:
            return unpack(list(iter(source.next_batch, None)))
    except GraylingError as error:
        return str(error)


def test_any_damage_gives_the_hosts_reads_or_the_hosts_error(tmp_path):
    generator, refused = random.Random(1), 0
    short = fastq(random_reads(12, shortest=0, longest=6))
    for _ in range(300):
        at = generator.randrange(len(short))
        patch = generator.choice(
            [b"", b"\n", b"\r", b" ", b"@", b"+", b"A", b"0", b"[", b"`", b"\x7f", "é".encode(), b"\0"]
        )
        lanes = [
            Lane(written(tmp_path / "reads.fq", short[:at] + patch + short[at + generator.choice([0, 1, 1, 2, 999]) :]))
        ]
        expected = outcome(ReadSource(lanes, 5, 1))
        assert outcome(DeviceSource(lanes, 5, 1)) == expected
        refused += isinstance(expected, str)
    assert 100 < refused < 280


BAD_BASE = b"@read9x\nAC0T\n+\nIIII\n"
MANY = fastq([Read(f"r{number}x", "ACGT", "IIII") for number in range(9000)])
BLOCKS = [bgzf.compressed(fastq(READS[first : first + 175])) for first in range(0, 700, 175)] + [bgzf.END_BLOCK]
FAULTS = {
    "a cut bgzf": [b"".join(BLOCKS)[:-100]],
    "a wrong bgzf checksum": [b"".join([*BLOCKS[:2], BLOCKS[2][:-8] + bytes(4) + BLOCKS[2][-4:], *BLOCKS[3:]])],
    "a long read": [CLEAN + fastq(random_reads(1, 0, 1001, 1001))],
    "a long record": [CLEAN + fastq([Read("x" * 17_000, "A", "I")])],
    "a cut gzip": [gzip.compress(CLEAN)[:-20]],
    "unequal mates": [CLEAN, fastq(MATES[:-1])],
    "a mate's name with another number": [fastq(READS, suffix="/1"), fastq(MATES, suffix="/5")],
    "a mate's name that counts on": [fastq(READS, suffix="1"), fastq(MATES, suffix="2")],
    "mates out of step": [CLEAN, fastq(MATES[:300] + MATES[301:])],
    "two faults that are in one batch only here": [MANY + BAD_BASE, BAD_BASE + MANY],
}


@pytest.mark.parametrize("fault", FAULTS)
def test_an_error_is_word_for_word_the_cpus(trial, tmp_path, fault):
    lanes = [Lane(*(written(tmp_path / f"{mate}.fq", text) for mate, text in enumerate(FAULTS[fault])))]
    gpu, messages = GpuAligner(trial.index.tables, threads=4), []
    gpu.batch_size = 10_000
    for aligner in None, gpu:
        with pytest.raises(GraylingError) as caught:
            align_reads(trial.index, lanes, AlignOptions(), aligner=aligner)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]
