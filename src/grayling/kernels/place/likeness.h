// A look at a diagonal that costs a tenth of verifying it. The read is taken in blocks of four bases: one with a
// mismatch loses about as much as one that is clipped.
#pragma once

#include "batch.h"

namespace grayling {

constexpr int FLAW_BASES = 4;

// The first base of each block that has one of these.
KERNEL_FN u64 blocks_with(u64 bases) {
    bases |= bases >> 1;
    return (bases | bases >> 2) & 0x1111111111111111ULL;
}

struct Likeness {
    int flaws;   // blocks with a mismatch
    int runs;    // of those; a gap or another exon makes just one, however long
    u64 digest;  // of the text under the read, and its strand
};

KERNEL_FN Likeness likeness_of(const Planes* text, i64 start, const Strand& read) {
    Likeness likeness = {0, 0, read.reverse ? 0x94D049BB133111EBULL : 0};
    u64 before = 0;
    auto add = [&](i64 word, u64 inside) {
        const Planes bases = planes_at(text + word, start), own = read.planes[word];
        const Planes changes = {(bases.low & inside) ^ own.low, (bases.high & inside) ^ own.high};
        const u64 flawed = blocks_with(changes.low | changes.high | read.unknown[word]);
        likeness.flaws += count_ones(flawed);
        likeness.runs += count_ones(flawed & ~(flawed << FLAW_BASES | before >> (64 - FLAW_BASES)));
        likeness.digest = digested(likeness.digest, changes);
        before = flawed;
    };
    const i64 last = (read.length - 1) >> 6;
    for (i64 word = 0; word < last; ++word) add(word, ~0ULL);
    add(last, first_bits(read.length - 64 * int(last)));
    return likeness;
}

// About the least that the read can lose, if each block lies on this diagonal or on one of two beside it.
KERNEL_FN int least_loss(const Planes* text, i64 start, int shift, int other_shift, const Strand& read) {
    int loss = 0;
    for (int base = 0; base < read.length; base += 64) {
        auto flaws = [&](i64 diagonal) {
            const u64 different = differences(read.planes[base >> 6], planes_at(text, diagonal + base));
            return blocks_with((different | read.unknown[base >> 6]) & low_bits(read.length - base));
        };
        u64 rest = flaws(start) & flaws(start + shift) & flaws(start + other_shift);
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
