// From hits to the candidates that are worth verifying.
#pragma once

#include "seed.h"

namespace grayling {

// Answers for hits in ascending order whether the other mate has one that faces them, whatever sequence that lies on.
struct Partners {
    const u64 *nearest, *end;
    int own_length, length;

    KERNEL_FN bool face(u64 hit) {
        const i64 start = start_of_hit(hit);
        const i64 lowest = start + (is_reverse_hit(hit) ? own_length - MAX_FRAGMENT : MIN_FRAGMENT - length);
        while (nearest < end && start_of_hit(*nearest) < start - MAX_FRAGMENT) ++nearest;
        for (const u64* other = nearest; other < end; ++other) {
            if (start_of_hit(*other) > lowest + MAX_FRAGMENT - MIN_FRAGMENT) return false;
            if (start_of_hit(*other) >= lowest && is_reverse_hit(*other ^ hit)) return true;
        }
        return false;
    }
};

// In the quick round, a hit that faces no mate is passed over. Until it is verified, a candidate has its seed's offset
// as `begin`, and as `sequence` the first that its block holds.
KERNEL_FN void screen_hits(const Work& work, i64 read) {
    const Reference& reference = work.reference;
    const Round& round = work.round;
    const bool takes_all = round.thorough || work.batch.mates == 1;
    const i64 mate = read ^ (work.batch.mates - 1);
    const u64 *hits = round.hits + round.candidate_offsets[read], *others = round.hits + round.candidate_offsets[mate];
    const int length = work.batch.reads[batch_read(work, read)].length;
    Partners partners = {others, others + round.searches[mate].hit_count, length,
                         work.batch.reads[batch_read(work, mate)].length};
    Candidate* candidates = round.candidates + round.candidate_offsets[read];
    u32 kept = 0;
    u64 last = 0;
    for (const u64* end = hits + round.searches[read].hit_count; hits < end; ++hits) {
        const u64 hit = *hits;
        if (hit >> OFFSET_BITS == last) continue;
        const bool faces = mate != read && partners.face(hit);
        if (!faces && !takes_all) continue;
        last = hit >> OFFSET_BITS;
        const i64 start = start_of_hit(hit), offset = i64(hit & low_bits(OFFSET_BITS));
        const u32 sequence = reference.blocks[(start + offset) >> BLOCK_BITS];
        Candidate& candidate = candidates[kept++];
        start_candidate(candidate, start, sequence, is_reverse_hit(hit));
        candidate.begin = u16(offset);
        candidate.wanted = true;
        candidate.faces = faces;
        prefetch(reference.sequences + sequence);
        prefetch_text(reference.text, start, length);
    }
    round.searches[read].candidate_count = kept;
}

}  // namespace grayling
