// A look at a diagonal that costs a tenth of verifying it. The read is taken in blocks of four bases: one with a
// mismatch loses about as much as one that is clipped.
#pragma once

#include "batch.h"

namespace grayling {

constexpr int FLAW_BASES = 4;

// Among the read's 64 bases from `base` on.
KERNEL_FN u64 mismatches_at(const Planes* text, i64 start, const Strand& read, int base) {
    const u64 different = differences(read.planes[base >> 6], planes_at(text, start + base));
    return (different | read.unknown[base >> 6]) & low_bits(read.length - base);
}

// The first base of each block with a mismatch.
KERNEL_FN u64 flaws_at(const Planes* text, i64 start, const Strand& read, int base) {
    u64 different = mismatches_at(text, start, read, base);
    different |= different >> 1;
    return (different | different >> 2) & 0x1111111111111111ULL;
}

struct Likeness {
    int flaws;  // blocks with a mismatch
    int runs;   // of those; a gap or another exon makes just one, however long
};

KERNEL_FN Likeness likeness_of(const Planes* text, i64 start, const Strand& read) {
    Likeness likeness = {0, 0};
    u64 before = 0;
    for (int base = 0; base < read.length; base += 64) {
        const u64 flawed = flaws_at(text, start, read, base);
        likeness.flaws += count_ones(flawed);
        likeness.runs += count_ones(flawed & ~(flawed << FLAW_BASES | before >> (64 - FLAW_BASES)));
        before = flawed;
    }
    return likeness;
}

// About the least that the read can lose, if each block lies on this diagonal or on one of two beside it.
KERNEL_FN int least_loss(const Planes* text, i64 start, int shift, int other_shift, const Strand& read) {
    int loss = 0;
    for (int base = 0; base < read.length; base += 64) {
        u64 rest = flaws_at(text, start, read, base) & flaws_at(text, start + shift, read, base) &
                   flaws_at(text, start + other_shift, read, base);
        for (; rest; rest &= rest - 1) {
            int least = MATCH * FLAW_BASES;
            for (int at = 0; at < FLAW_BASES; ++at)
                least = lesser(least, MATCH + read.penalty(lesser(base + lowest_one(rest) + at, read.length - 1)));
            loss += least;
        }
    }
    return loss;
}

}  // namespace grayling
