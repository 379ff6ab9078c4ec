"""The timing in `grayling gpu-check`: whole commands on both devices, with the same files and threads."""

import shutil
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from isal import isal_zlib

from grayling import __version__
from grayling.align import align_reads
from grayling.data.index import Index
from grayling.errors import GraylingError
from grayling.gpu import device
from grayling.gpu.aligner import GpuAligner
from grayling.gpu.check import require_same
from grayling.gpu.selftest import convergence_difference, evidence_difference
from grayling.options import AlignOptions
from grayling.reads import Lane
from grayling.reference.indexing import make_index
from grayling.reference.records import Reference
from grayling.simulate import Protocol, draw_expression, simulate_library, simulate_reference
from grayling.store.evidence import read_evidence
from grayling.store.index import write_index
from grayling.threads import map_threads

_SIMULATED = 1_000_000  # pairs, which are then repeated
_BGZF_HEADER = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"
_BGZF_BLOCK = 60_000


def time_devices(threads: int, pairs: int, genes: int = 25_000) -> Iterator[str]:
    reference = Reference(simulate_reference(genes)[0].transcripts)
    index, simulated = make_index(reference, threads=threads), min(pairs, _SIMULATED)
    copies = pairs // simulated
    table = [
        f"Grayling {__version__} on {device.name()} with {threads} threads: `quant` on {simulated * copies:,} "
        f"simulated pairs of 100 bases and {len(index.names):,} transcripts, from start to exit",
        "",
        "| Reads | GPU, s | GPU, M pairs/s | CPU alone, s | CPU alone, M pairs/s |",
        "|---|---|---|---|---|",
    ]
    with tempfile.TemporaryDirectory(prefix="grayling-") as scratch:
        folder = Path(scratch)
        write_index(folder / "index", index, threads)
        lanes = _write_reads(folder, reference, simulated, threads)
        yield f"the card's time for {simulated:,} pairs, by kernel"
        yield from _kernel_times(index, lanes["BGZF"], threads)
        for form, lane in lanes.items():
            repeated = [_repeated(path, copies, folder / f"reads_{mate}.gz") for mate, path in enumerate(lane.paths)]
            seconds = [_quant(folder, repeated, name, threads) for name in ("gpu", "cpu")]
            gpu, cpu = (read_evidence(folder / name / "evidence.parquet") for name in ("gpu", "cpu"))
            require_same(evidence_difference(cpu, gpu))
            yield f"{form}: the CPU's {len(cpu.classes):,} classes exactly"
            cells = [f"{each:.1f} | {simulated * copies / each / 1e6:.2f}" for each in seconds]
            table.append(f"| {form} | {' | '.join(cells)} |")
    require_same(convergence_difference(cpu, threads))
    yield from ["", *table, ""]


def _kernel_times(index: Index, lane: Lane, threads: int) -> Iterator[str]:
    aligner = GpuAligner(index.tables, threads)
    aligner.workers = 1
    with device.stopwatch() as phases:
        align_reads(index, [lane], AlignOptions(), threads, aligner)
    for phase, seconds in sorted(phases.items(), key=lambda item: -item[1]):
        yield f"  {phase:<24}{1000 * seconds:10.2f} ms"
    del aligner
    device.free_memory()  # for the commands that follow


def _quant(folder: Path, reads: list[Path], name: str, threads: int) -> float:
    given = "-i", folder / "index", "-1", reads[0], "-2", reads[1], "-o", folder / name, "-t", threads, "--device", name
    command, start = [sys.executable, "-m", "grayling", "quant", *map(str, given), "--keep-evidence"], time.monotonic()
    if (result := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise GraylingError(f"`quant --device {name}` failed:\n{result.stderr}")
    return time.monotonic() - start


def _write_reads(folder: Path, reference: Reference, pairs: int, threads: int) -> dict[str, Lane]:
    def bgzf(text: bytes) -> bytes:
        pieces = [text[start : start + _BGZF_BLOCK] for start in range(0, len(text), _BGZF_BLOCK)]
        return b"".join(map_threads(bgzf_block, pieces, threads))

    lanes = {form: Lane(folder / f"{form}_1.gz", folder / f"{form}_2.gz") for form in ("gzip", "BGZF")}
    streams = [isal_zlib.compressobj(wbits=31) for _ in range(2)]
    writers: list[tuple[Callable[[bytes], bytes], Callable[[], bytes]]] = [
        (each.compress, each.flush) for each in streams
    ]
    writers += [(bgzf, partial(bgzf_block, b""))] * 2
    with ExitStack() as stack:
        files = [stack.enter_context(path.open("wb")) for lane in lanes.values() for path in lane.paths]
        for batch in simulate_library(reference, draw_expression(reference), Protocol(pairs, read_length=100)):
            for file, (compress, _), text in zip(files, writers, 2 * list(batch.fastq()), strict=True):
                file.write(compress(text))
        for file, (_, finish) in zip(files, writers, strict=True):
            file.write(finish())
    return lanes


def _repeated(source: Path, copies: int, target: Path) -> Path:
    with target.open("wb") as output:
        for _ in range(copies):
            with source.open("rb") as file:
                shutil.copyfileobj(file, output)
    return target


def bgzf_block(text: bytes) -> bytes:
    body = isal_zlib.compress(text, wbits=31)[10:]  # a gzip member without its header
    return _BGZF_HEADER + struct.pack("<H", len(_BGZF_HEADER) + len(body) + 1) + body
