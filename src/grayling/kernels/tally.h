// What the survey counts of every fragment: its outcome, its strand, its places on the genome and its splicing.
#pragma once

#include "kernels/splice/novel.h"
#include "kernels/weigh/weigh.h"

namespace grayling {

// The tables of place/survey.py, and their keys.
enum Tally : u8 {
    BY_OUTCOME,   // the outcome; and OUTCOMES for a lone read on the genome
    BY_STRAND,    // for one orientation alone: 2 * the first transcript + ANTISENSE
    BY_PART,      // 8 * the part + 2 * Presence + ANTISENSE
    BY_BORDER,    // 6 * the border + 2 * Contact + ANTISENSE
    BY_JUNCTION,  // for one that the genome cannot hold: 2 * the exon left of each junction in a read + ANTISENSE
    BY_SPLICE,    // 2 * the first transcript + whether no isoform explains it
    TALLIES,
};

// The genome is cut into parts at every border, and into cells of this size.
constexpr int CELL_BITS = 9;

enum Presence : u8 {
    // By the fragment's middle:
    STRAY,   // it fits no transcript, and is not ON_EXON
    SHARED,  // a transcript has it too; it is counted at each of its places
    // Every fragment again, by the middle of a read. What lies between two mates may have been spliced out.
    UNIQUE,     // it can have come from nowhere else on the genome
    AMBIGUOUS,  // it has other places
};

// All are of UNIQUE fragments.
enum Contact : u8 {
    ACROSS,   // a read lies across the border
    ON_EXON,  // it fits no transcript, but overlaps the exon that follows the border
    AGAINST,  // it overlaps that exon, and fits only transcripts of the other strand
};

KERNEL_FN i64 borders_up_to(const Reference& reference, i64 position) {
    const u32* bounds = reference.first_borders + (position >> REGION_BITS);
    const Border* borders = reference.borders + bounds[0];
    return bounds[0] + count_while(bounds[1] - bounds[0], [&](i64 at) { return borders[at].position() <= position; });
}

// Whether a read, and not the unread middle of the fragment, lies across the point so many bases from its left end.
KERNEL_FN bool is_read_across(const Placement& placement, int read_length, i64 offset) {
    const i64 inward = lesser(offset, placement.length - offset);
    return inward >= SOLID_OVERHANG && (placement.flags & LONE || inward <= read_length - SOLID_OVERHANG);
}

// Calls `visit` with the number of the exon left of each junction that a read lies across.
template <class Visit>
KERNEL_FN void for_each_junction(const Reference& reference, const Placement& placement, int read_length, Visit visit) {
    const Exon* exon = reference.exons + reference.first_exons[placement.target];
    const Exon* end = reference.exons + reference.first_exons[placement.target + 1];
    if (end - exon < 2 || placement.flags & OVERHANG) return;
    const Extent sequence = reference.sequences[placement.target];
    const i64 left =
        exon->reverse ? sequence.end - sequence.start - placement.start - placement.length : placement.start;
    for (i64 edge = -left; exon + 1 < end && edge < placement.length; ++exon) {
        edge += exon->end - exon->start;
        if (is_read_across(placement, read_length, edge)) visit(exon - reference.exons);
    }
}

// What a fragment's placements have in common.
struct Overview {
    int places;  // on the genome
    int senses;  // bit 0 if a transcript holds it in its sense, and bit 1 if one holds it in antisense
    int read_length;
    bool by_right_read;  // by lot, since the order of the mates must not matter
};

template <class Add>
KERNEL_FN void tally_place(const Reference& reference, const Placed& placed, const Placement& place, Overview overview,
                           Add add) {
    const i64 left = genome_position(reference.transcript_count, place), right = left + place.length;
    const int antisense = place.flags & ANTISENSE, senses = overview.senses;
    const bool unique = overview.places == 1 && !(place.flags & COPIED);
    auto add_part = [&](i64 position, i64 borders, Presence presence) {
        add(BY_PART, 8 * ((position >> CELL_BITS) + borders) + (2 * presence + antisense));
    };
    const i64 inward = lesser<int>(overview.read_length, place.length) / 2;
    const i64 middle = left + place.length / 2, read = overview.by_right_read ? right - 1 - inward : left + inward;
    add_part(read, borders_up_to(reference, read), unique ? UNIQUE : AMBIGUOUS);

    const i64 central = borders_up_to(reference, middle) - 1;
    i64 exon = -1;
    if (unique) {
        const bool whole = clipped_bases(placed, place) < SHORTEST_TELLING_CLIP;      // a clipped end may be spliced
        const int lacking = ~(antisense ? senses >> 1 | (senses & 1) << 1 : senses);  // as in Border::strands
        i64 at = central;
        while (at > 0 && reference.borders[at].position() > left) --at;
        for (; at >= 0 && at < reference.border_count && reference.borders[at].position() < right; ++at) {
            const Border border = reference.borders[at];
            if (whole && is_read_across(place, overview.read_length, border.position() - left))
                add(BY_BORDER, 6 * at + (2 * ACROSS + antisense));
            if (border.strands() & lacking && (exon < 0 || at == central)) exon = at;
        }
    }
    if (exon >= 0) add(BY_BORDER, 6 * exon + (2 * (senses ? AGAINST : ON_EXON) + antisense));
    if (senses || exon < 0) add_part(middle, central + 1, senses ? SHARED : STRAY);
}

// Calls `add(table, key)`.
template <class Add>
KERNEL_FN void for_each_tally(const Reference& reference, const Placed& placed, const Fragment& fragment, bool paired,
                              Add add) {
    add(BY_OUTCOME, fragment.outcome);
    const Placement *placements = placed.placements + fragment.first_placement, *first = nullptr;
    if (fragment.outcome == GENOME && fragment.placement_count && placements->flags & LONE) add(BY_OUTCOME, OUTCOMES);
    const int read_length = fragment.bases >> paired;
    int places = 0, seen = 0;
    for (const Placement* placement = placements; placement < placements + fragment.placement_count; ++placement) {
        places += placement->target >= reference.transcript_count;
        if (placement->target >= reference.transcript_count) continue;
        first = first ? first : placement;
        seen |= 1 << (placement->flags & ANTISENSE);
    }
    for (int at = 0; places && at < fragment.placement_count; ++at)
        if (placements[at].target >= reference.transcript_count)
            tally_place(reference, placed, placements[at], {places, seen, read_length, fragment.hash >> 31 != 0}, add);
    if (!first) return;
    if (seen != 3) add(BY_STRAND, 2 * i64(first->target) + (seen == 2));
    if (!reference.end_count) return;
    const bool novel = first->flags & NOVEL;
    bool spliced = novel;
    for_each_junction(reference, *first, read_length, [&](i64 exon) {
        spliced = true;
        if (!places && seen != 3) add(BY_JUNCTION, 2 * exon + (seen == 2));
    });
    if (spliced) add(BY_SPLICE, 2 * i64(first->target) + novel);
}

}  // namespace grayling
