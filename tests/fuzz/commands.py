"""Fuzzes `quant` with changed indexes and BAM files: each must give a result or one error. tests/fuzz/run starts it.

Checksums are made right again after each change, or no input would get past them.
"""

import gzip
import itertools
import json
import random
import shutil
import struct
import sys
import tempfile
import time
import zlib
from pathlib import Path

import pysam
from read_files import bgzf, written
from whole_runs import grayling, succeed

EDGES = [0, 1, 2, 15, 63, 64, 93, 94, 127, 255, 1000, 1001, 4095, 2**15, 2**31 - 1, 2**31, 2**36, 2**63 - 1, -1, -2]
VALUES = [*EDGES, None, True, 1.5, "", "x", "\ud800", [], [None], [[]], {}, {"": 0}]


def changed(data, generator, keep_size=False):
    """With a few changes to bits, to numbers of any width, or to the order and number of bytes."""
    data = bytearray(data)
    for _ in range(generator.choice([1, 1, 2, 6]) if data else 0):
        at, width = generator.randrange(len(data) + 1), generator.choice([1, 2, 4, 4, 8])
        at -= at % width * keep_size
        old = data[at : at + width]
        number = int.from_bytes(old, "little")
        number = generator.choice(
            [generator.choice(EDGES), number ^ 1 << generator.randrange(8 * width), number + generator.randint(-70, 70)]
        )
        new = (number % 256**width).to_bytes(width, "little")[: len(old)]
        if not keep_size and generator.random() < 0.2:
            new = data[generator.randrange(len(data) + 1) :][: generator.choice([0, 1, 9, 80])]
        data[at : at + width] = new
    return bytes(data)


def changed_value(value, generator):
    """Some part of a JSON value is replaced, nudged or dropped."""
    if isinstance(value, dict | list) and value and generator.random() < 0.9:
        value = value.copy()
        key = generator.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = changed_value(value[key], generator)
        if generator.random() < 0.1:
            del value[key]
        return value
    if isinstance(value, int) and generator.random() < 0.6:
        return value + generator.choice([-16, -8, -2, -1, 1, 2, 8, 16])
    return generator.choice(VALUES)


def changed_index(whole, generator):
    offset = 24 + int.from_bytes(whole[16:24], "little")
    header, arrays = json.loads(whole[24:offset]), {}
    for name, size in header["sizes"].items():
        offset += -offset % 4096 + size
        arrays[name] = whole[offset - size : offset]
    name, kind = generator.choice(list(arrays)), generator.random()
    if kind < 0.65:
        arrays[name] = changed(arrays[name], generator, keep_size=kind < 0.6)
    header["sizes"] = {name: len(array) for name, array in arrays.items()}
    header["checksums"] = [zlib.crc32(array) for array in arrays.values() if array]
    text = json.dumps(changed_value(header, generator) if 0.65 <= kind < 0.95 else header).encode()
    text = changed(text, generator) if kind >= 0.95 else text
    data = whole[:12] + struct.pack("<IQ", zlib.crc32(text), len(text)) + text
    for array in arrays.values():
        data += bytes(-len(data) % 4096) + array
    return data


def changed_alignments(bam, sam, generator):
    """Mostly the fixed fields and CIGARs of BAM records, which say where a read is."""
    kind = generator.random()
    if kind < 0.3:
        data = changed(sam if kind < 0.15 else bam, generator)
        return data if kind < 0.15 else bgzf(data)
    offset = 12 + int.from_bytes(bam[4:8], "little")
    for _ in range(int.from_bytes(bam[offset - 4 : offset], "little")):
        offset += 8 + int.from_bytes(bam[offset : offset + 4], "little")
    data, share = bytearray(bam), generator.choice([0.005, 0.02, 0.3])
    # The transcript, position, flags, name and CIGAR, or bases and qualities.
    start, end = generator.choice([(4, 8), (8, 12), (8, 12), (18, 20), (4, 36), (36, 80), (60, 200)])
    while offset < len(bam):
        if generator.random() < share:
            data[offset + start : offset + end] = changed(bam[offset + start : offset + end], generator, keep_size=True)
        offset += 4 + int.from_bytes(bam[offset : offset + 4], "little")
    return bgzf(data)


def outcomes(target, folder, seeds):
    """Yields the exit status for each seed. The latest input stays in `folder`."""
    succeed("simulate", "-o", folder, "--samples", 1, "--genes", 3, "--fragments", 100)
    with (folder / "genome.fa").open("a") as genome:
        genome.write(">unplaced\nACGTNNNNRYACGT\n")
    succeed("index", "--genome", folder / "genome.fa", "--gtf", folder / "genes.gtf", "-o", folder / "index")
    quant = ["quant", "-i", folder / "index", "-o", folder / "out", "--device", "cpu", "-t", 1]
    reads = ["-1", folder / "sample1_1.fq.gz", "-2", folder / "sample1_2.fq.gz"]
    layouts, alignments = [reads, reads[:2]], []
    for layout in layouts:
        succeed(*quant, *layout, "--write-bam", bam := folder / "out.bam")
        alignments.append((gzip.decompress(bam.read_bytes()), pysam.view("-h", "--no-PG", str(bam)).encode()))
    index = (folder / "index" / "index.bin").read_bytes()

    for seed in seeds:
        generator = random.Random(seed)
        if target == "index":
            written(folder / "index" / "index.bin", changed_index(index, generator))
            outputs = generator.choice([[], ["write-bam"], ["genome-bam"], ["junctions", "chimeras", "coverage"]])
            arguments = generator.choice(layouts) + [f"--{name}={folder / name}" for name in outputs]
        else:
            content = changed_alignments(*generator.choice(alignments), generator)
            arguments = ["--bam", written(folder / "in.bam", content)]
        arguments += ["--evidence", generator.choice(["pseudo", "rsem", "full"])]
        (folder / "latest.txt").write_text(f"seed {seed}: {' '.join(map(str, quant + arguments))}\n")
        status, messages = grayling(*quant, *arguments)
        assert status == 0 or messages.startswith(f"error: {folder}"), (seed, messages)
        yield status


def main(target, seconds, first_seed):
    folder = Path(tempfile.mkdtemp(prefix=f"grayling-fuzz-{target}-"))
    print(f"If an input fails, it stays in {folder}, and latest.txt there has its command.", flush=True)
    start, statuses = time.monotonic(), []
    for status in outcomes(target, folder, itertools.count(int(first_seed))):
        statuses.append(status)
        if time.monotonic() - start > float(seconds):
            break
    shutil.rmtree(folder)
    print(f"{len(statuses):,} inputs in {time.monotonic() - start:.0f} s, of which {statuses.count(0):,} gave a result")


if __name__ == "__main__":
    main(*sys.argv[1:])
