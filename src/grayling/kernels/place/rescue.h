// Looks for a mate that no seed found, beside a partner that aligned well.
#pragma once

#include "pair.h"
#include "screen.h"
#include "sift.h"

namespace grayling {

constexpr int RESCUE_WORD = 12;
constexpr u32 MAX_RESCUES = 128;  // anchors, of which those on the same text count once
constexpr int RESCUE_TRIES = 8;   // diagonals verified beside one partner
constexpr int RESCUE_SCORE = 32;  // chance reaches this about once in a million windows

KERNEL_FN Candidate search_beside(const Work& work, const Candidate& anchor, int anchor_length, const Strand& read) {
    const Extent sequence = work.reference.sequences[anchor.sequence];
    const i64 anchor_end = anchor.start + anchor_length + anchor.shift;
    // The starts that would make a fragment of an allowed length.
    const i64 lowest = anchor.reverse ? anchor_end - MAX_FRAGMENT : anchor.start + MIN_FRAGMENT - read.length;
    const i64 highest = anchor.reverse ? anchor_end - MIN_FRAGMENT : anchor.start + MAX_FRAGMENT - read.length;
    Candidate best = candidate_at(0, anchor.sequence, !anchor.reverse);
    int tries = 0;
    for (int number = 0; number < work.rules.rescue_words; ++number) {
        const int offset = (read.length - RESCUE_WORD) * number / int(work.rules.rescue_words - 1);
        const Planes word = planes_at(read.planes, offset);
        const i64 end = lesser(highest + offset, sequence.end - RESCUE_WORD) + 1;
        for (i64 at = greater(lowest + offset, sequence.start); at < end; at += 64) {
            u64 found = occurrences(work.reference.text, at, word, RESCUE_WORD) & low_bits(int(end - at));
            for (; found && tries < RESCUE_TRIES; found &= found - 1) {
                Candidate candidate = candidate_at(at + lowest_one(found) - offset, anchor.sequence, !anchor.reverse);
                if (candidate.start == best.start) continue;
                verify(work, read, candidate);
                if (candidate.score > best.score) best = candidate;
                ++tries;
            }
        }
    }
    return best;
}

// Fills a place that `plan_rescues` kept among a read's candidates. Its `partner` is the anchor until then.
KERNEL_FN void rescue(const Work& work, i64 read, Candidate& kept) {
    const Candidates anchors = candidates_of(work, read ^ 1);
    Candidate& anchor = anchors.items[kept.partner];
    kept = search_beside(work, anchor, anchors.length, strand_of(work.batch, batch_read(work, read), !anchor.reverse));
    if (kept.score >= RESCUE_SCORE) anchor.faces = kept.faces = true;
}

// Calls `planned(read, kept)` for each search. The places that it keeps lie past the read's `candidate_count`.
template <class Planned>
KERNEL_FN void plan_rescues(const Work& work, i64 slot, Planned planned) {
    if (work.batch.mates == 1) return;
    const Candidates mates[2] = {candidates_of(work, 2 * slot), candidates_of(work, 2 * slot + 1)};
    const BestPair best = join_mates(work, mates);
    for (int mate = 0; mate < 2; ++mate)
        for (Candidate& candidate : mates[mate]) candidate.wanted = candidate.partner < 0;
    for (int mate = 0; mate < 2; ++mate)
        for (const Candidate& candidate : mates[mate])
            if (candidate.partner >= 0) mates[1 - mate].items[candidate.partner].wanted = false;

    for (int mate = 0; mate < 2; ++mate) {
        const Candidates &anchors = mates[mate], &missing = mates[1 - mate];
        Search& search = work.round.searches[2 * slot + 1 - mate];
        // No gap can improve on a mate that loses less than a gap costs, its adapter aside.
        search.settled = best.forward_mate >= 0 && best.joint.loss(best.forward_mate ^ mate ^ 1) < GAP_OPEN + GAP_EXTEND;
        if (missing.length < MIN_FRAGMENT) continue;
        // Unless seeds were given up, a place that none of them hit has an edit in each seed length of the mate.
        const int sure_edits = search.skipped_seeds ? 0 : lesser(2, missing.length / int(work.reference.seed_length));
        int needed = best.joint.score() - (MATCH * missing.length - sure_edits * (MATCH + int(work.rules.worst_mismatch)));
        for (const Candidate& anchor : anchors) needed = greater(needed, anchor.score - int(work.rules.margin));
        needed = greater(needed, needed_to_anchor(work, anchors.length));
        u32 anchor_count = 0, text_count = 0;
        u16 text = 0;
        for (Candidate& anchor : anchors) {
            anchor.wanted &= anchor.score >= needed;
            if (!anchor.wanted) continue;
            ++anchor_count;
            text_count += !anchor.text || anchor.text != text;
            text = anchor.text;
        }
        if (text_count > MAX_RESCUES || anchor_count > MAX_HITS) continue;
        for (const Candidate& anchor : anchors) {
            if (!anchor.wanted) continue;
            Candidate& kept = missing.items[missing.count + search.rescues++];
            kept.partner = i32(&anchor - anchors.items);
            planned(2 * slot + 1 - mate, kept);
        }
    }
}

KERNEL_FN void finish_rescues(const Work& work, i64 read) {
    if (work.batch.mates == 1) return;
    Search& search = work.round.searches[read];
    const Candidates seeded = candidates_of(work, read);
    for (const Candidate* found = seeded.end(); found < seeded.end() + search.rescues; ++found) {
        bool known = found->score < RESCUE_SCORE;
        for (u32 at = search.candidate_count; !known && at-- > 0;)
            known = seeded.items[at].start == found->start && seeded.items[at].reverse == found->reverse;
        if (!known) seeded.items[search.candidate_count++] = *found;
    }
    const Candidates all = candidates_of(work, read);
    if (all.count > seeded.count) sort_list(all.items, all.count);
    for (Candidate& candidate : all) candidate.wanted = !search.settled;
}

// The three phases in turn.
KERNEL_FN void rescue_mates(const Work& work, i64 slot) {
    plan_rescues(work, slot, [&](i64 read, Candidate& kept) { rescue(work, read, kept); });
    for (int mate = 0; mate < work.batch.mates; ++mate) finish_rescues(work, slot * work.batch.mates + mate);
}

}  // namespace grayling
