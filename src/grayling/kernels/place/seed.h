// From a read to the diagonals worth verifying. Each phase prefetches what the next one reads.
#pragma once

#include "batch.h"
#include "budget.h"
#include "minimizers.h"
#include "neighbors.h"
#include "kernels/sort.h"

namespace grayling {

KERNEL_FN Seed seed_of(const Reference& reference, Key key, i64 offset) {
    prefetch(reference.buckets + (key.hash >> reference.bucket_shift));
    return {key.hash, 0, 0, u16(offset), key.flipped, 0};
}

// Disjoint seeds from the read's ends.
KERNEL_FN void choose_quick_seeds(const Work& work, i64 read) {
    const Reference& reference = work.reference;
    const Strand strand = strand_of(work.batch, batch_read(work, read), false);
    const int span = int(reference.seed_length), length = int(reference.minimizer_length);
    const int count = strand.length >= QUICK_SEEDS * span ? QUICK_SEEDS : strand.length >= span ? 2 : 0;
    for (int seed = 0; seed < count; ++seed) {
        const int inward = (seed >> 1) * span, start = seed & 1 ? strand.length - span - inward : inward;
        const Window window(planes_at(strand.planes, start));
        const int offset = minimizer_in(reference, window);
        work.round.seeds[read * work.round.seed_stride + seed] = seed_of(reference, key_of(window, offset, length), start + offset);
    }
    work.round.searches[read] = {0, 0, u16(count), 0};
}

// The thorough round takes every minimizer, and the deep round every k-mer of the index that nearly matches.
KERNEL_FN void choose_seeds(const Work& work, i64 read) {
    if (!work.round.thorough) return choose_quick_seeds(work, read);
    const Reference& reference = work.reference;
    const Strand strand = strand_of(work.batch, batch_read(work, read), false);
    Seed* seeds = work.round.seeds + read * work.round.seed_stride;
    int count = 0;
    auto add_key = [&](Key key, i64 offset) {
        // Only ties, in low complexity, give too many.
        if (count < strand.length / 3 + QUICK_SEEDS) seeds[count++] = seed_of(reference, key, offset);
    };
    auto add = [&](i64 offset) { add_key(key_of(planes_at(strand.planes, offset), int(reference.minimizer_length)), offset); };
    if (work.round.thorough == DEEP && strand.length >= reference.seed_length) {
        for_each_neighbor(reference, strand, add_key);
        if (!count) add(0);  // a read with no seed at all would count as too short
    } else {
        for_each_minimizer(reference, strand.planes, {0, strand.length}, {0, strand.length}, add);
    }
    work.round.searches[read] = {0, 0, u16(count), 0};
}

KERNEL_FN void open_buckets(const Work& work, i64 read) {
    Seed* seeds = work.round.seeds + read * work.round.seed_stride;
    for (int at = 0; at < work.round.searches[read].seed_count; ++at) {
        const Entries bucket = bucket_of(work.reference, seeds[at].hash);
        seeds[at].first = bucket.first;
        seeds[at].count = bucket.count;
        prefetch_entry(work.reference, bucket.first - (bucket.first > 0));
        prefetch_entry(work.reference, bucket.first + bucket.count);
    }
}

KERNEL_FN void count_hits(const Work& work, i64 read) {
    const Reference& reference = work.reference;
    Search& search = work.round.searches[read];
    Seed* seeds = work.round.seeds + read * work.round.seed_stride;
    const i64 end = work.rules.genome_use == IGNORE_GENOME ? end_of_transcripts(reference) : end_of_text(reference);
    u64 total = 0;
    for (int at = 0; at < search.seed_count; ++at) {
        Seed& seed = seeds[at];
        const Entries hits = matching(reference, {seed.first, seed.count}, seed.hash, end);
        seed.first = hits.first;
        total += seed.count = hits.count;
        prefetch(reference.blocks + (seed.count ? position_at(reference, seed.first) >> BLOCK_BITS : 0));
    }
    search.hit_count = u32(total);
    if (total > HIT_BUDGET) keep_to_budget(work, seeds, search);
}

KERNEL_FN void reserve_candidates(const Work& work, i64 read) {
    const bool rescues = work.round.thorough && work.batch.mates == 2;
    const u32 spare = rescues ? lesser(work.round.searches[read ^ 1].hit_count, MAX_HITS) : 0;
    work.round.candidate_offsets[read] = work.round.searches[read].hit_count + spare;
}

// In place, since copying a struct whose fields were just written stalls the processor.
KERNEL_FN void start_candidate(Candidate& candidate, i64 start, u32 sequence, bool reverse) {
    candidate = {};
    candidate.start = start;
    candidate.sequence = sequence;
    candidate.partner = -1;
    candidate.score = NO_SCORE;
    candidate.reverse = reverse;
}

KERNEL_FN Candidate candidate_at(i64 start, u32 sequence, bool reverse) {
    Candidate candidate;
    start_candidate(candidate, start, sequence, reverse);
    return candidate;
}

// Merges `added` hits in any order into the `known` ones.
KERNEL_FN void merge_hits(u64* hits, int known, u64* added, int count, bool sorted) {
    if (!sorted) sort_list(added, count);
    while (known && count) {
        const u64 old = hits[known - 1], fresh = added[count - 1];
        hits[known + count - 1] = greater(old, fresh);
        known -= old > fresh, count -= old <= fresh;
    }
#pragma GCC unroll 1
    while (count--) hits[count] = added[count];
}

// One hit for each diagonal and strand, in the text's order. Until they are listed, the candidates serve as scratch space.
KERNEL_FN void list_hits(const Work& work, i64 read) {
    const Reference& reference = work.reference;
    Search& search = work.round.searches[read];
    if (!search.hit_count) return;
    const Seed* seeds = work.round.seeds + read * work.round.seed_stride;
    const u64 last_offset = work.batch.reads[batch_read(work, read)].length - reference.minimizer_length;
    u64* hits = work.round.hits + work.round.candidate_offsets[read];
    u64* scratch = reinterpret_cast<u64*>(work.round.candidates + work.round.candidate_offsets[read]);
    int known = 0;
    for (const Seed *seed = seeds, *end = seeds + search.seed_count; seed < end; ++seed) {
        if (!seed->count) continue;
        // What turns a place into a hit, on either strand.
        const u64 offsets[2] = {seed->offset, last_offset - seed->offset}, flipped = seed->flipped;
        const u64 terms[2] = {offsets[0] - (offsets[0] << (OFFSET_BITS + 1)), offsets[1] - (offsets[1] << (OFFSET_BITS + 1))};
        u64 *const first = known ? scratch : hits, *added = first, last = 0;
        bool sorted = true;
        hits[known] = ~0ull;
        const u64* twin = known ? hits : &(*scratch = ~0ull);  // seeds of one read mostly hit the same diagonals, in the same order
        for (u64 number = seed->first, stop = number + seed->count; number < stop; ++number) {
            const u64 place = place_of(reference, entry_at(reference, number)) ^ flipped;
            const u64 hit = (place << OFFSET_BITS) + terms[place & 1], diagonal = hit & ~low_bits(OFFSET_BITS);
            while (*twin < diagonal) ++twin;
            const bool fresh = (*twin ^ hit) >> OFFSET_BITS;
            twin += !fresh;
            *added = hit, added += fresh;
            sorted &= last <= hit, last = hit;
        }
        if (known ? added > first : !sorted) merge_hits(hits, known, first, int(added - first), sorted);
        known += int(added - first);
    }
    search.hit_count = known;
}

}  // namespace grayling
