// Finds the candidates for which a gap could beat a clip, and aligns those again.
#pragma once

#include "banded.h"
#include "kernels/sort.h"
#include "likeness.h"
#include "pair.h"

namespace grayling {

constexpr int BAND_SLACK = 2;
// These bound the time that a repeat can take. They count distinct stretches of text, which isoforms mostly share.
constexpr int MAX_PROBED = 32, MAX_BANDED = 6;

// The shift of diagonal under which the read goes on matching past `edge`, rightward or leftward; 0 if none pays.
KERNEL_FN int promising_shift(const Planes* text, const Strand& read, i64 start, int edge, bool rightward) {
    constexpr int PROBE = 24, PROBE_LOSS = 8;
    const int tail = rightward ? read.length - edge : edge;
    if (tail < 3) return 0;
    // Both run away from the edge.
    const int reach = lesser(tail, 64);
    const Planes own = rightward ? planes_at(read.planes, edge) : flipped(planes_at(read.planes, edge - reach), reach);
    const Planes other = rightward ? planes_at(text, start + edge) : flipped(planes_at(text, start + edge - 64), 64);
    int best_gain = 0, best_size = 0;
    auto probe = [&](Planes ahead, Planes behind, int size, int count, int sign) {
        const u64 wrong = differences({ahead.low >> size, ahead.high >> size}, behind) & ((1ull << count) - 1);
        const int gain = MATCH * count - PROBE_LOSS * count_ones(wrong) + CLIP_OPEN - GAP_OPEN - GAP_EXTEND * size;
        if (gain > best_gain) best_gain = gain, best_size = sign * size;
    };
    for (int size = 1; size <= LONGEST_GAP; ++size) {
        probe(other, own, size, lesser(tail, PROBE), 1);
        probe(own, other, size, clamped(tail - size, 0, PROBE), -1);
    }
    return rightward ? best_size : -best_size;
}

// Equal for candidates whose alignments must come out equal.
KERNEL_FN u64 surroundings(const Reference& reference, const Candidate& candidate, int length) {
    const Extent sequence = reference.sequences[candidate.sequence];
    const i64 start = greater<i64>(candidate.start - LONGEST_GAP - BAND_SLACK, sequence.start);
    const i64 end = lesser<i64>(candidate.start + length + LONGEST_GAP + BAND_SLACK, sequence.end);
    u64 hash = mix(u64((start - candidate.start) * 4096 + (end - start)) * 2 + candidate.reverse);
    for (i64 at = start; at < end; at += 64) {
        const Planes bases = planes_at(reference.text, at);
        const u64 inside = first_bits(int(lesser<i64>(end - at, 64)));
        hash = digested(hash, {bases.low & inside, bases.high & inside});
    }
    return hash;
}

// The seeds on either side of a gap give two candidates for one alignment. Only the better one stays.
KERNEL_FN void drop_twins(const Candidates& candidates) {
    for (int at = 0; at < candidates.count; ++at) {
        Candidate& one = candidates.items[at];
        for (int next = at + 1; next < candidates.count && candidates.items[next].start - one.start <= MAX_BAND; ++next) {
            Candidate& other = candidates.items[next];
            if (one.reverse == other.reverse && one.sequence == other.sequence &&
                (one.start == other.start || one.start + one.shift == other.start + other.shift))
                (other.score > one.score ? one : other).score = NO_SCORE;
        }
    }
}

// Gives the candidate a band. False if no gap looked worth trying.
KERNEL_FN bool choose_band(const Work& work, i64 read, Candidate& candidate) {
    const Strand strand = strand_of(work.batch, batch_read(work, read), candidate.reverse);
    const int left = promising_shift(work.reference.text, strand, candidate.start, candidate.core_begin, false);
    const int right = promising_shift(work.reference.text, strand, candidate.start, candidate.core_end, true);
    if (!left && !right) return false;
    // Without a partner it can count only alone. Where there are exons, it may still become part of a spliced read.
    if (!candidate.faces && candidate.sequence < work.reference.transcript_count && !work.reference.end_count &&
        MATCH * strand.length - least_loss(work.reference.text, candidate.start, left, right, strand) < needed_alone(work, read))
        return false;
    const int lowest = lesser(0, lesser(left, right)) - BAND_SLACK, highest = greater(0, greater(left, right)) + BAND_SLACK;
    candidate.band_start = i8(lowest);
    candidate.band_width = u8(highest - lowest + 1);
    return true;
}

// Replaces the candidate with its gapped alignment if that is better.
KERNEL_FN void align_band(const Work& work, i64 read, Candidate& candidate, u8* traceback) {
    const Candidate gapped = align_banded(work.reference.text, work.reference.sequences[candidate.sequence],
                                          strand_of(work.batch, batch_read(work, read), candidate.reverse), candidate,
                                          candidate.band_start, candidate.band_width, CLIP_OPEN, traceback);
    if (gapped.score > candidate.score && gapped.gap_count <= MAX_GAPS) candidate = gapped;
}

KERNEL_FN int best_score(const Candidates& candidates) {
    int best = 0;
    for (const Candidate& candidate : candidates) best = greater<int>(best, candidate.score);
    return best;
}

KERNEL_FN int gapped_ceiling(const Candidates& candidates) { return MATCH * candidates.length - GAP_OPEN - GAP_EXTEND; }

KERNEL_FN bool may_have_gaps(const Work& work, const Candidates& candidates) {
    return !work.rules.whole_reads && candidates.count && candidates.items[0].wanted && best_score(candidates) <= gapped_ceiling(candidates);
}

// Calls `planned` with each candidate that gets a band. Until `finish_gaps`, a twin's `start` counts from its original's.
template <class Planned>
KERNEL_FN void plan_gaps(const Work& work, i64 read, Planned planned) {
    const Candidates candidates = candidates_of(work, read);
    if (!may_have_gaps(work, candidates)) return;
    const int best = best_score(candidates), ceiling = gapped_ceiling(candidates);
    struct Solved {
        u64 surroundings;
        i64 start;
        const Candidate* candidate;
    } solved[MAX_BANDED];
    int solved_count = 0, probed = 0;
    u64 hopeless = 0;
    // The candidates nearest the best go first, in case the limits are reached.
    for (int pass = 0; pass < 2; ++pass) {
        const int least = pass ? best / 2 - CLIP_OPEN - MISMATCH_LOSS : best - MISMATCH_LOSS;
        for (Candidate& candidate : candidates) {
            if (!candidate.wanted || candidate.score >= ceiling || candidate.score < least) continue;
            candidate.wanted = false;
            const u64 hash = surroundings(work.reference, candidate, candidates.length);
            int twin = 0;
            while (twin < solved_count && solved[twin].surroundings != hash) ++twin;
            if (twin < solved_count) {
                candidate.twin = i16(&candidate - solved[twin].candidate);
                candidate.start -= solved[twin].start;
            } else if (hash != hopeless && solved_count < MAX_BANDED && probed++ < MAX_PROBED) {
                if (!choose_band(work, read, candidate)) {
                    hopeless = hash;
                    continue;
                }
                solved[solved_count++] = {hash, candidate.start, &candidate};
                planned(candidate);
            }
        }
    }
    work.round.searches[read].banded = solved_count;
}

KERNEL_FN void finish_gaps(const Work& work, i64 read) {
    if (!work.round.searches[read].banded) return;
    const Candidates candidates = candidates_of(work, read);
    for (Candidate& candidate : candidates) {
        if (!candidate.twin) continue;
        Candidate copy = (&candidate)[-candidate.twin];
        copy.start += candidate.start;
        copy.sequence = candidate.sequence;
        candidate = copy;
    }
    sort_list(candidates.items, candidates.count);
    drop_twins(candidates);
}

// The three phases in turn, for a driver whose bands take turns.
KERNEL_FN void open_gaps(const Work& work, i64 read) {
    plan_gaps(work, read, [&](Candidate& candidate) { align_band(work, read, candidate, work.round.traceback); });
    finish_gaps(work, read);
}

}  // namespace grayling
