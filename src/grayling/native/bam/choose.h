// Which of a fragment's placements or loci are written, and in what order.
#pragma once

#include <array>
#include <tuple>

#include "native/align/loci.h"
#include "records.h"

namespace grayling {

class TranscriptChoice {
  public:
    std::vector<Alignment> chosen;

    // By falling score.
    void choose(const Reference& reference, const Placement* placements, const MateAlignment* alignments, int count,
                int mates) {
        chosen.clear();
        blocks_.resize(size_t(count) * mates);
        for (int at = 0; at < count; ++at) {
            const u32 target = placements[at].target;
            if (target >= reference.transcript_count || placements[at].flags & OVERHANG) continue;
            Alignment& alignment = chosen.emplace_back(Alignment{i32(target), reference.sequences[target].start, {}});
            for (int mate = 0; mate < mates; ++mate) {
                const MateAlignment& own = alignments[at * mates + mate];
                Block* blocks = blocks_[at * mates + mate].data();
                const int size = blocks_between_gaps(alignment.origin + own.start - own.begin, own.begin, own.end,
                                                     own.gaps, own.gap_count, blocks);
                alignment.mates[mate] = {blocks, size, own.reverse != 0, own.score};
            }
        }
        std::sort(chosen.begin(), chosen.end(), [](const Alignment& one, const Alignment& other) {
            const int lead = one.mates[0].score + one.mates[1].score - other.mates[0].score - other.mates[1].score;
            return lead ? lead > 0 : one.mates[0].blocks < other.mates[0].blocks;
        });
    }

  private:
    std::vector<std::array<Block, MAX_GAPS + 1>> blocks_;
};

// The fragments that start at each base of the genome, in bits. bam/levels.py makes it.
struct Levels {
    static constexpr int STRAND_SHIFT = 40;

    const i64* edges;  // ascending, from 0: the strand of the first mate from STRAND_SHIFT up, and a position
    const float* bits;
    i64 count;

    float at(bool reverse, i64 position) const {
        return bits[std::upper_bound(edges, edges + count, i64(reverse) << STRAND_SHIFT | position) - edges - 1];
    }
};

class GenomeChoice {
  public:
    std::vector<Alignment> chosen;

    // The likeliest first. Of those that differ only in their ends or introns, the likeliest stands for all.
    void choose(const Reference& reference, const Loci& loci, LocusRun run, const Levels& levels, u64 lot) {
        constexpr size_t MOST_WRITTEN = 20;
        chosen.clear();
        ranked_.clear();
        for (const Locus* locus = loci.loci + run.first; locus < loci.loci + run.first + run.count; ++locus) {
            Alignment alignment = {
                i32(locus->chromosome - reference.transcript_count), reference.sequences[locus->chromosome].start, {}};
            for (int mate = 0; mate < 2; ++mate)
                alignment.mates[mate] = {loci.blocks_of(*locus, mate), locus->counts[mate], locus->reverse[mate] != 0,
                                         locus->score / MATCH};
            const float rank = run.count > 1 ? locus->score + level_of(alignment, levels) : 0;
            ranked_.push_back({rank, mix(lot + loci.blocks[locus->first_block].start()), alignment});
        }
        if (run.count > 1)
            std::sort(ranked_.begin(), ranked_.end(), [](const Ranked& one, const Ranked& other) {
                return std::tuple(one.rank, one.lot, other.alignment.mates[0].blocks) >
                       std::tuple(other.rank, other.lot, one.alignment.mates[0].blocks);
            });
        for (const Ranked& each : ranked_) {
            auto repeats = [&](const Alignment& known) { return at_one_locus(known, each.alignment); };
            if (chosen.size() < MOST_WRITTEN && std::none_of(chosen.begin(), chosen.end(), repeats))
                chosen.push_back(each.alignment);
        }
    }

  private:
    struct Ranked {
        float rank;
        u64 lot;
        Alignment alignment;
    };

    // A molecule has to cover both ends of every block.
    static float level_of(const Alignment& alignment, const Levels& levels) {
        const bool reverse = alignment.mates[0].count ? alignment.mates[0].reverse : !alignment.mates[1].reverse;
        float level = 1e9;
        for (const AlignedMate& mate : alignment.mates)
            for (const Block* block = mate.blocks; block < mate.blocks + mate.count; ++block)
                if (block->begin < block->end)
                    level =
                        std::min({level, levels.at(reverse, block->start()), levels.at(reverse, block->stop() - 1)});
        return level;
    }

    static bool at_one_locus(const Alignment& one, const Alignment& other) {
        bool compared = false;
        for (int mate = 0; mate < 2; ++mate) {
            const AlignedMate &a = one.mates[mate], &b = other.mates[mate];
            if (!a.count || !b.count) continue;
            if (a.reverse != b.reverse || !share_a_base(a.blocks, a.count, b.blocks, b.count)) return false;
            compared = true;
        }
        return compared;
    }

    std::vector<Ranked> ranked_;
};

}  // namespace grayling
