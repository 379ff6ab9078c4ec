// Which of a read's candidates need verifying: not those far behind its best, and each stretch of text just once.
#pragma once

#include "verify.h"

namespace grayling {

KERNEL_FN bool lies_inside(const Work& work, const Candidate& candidate, int length) {
    const Extent sequence = work.reference.sequences[candidate.sequence];
    return (candidate.start >= sequence.start) & (candidate.start + length <= sequence.end);
}

// Of the text from `start` to `end`. Two texts have the same one by a chance of 2^-64.
KERNEL_FN u64 digest_of(const Planes* text, i64 start, i64 end, u64 digest) {
    for (i64 at = start; at < end; at += 64) {
        const Planes bases = planes_at(text, at);
        const u64 inside = low_bits(int(end - at));
        digest = mix(digest ^ (bases.low & inside)) + mix((bases.high & inside) + 0x9E3779B97F4A7C15ULL);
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

// Drops the copies of a repeat and the paralogs that lose well over the margin more than the read's best, and leaves
// each other candidate its number of flaws as `mismatches`. One that faces a mate may gain there, so it gets more room,
// and is judged by the best of those alone. A thorough round keeps what a gap or an intron may mend.
KERNEL_FN void drop_hopeless(const Work& work, i64 read) {
    constexpr int BEHIND = 4, BEHIND_FACING = 6, MENDED_RUNS = 2;
    const Candidates candidates = candidates_of(work, read);
    const i64 number = batch_read(work, read);
    // Two gaps leave a third of the read on one diagonal. An exon can be of any length.
    const int most_mended = !work.round.thorough       ? 0
                            : work.reference.end_count ? candidates.length
                                                       : 2 * candidates.length / 3 / FLAW_BASES;
    int fewest = candidates.length, fewest_facing = fewest, most = 0;
    for (Candidate& candidate : candidates) {
        const Likeness likeness =
            likeness_of(work.reference.text, candidate.start, strand_of(work.batch, number, candidate.reverse));
        candidate.mismatches = u16(likeness.flaws);
        candidate.end = (likeness.runs <= MENDED_RUNS) & (likeness.flaws <= most_mended);
        fewest = lesser(fewest, likeness.flaws), most = greater(most, likeness.flaws);
        fewest_facing = lesser(fewest_facing, candidate.faces ? likeness.flaws : fewest_facing);
    }
    if (most < fewest + BEHIND) return;
    u32 kept = 0;
    for (const Candidate& candidate : candidates) {
        const bool stays = candidate.end |
                           (candidate.mismatches < (candidate.faces ? fewest_facing + BEHIND_FACING : fewest + BEHIND));
        candidates.items[kept] = candidate;
        kept += stays;
    }
    work.round.searches[read].candidate_count = kept;
}

// Isoforms mostly share the text under a read. This finds each candidate's sequence and `text`. Unless it matches at
// every base, it calls `fresh(candidate)` or `repeated(candidate, earlier)`.
template <class Fresh, class Repeated>
KERNEL_FN void for_each_text(const Work& work, i64 read, Fresh fresh, Repeated repeated) {
    constexpr int SLOTS = 32;
    drop_hopeless(work, read);
    const Candidates candidates = candidates_of(work, read);
    u64 digests[SLOTS];
    const Candidate* verified[SLOTS];
    u32 filled = 0;
    u16 texts = 2;  // the read itself, on either strand
    for (Candidate& candidate : candidates) {
        candidate.sequence = sequence_from(work.reference, candidate.sequence, candidate.start + candidate.begin);
        const bool inside = lies_inside(work, candidate, candidates.length);
        if (inside && !candidate.mismatches) {
            candidate.score = i16(MATCH * candidates.length);
            candidate.begin = 0;
            candidate.end = candidate.core_end = u16(candidates.length);
            candidate.text = 1 + candidate.reverse;
            continue;
        }
        if (!inside || candidates.count == 1 || texts == 0xFFFF) {
            fresh(candidate);
            continue;
        }
        const u64 digest = digest_of(work.reference.text, candidate.start, candidate.start + candidates.length,
                                     mix(candidate.reverse + 1));
        const int slot = int(digest % SLOTS);
        if (filled >> slot & 1 && digests[slot] == digest) {
            candidate.text = verified[slot]->text;
            repeated(candidate, *verified[slot]);
            continue;
        }
        fresh(candidate);
        candidate.text = ++texts;
        digests[slot] = digest, verified[slot] = &candidate, filled |= 1U << slot;
    }
}

template <bool with_core>
KERNEL_FN void verify_candidates(const Work& work, i64 read) {
    const i64 number = batch_read(work, read);
    for_each_text(
        work, read,
        [&](Candidate& fresh) { verify<with_core>(work, strand_of(work.batch, number, fresh.reverse), fresh); },
        [](Candidate& candidate, const Candidate& known) { copy_verdict(candidate, known); });
}

}  // namespace grayling
