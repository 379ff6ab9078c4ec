// Which of a fragment's placements or loci are written, and in what order.
#pragma once

#include <algorithm>
#include <array>
#include <tuple>

#include "alignment.h"
#include "kernels/splice/search.h"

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
            Alignment& alignment = chosen.emplace_back();
            const i64 origin = reference.sequences[target].start;
            for (int mate = 0; mate < mates; ++mate) {
                const MateAlignment& own = alignments[at * mates + mate];
                Block* blocks = blocks_[at * mates + mate].data();
                const int size = blocks_between_gaps(origin + own.start - own.begin, own.begin, own.end, own.gaps,
                                                     own.gap_count, blocks);
                alignment.parts[mate] = {blocks, size, own.reverse != 0, false, own.score, i32(target), origin};
            }
        }
        std::sort(chosen.begin(), chosen.end(), [](const Alignment& one, const Alignment& other) {
            const int lead = one.parts[0].score + one.parts[1].score - other.parts[0].score - other.parts[1].score;
            return lead ? lead > 0 : one.parts[0].blocks < other.parts[0].blocks;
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
    const i32* numbers;  // each sequence's in the header, or -1

    explicit GenomeChoice(const i32* header_numbers) : numbers(header_numbers) {}

    // The likeliest first. Of those that differ only in their ends or introns, the likeliest stands for all.
    void choose(const Reference& reference, const Loci& loci, LocusRun run, const Levels& levels, u64 lot) {
        constexpr size_t MOST_WRITTEN = 20;
        chosen.clear();
        ranked_.clear();
        for (const Locus* locus = loci.loci + run.first; locus < loci.loci + run.first + run.count; ++locus) {
            Alignment alignment = {{}, Chimerism(locus->chimerism), locus->linear_score / MATCH};
            bool listed = true;
            for (int part = 0; part < PARTS; ++part) {
                if (!locus->counts[part]) continue;
                const Block* blocks = loci.blocks_of(*locus, part);
                const u32 sequence = sequence_at(reference, blocks->start());
                alignment.parts[part] = {blocks,
                                         locus->counts[part],
                                         bool(locus->reverse >> part & 1),
                                         bool(locus->turned >> part & 1),
                                         locus->score / MATCH,
                                         numbers[sequence],
                                         reference.sequences[sequence].start};
                listed &= numbers[sequence] >= 0;
            }
            if (!listed) continue;
            const float rank =
                run.count > 1 ? float(locus->score + bonus_of(alignment)) + level_of(alignment, levels) : 0;
            ranked_.push_back({rank, mix(lot + loci.blocks[locus->first_block].start()), alignment});
        }
        if (run.count > 1)
            std::sort(ranked_.begin(), ranked_.end(), [](const Ranked& one, const Ranked& other) {
                return std::tuple(one.rank, one.lot, other.alignment.parts[0].blocks) >
                       std::tuple(other.rank, other.lot, one.alignment.parts[0].blocks);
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

    // An intronless copy of what the sample splices is a retrocopy, and most of those are silent.
    static int bonus_of(const Alignment& alignment) {
        int bonus = 0;
        for (const AlignedPart& part : alignment.parts)
            for (int at = 1; at < part.count; ++at)
                if (part.blocks[at].cost == FOUND_COST && overhang_at(part.blocks, part.count, at) >= SOLID_OVERHANG)
                    bonus += FOUND_COST + 1;
        return bonus;
    }

    // A molecule has to cover both ends of every block.
    static float level_of(const Alignment& alignment, const Levels& levels) {
        const bool reverse = alignment.parts[0].count ? alignment.parts[0].reverse : !alignment.parts[1].reverse;
        float level = 1e9;
        for (const AlignedPart& mate : alignment.parts)
            for (const Block* block = mate.blocks; block < mate.blocks + mate.count; ++block)
                if (block->begin < block->end)
                    level =
                        std::min({level, levels.at(reverse, block->start()), levels.at(reverse, block->stop() - 1)});
        return level;
    }

    static bool at_one_locus(const Alignment& one, const Alignment& other) {
        bool compared = false;
        for (int mate = 0; mate < PARTS; ++mate) {
            const AlignedPart &a = one.parts[mate], &b = other.parts[mate];
            if (!a.count || !b.count) continue;
            if (a.reverse != b.reverse || !share_a_base(a.blocks, a.count, b.blocks, b.count)) return false;
            compared = true;
        }
        return compared;
    }

    std::vector<Ranked> ranked_;
};

}  // namespace grayling
