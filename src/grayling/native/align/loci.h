// Each fragment's alignments to the genome, for the genome BAM.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/place/select.h"
#include "kernels/splice/search.h"

namespace grayling {

constexpr int LOCUS_RANGE = 6;  // bits below the best within which a locus is a rival; a sure mismatch costs 11
constexpr int MAX_LOCI = 64;
constexpr i64 LOCUS_REACH = 1 << 16;  // see Rules::splice_reach

// Its blocks count along the untrimmed read, and those of the second mate follow those of the first.
struct Locus {
    u32 first_block, chromosome;
    i16 score;
    u8 counts[2];  // 0 for a mate that did not align
    u8 reverse[2];
    u8 ragged[2];  // bit 0 for the left end and bit 1 for the right: an intron could improve it
};

struct LocusRun {
    u32 first, count;
};

struct Loci {
    const LocusRun* runs;  // by fragment
    const Locus* loci;
    const Block* blocks;

    const Block* blocks_of(const Locus& locus, int mate) const {
        return blocks + locus.first_block + mate * locus.counts[0];
    }
};

// How much of what was cut from a read as a tail lies in the genome too, beyond this block.
inline u16 encoded_tail(const Work& work, i64 number, bool reverse, Extent chromosome, const Block& block, int step) {
    constexpr int CHANCE = 5 * MATCH;
    const int mate = mate_of(work.batch, number);
    const Record& record = work.batch.records[mate][fragment_of(work.batch, number)];
    const int length = int(record.length), from = step > 0 ? block.end : block.begin - 1;
    int score = 0, best = CHANCE, kept = 0;
    for (int at = from; at >= 0 && at < length; at += step) {
        if (block.diagonal + at < chromosome.start || block.diagonal + at >= chromosome.end) break;
        const u8 letter = work.batch.texts[mate][record.sequence + (reverse ? length - 1 - at : at)];
        const bool same = ((letter >> 1 & 3) ^ 2 * reverse) == base_at(work.reference.text, block.diagonal + at);
        score += same ? MATCH : -WORST_MISMATCH;
        if (score > best) best = score, kept = magnitude(at - from) + 1;
    }
    return u16(kept);
}

// Past a short fragment's end, the first bases of an adapter may match by chance.
inline void clip_adapters(Path& forward, int forward_length, Path& reverse, int reverse_length) {
    constexpr i64 CHANCE = 6;
    Block &right = forward.blocks[forward.count - 1], &left = reverse.blocks[0];
    const i64 after = right.stop() - (reverse.last().diagonal + reverse_length),
              before = forward.first().diagonal - left.start();
    if (right.end < forward_length && after > 0 && after < std::min<i64>(CHANCE, right.end - right.begin))
        right.end -= after;
    if (left.begin && before > 0 && before < std::min<i64>(CHANCE, left.end - left.begin)) left.begin += before;
}

enum KeptLoci : u8 { NO_LOCI, EASY_LOCI, ALL_LOCI };

class LocusFinder {
  public:
    std::vector<Locus> loci;
    std::vector<Block> blocks;

    // After selection. Unless this is its last try, a fragment gets no loci where the candidates do not suffice.
    void find(const Work& work, i64 slot, bool last_try, LocusRun& run) {
        if (work.batch.fragments[work.round.members[slot]].outcome >= RETRY) return;
        const i64 first_read = slot * work.batch.mates;
        const Candidates mates[2] = {candidates_of(work, first_read),
                                     candidates_of(work, first_read + work.batch.mates - 1)};
        // Every partner counts, not only the nearest, or a mate in a tandem repeat would seem to have one place.
        auto for_each_explanation = [&](auto visit) {
            for (int mate = 0; mate < work.batch.mates; ++mate) {
                const Candidates &own = mates[mate], &others = mates[1 - mate];
                if (work.batch.mates == 2)
                    for_each_facing(own, others, [&](Candidate& forward, Candidate& reverse) {
                        if (forward.partner < 0) return;
                        const Joint joint = joint_of(forward, own.length, reverse, others.length);
                        if (is_good(work, joint)) visit(Explanation{{&forward, &reverse}, mate, joint});
                    });
                else
                    for (Candidate& candidate : own)
                        if (is_good_alone(work, work.batch.reads[batch_read(work, slot)], candidate))
                            visit(explanation_of(mates, mate, candidate));
            }
        };
        int best = NO_SCORE;
        for_each_explanation([&](const Explanation& each) { best = std::max(best, each.joint.score()); });
        if (!last_try && (best == NO_SCORE || work.round.searches[first_read].novel)) return;
        found_.clear();
        bool settled = false;
        for_each_explanation([&](const Explanation& each) {
            if (each.joint.score() < best - LOCUS_RANGE) return;
            Path paths[2];
            const Path* given[2] = {};
            for (int side = 0; side < 2; ++side)
                if (const Candidate* part = each.parts[side]) {
                    const int mate = each.forward_mate ^ side, length = mates[mate].length;
                    if (!project(work.reference, *part, length, paths[mate])) return;
                    given[mate] = paths + mate;
                }
            settled |= each.joint.loss(0) + each.joint.loss(1) <= LEAST_NEW_COST;
            offer(given, each.joint.score());
        });
        if (!settled && !work.round.thorough && has_other_places(work, first_read)) return;
        if (!settled) {
            Splicing splicing;
            Work further = work;
            further.rules.splice_reach = LOCUS_REACH;
            splice(further, slot, mates, perfect_score(work, mates) - best + LOCUS_RANGE, splicing);
            for_each_locus(work, mates, splicing, [&](const Path* first, const Path* second, int score) {
                const Path* given[2] = {first, second};
                offer(given, score);
            });
        }
        run.first = u32(loci.size());
        keep_best(work, first_read);
        run.count = u32(loci.size()) - run.first;
    }

  private:
    struct Found {
        Found() {}  // NOLINT(modernize-use-equals-default): unused blocks need no zeros
        Path paths[2];
        int score;
    };

    // Whether a seed hit the genome away from the loci found. They may then be a pseudogene's.
    bool has_other_places(const Work& work, i64 first_read) const {
        const i64 transcripts_end = work.reference.sequences[work.reference.transcript_count - 1].end;
        for (int mate = 0; mate < work.batch.mates; ++mate) {
            const u64* hits = work.round.hits + work.round.candidate_offsets[first_read + mate];
            for (u32 at = 0; at < work.round.searches[first_read + mate].hit_count; ++at) {
                const i64 start = start_of_hit(hits[at]);
                auto has_it = [&](const Found& each) {
                    const Path& path = each.paths[mate];
                    return std::any_of(path.blocks, path.blocks + path.count,
                                       [&](const Block& block) { return block.diagonal == start; });
                };
                if (start >= transcripts_end && std::none_of(found_.begin(), found_.end(), has_it)) return true;
            }
        }
        return false;
    }

    static bool same(const Path& one, const Path* other) {
        if (!other || !one.count) return !other && !one.count;
        return std::equal(one.blocks, one.blocks + one.count, other->blocks, other->blocks + other->count,
                          [](const Block& a, const Block& b) {
                              return a.diagonal == b.diagonal && a.begin == b.begin && a.end == b.end;
                          });
    }

    void offer(const Path* const* paths, int score) {
        for (Found& known : found_)
            if (same(known.paths[0], paths[0]) && same(known.paths[1], paths[1])) {
                known.score = std::max(known.score, score);
                return;
            }
        Found* added = found_.size() < MAX_LOCI ? &found_.emplace_back() : nullptr;
        if (!added) {
            added =
                &*std::min_element(found_.begin(), found_.end(), [](auto& a, auto& b) { return a.score < b.score; });
            if (added->score >= score) return;
        }
        added->score = score;
        for (int mate = 0; mate < 2; ++mate)
            if (paths[mate]) added->paths[mate] = *paths[mate];
            else added->paths[mate].count = 0, added->paths[mate].reverse = false;
    }

    void keep_best(const Work& work, i64 first_read) {
        int best = NO_SCORE;
        for (const Found& each : found_) best = std::max(best, each.score);
        for (Found& each : found_) {
            if (each.score < best - LOCUS_RANGE) continue;
            if (const int forward = each.paths[0].reverse; each.paths[0].count && each.paths[1].count)
                clip_adapters(each.paths[forward], candidates_of(work, first_read + forward).length,
                              each.paths[1 - forward], candidates_of(work, first_read + 1 - forward).length);
            Locus locus = {u32(blocks.size()), 0, i16(each.score), {}, {}, {}};
            for (int mate = 0; mate < 2; ++mate) {
                const Path& path = each.paths[mate];
                if (!path.count) continue;
                const i64 number = batch_read(work, first_read + mate);
                const Read& read = work.batch.reads[number];
                const Strand strand = strand_of(work.batch, number, path.reverse);
                locus.chromosome = path.chromosome;
                locus.counts[mate] = u8(path.count);
                locus.reverse[mate] = path.reverse ^ read.turned;
                for (int side = 0; side < 2 && path.score < MATCH * read.length; ++side)
                    locus.ragged[mate] |= has_ragged_end(work.reference.text, strand, path, 2 * side - 1) << side;
                const int trimmed = path.reverse ? read.trimmed_back : read.trimmed_front;
                for (const Block* block = path.blocks; block < path.blocks + path.count; ++block)
                    blocks.push_back({block->diagonal - trimmed, u16(block->begin + trimmed), u16(block->end + trimmed),
                                      block->link, block->cost});
                const Extent chromosome = work.reference.sequences[path.chromosome];
                if (Block& first = blocks[blocks.size() - path.count]; trimmed && !path.first().begin)
                    first.begin -= encoded_tail(work, number, locus.reverse[mate], chromosome, first, -1);
                if (read.trimmed_front + read.trimmed_back > trimmed && path.last().end == read.length)
                    blocks.back().end += encoded_tail(work, number, locus.reverse[mate], chromosome, blocks.back(), 1);
            }
            loci.push_back(locus);
        }
    }

    std::vector<Found> found_;
};

}  // namespace grayling
