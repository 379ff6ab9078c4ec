"""The stages, joined to their files and devices. The commands and the public functions both call these."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from grayling.align import align_reads
from grayling.clock import Clock
from grayling.data.abundance import Abundance
from grayling.data.evidence import Evidence
from grayling.data.index import Index
from grayling.devices import aligning_device, open_aligner, open_solver, require_gpu, starting_card
from grayling.errors import GraylingError
from grayling.estimate import estimate as estimate_with
from grayling.estimate.problem import arrange
from grayling.io.atomic import claiming
from grayling.io.spool import Spool
from grayling.io.whole import guarding
from grayling.options import AlignOptions, EstimateOptions, GenomeOptions, IndexOptions, ReferenceOptions
from grayling.place.aligner import CpuAligner, Progress, no_progress
from grayling.reads import Lane
from grayling.store.index import FILE_NAME, open_index, write_index
from grayling.store.interval_weights import read_interval_weights
from grayling.store.quant_folder import claiming_quant_folder, write_quant_run
from grayling.store.variants import write_variants
from grayling.store.weights import read_weights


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
    if asked.on_genome.files:
        _check_genome_outputs(asked)
    if run.device == "gpu":
        require_gpu()
        if asked.bam or asked.outputs:
            run.warn(
                ["With BAM input, or any output of reads or on the genome, the CPU aligns. Estimation uses the GPU."]
            )
    # The spool is opened so that a bad TMPDIR is refused before the index is read.
    with claiming(*asked.outputs, asked.write_sketch), Spool(), guarding(asked.index / FILE_NAME) as confirm_index:
        options = replace(asked.options, sketch=asked.options.sketch and bool(asked.write_sketch))
        evidence = _align(replace(asked, options=options), run, confirm_index)
        if asked.write_sketch and evidence.sketch:
            write_variants(asked.write_sketch, evidence.sketch, evidence)
    return evidence


def _align(asked: Alignment, run: Run, confirm_index: Callable[[], None]) -> Evidence:
    device = aligning_device(run.device, asked.lanes, asked.index / FILE_NAME, run.threads)
    with run.clock.phase("open the index"), starting_card("cpu" if asked.bam or asked.outputs else device):
        index = open_index(asked.index, run.threads)
    if asked.bam:
        from grayling.bam.stage import align_bam

        with run.progress() as progress:
            return align_bam(index, asked.bam, asked.options, run.threads, progress, run.clock)
    if asked.outputs:
        return _align_and_write(asked, index, run, confirm_index)
    aligner, warnings = open_aligner(index.tables, run.threads, device)
    run.warn(warnings)
    with run.progress() as progress:
        return align_reads(index, asked.lanes, asked.options, run.threads, aligner, progress, run.clock)


def _check_genome_outputs(asked: Alignment) -> None:
    named = "--genome-bam, --junctions and --coverage"
    if asked.bam:
        raise GraylingError(f"{named} need the reads, not --bam. Give them with -1 and -2.")
    inputs = [path for lane in asked.lanes for path in lane.paths] + [asked.index / FILE_NAME]
    for path in filter(Path.exists, asked.on_genome.files):
        if any(map(path.samefile, filter(Path.exists, inputs))):
            raise GraylingError(f"{path} is an input, and would be replaced. Choose another output.")


def _align_and_write(asked: Alignment, index: Index, run: Run, confirm_index: Callable[[], None]) -> Evidence:
    from grayling.bam.genome import index_kind, write_genome_outputs
    from grayling.bam.relocate import Relocator
    from grayling.bam.writer import writing_bam
    from grayling.place.geneless_fastq import writing_unassigned

    if asked.on_genome.files and not index.chromosomes:
        raise GraylingError(
            f"{asked.index} has no genome, which --genome-bam, --junctions and --coverage need. "
            "Build the index with --genome and --gtf."
        )
    if asked.on_genome.genome_bam:
        index_kind(asked.on_genome, index)  # so that it refuses before the work
    with ExitStack() as opened:
        sinks = [opened.enter_context(writing_bam(asked.write_bam, index))] if asked.write_bam else []
        if asked.write_unassigned:
            sinks.append(opened.enter_context(writing_unassigned(asked.write_unassigned, index.tables)))
        relocator = opened.enter_context(Relocator(index.tables)) if asked.on_genome.files else None
        aligner = CpuAligner(run.threads, alignment_sinks=sinks, loci_sink=relocator)
        with run.progress() as progress:
            evidence = align_reads(index, asked.lanes, asked.options, run.threads, aligner, progress, run.clock)
        if relocator:
            with run.clock.phase("write on the genome"):
                abundance = estimate_with(evidence, EstimateOptions(), run.threads)
                run.warn(write_genome_outputs(asked.on_genome, index, relocator, abundance, run.threads, confirm_index))
        confirm_index()
    return evidence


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
        evidence = align(asked, run)
        abundance = estimate(evidence, options, run)
        with run.clock.phase("write"):
            write_quant_run(output, abundance, evidence if keep else None, run.threads)
    run.warn(abundance.library.warnings + abundance.fit.warnings)
    return abundance
