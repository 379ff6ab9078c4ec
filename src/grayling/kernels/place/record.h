// Writes the selected placements in the compact form that is spooled.
#pragma once

#include "select.h"
#include "verify.h"

namespace grayling {

// Calls `add` with each edit of a read that falls inside its fragment.
template <class Add>
KERNEL_FN void for_each_edit(const Planes* text, const Strand& read, const Candidate& candidate, const Joint& joint, Add add) {
    const int first = int(greater<i64>(joint.left - candidate.start, 0));
    const int last = int(lesser<i64>(joint.right - candidate.start - candidate.shift, read.length));
    if (candidate.begin > first) add(edit_of(CLIP, candidate.begin - first));
    if (candidate.end < last) add(edit_of(CLIP, last - candidate.end));
    const int complement = read.reverse ? 0b1010 : 0;
    i64 start = candidate.start;
    for (int gap = 0, begin = candidate.begin;; ++gap) {
        const int end = gap < candidate.gap_count ? candidate.gaps[gap].at : candidate.end;
        for_each_mismatch(text, start, read, greater(begin, first), lesser(end, last), [&](int at) {
            const int change = (base_at(text, start + at) << 2 | base_at(read.planes, at)) ^ complement;
            const i64 place = candidate.reverse ? RIGHT_READ + joint.right - 1 - start - at : start + at - joint.left;
            if (!read.is_unknown(at)) add(edit_of(MISMATCH, read.quality(at) << 4 | change, place));
        });
        if (gap == candidate.gap_count) return;
        const int size = candidate.gaps[gap].size;
        add(edit_of(size < 0 ? INSERTION : DELETION, magnitude(size)));
        start += size;
        begin = end + greater(-size, 0);
    }
}

KERNEL_FN MateAlignment alignment_of(const Reference& reference, const Read& read, const Candidate& candidate) {
    const int trimmed = candidate.reverse ? read.trimmed_back : read.trimmed_front;
    MateAlignment alignment = {u32(candidate.start + candidate.begin - reference.sequences[candidate.sequence].start),
                               candidate.score, u16(candidate.begin + trimmed), u16(candidate.end + trimmed),
                               u8(candidate.reverse ^ read.turned), candidate.gap_count, {}};
    for (int gap = 0; gap < candidate.gap_count; ++gap)
        alignment.gaps[gap] = {u16(candidate.gaps[gap].at + trimmed), candidate.gaps[gap].size};
    return alignment;
}

KERNEL_FN void record_placements(const Work& work, i64 slot) {
    const Round& round = work.round;
    const Batch& batch = work.batch;
    Fragment& fragment = batch.fragments[round.members[slot]];
    if (!fragment.placement_count) return;
    const i64 first_read = slot * batch.mates, first_number = round.members[slot] * batch.mates;
    const Candidates mates[2] = {candidates_of(work, first_read), candidates_of(work, first_read + batch.mates - 1)};
    u32 next = fragment.first_placement = round.placement_offsets[slot], first_edit = round.edit_offsets[slot];
    int room = 0, edit_count = 0;
    EditRuns runs;
    for_each_wanted(work, slot, mates, [&](const Explanation& explanation) {
        if (!runs.repeats(explanation)) {
            first_edit += room;
            room = most_edits(explanation, mates);
            edit_count = 0;
            for (int side = 0; side < 2 && room; ++side)
                if (const Candidate* part = explanation.parts[side])
                    for_each_edit(work.reference.text, strand_of(batch, first_number + (explanation.forward_mate ^ side), side),
                                  *part, explanation.joint, [&](Edit edit) {
                                      if (edit_count < room) round.edits[first_edit + edit_count++] = edit;
                                  });
            for (int spare = edit_count; spare < room; ++spare) round.edits[first_edit + spare] = {};
        }

        const u32 end = next + explanation.leader().wanted;
        for_each_target(work, explanation, explanation.leader().wanted > 1, [&](u32 target, i64 start, i64 length, int given) {
            if (next == end) return;
            u8 flags = explanation.forward_mate != batch.reads[first_number].turned ? ANTISENSE : 0;
            if (round.searches[first_read].joined == ACROSS_JUNCTION) flags |= NOVEL;
            if (round.searches[first_read].copied) flags |= COPIED;
            if (explanation.is_lone()) flags |= LONE | (explanation.parts[0] ? 0 : LONE_REVERSE);
            flags = (given & ANTISENSE ? turned(flags) : flags) | (given & ~ANTISENSE);
            for (int mate = 0; round.alignments && mate < batch.mates; ++mate) {
                const Candidate* part = explanation.parts[explanation.forward_mate ^ mate];
                round.alignments[next * batch.mates + mate] =
                    part ? alignment_of(work.reference, batch.reads[first_number + mate], *part) : MateAlignment{};
            }
            round.placements[next++] = {target, u32(start), first_edit, u16(length), u8(edit_count), u8(flags)};
        });
    });
}

}  // namespace grayling
