// The rows of a banded alignment with affine gaps and clips (Gotoh 1982), one cell at a time.
#pragma once

#include "batch.h"

namespace grayling {

// A cell of the traceback: how its score came about, and whether each kind of gap into it began earlier.
enum Trace : u8 { CONTINUED, BEGUN, INSERTED, DELETED, TRACE_SOURCE = 3, LONGER_INSERTION = 4, LONGER_DELETION = 8 };
constexpr int UNREACHED = -24000, FIRST_GAP = GAP_OPEN + GAP_EXTEND;

struct BandEnd {  // the best cell, and the last among equals
    int score, row, lane;
};

KERNEL_FN u64 diagonals_between(i64 position, i64 start, i64 end, int width) {
    return (1ull << clamped<i64>(end - position, 0, width)) - (1ull << clamped<i64>(start - position, 0, width));
}

KERNEL_FN u64 equal_bases(const Planes* text, i64 position, const Strand& read, int row) {
    return read.is_unknown(row) ? 0 : positions_of(planes_at(text, position), base_at(read.planes, row));
}

KERNEL_FN BandEnd fill_band(const Planes* text, Extent sequence, const Strand& read, i64 origin, int width, int clip,
                            u8* traceback) {
    int scores[MAX_BAND + 1], insertions[MAX_BAND + 1];
    for (int lane = 0; lane <= width; ++lane) {
        const bool inside = lane < width && origin + lane >= sequence.start && origin + lane <= sequence.end;
        scores[lane] = inside ? 0 : UNREACHED;
        insertions[lane] = UNREACHED;
    }
    BandEnd best = {UNREACHED, 0, 0};
    for (int row = 0; row < read.length; ++row) {
        const i64 position = origin + row;
        const int first = int(clamped<i64>(sequence.start - position, 0, width));
        const int last = int(clamped<i64>(sequence.end - position, 0, width));
        const u64 equal = equal_bases(text, position, read, row);
        const int penalty = read.penalty(row), ending = row + 1 < read.length ? clip : 0;
        u8* trace = traceback + row * width;
        int left = UNREACHED, deletion = UNREACHED;
        for (int lane = 0; lane < width; ++lane) {
            const bool inside = lane >= first && lane < last, begins = row == 0 || scores[lane] < -clip;
            const int before = !inside ? UNREACHED : row == 0 ? 0 : greater(scores[lane], -clip);
            const int diagonal = before + (equal >> lane & 1 ? MATCH : -penalty);
            const bool longer_insertion = insertions[lane + 1] - GAP_EXTEND > scores[lane + 1] - FIRST_GAP;
            const bool longer_deletion = deletion - GAP_EXTEND > left - FIRST_GAP;
            const int insertion = greater(insertions[lane + 1] - GAP_EXTEND, scores[lane + 1] - FIRST_GAP);
            deletion = inside ? greater(deletion - GAP_EXTEND, left - FIRST_GAP) : UNREACHED;
            left = greater(diagonal, greater(insertion, deletion));
            const int source = left == diagonal ? int(begins) : left == insertion ? INSERTED : DELETED;
            trace[lane] = u8(source | longer_insertion * LONGER_INSERTION | longer_deletion * LONGER_DELETION);
            scores[lane] = left;
            insertions[lane] = insertion;
            if (left - ending >= best.score) best = {left - ending, row, lane};
        }
    }
    return best;
}

}  // namespace grayling
