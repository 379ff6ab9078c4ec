// The CPU's driver of the place step: runs the phases of kernels/place/batch.h over groups small enough to stay in cache.
#include <algorithm>

#include "bindings.h"
#include "kernels/place/gapped.h"
#include "kernels/place/pack.h"
#include "kernels/place/record.h"
#include "kernels/place/rescue.h"
#include "kernels/splice/novel.h"
#include "locus_finder.h"
#include "native/bam/hits.h"
#include "native/dispatch.h"

namespace grayling {
namespace {

// In fragments. A part's packed reads fit the second-level cache, and a group's prefetches the first.
constexpr i64 PART = 384, QUICK_GROUP = 48, THOROUGH_GROUP = 12;
constexpr u32 GROUP_HITS = 768;  // a group with more is verified in pieces

template <class T>
T* at_least(std::vector<T>& items, i64 size) {
    if (i64(items.size()) < size) items.resize(size + size / 2);
    return items.data();
}

// Turns sizes into starts, from `total` on, and returns the end.
u32 prefix_sum(u32* sizes, i64 count, u32 total) {
    for (i64 at = 0; at < count; ++at) total += std::exchange(sizes[at], total);
    return total;
}

template <void (*phase)(const Work&, i64)>
void run(const Work& work, i64 count, i64 first = 0) {
    dispatch([&work, count, first] {
        const Work local = work;  // a copy that no store can alias stays in registers
        for (i64 at = first; at < first + count; ++at) phase(local, at);
    });
}

// One thread's work space.
class Placer {
public:
    Placer(nb::object tables, nb::handle rules, bool keep_alignments, int keep_loci)
        : tables_(tables), rules_(nb::borrow(rules)), keep_alignments_(keep_alignments), keep_loci_(keep_loci) {
        work_.reference = reference_from(tables);
        work_.rules = rules_from(rules);
        if (work_.rules.stretch_count) diverged_rules_ = rules_from(rules.attr("where_diverged"));
    }

    nb::tuple place(nb::sequence mates, i64 lowest_level, nb::handle base_count_array, nb::handle hits) {
        given_ = {};
        if (!hits.is_none()) given_ = {view<const u32>(hits.attr("offsets")).data, view<const Hit, i32>(hits.attr("rows")).data};
        Batch& batch = work_.batch;
        batch.mates = nb::len(mates);
        i64 count = 0, longest = 0;
        for (int mate = 0; mate < batch.mates; ++mate) {
            const auto records = view<const Record, u32>(mates[mate].attr("records"));
            batch.texts[mate] = view<const u8>(mates[mate].attr("text")).data;
            batch.records[mate] = records.data;
            count = records.size;
        }
        u64* base_counts = view<u64>(base_count_array).data;
        std::vector<Fragment> fragments;
        std::vector<Placement> placements;
        std::vector<Edit> edits;
        std::vector<MateAlignment> alignments;
        {
            nb::gil_scoped_release unlocked;
            for (int mate = 0; mate < batch.mates; ++mate)
                for (i64 at = 0; at < count; ++at) longest = std::max<i64>(longest, batch.records[mate][at].length);
            fragments.resize(count);
            batch.fragments = fragments.data();
            runs_.assign(keep_loci_ ? count : 0, {});
            placement_count_ = edit_count_ = 0;
            for (i64 first = 0; first < count; first += PART) {
                const i64 size = std::min(PART, count - first);
                part_start_ = first;
                place_part(size, longest);
                dispatch([&] {
                    for (i64 read = 0; read < size * batch.mates; ++read) count_bases(batch, read, lowest_level, base_counts);
                });
                batch.fragments += size;
                for (int mate = 0; mate < batch.mates; ++mate) batch.records[mate] += size;
                if (given_.offsets) given_.offsets += size * batch.mates;
            }
            placements.assign(placements_.begin(), placements_.begin() + placement_count_);
            edits.assign(edits_.begin(), edits_.begin() + edit_count_);
            if (keep_alignments_) alignments.assign(alignments_.begin(), alignments_.begin() + placement_count_ * batch.mates);
        }
        return nb::make_tuple(give(std::move(fragments)), give(std::move(placements)), give(std::move(edits)), give(std::move(alignments)));
    }

    // Those of the last batch.
    nb::tuple take_loci() {
        return nb::make_tuple(give(std::exchange(runs_, {})), give(std::exchange(finder_.loci, {})), give(std::exchange(finder_.blocks, {})));
    }

private:
    void place_part(i64 count, i64 longest) {
        Batch& batch = work_.batch;
        batch.words = longest / 64 + 3;
        batch.reads = at_least(reads_, count * batch.mates);
        batch.planes = at_least(planes_, 2 * count * batch.mates * batch.words);
        batch.unknown = at_least(unknown_, 2 * count * batch.mates * batch.words);
        work_.round.traceback = at_least(traceback_, (longest + 1) * MAX_BAND);
        work_.round.traceback_stride = 0;
        run<pack_read>(work_, count * batch.mates);
        run<start_fragment>(work_, count);
        for (const Depth thorough : {QUICK, THOROUGH, DEEP})
            if (thorough || (!given_.offsets && work_.rules.quick_round)) place_round(count, longest, thorough);
        if (!work_.rules.stretch_count) return;
        for (i64 read = 0; read < count * batch.mates; ++read) batch.reads[read].worst_mismatch = u8(diverged_rules_.worst_mismatch);
        for (i64 fragment = 0; fragment < count; ++fragment)
            if (batch.fragments[fragment].outcome == HANDED) batch.fragments[fragment].outcome = RETRY;
        std::swap(work_.rules, diverged_rules_);
        place_round(count, longest, THOROUGH);
        std::swap(work_.rules, diverged_rules_);
    }

    void place_round(i64 count, i64 longest, Depth thorough) {
        members_.clear();
        for (i64 fragment = 0; fragment < count; ++fragment)
            if (work_.batch.fragments[fragment].outcome == RETRY) members_.push_back(u32(fragment));
        work_.round.thorough = thorough;
        work_.round.seed_stride = thorough ? longest / 3 + 4 : QUICK_SEEDS;
        const i64 group = thorough ? THOROUGH_GROUP : QUICK_GROUP, total = members_.size();
        for (i64 first = 0; first < total; first += group) place_group(members_.data() + first, std::min(group, total - first));
    }

    void place_group(const u32* members, i64 count) {
        Round& round = work_.round;
        const i64 reads = count * work_.batch.mates;
        round.members = members;
        round.searches = at_least(searches_, reads);
        round.seeds = at_least(seeds_, reads * round.seed_stride);
        round.candidate_offsets = at_least(offsets_, reads + 2 * count);
        round.placement_offsets = round.candidate_offsets + reads;
        round.edit_offsets = round.placement_offsets + count;

        if (given_.offsets) {
            for (i64 read = 0; read < reads; ++read) count_given_hits(work_, given_, read);
        } else {
            round.thorough ? run<choose_seeds>(work_, reads) : run<choose_quick_seeds>(work_, reads);
            run<open_buckets>(work_, reads);
            run<count_hits>(work_, reads);
            run<reserve_candidates>(work_, reads);
        }
        const i64 mates = work_.batch.mates;
        for (i64 first = 0, end = 0; first < count; first = end) {
            for (u32 hits = 0; end < count && hits < GROUP_HITS; ++end)
                for (i64 mate = 0; mate < mates; ++mate) hits += round.searches[end * mates + mate].hit_count;
            finish_slots(first, end - first);
        }
    }

    void finish_slots(i64 first, i64 count) {
        Round& round = work_.round;
        const i64 reads = count * work_.batch.mates, first_read = first * work_.batch.mates;
        const u32 candidates = prefix_sum(round.candidate_offsets + first_read, reads, 0);
        round.hits = at_least(hits_, candidates);
        round.candidates = at_least(candidates_, candidates);
        if (given_.offsets) {
            for (i64 read = 0; read < reads; ++read) list_given_hits(work_, given_, first_read + read);
        } else {
            run<list_hits>(work_, reads, first_read);
            run<screen_hits>(work_, reads, first_read);
        }
        round.thorough ? run<verify_candidates<true>>(work_, reads, first_read) : run<verify_candidates<false>>(work_, reads, first_read);
        if (round.thorough) {
            if (!given_.offsets) run<rescue_mates>(work_, count, first);
            run<open_gaps>(work_, reads, first_read);
            if (!given_.offsets) run<splice_mates>(work_, count, first);
        }
        run<select_placements>(work_, count, first);
        if (keep_loci_ && work_.rules.genome_use != IGNORE_GENOME)
            dispatch([&] {
                for (i64 slot = first; slot < first + count; ++slot)
                    finder_.find(work_, slot, KeptLoci(keep_loci_), runs_[part_start_ + round.members[slot]]);
            });
        placement_count_ = prefix_sum(round.placement_offsets + first, count, placement_count_);
        edit_count_ = prefix_sum(round.edit_offsets + first, count, edit_count_);
        round.placements = at_least(placements_, placement_count_);
        round.edits = at_least(edits_, edit_count_);
        round.alignments = keep_alignments_ ? at_least(alignments_, placement_count_ * work_.batch.mates) : nullptr;
        run<record_placements>(work_, count, first);
    }

    nb::object tables_, rules_;  // keep the mapped index and the stretches alive
    Rules diverged_rules_ = {};
    bool keep_alignments_;
    int keep_loci_;  // a KeptLoci
    LocusFinder finder_;
    std::vector<LocusRun> runs_;
    i64 part_start_ = 0;
    Work work_ = {};
    GivenHits given_ = {};
    u32 placement_count_ = 0, edit_count_ = 0;
    std::vector<Read> reads_;
    std::vector<Planes> planes_;
    std::vector<u64> unknown_, hits_;
    std::vector<u32> members_, offsets_;
    std::vector<Search> searches_;
    std::vector<Seed> seeds_;
    std::vector<Candidate> candidates_;
    std::vector<u8> traceback_;
    std::vector<Placement> placements_;
    std::vector<Edit> edits_;
    std::vector<MateAlignment> alignments_;
};

// The banded kernel alone, on the first read of a batch and the first sequence, so that tests can hold it to an oracle.
int banded_score(nb::handle tables, nb::handle reads, int lowest, int width, int clip) {
    Read read;
    Planes planes[2 * 20];
    u64 unknown[2 * 20];
    Work work = {reference_from(tables), {}, {}, {}};
    work.rules.whole_reads = true;
    work.rules.worst_mismatch = WORST_MISMATCH;
    work.batch = {{view<const u8>(reads.attr("text")).data}, {view<const Record, u32>(reads.attr("records")).data},
                  &read, planes, unknown, nullptr, 1, 20};
    pack_read(work, 0);
    std::vector<u8> traceback((read.length + 1) * MAX_BAND);
    const Extent sequence = work.reference.sequences[0];
    return align_banded(work.reference.text, sequence, strand_of(work.batch, 0, false), candidate_at(sequence.start, 0, false),
                        lowest, std::min(width, MAX_BAND), clip, traceback.data()).score;
}

}  // namespace

void bind_placing(nb::module_& module) {
    nb::class_<Placer>(module, "Placer").def(nb::init<nb::object, nb::handle, bool, int>(), nb::arg(), nb::arg(), nb::arg(), nb::arg() = 0)
        .def("take_loci", &Placer::take_loci)
        .def("place", &Placer::place, nb::arg(), nb::arg(), nb::arg(), nb::arg().none() = nb::none());
    module.def("banded_score", banded_score);
}

}  // namespace grayling
