// Joins the candidates of two mates into fragments, and says which are good enough to count.
#pragma once

#include "batch.h"

namespace grayling {

// A fragment runs from the 5' end of one mate to the 5' end of the other. What lies past that in a read is adapter
// or dovetail, and neither counts for nor against it.
struct Joint {
    i64 left, right;  // may hang over the sequence
    int scores[2];    // of the forward and the reverse mate
    int bases[2];

    KERNEL_FN int score() const { return scores[0] + scores[1]; }
    KERNEL_FN int loss(int side) const { return MATCH * bases[side] - scores[side]; }
};

KERNEL_FN Joint joint_of(const Candidate& forward, int forward_length, const Candidate& reverse, int reverse_length) {
    const i64 left = forward.start, right = reverse.start + reverse_length + reverse.shift;
    const int forward_bases = int(lesser<i64>(forward_length, right - left - forward.shift));
    const int reverse_bases = int(lesser<i64>(reverse_length, right - left - reverse.shift));
    // Without branches, since isoforms that clip a read and those that do not come in any order.
    const int forward_free = (forward.end < forward_length) & (forward.end >= forward_bases);
    const int reverse_free = (reverse.begin > 0) & (reverse_length - reverse.begin >= reverse_bases);
    return {left, right, {forward.score + forward_free * CLIP_OPEN, reverse.score + reverse_free * CLIP_OPEN},
            {forward_bases, reverse_bases}};
}

// Calls `visit(forward, reverse)` for each two candidates that face each other on one sequence.
template <class Visit>
KERNEL_FN void for_each_facing(const Candidates& own, const Candidates& others, Visit visit) {
    constexpr int MAX_PARTNERS = 16;  // in a tandem repeat, the nearest
    const Candidate* end = others.end();
    Candidate* nearest = others.begin();
    for (Candidate& forward : own) {
        if (forward.reverse) continue;
        while (nearest < end && nearest->start + others.length < forward.start + MIN_FRAGMENT) ++nearest;
        int seen = 0;
        for (Candidate* other = nearest;
             other < end && other->start + others.length <= forward.start + MAX_FRAGMENT && seen < MAX_PARTNERS; ++other) {
            if (!other->reverse || other->sequence != forward.sequence) continue;
            visit(forward, *other);
            ++seen;
        }
    }
}

// A pair needs its share of a perfect score, and no less than one exact seed earns.
KERNEL_FN bool is_good(const Work& work, const Joint& joint) {
    const i64 length = joint.right - joint.left;
    return length >= MIN_FRAGMENT && length <= MAX_FRAGMENT && joint.scores[0] > 0 && joint.scores[1] > 0 &&
           100 * joint.score() >= work.rules.pair_percent * MATCH * (joint.bases[0] + joint.bases[1]) &&
           joint.score() >= MATCH * work.reference.seed_length;
}

// A read on its own needs its share of a perfect score.
KERNEL_FN int needed_to_anchor(const Work& work, int length) {
    return int(greater((work.rules.single_percent * MATCH * length + 99) / 100, MATCH * work.reference.seed_length - MISMATCH_LOSS));
}

// A whole mate that does not align speaks against the other one, which is then often a repeat in an intron.
KERNEL_FN int needed_alone(const Work& work, i64 read) {
    const int length = work.batch.reads[batch_read(work, read)].length;
    const bool contradicted = work.batch.mates == 2 && work.batch.reads[batch_read(work, read ^ 1)].length >= work.reference.seed_length;
    return greater(needed_to_anchor(work, length), contradicted ? int(work.rules.lone_mate_percent) * MATCH * length / 100 : 0);
}

struct BestPair {
    Joint joint;
    int forward_mate;  // -1 if there is no good pair
    int overrun;       // bases that the forward mate aligns past the fragment's end
};

// Gives each forward candidate its best partner, the nearest among equals.
KERNEL_FN BestPair join_mates(const Work& work, const Candidates* mates) {
    BestPair best = {{0, 0, {NO_SCORE, 0}, {}}, -1, 0};
    for (int mate = 0; mate < 2; ++mate) {
        const Candidates &own = mates[mate], &others = mates[1 - mate];
        for (Candidate& candidate : own) candidate.partner = -1;
        int partner_score = 0;
        for_each_facing(own, others, [&](Candidate& forward, Candidate& reverse) {
            const Joint joint = joint_of(forward, own.length, reverse, others.length);
            if (!is_good(work, joint) || (forward.partner >= 0 && joint.score() <= partner_score)) return;
            if (work.rules.whole_reads && joint.bases[0] + joint.bases[1] < own.length + others.length) return;
            forward.partner = i32(&reverse - others.items);
            partner_score = joint.score();
            if (joint.score() > best.joint.score()) best = {joint, mate, forward.end - joint.bases[0]};
        });
    }
    return best;
}

}  // namespace grayling
