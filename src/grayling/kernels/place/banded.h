// Banded alignment: fills the band, and traces the best path back through it.
#pragma once

#ifdef __CUDACC__
#include "band_rows.h"
#else
#include "band_lanes.h"
#endif

namespace grayling {

// Aligns `read` on the diagonals `lowest` to `lowest + width - 1` from the candidate's, inside `sequence`.
// An alignment with more than MAX_GAPS gaps comes back with that many listed and a larger `gap_count`.
KERNEL_FN Candidate align_banded(const Planes* text, Extent sequence, const Strand& read, Candidate candidate,
                                 int lowest, int width, int clip, u8* traceback) {
    const i64 origin = candidate.start + lowest;
#ifdef __CUDACC__
    const auto [best, best_row, best_lane] = fill_band(text, sequence, read, origin, width, clip, traceback);
#else
    const auto [best, best_row, best_lane] = fill_band_in_lanes(text, sequence, read, origin, width, clip, traceback);
#endif
    candidate.score = i16(greater(best, NO_SCORE));
    candidate.end = u16(best_row + 1);
    candidate.mismatches = candidate.text = 0;
    Gap gaps[MAX_GAPS] = {};  // from the last one backward
    int row = best_row, lane = best_lane, gap_count = 0;
    for (bool done = best <= NO_SCORE; !done && row >= 0;) {
        const int source = traceback[row * width + lane] & TRACE_SOURCE;
        if (source <= BEGUN) {
            candidate.mismatches += base_at(text, origin + row + lane) != base_at(read.planes, row);
            done = source == BEGUN;
            --row;
            continue;
        }
        int size = 0;
        for (bool longer = true; longer;) {
            longer = traceback[row * width + lane] & (source == INSERTED ? LONGER_INSERTION : LONGER_DELETION);
            if (source == INSERTED) --size, --row, ++lane;
            else ++size, --lane;
        }
        if (gap_count < MAX_GAPS) gaps[gap_count] = {u16(row + 1), i16(size)};
        ++gap_count;
    }
    candidate.begin = u16(row + 1);
    candidate.start = origin + lane;
    candidate.shift = i16(best_lane - lane);
    candidate.gap_count = u8(lesser(gap_count, MAX_GAPS + 1));
    for (int gap = 0, listed = lesser(gap_count, MAX_GAPS); gap < listed; ++gap) candidate.gaps[gap] = gaps[listed - 1 - gap];
    return candidate;
}

}  // namespace grayling
