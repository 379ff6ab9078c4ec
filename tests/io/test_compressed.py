"""Every reader takes whole files of every compression, and refuses damaged ones, from a file or a pipe."""

import bz2
import gzip
import io
import lzma
import struct

import pytest
from read_files import bgzf, fastq, piped, random_reads, written
from xopen import xopen

from grayling.errors import GraylingError
from grayling.io.stream import open_bytes
from grayling.reads.stream import ByteStream

TEXT = fastq(random_reads(900))
PARTS = [TEXT[:50_001], TEXT[50_001:100_000], TEXT[100_000:]]


def zstd(data):
    stored = io.BytesIO()
    with xopen(stored, "wb", format="zst", threads=0) as file:
        file.write(data)
    return stored.getvalue()


def pzstd(data):
    """A skippable frame with the size of the next one comes first."""
    frame = zstd(data)
    return struct.pack("<3I", 0x184D2A50, 4, len(frame)) + frame


COMPRESSORS = [gzip.compress, bgzf, bz2.compress, lzma.compress, zstd, pzstd]
each_compressor = pytest.mark.parametrize("compress", COMPRESSORS, ids=["gzip", "bgzf", "bz2", "xz", "zstd", "pzstd"])


def as_reference(path):
    with open_bytes(path) as stream:
        return stream.read()


def as_reads(path, threads=1):
    stream, buffer = ByteStream(path, threads), bytearray(2 * len(TEXT))
    try:
        return buffer[: stream.readinto(memoryview(buffer))]
    finally:
        stream.close()


WAYS = {
    "reference": lambda path, content: as_reference(written(path, content)),
    "reference from a pipe": lambda path, content: as_reference(piped(path, content)),
    "reads": lambda path, content: as_reads(written(path, content)),
    "reads from a pipe": lambda path, content: as_reads(piped(path, content)),
    "reads in parallel": lambda path, content: as_reads(written(path, content), threads=3),
}


@pytest.fixture(params=WAYS)
def read(request, tmp_path):
    return lambda content: WAYS[request.param](tmp_path / "input", content)


def refused(read, content, cause="is corrupt|is cut short"):
    with pytest.raises(GraylingError, match=f"input ({cause})"):
        read(content)


@each_compressor
def test_streams_end_to_end_with_empty_ones_and_padding(read, compress, capfd):
    streams = [compress(part) for part in PARTS]
    assert read(b"".join(streams)) == TEXT
    assert read(compress(b"").join([b"", *streams, b""])) == TEXT
    assert read(bytes(8).join(streams)) == TEXT
    for padding in 1, 4, 512, 300_000:
        assert read(b"".join(streams) + bytes(padding)) == TEXT
    assert capfd.readouterr() == ("", "")


@each_compressor
@pytest.mark.parametrize("which", [1, 2])
def test_a_changed_byte_in_a_later_stream(read, compress, which):
    streams = [bytearray(compress(part)) for part in PARTS]
    for place in 0, 1, 40, len(streams[which]) // 2:
        streams[which][place] ^= 0x80
        if compress in (zstd, pzstd) and place > 1:
            break  # these frames have no checksum
        refused(read, b"".join(streams))
        streams[which][place] ^= 0x80


@each_compressor
def test_a_later_stream_cut_short(read, compress):
    first, second = compress(PARTS[0]), compress(PARTS[1])
    for size in 1, 2, 5, 10, 18, len(second) // 2, len(second) - 9, len(second) - 1:
        refused(read, first + second[:size])


@each_compressor
def test_text_after_the_last_stream(read, compress):
    for padding in 0, 200_000:
        refused(read, compress(TEXT) + bytes(padding) + b"@lost\nACGT\n+\nIIII\n")


@pytest.mark.parametrize("padding", [0, 1, 300_000])
def test_bgzf_without_its_end_block(read, padding):
    for whole in bgzf(TEXT), bgzf(PARTS[0]) + bgzf(PARTS[1]), bgzf(b"@a\n"), gzip.compress(TEXT) + bgzf(TEXT[:99]):
        refused(read, whole[:-28] + bytes(padding), ".* lacks the empty block")


def test_plain_gzip_after_bgzf_needs_no_end_block(read):
    assert read(bgzf(PARTS[0]) + gzip.compress(PARTS[1] + PARTS[2])) == TEXT
