"""The outputs on the genome's coordinates: the sorted BAM with its index, the junctions, chimeras and coverage."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grayling import _bam
from grayling.bam import bgzf
from grayling.bam.child import write_in_child
from grayling.bam.chimeras import ChimeraTable
from grayling.bam.coverage import Tracks
from grayling.bam.junctions import CROSSING, JunctionTable
from grayling.bam.levels import levels_of
from grayling.bam.listed import Listed
from grayling.bam.relocate import Relocator
from grayling.bam.runs import merged_runs, write_run
from grayling.data.evidence import Evidence
from grayling.data.index import Index
from grayling.errors import GraylingError
from grayling.io.atomic import replacing
from grayling.io.spool import Spool
from grayling.options import GenomeOptions
from grayling.place.loci import Loci
from grayling.reads import ReadBatch
from grayling.threads import stream_threads

_LONGEST_FOR_BAI = 1 << 29
_INDEXING = "import pysam, sys; pysam.index(*sys.argv[1:])"


def index_kind(asked: GenomeOptions, index: Index) -> str:
    too_long = max(index.tables.chromosome_lengths) > _LONGEST_FOR_BAI
    if too_long and asked.bam_index == "bai":
        raise GraylingError(
            f"A chromosome has over {_LONGEST_FOR_BAI:,} bases, too many for a .bai index. "
            "Use --bam-index csi, or `bam_index: csi` under `align` in the config."
        )
    return "csi" if too_long or asked.bam_index == "csi" else "bai"


def write_genome_outputs(
    asked: GenomeOptions,
    index: Index,
    relocator: Relocator,
    threads: int,
    confirm: Callable[[], None],
    evidence: Evidence,
    counts: NDArray[np.float64],
) -> list[str]:
    """Returns warnings. The files appear together, if `confirm` does not raise once they are whole."""
    levels, junctions, listed = levels_of(index.tables, evidence, counts), JunctionTable(), Listed.of(index)
    writer = _bam.GenomeWriter(index, listed.numbers, listed.names, levels, asked.sample_name)
    with Spool() as runs, Spool() as lines, ExitStack() as finished:
        chimeras = ChimeraTable(lines, asked.sample_name)

        def make_run(batch: ReadBatch, loci: Loci, copies: NDArray[np.bool_]) -> None:
            records, crossings, fusions, totals = writer.write(batch, loci, copies)
            if asked.chimeras:
                chimeras.add(batch.number, fusions, totals)
            if asked.genome_bam or asked.coverage:
                write_run(runs, batch.number, records)
            if asked.junctions:
                junctions.add(crossings.view(CROSSING))

        relocator.for_each(make_run, threads)
        if asked.junctions:
            junctions.write(finished.enter_context(replacing(Path(asked.junctions))), index.tables, listed)
        if asked.chimeras:
            chimeras.write(finished.enter_context(replacing(Path(asked.chimeras))))
        parts = merged_runs(runs)
        if asked.coverage:
            tracks = Tracks(
                [finished.enter_context(Spool()) for _ in asked.tracks], listed, evidence.library.strandedness
            )
            parts = _shown_to(tracks.add, parts)
        if asked.genome_bam:
            # In this order, the earlier index goes, then the BAM is replaced, and then its index appears.
            index_file = finished.enter_context(replacing(Path(f"{asked.genome_bam}.{index_kind(asked, index)}")))
            bam_file = finished.enter_context(replacing(Path(asked.genome_bam)))
            _write_bam(bam_file, listed, asked.sample_name, parts, threads)
            _write_index(bam_file, index_file, threads)
        deque(parts, 0)
        if asked.coverage:
            tracks.write([finished.enter_context(replacing(path)) for path in asked.tracks], threads)
        confirm()
        for suffix in (".bai", ".csi") if asked.genome_bam else ():
            Path(f"{asked.genome_bam}{suffix}").unlink(missing_ok=True)
    return list(_warnings(asked, index, evidence))


def _warnings(asked: GenomeOptions, index: Index, evidence: Evidence) -> Iterator[str]:
    if not len(index.tables.exons):
        yield (
            "The index does not know the transcripts' exons, so every junction had to be found from the reads, and "
            "none counts as annotated. Build it again, with --genome and --gtf."
        )
    if asked.coverage and evidence.library.strandedness == "unstranded":
        yield (
            f"The library is unstranded, so use {asked.tracks[-1].name}. The other two coverage files are split by the "
            "first mate's strand."
        )


def _shown_to(
    take: Callable[[NDArray[np.uint8]], None], parts: Iterable[NDArray[np.uint8]]
) -> Iterator[NDArray[np.uint8]]:
    for part in parts:
        take(part)
        yield part


def _write_bam(path: Path, listed: Listed, read_group: str, parts: Iterable[NDArray[np.uint8]], threads: int) -> None:
    with path.open("wb") as file:
        file.write(bgzf.header("SO:coordinate", listed.names, listed.lengths, read_group))
        file.writelines(stream_threads(bgzf.compressed, parts, threads))
        file.write(bgzf.END_BLOCK)


def _write_index(bam: Path, path: Path, threads: int) -> None:
    arguments = "-c" if path.suffix == ".csi" else "-b", f"-@{threads - 1}"
    write_in_child(f"{path.name}, the index of the BAM", "-c", _INDEXING, *arguments, bam.absolute(), path.absolute())
