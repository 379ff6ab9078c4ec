"""BAM in, evidence out."""

from dataclasses import replace
from pathlib import Path

from grayling.align.aligner import CpuAligner, Progress, no_progress
from grayling.align.rules import RULES
from grayling.align.spool import Spool
from grayling.align.stage import evidence_from
from grayling.align.survey import Survey
from grayling.align.traits import with_traits
from grayling.bam.source import BamSource
from grayling.clock import Clock
from grayling.evidence import Evidence, Kind
from grayling.index import Index
from grayling.options import AlignOptions

BATCH_SIZE = 1024  # small, since Ctrl-C waits for a batch to be decoded


def align_bam(
    index: Index,
    path: Path,
    options: AlignOptions,
    threads: int = 1,
    progress: Progress = no_progress,
    clock: Clock | None = None,
) -> Evidence:
    aligner, clock = CpuAligner(threads), clock or Clock()
    with Spool() as spool:
        survey = Survey(spool, index.tables)
        with clock.phase("read and place"), BamSource(path, index, BATCH_SIZE) as source:
            traits = aligner.place_from(index.tables, source, RULES[options.evidence], survey, progress)
        evidence = with_traits(evidence_from(index, survey, options, threads, aligner, clock), traits)
    warnings = list(source.warnings)
    if (evidence.targets.kinds == Kind.UNSPLICED).any():
        warnings.append("A transcriptome BAM has no alignments to the genome, so unspliced RNA gets no reads.")
    return replace(evidence, library=replace(evidence.library, warnings=warnings + evidence.library.warnings))
