// A spliced fragment that no isoform explains is its gene's. It keeps the candidates on transcripts that lie where it
// does, however little of it they hold, and loses those on the genome: it is neither unspliced RNA nor DNA. One with a
// long gap keeps all that lie where it does.
#pragma once

#include "search.h"

namespace grayling {

// The join that a path surely has, of those that no band can make.
KERNEL_FN Joined solid_join_of(const Path* path) {
    Joined joined = NOT_JOINED;
    for (int at = 1; path && at < path->count; ++at) {
        if (overhang_at(path->blocks, path->count, at) < SOLID_OVERHANG) continue;
        if (follows_junction(path->blocks + at)) return ACROSS_JUNCTION;
        if (gap_before(path->blocks + at) > LONGEST_GAP) joined = ACROSS_LONG_GAP;
    }
    return joined;
}

// The fragment's score as it stands, if a join that no isoform has could improve it; otherwise NO_SCORE.
KERNEL_FN int score_to_beat(const Work& work, i64 slot) {
    constexpr int SOLID_LOSS = CLIP_OPEN + MATCH * SOLID_OVERHANG - 1;
    if (work.rules.genome_use != GENOME_AS_SOURCE || work.rules.holding_loss || !work.rules.splice_reach ||
        !work.reference.end_count)
        return NO_SCORE;
    const i64 first_read = slot * work.batch.mates;
    const Candidates mates[2] = {candidates_of(work, first_read),
                                 candidates_of(work, first_read + work.batch.mates - 1)};
    int unspliced = 0;
    bool on_transcript = false;
    for (int mate = 0; mate < work.batch.mates; ++mate)
        for (const Candidate& candidate : mates[mate]) {
            unspliced = greater<int>(unspliced, candidate.score);
            on_transcript |= candidate.score > 0 && candidate.sequence < work.reference.transcript_count;
        }
    if (!on_transcript) return NO_SCORE;
    int loss = MATCH * mates[0].length - unspliced;
    if (work.batch.mates == 2) {
        const BestPair best = join_mates(work, mates);
        loss = best.forward_mate < 0 ? SOLID_LOSS : greater(best.joint.loss(0), best.joint.loss(1));
        unspliced = greater(unspliced, best.joint.score());
    }
    return loss < SOLID_LOSS ? NO_SCORE : unspliced;
}

KERNEL_FN void splice_mates(const Work& work, i64 slot) {
    constexpr int LEAST_GAIN = 4;
    const int unspliced = score_to_beat(work, slot);
    if (unspliced == NO_SCORE) return;
    const Reference& reference = work.reference;
    const i64 first_read = slot * work.batch.mates;
    const Candidates mates[2] = {candidates_of(work, first_read),
                                 candidates_of(work, first_read + work.batch.mates - 1)};
    Splicing splicing;
    splice(work, slot, mates, {perfect_score(work, mates) - unspliced + MISMATCH_LOSS, 0, false}, splicing);
    int best = NO_SCORE;
    Joined joined = NOT_JOINED;
    for_each_locus(work, mates, splicing, [&](const Path* first, const Path* second, int score) {
        if (score > best) best = score, joined = greater(solid_join_of(first), solid_join_of(second));
    });
    if (!joined || best < unspliced + LEAST_GAIN) return;

    for (int mate = 0; mate < work.batch.mates; ++mate)
        for (Candidate& candidate : mates[mate]) {
            Path own;
            bool agrees = false;
            const bool on_genome = candidate.sequence >= reference.transcript_count;
            if (candidate.score > 0 && (!on_genome || joined == ACROSS_LONG_GAP) &&
                project(reference, candidate, mates[mate].length, own)) {
                const u8 strand = own.reverse != bool(candidate.reverse) ? REVERSE_INTRON : FORWARD_INTRON;
                for_each_locus(work, mates, splicing, [&](const Path* first, const Path* second, int score) {
                    const Path* paths[2] = {first, second};
                    bool fits = score >= best - MISMATCH_LOSS && paths[mate] && share_a_base(own, *paths[mate]);
                    for (const Path* path : paths)
                        fits &= !path || on_genome || strands_agree(strand, intron_strand(path->blocks, path->count));
                    agrees |= fits;
                });
            }
            if (!agrees) candidate.score = NO_SCORE;
        }
    work.round.searches[first_read].joined = joined;
}

}  // namespace grayling
