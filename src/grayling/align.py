"""Reads in, evidence out: place, fit, weigh."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace

import numpy as np

from grayling import _align
from grayling.clock import Clock
from grayling.data.evidence import EXON_PLACE, Annotation, Evidence, Kind, Library, Targets
from grayling.data.index import Index
from grayling.io.spool import Spool
from grayling.model.classes import add_strays, take_classes
from grayling.model.fit import Fitted, fit
from grayling.model.strand import learn_strand
from grayling.model.terms.lumps import lumpy_lengths
from grayling.options import AlignOptions
from grayling.place.aligner import Aligner, CpuAligner, Progress, no_progress
from grayling.place.placed import OUTCOMES
from grayling.place.rules import RULES, GenomeUse
from grayling.place.survey import STRAY, Survey
from grayling.place.traits import with_traits
from grayling.place.umi import Molecules, holding_copies
from grayling.place.unplaced_origins import top_loci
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
) -> Evidence:
    aligner, clock = aligner or CpuAligner(threads), clock or Clock()
    with Spool() as spool:
        survey, rules, molecules = Survey(spool, index.tables), RULES[options.evidence], None
        umi = lanes[0].umi if lanes else None
        with holding_copies(index) if umi else nullcontext() as holder:
            with clock.phase("read and place"):
                traits = aligner.place(index.tables, lanes, rules, holder or survey, progress)
            if holder:
                with clock.phase("drop copies"):
                    molecules = holder.release(survey, threads)
        evidence = with_traits(evidence_from(index, survey, options, threads, aligner, clock, molecules), traits)
    if rules.genome_use == GenomeUse.SOURCE and len(index.tables.exons):
        counted = replace(evidence.targets, spliced=survey.spliced.sum(axis=1), novel=survey.spliced[:, 1].copy())
        evidence = replace(evidence, targets=counted)
    stated = evidence.library.options | ({"umi": umi} if umi else {})
    return replace(evidence, library=replace(evidence.library, options=stated))


def evidence_from(
    index: Index,
    survey: Survey,
    options: AlignOptions,
    threads: int,
    aligner: Aligner,
    clock: Clock,
    molecules: Molecules | None = None,
) -> Evidence:
    """The fit and weigh steps, on fragments placed by any means."""
    strand = learn_strand(survey.transcripts.sum(axis=1), options.strandedness)
    strandedness, (forward, reverse) = strand.strandedness, survey.transcripts.sum(axis=(0, 1)).tolist()
    with clock.phase("fit"):
        fitted = fit(index, survey, strand, options, threads)
    count = len(fitted.model.targets)
    table = _align.ClassTable(count)
    with clock.phase("weigh"):
        weighed = aligner.weigh(fitted.model, survey.spool, table)

    stated = asdict(replace(options, strandedness=strandedness))
    del stated["sketch"]  # which changes no result
    outcomes = dict(zip(OUTCOMES, survey.outcomes.tolist(), strict=True))
    background = fitted.background
    add_strays(table, background, fitted.effective_lengths)
    from_genome = int(background.unspliced.sum() + background.continuing.sum()) - background.refused
    lone = weighed.lone + round(survey.lone_on_genome * from_genome / max(outcomes["genome"], 1))
    wrong_strand = weighed.wrong_strand - background.refused
    outcomes["genome"] -= from_genome
    outcomes["assigned"] += from_genome - wrong_strand - weighed.foreign
    outcomes["low_score"] += weighed.foreign
    outcomes["wrong_strand"] += wrong_strand
    if molecules:
        outcomes["duplicate"] = molecules.copies
    duplication = molecules.duplication if molecules else survey.repeats.share()
    library = Library(
        level=options.evidence,
        paired=survey.paired,
        strandedness=strandedness,
        outcomes=outcomes,
        orientations={"forward": forward, "reverse": reverse},
        fragment_lengths=fitted.fragment_lengths.tolist(),
        lone_mates=lone if survey.paired else 0,
        model=fitted.curves,
        learned=fitted.learned
        | {"strand_leak": round(fitted.background.leak, 4), "duplication": round(duplication, 4)},
        lost={"loci": top_loci(index, survey.parts[:, STRAY])},
        reference=index.hashes,
        options=stated | {"k": index.tables.seed_length},
        device=aligner.name,
    )
    targets = _targets(index, fitted)
    with clock.phase("sort classes"):
        classes, site_counts = take_classes(table, threads)
    if fitted.sites:
        with clock.phase("fit"):
            lengths = lumpy_lengths(fitted.sites, classes, site_counts, targets, threads)
        targets = replace(targets, effective_lengths=lengths)
    warnings = warnings_for(library, options, strand) + short_transcript_warnings(library, targets, classes)
    warnings += exonless_warnings(index.tables, options)
    warnings += molecules.warnings if molecules else []
    with clock.phase("sketch"):
        sketch = sketch_of(index.tables, survey.subset()) if options.sketch else None
    return Evidence(targets, classes, replace(library, warnings=warnings), sketch, annotation_of(index))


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


def _targets(index: Index, fitted: Fitted) -> Targets:
    patches, table = fitted.background.patches, fitted.model.targets
    named, unnamed = len(table) - len(patches), [None] * len(patches)
    return Targets(
        names=index.names[:named] + ["background"] * len(patches),
        kinds=np.r_[table["unspliced"][:named], np.full(len(patches), Kind.BACKGROUND, np.uint8)],
        genes=[*index.genes[:named], *unnamed],
        categories=[*index.categories[:named], *unnamed],
        lengths=np.r_[table["length"][:named], patches["length"]],
        effective_lengths=fitted.effective_lengths,
        priors=patches["shape"].copy(),
        owners=np.where(patches["span"] < 0, 0, index.tables.transcript_count + patches["span"]),
        owned=patches["unspliced"].copy(),
        strands=patches["strand"].copy(),
        witnesses=fitted.background.witnesses,
        references=[*index.references[:named], *unnamed] if index.references else [],
    )
