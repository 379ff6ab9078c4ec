// The introns that are known, and what a new one costs.
#pragma once

#include "path.h"

namespace grayling {

constexpr i64 SHORTEST_INTRON = 20, LONGEST_INTRON = 1000000;

// In bits. A new intron costs the logarithm of its length too, since chance offers it more places further away.
constexpr int FOUND_COST = 2;  // for one that other reads of the sample have shown; an annotated one is free
constexpr int NEW_COST = 14;
constexpr int KNOWN_SITE_BONUS = 7;
constexpr int LEAST_NEW_COST = MISMATCH_LOSS + 1;  // so that one variant never makes an intron

// What the new introns and long deletions among these blocks will cost less, once they are found.
KERNEL_FN int refund_of(const Block* blocks, int count) {
    int refund = 0;
    for (int at = 1; at < count; ++at) refund += blocks[at].cost >= LEAST_NEW_COST ? blocks[at].cost - FOUND_COST : 0;
    return refund;
}

// One number, which sorts by `near`: that (36 bits), whether it is a deletion and so has no strand, the length (25),
// the strand, and whether the annotation lacks it.
struct Junction {
    u64 bits;

    KERNEL_FN i64 near() const { return i64(bits >> 28); }
    KERNEL_FN i64 length() const { return i64(bits >> 2 & low_bits(25)); }
    KERNEL_FN u8 link() const { return bits >> 27 & 1 ? GAP_LINK : bits & 2 ? REVERSE_INTRON : FORWARD_INTRON; }
    KERNEL_FN int cost() const { return (bits & 1 ? FOUND_COST : 0) + (link() == GAP_LINK); }  // an intron wins a tie
};

KERNEL_FN Junction junction_before(const Block* block) {
    const i64 start = block[-1].stop(), length = lesser<i64>(block->start() - start, low_bits(25));
    return {u64(start) << 28 | u64(block->link == GAP_LINK) << 27 | u64(length) << 2 |
            (block->link == REVERSE_INTRON ? 2 : 0)};
}

// The junctions as a read meets them that runs rightward (`step` 1) or leftward (-1).
struct Junctions {
    const u64* items;
    i64 count;

    KERNEL_FN Junctions(const Reference& reference, int step)
        : items(reference.junctions + (step < 0 ? reference.junction_count : 0)), count(reference.junction_count) {}

    KERNEL_FN Junction operator[](i64 at) const { return {items[at]}; }
    KERNEL_FN i64 first_from(i64 position) const {
        return count_while(count, [&](i64 at) { return (*this)[at].near() < position; });
    }
    KERNEL_FN bool has_site(i64 low, i64 high) const {
        const i64 at = first_from(low);
        return at < count && (*this)[at].near() <= high;
    }
};

// As STAR numbers them: 1 GT-AG, 3 GC-AG and 5 AT-AC, and one more for each on the reverse strand. 0 is none.
KERNEL_FN int motif_of(const Planes* text, i64 start, i64 end) {
    constexpr int A = 0, C = 1, T = 2, G = 3;
    const int left = base_at(text, start) << 2 | base_at(text, start + 1);
    const int right = base_at(text, end - 2) << 2 | base_at(text, end - 1);
    const int lefts[] = {G << 2 | T, C << 2 | T, G << 2 | C, C << 2 | T, A << 2 | T, G << 2 | T};
    const int rights[] = {A << 2 | G, A << 2 | C, A << 2 | G, G << 2 | C, A << 2 | C, A << 2 | T};
    for (int motif = 0; motif < 6; ++motif)
        if (left == lefts[motif] && right == rights[motif]) return motif + 1;
    return 0;
}

// The strand on which one variant would make the motif GT-AG, or GAP_LINK.
KERNEL_FN u8 strand_after_variant(const Planes* text, i64 start, i64 end) {
    const Planes left = planes_at(text, start), right = planes_at(text, end - 2);
    const Planes ends = {(left.low & 3) | (right.low & 3) << 2, (left.high & 3) | (right.high & 3) << 2};
    constexpr Planes GTAG = {0b1001, 0b1011}, CTAC = {0b1001, 0b0010};
    return count_ones(differences(ends, GTAG)) == 1   ? FORWARD_INTRON
           : count_ones(differences(ends, CTAC)) == 1 ? REVERSE_INTRON
                                                      : GAP_LINK;
}

// Whether an intron of some motif could lie beyond this edge.
KERNEL_FN bool could_be_site(const Planes* text, i64 edge, int step) {
    constexpr u32 STARTS = 1 << 14 | 1 << 6 | 1 << 13 | 1 << 2;  // GT, CT, GC and AT
    constexpr u32 ENDS = 1 << 3 | 1 << 1 | 1 << 13 | 1 << 2;     // AG, AC, GC and AT
    const i64 first = step > 0 ? edge : edge - 2;
    return (step > 0 ? STARTS : ENDS) >> (base_at(text, first) << 2 | base_at(text, first + 1)) & 1;
}

struct NewIntron {
    u8 link;  // GAP_LINK if it cannot be one
    int cost;
};

// It needs a motif, or else a known site, to tell its strand and where exactly it lies.
KERNEL_FN NewIntron judge_intron(const Reference& reference, i64 start, i64 end) {
    const int motif = motif_of(reference.text, start, end);
    u8 link = !motif ? GAP_LINK : motif % 2 ? FORWARD_INTRON : REVERSE_INTRON;
    int known = 0;
    i64 distance = end - start;  // or how far one end has moved from a known intron's, if that is less
    for (int step = 1; step >= -1; step -= 2) {
        const Junctions others(reference, step);
        const i64 site = step > 0 ? start : end, first = others.first_from(site);
        for (i64 at = first; at < others.count && others[at].near() == site && others[at].link() != GAP_LINK; ++at) {
            known += at == first;
            distance = lesser(distance, magnitude(others[at].length() - (end - start)) + 1);
            if (link == GAP_LINK) link = others[at].link();
        }
    }
    // GC-AG and AT-AC are about 1 in 100 and 1 in 1,000 of human introns. The sample may have a motif of its own.
    const int motifless = known && strand_after_variant(reference.text, start, end) == link ? 8 : NO_MOTIF_COST;
    const int rarity = known == 2 ? 0 : !motif ? motifless : motif <= 2 ? 0 : motif <= 4 ? 6 : 9;
    return {link, greater(NEW_COST + highest_one(u64(distance)) + rarity - KNOWN_SITE_BONUS * known, LEAST_NEW_COST)};
}

}  // namespace grayling
