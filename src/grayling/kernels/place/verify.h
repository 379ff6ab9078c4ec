// Ungapped alignment of a whole read on one diagonal, with quality-aware mismatches and the best clips.
#pragma once

#include "batch.h"

namespace grayling {

// Calls `visit` with each offset in [begin, end) at which the read differs from the text.
template <class Visit>
KERNEL_FN void for_each_mismatch(const Planes* text, i64 start, const Strand& read, int begin, int end, Visit visit) {
    for (int base = begin & ~63; base < end; base += 64) {
        u64 rest = differences(read.planes[base >> 6], planes_at(text, start + base)) | read.unknown[base >> 6];
        for (rest &= low_bits(end - base) & ~low_bits(begin - base); rest; rest &= rest - 1) visit(base + lowest_one(rest));
    }
}

// The best-scoring stretch of a read whose mismatches are shown to it in order (Kadane's algorithm). A score carries
// its offsets in its low bits, so that each choice is one comparison.
struct Stretch {
    static constexpr i64 POINT = 1 << 22, END = 1 << 11;
    i64 clip;   // the price of an end that is not the read's
    i64 floor;  // the lowest running score so far at which a stretch can begin, plus that offset
    i64 best;   // the score, plus END times the end, less the beginning

    KERNEL_FN Stretch(int clip, int first)
        : clip(clip * POINT), floor((MATCH * first + (first ? clip : 0)) * POINT + first), best(NO_SCORE * POINT) {}

    KERNEL_FN void close(int at, i64 running, bool clipped) { best = greater(best, running + at * END - floor - (clipped ? clip : 0)); }
    KERNEL_FN void open(int at, i64 running) { floor = lesser(floor, running + at + clip); }
    KERNEL_FN int score() const { return int((best + END - 1) >> 22); }
    KERNEL_FN int begin() const { return int(-best & (END - 1)); }
    KERNEL_FN int end() const { return int((best + END - 1) >> 11 & (END - 1)); }
};

// Narrows [first, last) to its blocks of 8 bases with under 4 mismatches, and one more block on each side. What lies
// beyond is adapter or another exon, which would be clipped anyway after a long walk through its mismatches.
KERNEL_FN void skip_junk(const u64* different, int& first, int& last) {
    constexpr u64 ONES = 0x0101010101010101ull;
    int begin = last, end = first;
    for (int base = first & ~63; base < last; base += 64) {
        u64 counts = different[base >> 6] | ~first_bits(lesser(last - base, 64)) | ((1ull << greater(first - base, 0)) - 1);
        counts -= counts >> 1 & 0x55 * ONES;
        counts = (counts & 0x33 * ONES) + (counts >> 2 & 0x33 * ONES);
        counts += counts >> 4;
        const u64 sparse = ~(counts >> 2 | counts >> 3) & ONES;
        begin = sparse ? lesser(begin, base + lowest_one(sparse) - 8) : begin;
        end = sparse ? base + highest_one(sparse) + 16 : end;
    }
    first = greater(first, begin);
    last = greater(lesser(last, end), first);
}

// Only the search for gaps needs the core.
template <bool with_core = true>
KERNEL_FN void verify(const Work& work, const Strand& read, Candidate& candidate) {
    constexpr i64 POINT = Stretch::POINT;
    const Extent sequence = work.reference.sequences[candidate.sequence];
    int first = int(greater<i64>(sequence.start - candidate.start, 0));
    int last = int(lesser<i64>(sequence.end - candidate.start, read.length));
    int wrong = read.length - (last - first);
    u64 different[MAX_WORDS];
    for (int base = 0; base < read.length; base += 64) {
        different[base >> 6] = differences(read.planes[base >> 6], planes_at(work.reference.text, candidate.start + base));
        wrong += count_ones((different[base >> 6] | read.unknown[base >> 6]) & first_bits(lesser(read.length - base, 64)));
    }
    if (wrong >= 4 && !work.rules.whole_reads) skip_junk(different, first, last);
    Stretch best(work.rules.whole_reads ? -2 * NO_SCORE : CLIP_OPEN, first), core(0, first);
    i64 lost = 0;
    int mismatches = 0;
    const int step = read.reverse ? -1 : 1;
    const u8* qualities = read.qualities + (read.reverse ? read.length - 1 : 0);
    for (int base = first & ~63; base < last; base += 64) {
        const u64 unknown = read.unknown[base >> 6];
        u64 rest = (different[base >> 6] | unknown) & first_bits(lesser(last - base, 64)) & ~0ull << greater(first - base, 0);
        for (mismatches += count_ones(rest); rest; rest &= rest - 1) {
            const int at = base + lowest_one(rest);
            const int quality = unknown & rest & (0 - rest) ? 0 : qualities[at * step] - 33;
            const i64 before = MATCH * POINT * at - lost, penalty = POINT * mismatch_penalty(quality, read.worst_mismatch);
            best.close(at, before, true), best.open(at + 1, before - penalty);
            if (with_core) core.close(at, before, true), core.open(at + 1, before - penalty);
            lost += MATCH * POINT + penalty;
        }
    }
    best.close(last, MATCH * POINT * last - lost, last < read.length);
    candidate.score = i16(best.score() > 0 ? best.score() : NO_SCORE);
    candidate.begin = u16(best.begin());
    candidate.end = u16(best.end());
    candidate.mismatches = u16(mismatches);
    if (!with_core) return;
    core.close(last, MATCH * POINT * last - lost, false);
    candidate.core_begin = u16(core.begin());
    candidate.core_end = u16(core.end());
}

}  // namespace grayling
