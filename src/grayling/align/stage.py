"""Reads in, evidence out: place, fit, weigh."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from grayling import _align
from grayling.align.aligner import Aligner, CpuAligner, Progress, no_progress
from grayling.align.classes import take_classes
from grayling.align.diagnose import detect_strandedness, short_transcript_warnings, warnings_for
from grayling.align.fit import fit
from grayling.align.placed import OUTCOMES
from grayling.align.rules import RULES
from grayling.align.spool import Spool
from grayling.align.survey import Survey
from grayling.clock import Clock
from grayling.evidence import Evidence, Library, Targets
from grayling.index import Index
from grayling.options import AlignOptions
from grayling.reads import Lane


def align_reads(
    index: Index,
    lanes: Sequence[Lane],
    options: AlignOptions,
    threads: int = 1,
    aligner: Aligner | None = None,
    progress: Progress = no_progress,
    clock: Clock | None = None,
) -> Evidence:
    aligner, clock = aligner or CpuAligner(threads), clock or Clock()
    with Spool() as spool:
        survey = Survey(spool, index.tables.transcript_count)
        with clock.phase("read and place"):
            aligner.place(index.tables, lanes, RULES[options.evidence], survey, progress)
        return evidence_from(index, survey, options, threads, aligner, clock)


def evidence_from(
    index: Index, survey: Survey, options: AlignOptions, threads: int, aligner: Aligner, clock: Clock
) -> Evidence:
    """The fit and weigh steps, on fragments placed by any means."""
    forward, reverse = survey.orientations.tolist()
    strandedness = detect_strandedness(forward, reverse) if options.strandedness == "auto" else options.strandedness
    with clock.phase("fit"):
        fitted = fit(index.tables, survey, strandedness, options, threads)
    count = len(fitted.model.targets)
    table = _align.ClassTable(count)
    with clock.phase("weigh"):
        weighed = aligner.weigh(fitted.model, survey.spool, table)

    outcomes = dict(zip(OUTCOMES, survey.outcomes.tolist(), strict=True))
    outcomes["assigned"] -= weighed.wrong_strand
    outcomes["wrong_strand"] += weighed.wrong_strand
    library = Library(
        level=options.evidence,
        paired=survey.paired,
        strandedness=strandedness,
        outcomes=outcomes,
        orientations={"forward": forward, "reverse": reverse},
        fragment_lengths=fitted.fragment_lengths.tolist(),
        lone_mates=weighed.lone if survey.paired else 0,
        model=fitted.curves,
        reference=index.hashes,
        options=asdict(replace(options, strandedness=strandedness)) | {"k": index.tables.seed_length},
        device=aligner.name,
    )
    targets = Targets(
        names=index.names[:count],
        kinds=fitted.model.targets["unspliced"].copy(),
        genes=index.genes[:count],
        categories=index.categories[:count],
        lengths=fitted.model.targets["length"].astype(np.int64),
        effective_lengths=fitted.effective_lengths,
    )
    with clock.phase("sort classes"):
        classes = take_classes(table, threads)
    warnings = warnings_for(library, options) + short_transcript_warnings(library, targets, classes)
    return Evidence(targets, classes, replace(library, warnings=warnings))
