// Which of a read's candidates need verifying: not those far behind its best, and each stretch of text just once.
#pragma once

#include "likeness.h"
#include "verify.h"

namespace grayling {

KERNEL_FN bool lies_inside(const Work& work, const Candidate& candidate, int length) {
    const Extent sequence = work.reference.sequences[candidate.sequence];
    return (candidate.start >= sequence.start) & (candidate.start + length <= sequence.end);
}

KERNEL_FN void copy_verdict(Candidate& candidate, const Candidate& known) {
    candidate.score = known.score;
    candidate.begin = known.begin;
    candidate.end = known.end;
    candidate.core_begin = known.core_begin;
    candidate.core_end = known.core_end;
    candidate.mismatches = known.mismatches;
}

// Gives each candidate its flaws as `mismatches`, and the digest of its text in the place of its hit. If gaps or
// introns may mend it, `end` is its runs of flaws. Returns the fewest flaws.
template <bool thorough>
KERNEL_FN int count_flaws(const Work& work, i64 read) {
    const Candidates candidates = candidates_of(work, read);
    const Strand forward = strand_of(work.batch, batch_read(work, read), false);
    const i64 turn = forward.reverse ? -work.batch.words : work.batch.words;
    // Two gaps leave a third of the read on one diagonal. An exon can be of any length.
    const int most_mended = work.reference.end_count ? candidates.length : 2 * candidates.length / 3 / FLAW_BASES;
    u64* digests = work.round.hits + work.round.candidate_offsets[read];
    int fewest = candidates.length;
    for (Candidate& candidate : candidates) {
        Strand strand = forward;
        strand.planes += candidate.reverse * turn, strand.unknown += candidate.reverse * turn;
        strand.reverse = candidate.reverse;
        const Likeness likeness = likeness_of(work.reference.text, candidate.start, strand);
        *digests++ = likeness.digest;
        candidate.mismatches = u16(likeness.flaws);
        if (thorough) candidate.end = u16(likeness.flaws <= most_mended ? likeness.runs : candidates.length);
        fewest = lesser(fewest, likeness.flaws);
    }
    return fewest;
}

// Whether it is a copy of a repeat, or a paralog, that loses well over the margin more than the read's best. A mate can
// make up for any loss, but not in a pair that is good enough for the quick round to settle.
template <bool thorough>
KERNEL_FN bool is_hopeless(const Candidate& candidate, int fewest) {
    constexpr int BEHIND = 4, BEHIND_FACING = 6, MENDED_RUNS = 2;
    if (thorough)
        return candidate.mismatches >= fewest + BEHIND && !candidate.faces && candidate.end > fewest + MENDED_RUNS;
    return candidate.mismatches >= fewest + (candidate.faces ? BEHIND_FACING : BEHIND);
}

// Drops the hopeless candidates, and finds each other one's sequence and `text`, which isoforms mostly
// share. Unless it matches at every base, it calls `fresh(candidate)` or `repeated(candidate, earlier)`.
template <bool thorough, class Fresh, class Repeated>
KERNEL_FN void for_each_text(const Work& work, i64 read, Fresh fresh, Repeated repeated) {
    constexpr int SLOTS = 32;
    const Candidates candidates = candidates_of(work, read);
    if (!candidates.count) return;
    const int fewest = count_flaws<thorough>(work, read);
    const u64* next_digest = work.round.hits + work.round.candidate_offsets[read];
    u64 digests[SLOTS];
    const Candidate* verified[SLOTS];
    u32 filled = 0;
    u16 texts = 2;  // the read itself, on either strand
    Candidate* kept = candidates.items;
    for (const Candidate& next : candidates) {
        const u64 digest = *next_digest++;
        if (is_hopeless<thorough>(next, fewest)) continue;
        const bool perfect = !next.mismatches;
        Candidate& candidate = *kept++;
        candidate.sequence = sequence_from(work.reference, next.sequence, next.start + next.begin);
        candidate.start = next.start, candidate.reverse = next.reverse, candidate.faces = next.faces;
        const int slot = int(digest % SLOTS);
        if (!lies_inside(work, candidate, candidates.length) || texts == 0xFFFF) {
            fresh(candidate);
        } else if (perfect) {
            candidate.score = i16(MATCH * candidates.length);
            candidate.begin = candidate.mismatches = 0;
            candidate.end = candidate.core_end = u16(candidates.length);
            candidate.text = 1 + candidate.reverse;
        } else if (filled >> slot & 1 && digests[slot] == digest) {
            candidate.text = verified[slot]->text;
            repeated(candidate, *verified[slot]);
        } else {
            fresh(candidate);
            candidate.text = ++texts;
            digests[slot] = digest, verified[slot] = &candidate, filled |= 1U << slot;
        }
    }
    work.round.searches[read].candidate_count = u32(kept - candidates.items);
}

template <bool with_core>
KERNEL_FN void verify_candidates(const Work& work, i64 read) {
    const i64 number = batch_read(work, read);
    for_each_text<with_core>(
        work, read,
        [&](Candidate& fresh) { verify<with_core>(work, strand_of(work.batch, number, fresh.reverse), fresh); },
        [](Candidate& candidate, const Candidate& known) { copy_verdict(candidate, known); });
}

}  // namespace grayling
