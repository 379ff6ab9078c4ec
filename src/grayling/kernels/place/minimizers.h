// Which k-mers are seeds. The choice depends on content alone and not on strand, so a read needs one lookup where
// sampling at a stride needs one for each phase, and isoforms that share an exon share a bucket.
#pragma once

#include "kernels/text.h"

namespace grayling {

constexpr int MAX_WINDOW = 16;  // k-mers in one seed length

// From the sums of a k-mer's planes and its reverse complement's.
KERNEL_FN u32 rank_of(u32 lows, u32 highs) { return ((lows + 0x3C6EF372u) * 0x9E3779B1u ^ highs * 0x85EBCA6Bu) & ~15u; }

// 32 bases with their low plane in the low half of a number, and their reverse complement likewise.
struct Window {
    u64 ahead, back;

    KERNEL_FN explicit Window(Planes bases) : ahead(u32(bases.low) | bases.high << 32) {
        const u64 reversed = reverse_bits(ahead ^ ~0ull << 32);
        back = reversed >> 32 | reversed << 32;
    }
};

// Ranks the first 16 k-mers, the same on either strand; those that run past the window get any rank. The low four bits
// are left free for a lane number.
KERNEL_FN void rank_kmers(Window window, int length, u32* ranks) {
    const u32 mask = u32(first_bits(length)), last = 32 - length;
    const u32 low = u32(window.ahead), high = u32(window.ahead >> 32), back_low = u32(window.back), back_high = u32(window.back >> 32);
#pragma GCC unroll 2
    for (u32 lane = 0; lane < MAX_WINDOW; ++lane) {
        const u32 back = (last - lane) & 31;
        ranks[lane] = rank_of((low >> lane & mask) + (back_low >> back & mask), (high >> lane & mask) + (back_high >> back & mask));
    }
}

struct Key {
    u64 hash;
    bool flipped;  // whether the reverse complement is the canonical form
};

KERNEL_FN Key key_of(Window window, int offset, int length) {
    const u64 mask = first_bits(length) * 0x100000001ull;
    const u64 forward = window.ahead >> offset & mask, backward = window.back >> (32 - length - offset) & mask;
    return {mix(lesser(forward, backward) + 1), backward < forward};
}

KERNEL_FN Key key_of(Planes bases, int length) { return key_of(Window(bases), 0, length); }

// The offset of a minimizer in the window's first seed length.
KERNEL_FN int minimizer_in(const Reference& reference, Window window) {
    const u32 count = u32(reference.seed_length - reference.minimizer_length + 1);
    u32 ranks[MAX_WINDOW], least = ~0u;
    rank_kmers(window, int(reference.minimizer_length), ranks);
#pragma GCC unroll 2
    for (u32 lane = 0; lane < MAX_WINDOW; ++lane) least = lesser(least, ranks[lane] | lane | (0 - u32(lane >= count)));
    return int(least & 15);
}

// Gives each of the first `count` numbers the `chosen` one among the `window` from it on. It reads 24 further.
template <class Choose>
KERNEL_FN void slide(const u32* from, u32* to, int count, int window, Choose chosen) {
    for (int reach = 1; reach < window; from = to) {
        const int step = lesser(reach, window - reach);
        reach += step;
        for (int at = 0; at < count + window - reach; at += 8) {
            u32 eight[8];
            for (int lane = 0; lane < 8; ++lane) eight[lane] = chosen(from[at + lane], from[at + lane + step]);
            for (int lane = 0; lane < 8; ++lane) to[at + lane] = eight[lane];
        }
    }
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
        u32 ranks[CHUNK + 3 * MAX_WINDOW], lows[CHUNK + 4 * MAX_WINDOW];
        for (int at = 0; at < count; at += lesser(33 - length, MAX_WINDOW)) rank_kmers(Window(planes_at(text, first + at)), length, ranks + at);
        for (int at = 0; at < 2 * MAX_WINDOW; ++at) ranks[count + at] = lows[at] = lows[count + MAX_WINDOW + at] = 0;
        // Each window's lowest rank. A k-mer is a minimizer if it equals that in one of the windows that hold it.
        const int windows = count - window + 1;
        u32 *lowest = lows + MAX_WINDOW, *most = lowest - (window - 1);
        slide(ranks, lowest, windows, window, [](u32 one, u32 other) { return lesser(one, other); });
        for (int at = 0; at < MAX_WINDOW; ++at) lowest[windows + at] = 0;
        slide(most, most, count, window, [](u32 one, u32 other) { return greater(one, other); });
        const int settled = int(lesser<i64>(first + count == end ? count : windows, stop - first));
        for (int at = int(next - first); at < settled; at += 32) {
            u32 chosen = 0;
#pragma GCC unroll 4
            for (u32 lane = 0; lane < 32; ++lane) chosen |= u32(most[at + lane] == ranks[at + lane]) << lane;
            for (u64 rest = chosen & low_bits(settled - at); rest; rest &= rest - 1) visit(first + at + lowest_one(rest));
        }
        next = first + settled;
    }
}

}  // namespace grayling
