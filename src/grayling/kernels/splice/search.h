// Spliced alignment of a fragment that fits no sequence well. Its best candidates are extended, and then paired.
#pragma once

#include "extend.h"
#include "kernels/place/pair.h"

namespace grayling {

constexpr int MAX_ANCHORS = 10, MAX_EXTENDED = 6;

// From here on, the bases past a join leave no doubt of it, and clipping them holds a fragment for the second pass.
constexpr int SOLID_OVERHANG = 12;

// A read's most promising candidates, from the best down, and each place on the genome once.
struct Anchors {
    Path paths[MAX_ANCHORS];
    int ranks[MAX_ANCHORS];
    int count = 0;

    KERNEL_FN void offer(const Reference& reference, const Candidate& candidate, int length, int rank) {
        Path path;
        if (count == MAX_ANCHORS && rank <= ranks[count - 1]) return;
        if (!project(reference, candidate, length, path)) return;
        int at = 0;
        while (at < count && !share_a_base(paths[at], path)) ++at;
        if (at == count) {
            at = count < MAX_ANCHORS ? count++ : count - 1;
        } else {
            if (paths[at].score >= path.score) path = paths[at];
            rank = greater(rank, ranks[at]);
        }
        for (; at && ranks[at - 1] < rank; --at) paths[at] = paths[at - 1], ranks[at] = ranks[at - 1];
        paths[at] = path, ranks[at] = rank;
    }
};

struct Paths {
    const Path* items;
    int count;

    KERNEL_FN const Path* begin() const { return items; }
    KERNEL_FN const Path* end() const { return items + count; }
};

struct Splicing {
    Path paths[2][MAX_EXTENDED];  // by mate
    int counts[2];

    KERNEL_FN Paths of(int mate) const { return {paths[mate], counts[mate]}; }
};

// A band knows only short gaps, and its gap may stand for a longer one, a moved splice site or a small exon. So the
// longer side is kept, and extended anew.
KERNEL_FN void mend_gap(const Work& work, const Strand& read, const Leads& leads, Path& path) {
    for (int at = 1; at < path.count; ++at) {
        const Block& block = path.blocks[at];
        const bool near =
            at + 1 < path.count && block.end - block.begin <= OVERRUN && (gap_before(&block) || gap_before(&block + 1));
        if (!near && !gap_before(&block)) continue;
        const bool keeps_left = 2 * block.begin >= path.first().begin + path.last().end;
        int from = keeps_left ? 0 : at + near, to = keeps_left ? at : path.count;
        while (from < to && path.blocks[from].begin == path.blocks[from].end) ++from;
        while (from < to && path.blocks[to - 1].begin == path.blocks[to - 1].end) --to;
        if (from == to) continue;
        Path part = path;
        for (part.count = 0; from < to; ++from) part.blocks[part.count++] = path.blocks[from];
        part.blocks[0].link = part.blocks[0].cost = 0;
        part.score = score_of(work.reference.text, read, part);
        Extension(work, read, keeps_left ? 1 : -1, leads).improve(part);
        if (part.score <= path.score) continue;
        path = part;
        return;
    }
}

// What a path loses in the mismatches that no extension can undo.
KERNEL_FN int inner_loss(const Planes* text, const Strand& read, const Path& path) {
    int loss = 0;
    for (const Block* block = path.blocks; block < path.blocks + path.count; ++block) {
        const int begin = greater<int>(block->begin, path.first().begin + OVERRUN),
                  end = lesser<int>(block->end, path.last().end - OVERRUN);
        if (begin < end) loss += MATCH * (end - begin) - gain_between(text, read, block->diagonal, begin, end);
    }
    return loss;
}

// What a fragment may lose against a perfect score, and still be of use.
struct Budget {
    int loss;
    int for_clipped;  // more for an anchor that leaves a solid overhang unaligned
    bool any_anchor;  // however far below the best, as the shorter piece of a fusion is
};

KERNEL_FN void extend_anchors(const Work& work, i64 read, const Anchors& own, const Anchors& mates, Budget budget,
                              Path* paths, int& count) {
    const Planes* text = work.reference.text;
    int best = 0;
    for (int at = 0; at < own.count; ++at) best = greater(best, own.paths[at].score);
    count = 0;
    for (int at = 0; at < own.count && count < MAX_EXTENDED; ++at) {
        const Strand strand = strand_of(work.batch, batch_read(work, read), own.paths[at].reverse);
        const int hopeless = greater(strand.length, 100) + CLIP_OPEN;  // a true anchor may hold under half of a read
        bool skipped = at && !budget.any_anchor && own.paths[at].score < best - hopeless;
        for (const Path* done = paths; done < paths + count; ++done)
            skipped |= done->last().end - done->first().begin == strand.length && share_a_base(*done, own.paths[at]);
        const int clipped = strand.length - own.paths[at].last().end + own.paths[at].first().begin;
        const int spare =
            budget.loss + (clipped >= SOLID_OVERHANG) * budget.for_clipped - inner_loss(text, strand, own.paths[at]);
        if (skipped || spare < 0) continue;
        const Leads leads = {own.paths, mates.paths, own.count, mates.count, spare};
        Path& path = paths[count++] = own.paths[at];
        path.score = score_of(text, strand, path);
        mend_gap(work, strand, leads, path);
        for (int step = 1; step >= -1; step -= 2)
            if (has_ragged_end(text, strand, path, step)) Extension(work, strand, step, leads).improve(path);
    }
}

// `join_mates` comes first.
KERNEL_FN void splice(const Work& work, i64 slot, const Candidates* mates, Budget budget, Splicing& splicing) {
    Anchors anchors[2];
    for (int mate = 0; mate < work.batch.mates; ++mate)
        for (const Candidate& candidate : mates[mate]) {
            if (candidate.score <= 0) continue;
            int rank = candidate.score;
            if (candidate.partner >= 0) {
                const Candidate& partner = mates[1 - mate].items[candidate.partner];
                rank += partner.score;
                anchors[1 - mate].offer(work.reference, partner, mates[1 - mate].length, rank);
            }
            anchors[mate].offer(work.reference, candidate, mates[mate].length, rank);
        }
    splicing.counts[1] = 0;
    for (int mate = 0; mate < work.batch.mates; ++mate)
        extend_anchors(work, slot * work.batch.mates + mate, anchors[mate], anchors[1 - mate], budget,
                       splicing.paths[mate], splicing.counts[mate]);
}

KERNEL_FN int perfect_score(const Work& work, const Candidates* mates) {
    return MATCH * (mates[0].length + (work.batch.mates == 2 ? mates[1].length : 0));
}

// NO_SCORE unless they face each other. Mates further apart than a fragment is long have an intron between them.
KERNEL_FN int pair_score(const Path& one, const Path& other) {
    const Path &forward = one.reverse ? other : one, &reverse = one.reverse ? one : other;
    const i64 between = reverse.first().start() - forward.last().stop();
    if (one.chromosome != other.chromosome || one.reverse == other.reverse || between > LONGEST_INTRON ||
        forward.first().start() + MIN_FRAGMENT > reverse.last().stop() ||
        !strands_agree(intron_strand(one.blocks, one.count), intron_strand(other.blocks, other.count)))
        return NO_SCORE;
    constexpr int FREE_BITS = 7;
    return one.score + other.score - (between > MAX_FRAGMENT ? highest_one(u64(between)) - FREE_BITS : 0);
}

// The most that a read could score with this path's insertions, which may be copies of its own bases.
KERNEL_FN int attainable(const Path& path, int length) {
    for (int at = 1; at < path.count; ++at) length -= path.blocks[at].begin - path.blocks[at - 1].end;
    return MATCH * length;
}

// Calls `visit(first, second, score)` with each pair of paths that is good enough, or else each path alone that is.
// A mate without a path is null.
template <class Visit>
KERNEL_FN void for_each_locus(const Work& work, const Candidates* mates, const Splicing& splicing, Visit visit) {
    const Rules& rules = work.rules;
    bool paired = false;
    for (const Path* one = splicing.paths[0]; one < splicing.paths[0] + splicing.counts[0]; ++one)
        for (const Path* other = splicing.paths[1]; other < splicing.paths[1] + splicing.counts[1]; ++other) {
            const int score = pair_score(*one, *other);
            const int most = attainable(*one, mates[0].length) + attainable(*other, mates[1].length);
            if (100 * score < rules.pair_percent * most) continue;
            visit(one, other, score);
            paired = true;
        }
    for (int mate = 0; mate < work.batch.mates && !paired; ++mate) {
        const bool contradicted = work.batch.mates == 2 && mates[1 - mate].length >= work.reference.seed_length;
        const i64 percent = contradicted ? rules.lone_mate_percent : rules.single_percent;
        for (const Path* path = splicing.paths[mate]; path < splicing.paths[mate] + splicing.counts[mate]; ++path)
            if (100 * path->score >= percent * attainable(*path, mates[mate].length))
                visit(mate ? nullptr : path, mate ? path : nullptr, path->score);
    }
}

}  // namespace grayling
