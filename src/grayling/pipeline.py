"""The stages, joined to their files and devices. The commands and the public functions both call these."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from grayling.align import align_reads
from grayling.align.aligner import CpuAligner
from grayling.clock import Clock
from grayling.data.abundance import Abundance
from grayling.data.arrays import Floats
from grayling.data.evidence import Evidence
from grayling.data.index import Index
from grayling.devices import aligning_device, open_aligner, open_solver, require_gpu, starting_card
from grayling.errors import GraylingError
from grayling.estimate import estimate as estimate_with
from grayling.estimate import sparse_counts
from grayling.estimate.problem import arrange
from grayling.io.atomic import claiming
from grayling.io.spool import Spool
from grayling.io.whole import guarding, release
from grayling.options import AlignOptions, EstimateOptions, GenomeOptions, IndexOptions, ReferenceOptions
from grayling.place.driver import Progress, no_progress
from grayling.reads import Lane
from grayling.store.index import FILE_NAME, open_index, write_index
from grayling.store.interval_weights import read_interval_weights
from grayling.store.quant_folder import claiming_quant_folder, write_quant_run
from grayling.store.weights import read_weights

_OnGenome = Callable[[Evidence, Floats], list[str]]  # writes those outputs, and returns warnings


@dataclass(frozen=True)
class Run:
    """Where a run computes, and whom it tells."""

    threads: int
    device: str = "cpu"
    warn: Callable[[Iterable[str]], None] = lambda warnings: None
    progress: Callable[[], AbstractContextManager[Progress]] = lambda: nullcontext(no_progress)
    clock: Clock = field(default_factory=Clock)
    tell: Callable[[str], None] = lambda note: None


@dataclass(frozen=True)
class Alignment:
    """What is asked of the align stage."""

    index: Path
    lanes: list[Lane]
    options: AlignOptions
    bam: Path | None = None  # in place of the lanes
    write_bam: Path | None = None
    on_genome: GenomeOptions = field(default_factory=GenomeOptions)
    write_unassigned: Path | None = None
    write_sketch: Path | None = None

    @property
    def outputs(self) -> list[Path]:
        """Those that hold reads or lie on the genome."""
        return [*filter(None, [self.write_bam, self.write_unassigned]), *self.on_genome.files]


def index(transcripts: Sequence[Path], files: ReferenceOptions, options: IndexOptions, output: Path, run: Run) -> Index:
    # Imported here, so that `quant` does not wait for them.
    from grayling.io.bounded import reporting_blocks
    from grayling.reference.index_cost import IndexCost
    from grayling.reference.indexing import make_index
    from grayling.reference.read import read_reference

    with claiming(output / FILE_NAME):
        cost = IndexCost(transcripts, files.genome, files.gtf, run.threads)
        if memory := cost.memory(options.k):
            run.tell(f"Indexing needs about {math.ceil(memory / 1e8) / 10:,} GB of memory.")
        with run.progress() as progress:
            cost.report = partial(progress, 0)
            with reporting_blocks(cost.parsed):
                reference = read_reference(transcripts, **vars(files))
            made = make_index(reference, options.k, run.threads, cost.seeded)
            write_index(output, made, run.threads)
        run.warn(reference.warnings)
    return made


def align(asked: Alignment, run: Run) -> Evidence:
    with ExitStack() as opened:
        evidence, on_genome = _align(asked, run, opened)
        _finish(asked, run, evidence, on_genome, lambda: sparse_counts(evidence, run.threads))
    return evidence


def _finish(
    asked: Alignment, run: Run, evidence: Evidence, on_genome: _OnGenome | None, counts: Callable[[], Floats]
) -> None:
    if on_genome:
        with run.clock.phase("write on the genome"):
            run.warn(on_genome(evidence, counts()))
    if asked.write_sketch and evidence.sketch:
        from grayling.store.variants import write_variants

        write_variants(asked.write_sketch, evidence.sketch, evidence)


def _align(asked: Alignment, run: Run, opened: ExitStack) -> tuple[Evidence, _OnGenome | None]:
    """The files of reads appear as `opened` closes. The outputs on the genome wait for counts."""
    _refuse_inputs_as_outputs(asked)
    on_cpu = asked.bam or asked.outputs
    if run.device == "gpu":
        require_gpu()
        if on_cpu:
            run.warn(
                ["With BAM input, or any output of reads or on the genome, the CPU aligns. Estimation uses the GPU."]
            )
    opened.enter_context(claiming(*asked.outputs, asked.write_sketch))
    opened.enter_context(Spool())  # so that a bad TMPDIR is refused before the index is read
    confirm_index = opened.enter_context(guarding(asked.index / FILE_NAME))
    options = replace(asked.options, sketch=asked.options.sketch and bool(asked.write_sketch))
    device = "cpu" if on_cpu else aligning_device(run.device, asked.lanes, asked.index / FILE_NAME, run.threads)
    with run.clock.phase("open the index"), starting_card(device):
        index = open_index(asked.index, run.threads)
    aligner, warnings = open_aligner(index.tables, run.threads, device)
    run.warn(warnings)
    on_genome = copy_sink = None
    if asked.outputs:
        writing, on_genome = _open_outputs(asked, index, run.threads, opened, confirm_index)
        aligner, copy_sink = writing, writing.loci_sink.add_copies if writing.loci_sink else None
        opened.callback(confirm_index)  # before their files appear

    def free_seeds() -> None:
        for table in () if on_genome else (index.tables.seeds, index.tables.buckets):
            release(table)

    with run.progress() as progress:
        if asked.bam:
            from grayling.bam.stage import align_bam

            evidence = align_bam(index, asked.bam, options, run.threads, progress, run.clock)
        else:
            evidence = align_reads(
                index, asked.lanes, options, run.threads, aligner, progress, run.clock, copy_sink, free_seeds
            )
    confirm_index()
    return evidence, on_genome


def _refuse_inputs_as_outputs(asked: Alignment) -> None:
    inputs = [*(path for lane in asked.lanes for path in lane.paths), asked.bam, asked.index / FILE_NAME]
    for path in filter(Path.exists, [*asked.outputs, *filter(None, [asked.write_sketch])]):
        if not path.is_file() or any(each and each.exists() and path.samefile(each) for each in inputs):
            raise GraylingError(f"An output would replace {path}, which is an input, a folder, a pipe or a device.")


def _open_outputs(
    asked: Alignment, index: Index, threads: int, opened: ExitStack, confirm_index: Callable[[], None]
) -> tuple[CpuAligner, _OnGenome | None]:
    from grayling.bam.genome import index_kind, write_genome_outputs
    from grayling.bam.relocate import Relocator
    from grayling.bam.runs import RUN_FRAGMENTS
    from grayling.bam.writer import writing_bam
    from grayling.place.geneless_fastq import writing_geneless_fastq

    if asked.on_genome.files and not index.chromosomes:
        raise GraylingError(
            f"{asked.index} has no genome, which --genome-bam, --junctions, --chimeras and --coverage need. "
            "Build the index with --genome and --gtf."
        )
    if asked.on_genome.genome_bam:
        index_kind(asked.on_genome, index)  # so that it refuses before the work
    sinks = [opened.enter_context(writing_bam(asked.write_bam, index))] if asked.write_bam else []
    if asked.write_unassigned:
        sinks.append(opened.enter_context(writing_geneless_fastq(asked.write_unassigned, index.tables)))
    if not asked.on_genome.files:
        return CpuAligner(threads, alignment_sinks=sinks), None
    relocator = opened.enter_context(Relocator(index.tables, bool(asked.on_genome.chimeras)))
    on_genome = partial(write_genome_outputs, asked.on_genome, index, relocator, threads, confirm_index)
    return CpuAligner(threads, RUN_FRAGMENTS, sinks, relocator), on_genome


def estimate(evidence: Evidence, options: EstimateOptions, run: Run) -> Abundance:
    with run.clock.phase("estimate"):
        replicates = 1 + options.bootstraps + options.gibbs
        solver, warnings = open_solver(arrange(evidence, run.threads), run.threads, run.device, replicates)
        abundance = estimate_with(evidence, options, run.threads, solver)
    return replace(abundance, fit=replace(abundance.fit, warnings=warnings + abundance.fit.warnings))


def quantify(asked: Alignment, options: EstimateOptions, output: Path, run: Run, keep: bool = False) -> Abundance:
    """With `keep`, the evidence is written too."""
    if asked.write_sketch and asked.write_sketch.resolve().is_relative_to(output.resolve()):
        raise GraylingError(
            f"The sketch can identify the donor, so it may not go into {output}, which is for sharing. "
            "Give --write-sketch a place outside it."
        )
    with claiming_quant_folder(output):
        for path, read in (options.weights, read_weights), (options.interval_weights, read_interval_weights):
            if path:
                read(Path(path))  # so that a bad file is refused before the reads are aligned
        with ExitStack() as opened:
            evidence, on_genome = _align(asked, run, opened)
            abundance = estimate(evidence, options, run)
            _finish(asked, run, evidence, on_genome, lambda: abundance.sparse_counts)
        with run.clock.phase("write"):
            write_quant_run(output, abundance, evidence if keep else None, run.threads)
    run.warn(abundance.library.warnings + abundance.fit.warnings)
    return abundance
