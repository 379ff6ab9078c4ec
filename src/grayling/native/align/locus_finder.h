// Finds each fragment's alignments to the genome, for the genome BAM.
#pragma once

#include <algorithm>
#include <vector>

#include "fusion.h"
#include "kernels/place/select.h"
#include "loci.h"

namespace grayling {

constexpr int LOCUS_RANGE = 6;  // bits below the best within which a locus is a rival; a sure mismatch costs 11
constexpr int MAX_LOCI = 64;
constexpr i64 LOCUS_REACH = 1 << 16;  // see Rules::splice_reach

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

// Until the sample's junctions are known, a locus also stays if it would be a rival once its own are among them.
enum KeptLoci : u8 { NO_LOCI, EASY_LOCI, ALL_LOCI, FINAL_LOCI, WITH_FUSIONS };

class LocusFinder {
  public:
    std::vector<Locus> loci;
    std::vector<Block> blocks;

    // After selection. With EASY_LOCI, a fragment gets none where its candidates do not suffice.
    void find(const Work& work, i64 slot, KeptLoci kept, LocusRun& run) {
        const Fragment& fragment = work.batch.fragments[work.round.members[slot]];
        if (fragment.outcome >= RETRY) return;
        hash_ = fragment.hash;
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
                        if (candidate.score >= needed_alone(work, slot)) visit(explanation_of(mates, mate, candidate));
            }
        };
        int best = NO_SCORE;
        for_each_explanation([&](const Explanation& each) { best = std::max(best, each.joint.score()); });
        if (kept == EASY_LOCI && (best == NO_SCORE || work.round.searches[first_read].joined)) return;
        found_.clear();
        int loss = -NO_SCORE;
        for_each_explanation([&](const Explanation& each) {
            if (each.joint.score() < best - LOCUS_RANGE) return;
            Path paths[2];
            const Path* given[PARTS] = {};
            for (int side = 0; side < 2; ++side)
                if (const Candidate* part = each.parts[side]) {
                    const int mate = each.forward_mate ^ side, length = mates[mate].length;
                    if (!project(work.reference, *part, length, paths[mate])) return;
                    given[mate] = paths + mate;
                }
            loss = std::min(loss, each.joint.loss(0) + each.joint.loss(1));
            offer(given, each.joint.score());
        });
        const bool is_final = kept >= FINAL_LOCI, fits = loss <= LEAST_NEW_COST;
        const int strays = loss >= SURE_LOSS && !is_final ? mates_elsewhere(work, first_read) : 0;
        const bool rivaled = fits ? strays == work.batch.mates : strays > 0;
        if (rivaled && !work.round.thorough) return;
        int linear = best;
        if (!fits || rivaled || is_final) {
            constexpr int DEAREST_REFUND = 30;
            const bool fuses = kept == WITH_FUSIONS && loss >= MATCH * SHORTEST_PIECE;
            Splicing splicing;
            Work further = work;
            further.rules.splice_reach = LOCUS_REACH;
            const int allowed = perfect_score(work, mates) - best + LOCUS_RANGE;
            splice(further, slot, mates, {allowed, strays == work.batch.mates ? DEAREST_REFUND : 0, fuses}, splicing);
            for_each_locus(work, mates, splicing, [&](const Path* first, const Path* second, int score) {
                const Path* given[PARTS] = {first, second};
                offer(given, score);
            });
            if (fuses) prefer_fusions(work, slot, splicing, linear = std::max(best, best_linear(splicing)));
        }
        run.first = u32(loci.size());
        keep_best(work, first_read, is_final, linear);
        run.count = u32(loci.size()) - run.first;
    }

  private:
    static constexpr int SURE_LOSS = 8;  // a mismatch that is no likely miscall

    // How many mates have a seed on the genome away from the loci found. Those may then be a pseudogene's.
    int mates_elsewhere(const Work& work, i64 first_read) const {
        const i64 transcripts_end = work.reference.sequences[work.reference.transcript_count - 1].end;
        int count = 0;
        for (int mate = 0; mate < work.batch.mates; ++mate) {
            const u64* hits = work.round.hits + work.round.candidate_offsets[first_read + mate];
            count += std::any_of(hits, hits + work.round.searches[first_read + mate].hit_count, [&](u64 hit) {
                const i64 start = start_of_hit(hit);
                auto has_it = [&](const Found& each) {
                    const Path& path = each.paths[mate];
                    return std::any_of(path.blocks, path.blocks + path.count,
                                       [&](const Block& block) { return block.diagonal == start; });
                };
                return start >= transcripts_end && std::none_of(found_.begin(), found_.end(), has_it);
            });
        }
        return count;
    }

    static int best_linear(const Splicing& splicing) {
        int best = 0;
        for (int mate = 0; mate < 2; ++mate)
            for (const Path& one : splicing.of(mate)) {
                best = std::max(best, one.score);
                for (const Path& other : splicing.of(1 - mate)) best = std::max(best, pair_score(one, other));
            }
        return best;
    }

    // Fusions replace the loci found if they clearly beat them, and are too few to be the copies of a repeat.
    void prefer_fusions(const Work& work, i64 slot, const Splicing& splicing, int linear) {
        fusions_.clear();
        int best = NO_SCORE;
        for_each_fusion(work, slot, splicing, [&](const Path* const* mates, const Path* piece, int mate, int score) {
            if (score <= linear + LOCUS_RANGE) return;
            const Path* given[PARTS] = {mates[0], mates[1], piece};
            fusions_.emplace_back().set(given, score, piece ? Chimerism(FIRST_SPLIT + mate) : DISCORDANT);
            fusions_.back().lot = fusions_.size();
            best = std::max(best, score);
        });
        std::sort(fusions_.begin(), fusions_.end(),
                  [](auto& a, auto& b) { return std::pair(a.score, b.lot) > std::pair(b.score, a.lot); });
        auto end = fusions_.begin();
        for (const Found& each : fusions_) {
            auto repeats = [&](const Found& known) { return have_one_fusion(known, each); };
            if (each.score >= best - LOCUS_RANGE && std::none_of(fusions_.begin(), end, repeats)) *end++ = each;
        }
        if (end > fusions_.begin() && end - fusions_.begin() < MAX_EXTENDED) found_.assign(fusions_.begin(), end);
    }

    // Where mates overlap, either can be the split one, and a short piece can be left out.
    static bool have_one_fusion(const Found& one, const Found& other) {
        for (int mate = 0; mate < 2; ++mate) {
            auto outermost = [&](const Found& each) { return each.chimerism == FIRST_SPLIT + mate ? PIECE : mate; };
            const Path &a = one.paths[outermost(one)], &b = other.paths[outermost(other)];
            if (a.count && !share_a_base(a, b)) return false;
        }
        return one.chimerism != other.chimerism || one.chimerism == DISCORDANT ||
               share_a_base(one.paths[one.chimerism - FIRST_SPLIT], other.paths[one.chimerism - FIRST_SPLIT]);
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
        // Of too many copies, those stay that win a lot, so that each gets its share of the reads.
        const u64 lot = mix(u64((paths[0] ? paths[0] : paths[1])->first().diagonal) ^ u64(hash_) << 32);
        Found* added = found_.size() < MAX_LOCI ? &found_.emplace_back() : nullptr;
        if (!added) {
            auto rank = [](const Found& each) { return std::pair(each.score, each.lot); };
            added =
                &*std::min_element(found_.begin(), found_.end(), [&](auto& a, auto& b) { return rank(a) < rank(b); });
            if (rank(*added) >= std::pair(score, lot)) return;
        }
        added->set(paths, score, LINEAR);
        added->lot = lot;
    }

    // A transcript without exons is no further place for a read that the genome holds as well.
    void keep_best(const Work& work, i64 first_read, bool is_final, int linear) {
        auto on_genome = [&](const Found& each) {
            return each.paths[!each.paths[0].count].chromosome >= work.reference.transcript_count;
        };
        int best = NO_SCORE, best_on_genome = NO_SCORE;
        for (const Found& each : found_) {
            best = std::max(best, each.score);
            if (on_genome(each)) best_on_genome = std::max(best_on_genome, each.score);
        }
        for (Found& each : found_) {
            int hoped = each.score;
            for (const Path& path : each.paths) hoped += is_final ? 0 : refund_of(path.blocks, path.count);
            if (hoped >= best - LOCUS_RANGE && (on_genome(each) || best_on_genome < best - LOCUS_RANGE))
                store(work, first_read, each, linear);
        }
    }

    void store(const Work& work, i64 first_read, Found& found, int linear) {
        Path* paths = found.paths;
        if (const int forward = paths[0].reverse; paths[0].count && paths[1].count && found.chimerism == LINEAR)
            clip_adapters(paths[forward], candidates_of(work, first_read + forward).length, paths[1 - forward],
                          candidates_of(work, first_read + 1 - forward).length);
        Locus locus = {u32(blocks.size()), i16(found.score), i16(linear), {}, 0, 0, 0, 0, found.chimerism};
        for (int part = 0; part < PARTS; ++part) {
            Path& path = paths[part];
            locus.partial |= !path.count && part < work.batch.mates;
            if (!path.count) continue;
            const i64 number = batch_read(work, first_read + (part == PIECE ? found.chimerism - FIRST_SPLIT : part));
            const Read& read = work.batch.reads[number];
            const Strand strand = strand_of(work.batch, number, path.reverse);
            slide_gaps_left(work.reference.text, strand, path);
            locus.counts[part] = u8(path.count);
            locus.reverse |= strand.reverse << part, locus.turned |= read.turned << part;
            locus.partial |= read.length - path.last().end + path.first().begin >= SHORTEST_PIECE;
            for (int side = 0; side < 2 && part != PIECE && path.score < MATCH * read.length; ++side)
                locus.ragged |= has_ragged_end(work.reference.text, strand, path, 2 * side - 1) << (2 * part + side);
            const int trimmed = path.reverse ? read.trimmed_back : read.trimmed_front;
            for (const Block* block = path.blocks; block < path.blocks + path.count; ++block)
                blocks.push_back({block->diagonal - trimmed, u16(block->begin + trimmed), u16(block->end + trimmed),
                                  block->link, block->cost});
            const Extent chromosome = work.reference.sequences[path.chromosome];
            if (Block& first = blocks[blocks.size() - path.count]; trimmed && !path.first().begin)
                first.begin -= encoded_tail(work, number, strand.reverse, chromosome, first, -1);
            if (read.trimmed_front + read.trimmed_back > trimmed && path.last().end == read.length)
                blocks.back().end += encoded_tail(work, number, strand.reverse, chromosome, blocks.back(), 1);
        }
        loci.push_back(locus);
    }

    std::vector<Found> found_, fusions_;
    u32 hash_ = 0;
};

}  // namespace grayling
