// Fragments on the genome that run from a transcript's first or last exon past its annotated end. They are that
// transcript's if its molecule is longer than its sequence: a gene in an operon, or a 3' end annotated too short.
#pragma once

#include "kernels/placed.h"
#include "kernels/text.h"

namespace grayling {

// Calls `visit(transcript, start, flags)` for each transcript that the fragment [left, right) hangs over. `start` is
// where its part inside begins, and the flags hold ANTISENSE if the transcript runs against the text.
template <class Visit>
KERNEL_FN void for_each_overhung(const Reference& reference, i64 least_overlap, i64 left, i64 right, Visit visit) {
    const i64 middle = (left + right) / 2;
    const TranscriptEnd* ends = reference.ends;
    const i64 first = reference.first_ends[left >> REGION_BITS],
              last = reference.first_ends[(right >> REGION_BITS) + 1];
    i64 at = first + count_while(last - first, [&](i64 number) { return ends[first + number].position <= left; });
    for (; at < last && ends[at].position < right; ++at) {
        const TranscriptEnd& end = ends[at];
        const Extent sequence = reference.sequences[end.transcript];
        const i64 low = lesser(end.position, end.inner), high = greater(end.position, end.inner);
        const i64 inside = lesser(high, right) - greater(low, left), length = sequence.end - sequence.start;
        const bool rightward = end.position == high;
        // Past the exon's other edge lies an intron, or else the transcript's other end; then one of the two reports.
        if (inside < least_overlap || (rightward ? left < low && high - low < length : right > high)) continue;
        const int flags = OVERHANG | (middle < low || middle >= high ? OFF_CENTER : 0) | (end.reverse ? ANTISENSE : 0);
        visit(end.transcript, rightward == bool(end.reverse) ? 0 : length - inside, flags);
    }
}

}  // namespace grayling
