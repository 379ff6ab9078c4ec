// Which k-mers are seeds. The choice depends on content alone and not on strand, so a read needs one lookup where
// sampling at a stride needs one for each phase, and isoforms that share an exon share a bucket.
#pragma once

#include "kernels/text.h"

namespace grayling {

constexpr int MAX_WINDOW = 16;  // k-mers in one seed length

// From the sums of a k-mer's planes and its reverse complement's.
KERNEL_FN u32 rank_of(u32 lows, u32 highs) { return ((lows + 0x3C6EF372u) * 0x9E3779B1u ^ highs * 0x85EBCA6Bu) & ~15u; }

// Ranks 16 neighboring k-mers, the same on either strand. The low four bits are left free for a lane number.
// `back` is the reverse complement of all 64 bases.
KERNEL_FN void rank_kmers(Planes bases, Planes back, int length, u32* ranks) {
    const u32 mask = u32(low_bits(length));
    for (int half = 0; half < MAX_WINDOW; half += 8) {  // 8 k-mers of up to 23 bases fit 32-bit vector lanes
        const int from = 64 - length - half - 7;
        const u32 low = u32(bases.low >> half), high = u32(bases.high >> half);
        const u32 back_low = u32(back.low >> from), back_high = u32(back.high >> from);
#pragma GCC unroll 1
        for (int lane = 0; lane < 8; ++lane) {
            const u32 lows = (low >> lane & mask) + (back_low >> (7 - lane) & mask);
            const u32 highs = (high >> lane & mask) + (back_high >> (7 - lane) & mask);
            ranks[half + lane] = rank_of(lows, highs);
        }
    }
}

struct Key {
    u64 hash;
    bool flipped;  // whether the reverse complement is the canonical form
};

// `back` is the k-mer's reverse complement, and nothing more.
KERNEL_FN Key key_of(Planes bases, Planes back, int length) {
    const u64 forward = (bases.low & low_bits(length)) | (bases.high & low_bits(length)) << 32;
    const u64 backward = back.low | back.high << 32;
    return {mix(lesser(forward, backward) + 1), backward < forward};
}

KERNEL_FN Key key_of(Planes bases, int length) { return key_of(bases, flipped(bases, length), length); }

// The offset of a minimizer in the one seed length that starts at `bases`.
KERNEL_FN int minimizer_in(const Reference& reference, Planes bases, Planes back) {
    const u32 window = u32(reference.seed_length - reference.minimizer_length + 1);
    u32 ranks[MAX_WINDOW], least = ~0u;
    rank_kmers(bases, back, int(reference.minimizer_length), ranks);
#pragma GCC unroll 1
    for (u32 lane = 0; lane < MAX_WINDOW; ++lane) least = lesser(least, ranks[lane] | lane | (0 - u32(lane >= window)));
    return int(least & 15);
}

// Calls `visit` with each position in `wanted` whose k-mer ranks lowest, ties included, in some window of `sequence`.
template <class Visit>
KERNEL_FN void for_each_minimizer(const Reference& reference, const Planes* text, Extent sequence, Extent wanted,
                                  Visit visit) {
    constexpr int CHUNK = 160;
    const int length = int(reference.minimizer_length), window = int(reference.seed_length) - length + 1;
    const i64 end = sequence.end - length + 1, stop = lesser(wanted.end, end);
    if (end - sequence.start < window) return;
    for (i64 next = greater(wanted.start, sequence.start); next < stop;) {
        const i64 first = greater(next - (window - 1), sequence.start);
        const int count = int(lesser<i64>(end - first, CHUNK));
        u32 ranks[CHUNK + 2 * MAX_WINDOW] = {}, lows[CHUNK + 2 * MAX_WINDOW] = {};
        for (int at = 0; at < count; at += MAX_WINDOW) {
            const Planes bases = planes_at(text, first + at);
            rank_kmers(bases, flipped(bases, 64), length, ranks + at);
        }
        // Each window's lowest rank. A k-mer is a minimizer if it equals that in one of the windows that hold it.
        const int windows = count - window + 1;
        u32* lowest = lows + MAX_WINDOW;
        for (int at = 0; at < windows; at += 8) {
            u32 least[8];
            for (int lane = 0; lane < 8; ++lane) least[lane] = ~0u;
            for (int step = 0; step < window; ++step)
#pragma GCC unroll 1
                for (int lane = 0; lane < 8; ++lane) least[lane] = lesser(least[lane], ranks[at + step + lane] | 1);
            for (int lane = 0; lane < 8; ++lane) lowest[at + lane] = at + lane < windows ? least[lane] : 0;
        }
        const int settled = int(lesser<i64>(first + count == end ? count : windows, stop - first));
        for (int at = int(next - first); at < settled; at += 8) {
            u32 most[8] = {}, chosen = 0;
            for (int step = 0; step < window; ++step)
#pragma GCC unroll 1
                for (int lane = 0; lane < 8; ++lane) most[lane] = greater(most[lane], lowest[at - step + lane]);
#pragma GCC unroll 1
            for (int lane = 0; lane < 8; ++lane) chosen |= u32(most[lane] == (ranks[at + lane] | 1)) << lane;
            for (u64 rest = chosen & low_bits(settled - at); rest; rest &= rest - 1) visit(first + at + lowest_one(rest));
        }
        next = first + settled;
    }
}

}  // namespace grayling
