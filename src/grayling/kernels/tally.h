// What the survey counts of every fragment: its outcome, its strand, its places on the genome and its splicing.
#pragma once

#include "kernels/splice/novel.h"
#include "kernels/weigh/weigh.h"

namespace grayling {

// The tables of align/survey.py, and their keys.
enum Tally : u8 {
    BY_OUTCOME,  // the outcome; and OUTCOMES for a lone read on the genome
    BY_STRAND,   // for one orientation alone: 4 * the first transcript + 2 * whether it is partial + ANTISENSE
    BY_WINDOW,   // the window + the number of windows * (2 * whether a transcript has the fragment too + ANTISENSE)
    BY_SPLICE,   // 2 * the first transcript + whether no isoform explains it
    TALLIES,
};

// Whether a read, and not the unread middle of the fragment, lies across a junction.
KERNEL_FN bool crosses_junction(const Reference& reference, const Placement& placement, int read_length) {
    const Exon* exon = reference.exons + reference.first_exons[placement.target];
    const Exon* end = reference.exons + reference.first_exons[placement.target + 1];
    if (end - exon < 2 || placement.flags & OVERHANG) return false;
    const Extent sequence = reference.sequences[placement.target];
    const i64 left =
        exon->reverse ? sequence.end - sequence.start - placement.start - placement.length : placement.start;
    for (i64 edge = -left; exon + 1 < end && edge < placement.length; ++exon) {
        edge += exon->end - exon->start;
        const i64 inward = lesser(edge, placement.length - edge);
        if (inward >= SOLID_OVERHANG && (placement.flags & LONE || inward <= read_length - SOLID_OVERHANG)) return true;
    }
    return false;
}

// Calls `add(table, key)`.
template <class Add>
KERNEL_FN void for_each_tally(const Reference& reference, const Placed& placed, const Fragment& fragment,
                              i64 window_count, bool paired, Add add) {
    add(BY_OUTCOME, fragment.outcome);
    const Placement *placements = placed.placements + fragment.first_placement, *first = nullptr;
    if (fragment.outcome == GENOME && fragment.placement_count && placements->flags & LONE) add(BY_OUTCOME, OUTCOMES);
    int seen = 0;
    for (const Placement* placement = placements; placement < placements + fragment.placement_count; ++placement) {
        const int antisense = placement->flags & ANTISENSE, shared = fragment.outcome == ASSIGNED;
        if (placement->target >= reference.transcript_count) {
            add(BY_WINDOW, window_of(reference.transcript_count, *placement) + window_count * (2 * shared + antisense));
        } else {
            first = first ? first : placement;
            seen |= 1 << antisense;
        }
    }
    if (!first) return;
    if (seen != 3) add(BY_STRAND, 4 * i64(first->target) + (2 * is_partial(placed, fragment, paired) + (seen == 2)));
    const bool novel = first->flags & NOVEL;
    if (reference.end_count && (novel || crosses_junction(reference, *first, fragment.bases >> paired)))
        add(BY_SPLICE, 2 * i64(first->target) + novel);
}

}  // namespace grayling
