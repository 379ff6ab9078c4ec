// The phases of kernels/place/batch.h as kernels. After seeding, threads take slots through `order`, so that a warp's reads
// have about as many candidates, and so that any run of `order` can be finished on its own in bounded memory.
#include "gpu/cuda/entry.h"
#include "kernels/place/gapped.h"
#include "kernels/place/pack.h"
#include "kernels/place/record.h"
#include "kernels/place/rescue.h"
#include "kernels/splice/novel.h"

#define WORK const __grid_constant__ Work work

KERNEL_FN i64 read_in_order(const Work& work, const i64* order, i64 item) {
    return order[fragment_of(work.batch, item)] * work.batch.mates + mate_of(work.batch, item);
}

#define PHASE(name)                                                               \
    ENTRY name(i64 count, WORK) {                                                 \
        if (const i64 item = thread_number(); item < count) grayling::name(work, item); \
    }
#define ORDERED_PHASE(name, number)                                                 \
    ENTRY name(i64 count, WORK, const i64* order) {                                 \
        if (const i64 item = thread_number(); item < count) grayling::name(work, number); \
    }

PHASE(pack_read)
PHASE(start_fragment)
PHASE(choose_seeds)
PHASE(open_buckets)
PHASE(count_hits)
PHASE(reserve_candidates)
ORDERED_PHASE(list_hits, read_in_order(work, order, item))
ORDERED_PHASE(screen_hits, read_in_order(work, order, item))
ORDERED_PHASE(verify_candidates, read_in_order(work, order, item))
ORDERED_PHASE(rescue_mates, order[item])
ORDERED_PHASE(splice_mates, order[item])
ORDERED_PHASE(select_placements, order[item])

ENTRY report_sizes(i64, i64* sizes) {
    if (thread_number()) return;
    sizes[0] = sizeof(Read), sizes[1] = sizeof(Search), sizes[2] = sizeof(Seed), sizes[3] = sizeof(Candidate);
}

ENTRY flag_retries(i64 count, WORK, bool* flags) {
    if (const i64 number = thread_number(); number < count) flags[number] = work.batch.fragments[number].outcome == RETRY;
}

// Gives each slot a key that falls as its candidates double, and counts those with `repeat_bits` or more.
ENTRY rank_slots(i64 count, WORK, i64 repeat_bits, i32* keys, u64* repeats) {
    const i64 slot = thread_number();
    if (slot >= count) return;
    u64 size = 1;
    for (int mate = 0; mate < work.batch.mates; ++mate) size += work.round.candidate_offsets[slot * work.batch.mates + mate];
    keys[slot] = -highest_one(size);
    if (highest_one(size) >= repeat_bits) tally(*repeats, 1);
}

ENTRY measure_candidates(i64 count, WORK, const i64* order, i64* sizes) {
    if (const i64 item = thread_number(); item < count)
        sizes[item] = work.round.candidate_offsets[read_in_order(work, order, item)];
}

ENTRY lay_out_candidates(i64 count, WORK, const i64* order, const i64* ends) {
    if (const i64 item = thread_number(); item < count)
        work.round.candidate_offsets[read_in_order(work, order, item)] = u32(start_of(ends, item));
}

// Sorts first the reads that a gap could improve. This only groups work: open_gaps decides for itself.
ENTRY rank_gaps(i64 count, WORK, const i64* order, i32* keys) {
    const i64 item = thread_number();
    if (item >= count) return;
    const Candidates candidates = candidates_of(work, read_in_order(work, order, item));
    bool hopeful = candidates.count > 0;
    for (const Candidate& candidate : candidates) hopeful &= candidate.score < MATCH * candidates.length - GAP_OPEN;
    keys[item] = !hopeful;
}

// The traceback space has a part for each thread of the launch, not for each read of the round.
ENTRY open_gaps(i64 count, WORK, const i64* order, const i64* items) {
    const i64 thread = thread_number();
    if (thread >= count) return;
    Work own = work;
    own.round.traceback += thread * work.round.traceback_stride;
    own.round.traceback_stride = 0;
    grayling::open_gaps(own, read_in_order(work, order, items[thread]));
}

// Three runs of `count` sizes, for one prefix sum: finished fragments, their placements and their edits.
ENTRY measure_output(i64 count, WORK, const i64* order, i64* sizes) {
    const i64 item = thread_number();
    if (item >= count) return;
    const i64 slot = order[item];
    sizes[item] = work.batch.fragments[work.round.members[slot]].outcome < RETRY;
    sizes[count + item] = work.round.placement_offsets[slot];
    sizes[2 * count + item] = work.round.edit_offsets[slot];
}

ENTRY record_placements(i64 count, WORK, const i64* order, const i64* ends, Fragment* finished) {
    const i64 item = thread_number();
    if (item >= count) return;
    const i64 slot = order[item];
    work.round.placement_offsets[slot] = u32(ends[count + item - 1] - ends[count - 1]);
    work.round.edit_offsets[slot] = u32(ends[2 * count + item - 1] - ends[2 * count - 1]);
    grayling::record_placements(work, slot);
    const Fragment& fragment = work.batch.fragments[work.round.members[slot]];
    if (fragment.outcome < RETRY) finished[start_of(ends, item)] = fragment;
}

// Most bases have one of a few qualities, so neighboring threads add to different copies of the counters.
ENTRY count_bases(i64 count, WORK, i64 lowest_level, i64 copies, u64* counts) {
    if (const i64 read = thread_number(); read < count)
        grayling::count_bases(work.batch, read, lowest_level, counts + read % copies * (SAMPLE_LEVELS * QUALITIES * 4));
}
