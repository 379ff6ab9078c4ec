// Where a read's insert ends: at an adapter, or at a tail before one. Miscalls are allowed in both.
#pragma once

#include "batch.h"

namespace grayling {

constexpr int SHORTEST_TAIL = 10;
constexpr int SHORTEST_ADAPTER = 8;  // at the very end of a read; fewer bases count only after a tail
constexpr int BASE_A = 0, BASE_G = 3;

// `Rules` holds each in one number: two planes of 24 bits, the length (8 bits), and whether it is at the 5' end.
// One at the 5' end is given as its reverse complement, which the read's other strand runs into.
struct Adapter {
    Planes bases;
    int length;
    bool at_front;
};

KERNEL_FN Adapter adapter_of(i64 number) {
    const u64 bits = u64(number);
    return {{bits & low_bits(24), bits >> 24 & low_bits(24)}, int(bits >> 48 & 255), (bits >> 56) != 0};
}

KERNEL_FN bool holds_base(const Strand& read, int at, int code) {
    return base_at(read.planes, at) == code && !read.is_unknown(at);
}

// Where a run of one base that reaches `end` starts; `end` if there is none.
KERNEL_FN int tail_start(const Strand& read, int end, int code) {
    constexpr int MISCALL = 4, GIVE_UP = 3 * MISCALL;  // against 1 for each right base
    int score = 0, best = 0, start = end;
    for (int at = end - 1; at >= 0 && score >= best - GIVE_UP; --at) {
        score += holds_base(read, at, code) ? 1 : -MISCALL;
        start = score > best ? at : start;
        best = greater(best, score);
    }
    return best >= SHORTEST_TAIL ? start : end;
}

KERNEL_FN bool starts_adapter(const Strand& read, int at, int end, const Adapter& adapter) {
    constexpr int HINT = 6;  // bases of a tail
    const int overlap = lesser(adapter.length, end - at);
    const int miscalls = count_ones(differences(planes_at(read.planes, at), adapter.bases) & low_bits(overlap));
    if (overlap >= SHORTEST_ADAPTER) return miscalls <= (overlap - 4) / 5;  // one in 9 bases, four in 24
    return !miscalls && at >= HINT && !(~positions_of(planes_at(read.planes, at - HINT), BASE_A) & low_bits(HINT));
}

// The first place before `end` at which the adapter starts; `end` if there is none.
KERNEL_FN int adapter_start(const Strand& read, int end, const Adapter& adapter) {
    constexpr int SCREEN = 12;  // 64 places at a time are screened for under three miscalls in this many bases
    for (int base = 0; base < end; base += 64) {
        u64 others[4][2];  // where the read holds another base than each, in this word and the next
        for (int word = 0; word < 2; ++word)
            for (int code = 0; code < 4; ++code)
                others[code][word] =
                    ~positions_of(read.planes[(base >> 6) + word], code) & low_bits(end - base - 64 * word);
        u64 once = 0, twice = 0, thrice = 0;
#pragma GCC unroll 12
        for (int at = 0; at < SCREEN; ++at) {
            const u64* other = others[base_at(&adapter.bases, at)];
            const u64 wrong = funnel(other[0], other[1], at);
            thrice |= twice & wrong;
            twice |= once & wrong;
            once |= wrong;
        }
        for (u64 rest = ~thrice & low_bits(end - base); rest; rest &= rest - 1)
            if (starts_adapter(read, base + lowest_one(rest), end, adapter)) return base + lowest_one(rest);
    }
    return end;
}

// How many bases at the 3' end of this strand are not the insert's. On the reverse strand, poly-A is the read's poly-T.
KERNEL_FN int foreign_bases(const Work& work, const Strand& read) {
    int end = read.length;
    for (const i64 number : work.rules.adapters) {
        const Adapter adapter = adapter_of(number);
        if (!adapter.length || adapter.at_front != read.reverse) continue;
        const int start = adapter_start(read, end, adapter);
        // Two mates can place an insert that is shorter than a seed, but only if they are left long enough to have one.
        if (work.batch.mates == 1 || start < MIN_FRAGMENT || start >= work.reference.seed_length) end = start;
    }
    if (!read.reverse) end = tail_start(read, end, BASE_G);
    return read.length - tail_start(read, end, BASE_A);
}

}  // namespace grayling
