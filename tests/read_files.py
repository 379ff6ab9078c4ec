"""Small read files, and plain ways to write and read them."""

import os
import random
import struct
import threading
import zlib
from contextlib import suppress
from typing import NamedTuple

from grayling.reads import ReadSource


class Read(NamedTuple):
    name: str
    sequence: str
    quality: str


def random_reads(count, seed=0, shortest=30, longest=150):
    """Qualities include '@', '+' and '>', which a parser can mistake for the start of a line of another kind."""
    generator = random.Random(seed)
    lengths = [generator.randint(shortest, longest) for _ in range(count)]
    return [
        Read(f"read{number}x", "".join(generator.choices("ACGT", k=n)), "".join(generator.choices("#+5>@I", k=n)))
        for number, n in enumerate(lengths, 1)
    ]


def wrapped(text, width):
    return "\n".join(text[start : start + width] for start in range(0, len(text), width))


def fastq(reads, suffix="", width=10_000):
    return "".join(
        f"@{name}{suffix}\n{wrapped(sequence, width)}\n+\n{wrapped(quality, width)}\n"
        for name, sequence, quality in reads
    ).encode()


def fasta(reads, suffix="", width=10_000):
    return "".join(f">{name}{suffix}\n{wrapped(sequence, width)}\n" for name, sequence, _ in reads).encode()


def bgzf(data, size=20_000):
    """As the SAM specification has it. The last 28 bytes are the empty block that ends the file."""
    blocks = []
    for part in [*(data[start : start + size] for start in range(0, len(data), size)), b""]:
        packed = zlib.compress(part, wbits=-15)
        header = struct.pack("<4B6xH2sHH", 31, 139, 8, 4, 6, b"BC", 2, len(packed) + 25)
        blocks.append(header + packed + struct.pack("<2I", zlib.crc32(part), len(part)))
    return b"".join(blocks)


def interleave(first, second):
    return [read for pair in zip(first, second, strict=True) for read in pair]


def written(path, content):
    path.write_bytes(content)
    return path


def unpack(batches):
    """One list of reads for each mate."""
    return [
        [
            Read(reads.name(row).decode(), reads.sequence(row).decode(), reads.quality(row).decode())
            for reads in mate
            for row in range(len(reads))
        ]
        for mate in zip(*(batch.mates for batch in batches), strict=True)
    ]


def read_all(*lanes, batch_size=64, threads=1):
    with ReadSource(lanes, batch_size, threads) as source:
        return unpack(list(iter(source.next_batch, None)))


def piped(path, content):
    """A named pipe that gives `content` once."""

    def write():
        with suppress(BrokenPipeError), path.open("wb") as pipe:
            pipe.write(content)

    path.unlink(missing_ok=True)
    os.mkfifo(path)
    threading.Thread(target=write, daemon=True).start()
    return path
