// Gives each fragment its outcome, and marks the placements that are near enough to the best to matter.
#pragma once

#include "diverged.h"
#include "overhang.h"
#include "pair.h"

namespace grayling {

// One way to explain a fragment: a pair of candidates, or one alone.
struct Explanation {
    Candidate* parts[2];  // the forward and the reverse read; one is null for a read alone
    int forward_mate;
    Joint joint;

    KERNEL_FN bool is_lone() const { return !parts[0] || !parts[1]; }
    KERNEL_FN Candidate& leader() const { return *(parts[0] ? parts[0] : parts[1]); }
};

KERNEL_FN Explanation explanation_of(const Candidates* mates, int mate, Candidate& candidate) {
    const int length = mates[mate].length;
    if (candidate.partner >= 0) {
        Candidate& partner = mates[1 - mate].items[candidate.partner];
        return {{&candidate, &partner}, mate, joint_of(candidate, length, partner, mates[1 - mate].length)};
    }
    const i64 left = candidate.start, right = left + length + candidate.shift;
    if (candidate.reverse) return {{nullptr, &candidate}, 1 - mate, {left, right, {0, candidate.score}, {0, length}}};
    return {{&candidate, nullptr}, mate, {left, right, {candidate.score, 0}, {length, 0}}};
}

KERNEL_FN bool is_on_genome(const Work& work, const Explanation& explanation) {
    return explanation.leader().sequence >= work.reference.transcript_count;
}

// Calls `visit(target, start, length, flags)` with the transcript that holds the fragment; or with its place on the
// genome and then, if asked, each transcript that it hangs over there. ANTISENSE marks a target that is reversed.
template <class Visit>
KERNEL_FN void for_each_target(const Work& work, const Explanation& explanation, bool overhangs, Visit visit) {
    const u32 number = explanation.leader().sequence;
    const Extent sequence = work.reference.sequences[number];
    const i64 left = greater(explanation.joint.left, sequence.start);
    const i64 right = clamped<i64>(explanation.joint.right, left + 1, lesser(sequence.end, left + MAX_FRAGMENT));
    if (left >= sequence.end) return;
    if (!is_on_genome(work, explanation)) return visit(number, left - sequence.start, right - left, 0);
    if (work.rules.genome_use != GENOME_AS_SOURCE) return;
    visit(u32(work.reference.transcript_count + (left >> PIECE_BITS)), left & low_bits(PIECE_BITS), right - left, 0);
    if (overhangs)
        for_each_overhung(work.reference, work.rules.least_overlap, left, right,
                          [&](u32 target, i64 start, int flags) { visit(target, start, right - left, flags); });
}

// Whether the quick round's best cannot be beaten: a placement that it missed has an edit in each disjoint seed.
KERNEL_FN bool is_settled(const Work& work, i64 read, int loss, int bases) {
    const Search& search = work.round.searches[read];
    const int disjoint = lesser<int>(search.seed_count, bases / int(work.reference.seed_length)) - search.skipped_seeds;
    return loss < (MATCH + work.rules.worst_mismatch) * lesser(disjoint, 2);
}

KERNEL_FN Outcome reason_for_failure(const Work& work, i64 slot) {
    bool seeded = false, hit = false, skipped = false;
    for (i64 read = slot * work.batch.mates; read < (slot + 1) * work.batch.mates; ++read) {
        seeded |= work.round.searches[read].seed_count > 0;
        hit |= work.round.searches[read].hit_count > 0;
        skipped |= work.round.searches[read].skipped_seeds > 0;
    }
    return !seeded ? TOO_SHORT : hit ? LOW_SCORE : skipped ? REPETITIVE : NO_SEED;
}

// Leaves a fragment to the next round or, if it loses enough to suggest an unusual library, to the second pass.
KERNEL_FN bool leave(const Work& work, i64 slot, int loss) {
    Fragment& fragment = work.batch.fragments[work.round.members[slot]];
    if (work.rules.holding_loss && loss >= work.rules.holding_loss) fragment.outcome = HELD, fragment.first_placement = witnessed_cell(work, slot);
    return false;
}

KERNEL_FN bool needs_deep_round(const Work& work, int score, int bases) {
    return work.rules.deep_percent && work.round.thorough == THOROUGH && 100 * score < work.rules.deep_percent * MATCH * bases;
}

// Marks as wanted the leader of each good explanation. False if this round has to leave the fragment.
KERNEL_FN bool mark_good(const Work& work, i64 slot, const Candidates* mates) {
    const i64 first_read = slot * work.batch.mates;
    if (work.batch.mates == 2) {
        const BestPair best = join_mates(work, mates);
        if (best.forward_mate >= 0) {
            // Mates that overlap and face outward look like a short fragment, but go on matching where its adapter would be.
            constexpr int CHANCE_OVERRUN = 4;
            if (!work.round.thorough && work.rules.holding_loss && best.overrun > CHANCE_OVERRUN) return leave(work, slot, -NO_SCORE);
            if (needs_deep_round(work, best.joint.score(), best.joint.bases[0] + best.joint.bases[1])) return false;
            for (int side = 0; side < 2 && !work.round.thorough; ++side)
                if (!is_settled(work, first_read + (best.forward_mate ^ side), best.joint.loss(side), best.joint.bases[side]))
                    return leave(work, slot, greater(best.joint.loss(0), best.joint.loss(1)));
            for (int mate = 0; mate < 2; ++mate)
                for (Candidate& candidate : mates[mate]) candidate.wanted = candidate.partner >= 0;
            return true;
        }
        if (!work.round.thorough) return leave(work, slot, -NO_SCORE);
    }
    int best = NO_SCORE;
    bool whole = false;
    for (int mate = 0; mate < work.batch.mates; ++mate) {
        const int needed = needed_alone(work, first_read + mate);
        for (Candidate& candidate : mates[mate]) {
            candidate.wanted = candidate.score >= needed && !(work.rules.whole_reads && work.batch.mates == 2);
            best = greater<int>(best, candidate.score);
            whole |= candidate.wanted && work.batch.mates == 1;
        }
    }
    if (work.round.thorough && !whole && lies_where_diverged(work, slot)) {
        work.batch.fragments[work.round.members[slot]].outcome = HANDED;
        return false;
    }
    if (work.round.thorough) return !needs_deep_round(work, work.batch.mates == 2 ? NO_SCORE : best, mates[0].length);
    const int loss = MATCH * mates[0].length - best;
    return is_settled(work, first_read, loss, mates[0].length) || leave(work, slot, loss);
}

KERNEL_FN int most_edits(const Explanation& explanation, const Candidates* mates) {
    int count = 0;
    for (int side = 0; side < 2; ++side)
        if (const Candidate* part = explanation.parts[side])
            count += part->mismatches + part->gap_count + (part->begin > 0) +
                     (part->end < mates[explanation.forward_mate ^ side].length);
    return lesser(count, 255);
}

// Tells whether each of a run of explanations has the edits of the one before, which are then stored once.
struct EditRuns {
    u64 last = 0;

    KERNEL_FN bool repeats(const Explanation& explanation) {
        u64 key = explanation.forward_mate;
        bool known = true;
        for (int side = 0; side < 2; ++side) {
            const Candidate* part = explanation.parts[side];
            known &= !part || part->text;
            key = key << 30 | (part ? u64(part->text) << 14 | u64(explanation.joint.bases[side]) : 0);
        }
        const bool same = known && key == last;
        last = known ? key : 0;
        return same;
    }
};

template <class Visit>
KERNEL_FN void for_each_wanted(const Work& work, i64, const Candidates* mates, Visit visit) {
    for (int mate = 0; mate < work.batch.mates; ++mate)
        for (Candidate& candidate : mates[mate])
            if (candidate.wanted) visit(explanation_of(mates, mate, candidate));
}

KERNEL_FN void select_placements(const Work& work, i64 slot) {
    Fragment& fragment = work.batch.fragments[work.round.members[slot]];
    const i64 first_read = slot * work.batch.mates;
    const Candidates mates[2] = {candidates_of(work, first_read), candidates_of(work, first_read + work.batch.mates - 1)};
    work.round.placement_offsets[slot] = work.round.edit_offsets[slot] = 0;
    if (work.round.searches[first_read].joined) {
        Work lenient = work;
        lenient.rules.pair_percent = lenient.rules.single_percent = lenient.rules.lone_mate_percent = lenient.rules.deep_percent = lenient.rules.stretch_count = 0;
        mark_good(lenient, slot, mates);
    } else if (!mark_good(work, slot, mates)) {
        return;
    }

    int best_whole = NO_SCORE;
    if (work.reference.end_count)
        for_each_wanted(work, slot, mates, [&](const Explanation& explanation) {
            if (!is_on_genome(work, explanation)) best_whole = greater(best_whole, explanation.joint.score());
        });
    int best = NO_SCORE, best_decoy = NO_SCORE, bases = 0, first_bases = 0, decoy_bases = 0;
    const Candidate* decoy = nullptr;  // one of the best, by lot
    u64 lot = 0;
    const int turned_first = work.rules.turned_mates & 1;
    for_each_wanted(work, slot, mates, [&](const Explanation& explanation) {
        const Joint& joint = explanation.joint;
        int targets = !is_on_genome(work, explanation);
        if (!targets) for_each_target(work, explanation, joint.score() > best_whole, [&](u32, i64, i64, int) { ++targets; });
        explanation.leader().wanted = u8(lesser(targets, 255));
        if (targets <= int(is_on_genome(work, explanation))) {
            const u64 own = mix(u64(joint.left) ^ u64(fragment.hash) << 32);
            if (joint.score() > best_decoy || (joint.score() == best_decoy && own > lot)) {
                best_decoy = joint.score(), decoy_bases = joint.bases[0] + joint.bases[1];
                decoy = &explanation.leader(), lot = own;
            }
        } else if (joint.score() >= best) {
            if (joint.score() > best || joint.bases[0] + joint.bases[1] > bases) {
                bases = joint.bases[0] + joint.bases[1];
                first_bases = explanation.forward_mate != turned_first ? joint.bases[1] : joint.bases[0];
            }
            best = joint.score();
        }
    });
    if (best == NO_SCORE && !decoy) {
        fragment.outcome = work.round.searches[first_read].joined ? GENOME : reason_for_failure(work, slot);
        return;
    }
    // The genome has to win by more than one mismatch, or a donor's variant could send reads to a pseudogene.
    const bool genomic = best_decoy > best + MISMATCH_LOSS;
    u32 placements = 0, edits = 0;
    EditRuns runs;
    int copies = 0;
    for_each_wanted(work, slot, mates, [&](const Explanation& explanation) {
        u8& targets = explanation.leader().wanted;
        copies += genomic && explanation.joint.score() > best_decoy - MISMATCH_LOSS;
        if (genomic ? &explanation.leader() != decoy : explanation.joint.score() < best - work.rules.margin) targets = 0;
        placements += targets;
        edits += targets && !runs.repeats(explanation) ? most_edits(explanation, mates) : 0;
    });
    if (placements > 0xFFFF) {
        fragment.outcome = REPETITIVE;
        return;
    }
    fragment.outcome = genomic ? GENOME : ASSIGNED;
    work.round.searches[first_read].copied = copies > 1;
    fragment.bases = u16(genomic ? decoy_bases : bases);
    fragment.first_bases = u16(first_bases);
    fragment.placement_count = u16(placements);
    work.round.placement_offsets[slot] = placements;
    work.round.edit_offsets[slot] = edits;
}

}  // namespace grayling
