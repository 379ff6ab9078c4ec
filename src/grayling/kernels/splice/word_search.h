// Looks for a word in a long stretch of the text.
#pragma once

#include "kernels/text.h"

namespace grayling {

constexpr int SHORTEST_WORD = 8;

// Rules out 128 places at once by a word's first bases. Its loops are written for the compiler to vectorize.
class WordFilter {
  public:
    KERNEL_FN explicit WordFilter(Planes word) {
        for (int at = 0; at < SHORTEST_WORD; ++at)
            for (int lane = 0; lane < LANES; ++lane)
                masks_[at][lane] = 0 - ((lane & 1 ? word.high : word.low) >> at & 1);
    }

    KERNEL_FN bool passes(const Planes* text) const {
        const auto* planes = reinterpret_cast<const u64*>(text);
        u64 wrong[LANES];
        for (int lane = 0; lane < LANES; ++lane) {
            wrong[lane] = 0;
            for (int at = 0; at < SHORTEST_WORD; ++at)
                wrong[lane] |= funnel(planes[lane], planes[lane + 2], at) ^ masks_[at][lane];
        }
        return ~((wrong[0] | wrong[1]) & (wrong[2] | wrong[3]));
    }

  private:
    static constexpr int LANES = 4;

    u64 masks_[SHORTEST_WORD][LANES];
};

// Calls `visit` with the places in [low, high) where the first `size` bases of the word start, from about the low end
// on or (`step` -1) the high end, until it has seen `most`.
template <class Visit>
KERNEL_FN void for_each_occurrence(const Planes* text, Planes word, int size, i64 low, i64 high, int step, int most,
                                   Visit visit) {
    const WordFilter filter(word);
    const i64 first = low >> 7, last = (high - 1) >> 7;
    for (i64 block = step > 0 ? first : last; block >= first && block <= last && most > 0; block += step) {
        if (size >= SHORTEST_WORD && !filter.passes(text + 2 * block)) continue;
        for (i64 at = 128 * block; at < 128 * block + 128; at += 64) {
            const u64 inside = low_bits(int(high - at)) & ~low_bits(int(low - at));
            for (u64 found = occurrences(text, at, word, size) & inside; found; found &= found - 1, --most)
                visit(at + lowest_one(found));
        }
    }
}

}  // namespace grayling
