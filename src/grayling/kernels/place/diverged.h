// Stretches of transcripts where the sample differs from the reference by far more than elsewhere.
#pragma once

#include "batch.h"

namespace grayling {

constexpr int WITNESS_CELL_BITS = 9;

// The first of the best, so a transcript's before the genome's. Null if there is none.
KERNEL_FN const Candidate* best_of(const Candidates& candidates) {
    const Candidate* best = nullptr;
    for (const Candidate& candidate : candidates)
        if (candidate.score > (best ? best->score : 0)) best = &candidate;
    return best;
}

// A fragment can tell of such a stretch if it is no repeat, and lies along a transcript with mismatches all over.
// Returns the cell of the text that it lies in, plus 1; or 0.
KERNEL_FN u32 witnessed_cell(const Work& work, i64 slot) {
    constexpr int LEAST_ALIGNED = 60, LEAST_LOSS = 15;  // in percent, of its bases and of what those could score
    int bases = 0, aligned = 0, score = 0;
    i64 start = 0;
    for (i64 read = slot * work.batch.mates; read < (slot + 1) * work.batch.mates; ++read) {
        const Candidates candidates = candidates_of(work, read);
        const Candidate* best = best_of(candidates);
        if (!best || best->sequence >= work.reference.transcript_count || work.round.searches[read].skipped_seeds)
            return 0;
        bases += candidates.length, aligned += best->end - best->begin;
        score += best->score + CLIP_OPEN * ((best->begin > 0) + (best->end < candidates.length));
        start = greater(start, best->start);
    }
    const bool tells = 100 * aligned >= LEAST_ALIGNED * bases && 100 * score <= (100 - LEAST_LOSS) * MATCH * aligned;
    return tells ? u32(start >> WITNESS_CELL_BITS) + 1 : 0;
}

// Whether a read of the fragment fits best in one of the stretches that the rules list.
KERNEL_FN bool lies_where_diverged(const Work& work, i64 slot) {
    const Rules& rules = work.rules;
    for (i64 read = slot * work.batch.mates; rules.stretch_count && read < (slot + 1) * work.batch.mates; ++read) {
        const Candidate* best = best_of(candidates_of(work, read));
        if (!best || work.round.searches[read].skipped_seeds) continue;
        const i64 middle = best->start + (best->begin + best->end) / 2;
        const i64 at = count_while(rules.stretch_count, [&](i64 each) { return rules.stretches[each].end <= middle; });
        if (at < rules.stretch_count && rules.stretches[at].start <= middle) return true;
    }
    return false;
}

}  // namespace grayling
