"""BAM in, evidence out."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from grayling import _align
from grayling.align import evidence_from
from grayling.align.aligner import CpuAligner
from grayling.bam.source import BamSource
from grayling.clock import Clock
from grayling.data.evidence import Evidence, Kind
from grayling.data.index import Index
from grayling.io.spool import Spool
from grayling.options import AlignOptions
from grayling.place.driver import Progress, no_progress
from grayling.place.placed import OVERHANG, TIERS, Placed
from grayling.place.rules import RULES, Rules
from grayling.place.survey import Survey, new_base_counts

FEWEST_SHARED = 10  # fragments that fit several transcripts; with fewer, a file need not list any as such
LISTED_SHARE = 0.2  # of those; an aligner that reports every alignment lists nearly all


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
        with clock.phase("read and place"), BamSource(path, index) as source:
            traits = aligner.place_from(index.tables, source, RULES[options.evidence], survey, progress)
        evidence = evidence_from(index, survey, traits, options, threads, aligner, clock)
    warnings = source.warnings + _unlisted_warnings(path, index, source, traits.rules)
    if (evidence.targets.kinds == Kind.UNSPLICED).any():
        warnings.append("A transcriptome BAM has no alignments to the genome, so unspliced RNA gets no reads.")
    return replace(evidence, library=replace(evidence.library, warnings=warnings + evidence.library.warnings))


def _unlisted_warnings(path: Path, index: Index, source: BamSource, rules: Rules) -> list[str]:
    """Seeds some of the reads anew, since no tag or header line says for every aligner that it left alignments out."""
    placer = _align.Placer(index.tables, replace(rules, margin=0), False)
    in_header = np.zeros(index.tables.transcript_count + 1, bool)  # the last stands for all that is no transcript
    in_header[source.transcripts] = True
    aligned = shared = listed = 0
    for batch in source.examples:
        assert batch.hits
        hits = np.diff(batch.hits.offsets).reshape(len(batch), -1).max(axis=1)
        placed = Placed.from_bytes(*placer.place(batch.mates, TIERS, new_base_counts(), None)[:3])
        targets = placed.placements["target"]
        inside = in_header[np.minimum(targets, len(in_header) - 1)] & (placed.placements["flags"] & OVERHANG == 0)
        for row in np.flatnonzero(hits):
            aligned += 1
            first, count = placed.fragments[["first_placement", "placement_count"]][row].item()
            if len(set(targets[first : first + count][inside[first : first + count]])) > 1:
                shared += 1
                listed += hits[row] > 1
    if shared < FEWEST_SHARED or listed >= LISTED_SHARE * shared:
        return []
    return [
        f"{path.name} has one alignment a read, but {shared / aligned:.0%} of its aligned reads fit several "
        "transcripts equally well, so the counts of isoforms are skewed. Give the reads with -1 and -2 instead, or "
        "keep every alignment: run Bowtie 2 with -k 200 or -a, and filter out no secondary records."
    ]
