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
KERNEL_FN void skip_junk(const Planes* text, i64 start, const Strand& read, int& first, int& last) {
    constexpr u64 ONES = 0x0101010101010101ull;
    int begin = last, end = first;
    for (int base = first & ~63; base < last; base += 64) {
        u64 counts = differences(read.planes[base >> 6], planes_at(text, start + base));
        counts |= ~low_bits(last - base) | low_bits(first - base);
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
    for (int base = 0; base < read.length; base += 64) {
        const u64 different = differences(read.planes[base >> 6], planes_at(work.reference.text, candidate.start + base));
        wrong += count_ones((different | read.unknown[base >> 6]) & low_bits(read.length - base));
    }
    if (!wrong) {
        candidate.score = i16(MATCH * last);
        candidate.begin = candidate.core_begin = candidate.mismatches = 0;
        candidate.end = candidate.core_end = u16(last);
        return;
    }
    if (wrong >= 4 && !work.rules.whole_reads) skip_junk(work.reference.text, candidate.start, read, first, last);
    Stretch best(work.rules.whole_reads ? -2 * NO_SCORE : CLIP_OPEN, first), core(0, first);
    i64 lost = 0;
    int mismatches = 0;
    for_each_mismatch(work.reference.text, candidate.start, read, first, last, [&](int at) {
        const i64 before = MATCH * POINT * at - lost, penalty = POINT * read.penalty(at);
        best.close(at, before, true), best.open(at + 1, before - penalty);
        if (with_core) core.close(at, before, true), core.open(at + 1, before - penalty);
        lost += MATCH * POINT + penalty;
        ++mismatches;
    });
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

KERNEL_FN bool lies_inside(const Work& work, const Candidate& candidate, int length) {
    const Extent sequence = work.reference.sequences[candidate.sequence];
    return candidate.start >= sequence.start && candidate.start + length <= sequence.end;
}

// Two texts have the same one by a chance of 2^-64.
KERNEL_FN u64 digest_of(const Planes* text, const Candidate& candidate, int length) {
    u64 digest = mix(candidate.reverse + 1);
    for (int base = 0; base < length; base += 64) {
        const Planes bases = planes_at(text, candidate.start + base);
        const u64 wanted = low_bits(length - base);
        digest = mix(digest ^ (bases.low & wanted)) + mix((bases.high & wanted) + 0x9E3779B97F4A7C15ull);
    }
    return digest;
}

KERNEL_FN void copy_verdict(Candidate& candidate, const Candidate& known) {
    candidate.score = known.score;
    candidate.begin = known.begin;
    candidate.end = known.end;
    candidate.core_begin = known.core_begin;
    candidate.core_end = known.core_end;
    candidate.mismatches = known.mismatches;
}

// Isoforms mostly share the text under a read, so each text is verified once. This finds each candidate's sequence and
// `text`, and calls `fresh(candidate)` or `repeated(candidate, earlier)`.
template <class Fresh, class Repeated>
KERNEL_FN void for_each_text(const Work& work, i64 read, Fresh fresh, Repeated repeated) {
    constexpr int SLOTS = 32, FEWEST_TO_SHARE = 8;
    const Candidates candidates = candidates_of(work, read);
    for (Candidate& candidate : candidates)
        candidate.sequence = sequence_from(work.reference, candidate.sequence, candidate.start + candidate.begin);
    if (candidates.count < FEWEST_TO_SHARE) {
        for (Candidate& candidate : candidates) fresh(candidate);
        return;
    }
    u64 digests[SLOTS];
    const Candidate* verified[SLOTS];
    u32 filled = 0;
    u16 texts = 0;
    for (Candidate& candidate : candidates) {
        const bool shares = lies_inside(work, candidate, candidates.length);
        const u64 digest = shares ? digest_of(work.reference.text, candidate, candidates.length) : 0;
        const int slot = int(digest % SLOTS);
        if (shares && filled >> slot & 1 && digests[slot] == digest) {
            candidate.text = verified[slot]->text;
            repeated(candidate, *verified[slot]);
            continue;
        }
        fresh(candidate);
        if (!shares || texts == 0xFFFF) continue;
        candidate.text = ++texts;
        digests[slot] = digest, verified[slot] = &candidate, filled |= 1u << slot;
    }
}

template <bool with_core>
KERNEL_FN void verify_candidates(const Work& work, i64 read) {
    const i64 number = batch_read(work, read);
    for_each_text(
        work, read, [&](Candidate& fresh) { verify<with_core>(work, strand_of(work.batch, number, fresh.reverse), fresh); },
        [](Candidate& candidate, const Candidate& known) { copy_verdict(candidate, known); });
}

}  // namespace grayling
