// The rows of a banded alignment, eight diagonals at a time. It writes what `fill_band` of band_rows.h writes.
#pragma once

#include "band_rows.h"

namespace grayling {

constexpr int LANES = 8;
using Lanes = i16 __attribute__((vector_size(2 * LANES)));  // SSE2 and NEON both have this size

// Lanes `from` to `from + 7` of two vectors laid end to end.
template <int from>
inline Lanes lanes_from(Lanes low, Lanes high) {
#ifdef __clang__
    return __builtin_shufflevector(low, high, from, from + 1, from + 2, from + 3, from + 4, from + 5, from + 6,
                                   from + 7);
#else
    return __builtin_shuffle(low, high, Lanes{0, 1, 2, 3, 4, 5, 6, 7} + i16(from));
#endif
}

inline Lanes all_lanes(int value) { return Lanes{} + i16(value); }
inline Lanes greater(Lanes a, Lanes b) { return a > b ? a : b; }
inline Lanes lanes_of(u64 bits) { return (all_lanes(int(bits & 255)) & Lanes{1, 2, 4, 8, 16, 32, 64, 128}) != 0; }

// The low byte of each lane.
inline void store_lanes(Lanes lanes, u8* bytes) {
#ifdef __SSE2__
    const auto packed = __builtin_ia32_packuswb128(lanes, lanes);
#else
    const auto packed = __builtin_convertvector(lanes, u8 __attribute__((vector_size(LANES))));
#endif
    __builtin_memcpy(bytes, &packed, LANES);
}

// Most bands have one part, which then stays in registers.
template <int MOST_PARTS = 1>
inline BandEnd fill_band_in_lanes(const Planes* text, Extent sequence, const Strand& read, i64 origin, int width,
                                  int clip, u8* traceback) {
    if constexpr (MOST_PARTS == 1)
        if (width > LANES)
            return fill_band_in_lanes<MAX_BAND / LANES>(text, sequence, read, origin, width, clip, traceback);
    const int parts = MOST_PARTS == 1 ? 1 : (width + LANES - 1) / LANES;
    const bool all_inside = origin >= sequence.start && origin + read.length + width <= sequence.end;
    const Lanes none = all_lanes(UNREACHED), numbers = {0, 1, 2, 3, 4, 5, 6, 7};
    Lanes scores[MOST_PARTS + 1], insertions[MOST_PARTS + 1], bests[MOST_PARTS], best_rows[MOST_PARTS];
    const u64 starts = diagonals_between(origin, sequence.start, sequence.end + 1, width);
    for (int part = 0; part <= parts; ++part) scores[part] = lanes_of(starts >> LANES * part) ? 0 : none;
    for (int part = 0; part <= parts; ++part) insertions[part] = none;
    for (int part = 0; part < parts; ++part) bests[part] = best_rows[part] = none;

    for (int row = 0; row < read.length; ++row) {
        const u64 inside =
            all_inside ? first_bits(width) : diagonals_between(origin + row, sequence.start, sequence.end, width);
        const u64 equal = equal_bases(text, origin + row, read, row);
        const Lanes mismatch = all_lanes(-read.penalty(row)), floor = all_lanes(row ? -clip : 0);
        const Lanes ending = all_lanes(row + 1 < read.length ? 0 : clip), rows = all_lanes(row);
        Lanes left = none, left_reach = none;  // of the part before
        for (int part = 0; part < parts; ++part) {
            const Lanes within = lanes_of(inside >> LANES * part);
            const Lanes begins = (scores[part] < floor) | (rows == 0);
            const Lanes diagonal = (within ? greater(scores[part], floor) : none) +
                                   (lanes_of(equal >> LANES * part) ? all_lanes(MATCH) : mismatch);
            const Lanes extended = lanes_from<1>(insertions[part], insertions[part + 1]) - GAP_EXTEND;
            const Lanes opened = lanes_from<1>(scores[part], scores[part + 1]) - FIRST_GAP;
            const Lanes insertion = greater(extended, opened), direct = greater(diagonal, insertion);

            // With each lane's number added, the best start for a deletion is a running maximum.
            const Lanes tilt = (numbers + i16(LANES * part)) * GAP_EXTEND;
            Lanes reach = lanes_from<7>(none, direct + tilt);
            reach = greater(reach, lanes_from<7>(none, reach));
            reach = greater(reach, lanes_from<6>(none, reach));
            reach = greater(greater(reach, lanes_from<4>(none, reach)), left_reach);
            const Lanes deletion = within ? reach - tilt - GAP_OPEN : none, score = greater(direct, deletion);
            const Lanes longer_deletion = deletion > lanes_from<7>(left, score) - FIRST_GAP;

            const Lanes source = score == diagonal    ? begins & i16(BEGUN)
                                 : score == insertion ? all_lanes(INSERTED)
                                                      : all_lanes(DELETED);
            store_lanes(
                source | ((extended > opened) & i16(LONGER_INSERTION)) | (longer_deletion & i16(LONGER_DELETION)),
                traceback + row * width + LANES * part);
            best_rows[part] = score + ending >= bests[part] ? rows : best_rows[part];
            bests[part] = greater(bests[part], score + ending);
            left = scores[part] = score, insertions[part] = insertion;
            left_reach = all_lanes(greater(reach, direct + tilt)[LANES - 1]);
        }
    }

    BandEnd best = {UNREACHED, 0, 0};
    for (int lane = 0; lane < width; ++lane) {
        const int score = bests[lane / LANES][lane % LANES] - clip, row = best_rows[lane / LANES][lane % LANES];
        if (score > best.score || (score == best.score && row >= best.row)) best = {score, row, lane};
    }
    return best;
}

}  // namespace grayling
