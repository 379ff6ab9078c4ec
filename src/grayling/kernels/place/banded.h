// Banded alignment with affine gaps and clips (Gotoh 1982).
#pragma once

#include "batch.h"

namespace grayling {

// Aligns `read` on the diagonals `lowest` to `lowest + width - 1` from the candidate's, inside `sequence`.
// An alignment with more than MAX_GAPS gaps comes back with that many listed and a larger `gap_count`.
KERNEL_FN Candidate align_banded(const Planes* text, Extent sequence, const Strand& read, Candidate candidate,
                                 int lowest, int width, int clip, u8* traceback) {
    enum : u8 { CONTINUED, BEGUN, INSERTED, DELETED, SOURCE = 3, LONGER_INSERTION = 4, LONGER_DELETION = 8 };
    constexpr int NONE = -(1 << 20), FIRST_GAP = GAP_OPEN + GAP_EXTEND;
    const i64 origin = candidate.start + lowest;
    int scores[MAX_BAND + 1], insertions[MAX_BAND + 1];
    for (int lane = 0; lane <= width; ++lane) {
        const bool inside = lane < width && origin + lane >= sequence.start && origin + lane <= sequence.end;
        scores[lane] = inside ? 0 : NONE;
        insertions[lane] = NONE;
    }
    int best = NONE, best_row = 0, best_lane = 0;
    for (int row = 0; row < read.length; ++row) {
        const i64 position = origin + row;
        const int first = int(clamped<i64>(sequence.start - position, 0, width));
        const int last = int(clamped<i64>(sequence.end - position, 0, width));
        const u64 equal = read.is_unknown(row) ? 0 : positions_of(planes_at(text, position), base_at(read.planes, row));
        const int penalty = read.penalty(row), ending = row + 1 < read.length ? clip : 0;
        u8* trace = traceback + row * width;
        int left = NONE, deletion = NONE;
        for (int lane = 0; lane < width; ++lane) {
            const bool inside = lane >= first && lane < last, begins = row == 0 || scores[lane] < -clip;
            const int before = !inside ? NONE : row == 0 ? 0 : greater(scores[lane], -clip);
            const int diagonal = before + (equal >> lane & 1 ? MATCH : -penalty);
            const bool longer_insertion = insertions[lane + 1] - GAP_EXTEND > scores[lane + 1] - FIRST_GAP;
            const bool longer_deletion = deletion - GAP_EXTEND > left - FIRST_GAP;
            const int insertion = greater(insertions[lane + 1] - GAP_EXTEND, scores[lane + 1] - FIRST_GAP);
            deletion = inside ? greater(deletion - GAP_EXTEND, left - FIRST_GAP) : NONE;
            left = greater(diagonal, greater(insertion, deletion));
            const int source = left == diagonal ? int(begins) : left == insertion ? INSERTED : DELETED;
            trace[lane] = u8(source | longer_insertion * LONGER_INSERTION | longer_deletion * LONGER_DELETION);
            scores[lane] = left;
            insertions[lane] = insertion;
            if (left - ending >= best) best = left - ending, best_row = row, best_lane = lane;
        }
    }

    candidate.score = i16(greater(best, NO_SCORE));
    candidate.end = u16(best_row + 1);
    candidate.mismatches = candidate.text = 0;
    Gap gaps[MAX_GAPS] = {};  // from the last one backward
    int row = best_row, lane = best_lane, gap_count = 0;
    for (bool done = best <= NO_SCORE; !done && row >= 0;) {
        const int source = traceback[row * width + lane] & SOURCE;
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
