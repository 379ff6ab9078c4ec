// The phases of kernels/place/batch.h as kernels. A thread takes one text to verify, one search for a mate, or one band.
// The other phases take slots through `order`, so that a warp's fragments have about as many hits.
//
// Lists and offsets are handed out by atomic counters, so the layout differs from run to run, and the placements do not.
#include "gpu/cuda/entry.h"
#include "kernels/place/gapped.h"
#include "kernels/place/pack.h"
#include "kernels/place/record.h"
#include "kernels/place/rescue.h"
#include "kernels/tally.h"

#define WORK const __grid_constant__ Work work

constexpr int RANKS = 64;

// A counting sort: each item draws a ticket of its rank, and then goes to its place. Higher ranks come first.
struct Queue {
    u64 lengths[RANKS];

    KERNEL_FN u64 draw(int rank) { return claim(lengths[rank], 1) * RANKS + rank; }
    KERNEL_FN u64 place_of(u64 ticket) const {
        u64 place = ticket / RANKS;
        for (int rank = 0; rank < RANKS; ++rank) place += rank > int(ticket % RANKS) ? lengths[rank] : 0;
        return place;
    }
};

// Of one round. gpu/layouts.py has the same fields.
struct Counters {
    Queue slots, gapped, bands;
    u64 rooms[RANKS];  // the candidates of each rank of `slots`
    u64 members, candidates, texts, rescues, band_count, retries;
    u64 placements[2], edits[2];  // of the fit's sample, which comes first, and of the other fragments
};

struct Job {  // one candidate
    u32 read, number;
};

KERNEL_FN i64 read_in_order(const Work& work, const u32* order, i64 item) {
    return order[fragment_of(work.batch, item)] * work.batch.mates + mate_of(work.batch, item);
}

KERNEL_FN Fragment& fragment_in(const Work& work, i64 slot) { return work.batch.fragments[work.round.members[slot]]; }

#define PHASE(name)                                                               \
    ENTRY name(i64 count, WORK) {                                                 \
        if (const i64 item = thread_number(); item < count) grayling::name(work, item); \
    }
#define ORDERED_PHASE(name, number)                                                 \
    ENTRY name(i64 count, WORK, const u32* order) {                                 \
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
ORDERED_PHASE(finish_rescues, read_in_order(work, order, item))
ORDERED_PHASE(finish_gaps, read_in_order(work, order, item))

ENTRY report_sizes(i64, i64* sizes) {
    if (thread_number()) return;
    sizes[0] = sizeof(Read), sizes[1] = sizeof(Search), sizes[2] = sizeof(Seed), sizes[3] = sizeof(Candidate);
}

ENTRY list_retries(i64 count, WORK, Counters* counters, u32* members) {
    if (const i64 number = thread_number(); number < count && work.batch.fragments[number].outcome == RETRY)
        members[claim(counters->members, 1)] = u32(number);
}

// Four ranks for each doubling.
KERNEL_FN int rank_of_size(u64 size) {
    const int octave = highest_one(size + 4);
    return lesser(4 * (octave - 2) + int((size + 4) >> (octave - 2) & 3), RANKS - 1);
}

ENTRY rank_slots(i64 count, WORK, Counters* counters, u64* tickets) {
    const i64 slot = thread_number();
    if (slot >= count) return;
    u64 hits = 0, room = 0;
    for (i64 read = slot * work.batch.mates; read < (slot + 1) * work.batch.mates; ++read)
        hits += work.round.searches[read].hit_count, room += work.round.candidate_offsets[read];
    tickets[slot] = counters->slots.draw(rank_of_size(hits));
    tally(counters->rooms[rank_of_size(hits)], room);
}

// The first `handed` slots of the order are left to the host. The others get room for their candidates.
ENTRY order_slots(i64 count, WORK, Counters* counters, const u64* tickets, i64 handed, u32* order) {
    const i64 slot = thread_number();
    if (slot >= count) return;
    const i64 place = i64(counters->slots.place_of(tickets[slot])) - handed;
    if (place < 0) return void(fragment_in(work, slot).outcome = HANDED);
    order[place] = u32(slot);
    for (i64 read = slot * work.batch.mates; read < (slot + 1) * work.batch.mates; ++read)
        work.round.candidate_offsets[read] = u32(claim(counters->candidates, work.round.candidate_offsets[read]));
}

ENTRY list_texts(i64 count, WORK, const u32* order, Counters* counters, Job* jobs) {
    const i64 item = thread_number();
    if (item >= count) return;
    const i64 read = read_in_order(work, order, item);
    const Candidate* first = candidates_of(work, read).items;
    auto fresh = [&](Candidate& candidate) { jobs[claim(counters->texts, 1)] = {u32(read), u32(&candidate - first)}; };
    auto repeated = [&](Candidate& candidate, const Candidate& known) { candidate.twin = i16(&candidate - &known); };
    work.round.thorough ? for_each_text<true>(work, read, fresh, repeated) : for_each_text<false>(work, read, fresh, repeated);
}

// `count` is only a bound.
ENTRY verify_texts(i64, WORK, const Counters* counters, const Job* jobs) {
    if (u64(thread_number()) >= counters->texts) return;
    const Job job = jobs[thread_number()];
    Candidate& candidate = candidates_of(work, job.read).items[job.number];
    const Strand read = strand_of(work.batch, batch_read(work, job.read), candidate.reverse);
    work.round.thorough ? verify<true>(work, read, candidate) : verify<false>(work, read, candidate);
}

ENTRY copy_verdicts(i64 count, WORK, const u32* order) {
    if (thread_number() >= count) return;
    for (Candidate& candidate : candidates_of(work, read_in_order(work, order, thread_number())))
        if (candidate.twin) copy_verdict(candidate, (&candidate)[-candidate.twin]), candidate.twin = 0;
}

ENTRY plan_rescues(i64 count, WORK, const u32* order, Counters* counters, Job* jobs) {
    if (thread_number() >= count) return;
    grayling::plan_rescues(work, order[thread_number()], [&](i64 read, const Candidate& kept) {
        jobs[claim(counters->rescues, 1)] = {u32(read), u32(&kept - candidates_of(work, read).items)};
    });
}

// `count` is only a bound.
ENTRY run_rescues(i64, WORK, const Counters* counters, const Job* jobs) {
    if (u64(thread_number()) >= counters->rescues) return;
    const Job job = jobs[thread_number()];
    rescue(work, job.read, candidates_of(work, job.read).items[job.number]);
}

// Ranks a read by its candidates if a gap could improve it. This only groups work: plan_gaps decides for itself.
ENTRY rank_gaps(i64 count, WORK, const u32* order, Counters* counters, u64* tickets) {
    const i64 item = thread_number();
    if (item >= count) return;
    const Candidates candidates = candidates_of(work, read_in_order(work, order, item));
    tickets[item] = counters->gapped.draw(may_have_gaps(work, candidates) ? rank_of_size(candidates.count) : 0);
}

ENTRY order_gaps(i64 count, WORK, const u32* order, const Counters* counters, const u64* tickets, u32* reads) {
    if (const i64 item = thread_number(); item < count)
        reads[counters->gapped.place_of(tickets[item])] = u32(read_in_order(work, order, item));
}

// Each band gets a ticket by its width.
ENTRY plan_gaps(i64 count, WORK, const u32* reads, Counters* counters, Job* jobs, u64* tickets) {
    if (thread_number() >= count) return;
    const u32 read = reads[thread_number()];
    const Candidate* first = candidates_of(work, read).items;
    grayling::plan_gaps(work, read, [&](const Candidate& candidate) {
        const u64 number = claim(counters->band_count, 1);
        jobs[number] = {read, u32(&candidate - first)};
        tickets[number] = counters->bands.draw(candidate.band_width);
    });
}

ENTRY order_bands(i64 count, const Counters* counters, const Job* jobs, const u64* tickets, Job* ordered) {
    if (const i64 number = thread_number(); number < count) ordered[counters->bands.place_of(tickets[number])] = jobs[number];
}

ENTRY align_bands(i64 count, WORK, const Job* jobs) {
    if (thread_number() >= count) return;
    const Job job = jobs[thread_number()];
    align_band(work, job.read, candidates_of(work, job.read).items[job.number],
               work.round.traceback + thread_number() * work.round.traceback_stride);
}

// No two searches for introns take the same way, so a warp would run them in turn. They are left to the host.
ENTRY select_placements(i64 count, WORK, const u32* order) {
    if (thread_number() >= count) return;
    const i64 slot = order[thread_number()];
    if (!work.round.thorough || score_to_beat(work, slot) == NO_SCORE) return grayling::select_placements(work, slot);
    fragment_in(work, slot).outcome = HANDED;
    work.round.placement_offsets[slot] = work.round.edit_offsets[slot] = 0;
}

KERNEL_FN int part_of(const Fragment& fragment, i64 lowest_level) { return sample_level(fragment.hash) < lowest_level; }

ENTRY allot_output(i64 count, WORK, const u32* order, Counters* counters, i64 lowest_level) {
    if (thread_number() >= count) return;
    const i64 slot = order[thread_number()];
    const int part = part_of(fragment_in(work, slot), lowest_level);
    work.round.placement_offsets[slot] = u32(claim(counters->placements[part], work.round.placement_offsets[slot]));
    work.round.edit_offsets[slot] = u32(claim(counters->edits[part], work.round.edit_offsets[slot]));
    if (fragment_in(work, slot).outcome == RETRY) tally(counters->retries, 1);
}

// `rows` says where each of `finished` is in the batch. Those that are not finished keep an outcome that says so.
ENTRY record_placements(i64 count, WORK, const u32* order, const Counters* counters, i64 lowest_level, Fragment* finished,
                        u32* rows) {
    const i64 item = thread_number();
    if (item >= count) return;
    const i64 slot = order[item];
    if (part_of(fragment_in(work, slot), lowest_level)) {
        work.round.placement_offsets[slot] += u32(counters->placements[0]);
        work.round.edit_offsets[slot] += u32(counters->edits[0]);
    }
    grayling::record_placements(work, slot);
    finished[item] = fragment_in(work, slot);
    rows[item] = work.round.members[slot];
}

// Most bases have one of a few qualities, so neighboring threads add to different copies of the counters.
ENTRY count_bases(i64 count, WORK, i64 lowest_level, i64 copies, u64* counts) {
    if (const i64 read = thread_number(); read < count)
        grayling::count_bases(work.batch, read, lowest_level, counts + read % copies * (SAMPLE_LEVELS * QUALITIES * 4));
}

struct Tables {
    u32* counts[TALLIES];
};

ENTRY tally_fragments(i64 count, const __grid_constant__ Reference reference, Placed placed, i64 paired,
                      Tables tables) {
    if (const i64 number = thread_number(); number < count && placed.fragments[number].outcome < OUTCOMES)
        for_each_tally(reference, placed, placed.fragments[number], paired,
                       [&](Tally table, i64 key) { atomicAdd(tables.counts[table] + key, 1U); });
}
