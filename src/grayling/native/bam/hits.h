// Another aligner's alignments in the place of seeds. The kernels score them from there on, as they do their own.
#pragma once

#include "kernels/place/seed.h"

namespace grayling {

struct Hit {
    i32 transcript;
    i32 start;  // of the untrimmed read on the transcript's strand, were there no gap before its longest match
    i32 reverse;
};

struct GivenHits {
    const u32* offsets;  // by read number; null where reads are to be seeded
    const Hit* hits;
};

// Stands in for the phases up to `reserve_candidates`. A read without a hit gets the outcome of one without a seed.
inline void count_given_hits(const Work& work, const GivenHits& given, i64 read) {
    const i64 number = batch_read(work, read);
    const u32 count = given.offsets[number + 1] - given.offsets[number];
    work.round.searches[read] = {count, 0, work.batch.reads[number].length >= work.reference.seed_length, 0};
    work.round.candidate_offsets[read] = count;
}

// Stands in for `list_hits` and `screen_hits`. A mate's alignment comes once for each pair that it is in, and is kept once.
inline void list_given_hits(const Work& work, const GivenHits& given, i64 read) {
    const i64 number = batch_read(work, read);
    const Read& packed = work.batch.reads[number];
    Candidate* candidates = work.round.candidates + work.round.candidate_offsets[read];
    constexpr int TRANSCRIPT_BITS = 24;
    u64* keys = work.round.hits + work.round.candidate_offsets[read];
    int count = 0;
    for (u32 at = given.offsets[number]; at < given.offsets[number + 1]; ++at) {
        const Hit hit = given.hits[at];
        const Extent sequence = work.reference.sequences[hit.transcript];
        const i64 start = sequence.start + hit.start + (hit.reverse ? packed.trimmed_back : packed.trimmed_front);
        if (start < sequence.end && start + packed.length > sequence.start)
            keys[count++] = u64(2 * start + bool(hit.reverse)) << TRANSCRIPT_BITS | u32(hit.transcript);
    }
    sort_list(keys, count);
    u32 kept = 0;
    for (int at = 0; at < count; ++at) {
        const u64 diagonal = keys[at] >> TRANSCRIPT_BITS;
        if (at && diagonal == keys[at - 1] >> TRANSCRIPT_BITS) continue;
        Candidate& candidate = candidates[kept++];
        start_candidate(candidate, i64(diagonal >> 1), u32(keys[at] & low_bits(TRANSCRIPT_BITS)), diagonal & 1);
        candidate.wanted = candidate.faces = true;
        prefetch_text(work.reference.text, candidate.start, packed.length);
    }
    work.round.searches[read].candidate_count = kept;
}

}  // namespace grayling
