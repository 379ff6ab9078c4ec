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
    const Strand other = strand_of(work.batch, batch_read(work, read), true);
    const int span = int(reference.seed_length), length = int(reference.minimizer_length);
    const int count = strand.length >= QUICK_SEEDS * span ? QUICK_SEEDS : strand.length >= span ? 2 : 0;
    for (int seed = 0; seed < count; ++seed) {
        const int inward = seed / 2 * span, window = seed % 2 ? strand.length - span - inward : inward;
        // The other strand spares reversing bits. It holds an unknown base as A, whose complement is wanted here.
        const int opposite = strand.length - span - window;
        const u64* unknown = other.unknown + (opposite >> 6);
        const Planes bases = planes_at(strand.planes, window), facing = planes_at(other.planes, opposite);
        const Planes back = {facing.low << (64 - span), (facing.high | funnel(unknown[0], unknown[1], opposite & 63)) << (64 - span)};
        const int offset = minimizer_in(reference, bases, back);
        const Key key = key_of({bases.low >> offset, bases.high >> offset},
                               {back.low << offset >> (64 - length), back.high << offset >> (64 - length)}, length);
        work.round.seeds[read * work.round.seed_stride + seed] = seed_of(reference, key, window + offset);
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
        if (seed.count) prefetch(reference.blocks + (position_at(reference, seed.first) >> BLOCK_BITS));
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

// Sorts `hits`, whose first `known` are in order. Until they are listed, the candidates serve as scratch space.
KERNEL_FN void merge_hits(u64* hits, int known, int count, Candidate* scratch) {
    bool sorted = true;
    for (int at = known + 1; at < count; ++at) sorted &= hits[at - 1] <= hits[at];
    if (!sorted) sort_list(hits + known, count - known);
    if (!known) return;
    int added = count - known;
    for (int at = 0; at < added; ++at) scratch[at].start = i64(hits[known + at]);
    while (added) {
        const bool old = known && hits[known - 1] > u64(scratch[added - 1].start);
        hits[--count] = old ? hits[--known] : u64(scratch[--added].start);
    }
}

// One hit for each diagonal and strand, in the text's order.
KERNEL_FN void list_hits(const Work& work, i64 read) {
    const Reference& reference = work.reference;
    Search& search = work.round.searches[read];
    const Seed* seeds = work.round.seeds + read * work.round.seed_stride;
    const int last_offset = work.batch.reads[batch_read(work, read)].length - int(reference.minimizer_length);
    u64* hits = work.round.hits + work.round.candidate_offsets[read];
    Candidate* candidates = work.round.candidates + work.round.candidate_offsets[read];
    int count = 0;
    for (int at = 0; at < search.seed_count; ++at) {
        const Seed seed = seeds[at];
        const int known = count;
        int twin = 0;  // seeds of one read mostly hit the same diagonals, in the same order: skip those early
        for (u32 hit = 0; hit < seed.count; ++hit) {
            const u64 place = place_of(reference, entry_at(reference, seed.first + hit));
            const u64 reverse = (place ^ seed.flipped) & 1, offset = reverse ? last_offset - seed.offset : seed.offset;
            const u64 diagonal = ((place >> 1) - offset) << 1 | reverse;
            while (twin < known && hits[twin] >> OFFSET_BITS < diagonal) ++twin;
            if (twin < known && hits[twin] >> OFFSET_BITS == diagonal) continue;
            hits[count++] = diagonal << OFFSET_BITS | offset;
        }
        if (count > known) merge_hits(hits, known, count, candidates);
    }
    search.hit_count = count;
}

}  // namespace grayling
