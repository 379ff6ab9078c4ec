"""The timing in `grayling gpu-check`: whole commands on both devices, with the same files and threads."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from isal import isal_zlib

from grayling import __version__
from grayling.align import align_reads
from grayling.bam import bgzf
from grayling.data.index import Index
from grayling.evaluation.paper.tools import GRAYLING, timed
from grayling.gpu import device
from grayling.gpu.aligner import GpuAligner
from grayling.gpu.check import require_same
from grayling.gpu.selftest import convergence_difference, evidence_difference
from grayling.options import AlignOptions
from grayling.reads import Lane
from grayling.reference.indexing import make_index
from grayling.reference.records import Reference
from grayling.simulate import Protocol, draw_expression, simulate_reference, write_library
from grayling.store.evidence import read_evidence
from grayling.store.index import write_index

_SIMULATED = 1_000_000  # pairs, which are then repeated
_DEVICES = "gpu", "cpu"
_FORMS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": partial(isal_zlib.compress, wbits=31),
    "BGZF": lambda text: bgzf.compressed(text) + bgzf.END_BLOCK,
}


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
        plain = [folder / "reads_1.fq", folder / "reads_2.fq"]
        write_library(plain, reference, draw_expression(reference), Protocol(simulated, read_length=100))
        yield f"the card's time for {simulated:,} pairs, by kernel"
        yield from _kernel_times(index, _packed(plain, "BGZF", 1), threads)
        for form in _FORMS:
            lane = _packed(plain, form, copies)
            given = "-i", folder / "index", "-1", lane.first, "-2", lane.second, "-t", threads, "--keep-evidence"
            costs = [timed([*GRAYLING, "quant", *given, "-o", folder / name, "--device", name]) for name in _DEVICES]
            gpu, cpu = (read_evidence(folder / name / "evidence.parquet") for name in _DEVICES)
            require_same(evidence_difference(cpu, gpu))
            yield f"{form}: the CPU's {len(cpu.classes):,} classes exactly"
            cells = [f"{each.seconds:.1f} | {simulated * copies / each.seconds / 1e6:.2f}" for each in costs]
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


def _packed(plain: list[Path], form: str, copies: int) -> Lane:
    for path in plain:
        with path.with_suffix(".gz").open("wb") as file:
            file.writelines([_FORMS[form](path.read_bytes())] * copies)
    return Lane(plain[0].with_suffix(".gz"), plain[1].with_suffix(".gz"))
