"""Reads in, evidence out: place, fit, weigh."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace

import numpy as np

from grayling.align.aligner import Aligner, CpuAligner
from grayling.clock import Clock
from grayling.data.evidence import EXON_PLACE, Annotation, Evidence
from grayling.data.index import Index
from grayling.data.library import Library
from grayling.io.spool import Spool
from grayling.model.background.intergenic_loci import top_loci
from grayling.model.fit import fit
from grayling.model.strand import learn_strand
from grayling.model.terms import Term
from grayling.model.weigh import weigh
from grayling.options import AlignOptions
from grayling.place.driver import Progress, no_progress
from grayling.place.rules import RULES, GenomeUse
from grayling.place.survey import STRAY, Survey
from grayling.place.traits import Traits
from grayling.place.umi import CopySink, Molecules, filtering_copies
from grayling.place.variant_sketch import sketch_of
from grayling.qc.library_warnings import exonless_warnings, short_transcript_warnings, warnings_for
from grayling.reads import Lane


def align_reads(
    index: Index,
    lanes: Sequence[Lane],
    options: AlignOptions,
    threads: int = 1,
    aligner: Aligner | None = None,
    progress: Progress = no_progress,
    clock: Clock | None = None,
    copy_sink: CopySink | None = None,
    placed: Callable[[], None] = lambda: None,
) -> Evidence:
    """`placed` is called once the index's seeds are needed no more."""
    aligner, clock = aligner or CpuAligner(threads), clock or Clock()
    with Spool() as spool:
        survey, rules, molecules = Survey(spool, index.tables), RULES[options.evidence], None
        umi = lanes[0].umi if lanes else None
        with filtering_copies(index) if umi else nullcontext() as copies:
            with clock.phase("read and place"):
                traits = aligner.place(index.tables, lanes, rules, copies or survey, progress)
            placed()
            if copies:
                with clock.phase("drop copies"):
                    molecules = copies.release(survey, threads, copy_sink)
        evidence = evidence_from(index, survey, traits, options, threads, aligner, clock, molecules)
    if rules.genome_use == GenomeUse.SOURCE and len(index.tables.exons):
        counted = replace(evidence.targets, spliced=survey.spliced.sum(axis=1), novel=survey.spliced[:, 1].copy())
        evidence = replace(evidence, targets=counted)
    stated = evidence.library.options | ({"umi": umi} if umi else {})
    return replace(evidence, library=replace(evidence.library, options=stated))


def evidence_from(
    index: Index,
    survey: Survey,
    traits: Traits,
    options: AlignOptions,
    threads: int,
    aligner: Aligner,
    clock: Clock,
    molecules: Molecules | None = None,
    choose: Callable[[list[Term]], list[Term]] = list,
) -> Evidence:
    """The fit and weigh steps, on fragments placed by any means. `choose` may take terms away, or change them."""
    strand = learn_strand(survey.transcripts, options.strandedness)
    with clock.phase("fit"):
        fitted = fit(index, survey, strand, traits.learned, options, threads, choose)
    weighed = weigh(index, survey, fitted, aligner.weigh, threads, clock)
    stated = asdict(replace(options, strandedness=strand.strandedness))
    del stated["sketch"]  # which changes no result
    duplication = molecules.duplication if molecules else survey.duplication.share()
    library = Library(
        level=options.evidence,
        paired=survey.paired,
        strandedness=strand.strandedness,
        outcomes=weighed.outcomes | ({"duplicate": molecules.copies} if molecules else {}),
        orientations=dict(zip(("forward", "reverse"), survey.transcripts.sum(axis=0).tolist(), strict=True)),
        fragment_lengths=fitted.fragment_lengths.tolist(),
        lone_mates=weighed.lone_mates,
        model=fitted.curves,
        learned=replace(
            fitted.learned, strand_leak=round(fitted.background.leak, 4), duplication=round(duplication, 4)
        ),
        lost=traits.lost | {"loci": top_loci(index, survey.parts[:, STRAY])},
        reference=index.hashes,
        options=stated | {"k": index.tables.seed_length},
        device=aligner.name,
    )
    warnings = traits.warnings + warnings_for(library, options, strand)
    warnings += short_transcript_warnings(library, weighed.targets, weighed.classes)
    warnings += exonless_warnings(index.tables, options) + (molecules.warnings if molecules else [])
    with clock.phase("sketch"):
        sketch = sketch_of(index.tables, survey.subset()) if options.sketch else None
    return Evidence(weighed.targets, weighed.classes, replace(library, warnings=warnings), sketch, annotation_of(index))


def annotation_of(index: Index) -> Annotation:
    tables = index.tables
    exons, origins = np.zeros(len(tables.exons), EXON_PLACE), tables.sequences["start"][tables.transcript_count :]
    owners = np.searchsorted(origins, tables.exons["start"], "right") - 1
    exons["transcript"], exons["chromosome"], exons["reverse"] = (
        tables.exons["transcript"],
        owners,
        tables.exons["reverse"],
    )
    exons["start"], exons["length"] = (
        tables.exons["start"] - origins[owners],
        tables.exons["end"] - tables.exons["start"],
    )
    return Annotation(index.symbols, index.biotypes, exons, index.chromosomes)
