// A read's alignment to the genome, introns included.
#pragma once

#include "kernels/place/verify.h"

namespace grayling {

enum Link : u8 { GAP_LINK, FORWARD_INTRON, REVERSE_INTRON };

// A skip without an intron's strand is a deletion up to here, and a junction beyond.
constexpr i64 LONGEST_DELETION = 1000;
constexpr int NO_MOTIF_COST = 16;

// As in a band for short gaps. A long one costs as much as an intron without a motif.
KERNEL_FN int gap_cost(i64 size) {
    return GAP_OPEN + int(lesser<i64>(GAP_EXTEND * size, NO_MOTIF_COST + highest_one(u64(size))));
}

// Read bases [begin, end) without a gap. It is empty where a deletion meets an intron.
struct Block {
    i64 diagonal;  // where base 0 of the read would lie
    u16 begin, end;
    u8 link;  // to the block before
    u8 cost;  // of that intron or long deletion

    KERNEL_FN i64 start() const { return diagonal + begin; }
    KERNEL_FN i64 stop() const { return diagonal + end; }
};

constexpr int MAX_BLOCKS = 16;  // what a read has past these is clipped

struct Path {
    Block blocks[MAX_BLOCKS];
    int count, score;
    u32 chromosome;  // its number among the sequences
    bool reverse;

    KERNEL_FN const Block& first() const { return blocks[0]; }
    KERNEL_FN const Block& last() const { return blocks[count - 1]; }
    // Drops the blocks that lie wholly past this offset, rightward or leftward.
    KERNEL_FN void keep_up_to(int step, int offset) {
        if (step > 0) {
            while (count && (last().begin >= offset || last().begin == last().end)) --count;
            return;
        }
        int dropped = 0;
        while (dropped < count && (blocks[dropped].end <= offset || blocks[dropped].begin == blocks[dropped].end))
            ++dropped;
        count -= dropped;
        for (int at = 0; at < count; ++at) blocks[at] = blocks[at + dropped];
        blocks[0].link = blocks[0].cost = 0;
    }
    KERNEL_FN void add(i64 diagonal, int begin, int end, u8 link) {
        if (count < MAX_BLOCKS) blocks[count++] = {diagonal, u16(begin), u16(end), link, 0};
    }
};

// The strand of its introns, or GAP_LINK if it has none.
KERNEL_FN u8 intron_strand(const Block* blocks, int count) {
    for (int at = 1; at < count; ++at)
        if (blocks[at].link != GAP_LINK) return blocks[at].link;
    return GAP_LINK;
}

KERNEL_FN bool strands_agree(u8 one, u8 other) { return (one | other) != (FORWARD_INTRON | REVERSE_INTRON); }

// The bases that are inserted or deleted before this block.
KERNEL_FN i64 gap_before(const Block* block) {
    return block->begin - block[-1].end + (block->link == GAP_LINK ? block->start() - block[-1].stop() : 0);
}

KERNEL_FN bool follows_junction(const Block* block) {
    return block->link != GAP_LINK || block->start() - block[-1].stop() > LONGEST_DELETION;
}

// The aligned bases on the shorter side of the join before this block.
KERNEL_FN int overhang_at(const Block* blocks, int count, int at) {
    return lesser(blocks[at - 1].end - blocks[0].begin, blocks[count - 1].end - blocks[at].begin);
}

// Whether two alignments of a read on one strand put some base at the same place.
KERNEL_FN bool share_a_base(const Block* ones, int one_count, const Block* others, int other_count) {
    for (const Block* one = ones; one < ones + one_count; ++one)
        for (const Block* other = others; other < others + other_count; ++other)
            if (one->diagonal == other->diagonal && greater(one->begin, other->begin) < lesser(one->end, other->end))
                return true;
    return false;
}

KERNEL_FN bool share_a_base(const Path& one, const Path& other) {
    return one.reverse == other.reverse && share_a_base(one.blocks, one.count, other.blocks, other.count);
}

// The score of the bases between two offsets, in either order.
KERNEL_FN int gain_between(const Planes* text, const Strand& read, i64 diagonal, int one, int other) {
    int gain = MATCH * magnitude(one - other);
    for_each_mismatch(text, diagonal, read, lesser(one, other), greater(one, other),
                      [&](int at) { gain -= MATCH + read.penalty(at); });
    return gain;
}

KERNEL_FN int score_of(const Planes* text, const Strand& read, const Path& path) {
    int score = -CLIP_OPEN * ((path.first().begin > 0) + (path.last().end < read.length));
    for (int at = 0; at < path.count; ++at) {
        const Block& block = path.blocks[at];
        score += gain_between(text, read, block.diagonal, block.begin, block.end) - block.cost;
        if (at && gap_before(&block) && !(block.link == GAP_LINK && block.cost)) score -= gap_cost(gap_before(&block));
    }
    return score;
}

// Moves each gap as far left as it goes at no cost, so that all reads of one variant show it at one place.
KERNEL_FN void slide_gaps_left(const Planes* text, const Strand& read, Path& path) {
    for (Block* block = path.blocks + 1; block < path.blocks + path.count; ++block) {
        Block& before = block[-1];
        if (block->link != GAP_LINK || block->begin == block->end) continue;
        while (before.end > before.begin + 1 &&
               gain_between(text, read, block->diagonal, block->begin - 1, block->begin) >=
                   gain_between(text, read, before.diagonal, before.end - 1, before.end))
            --before.end, --block->begin;
    }
}

// Returns how many there are.
KERNEL_FN int blocks_between_gaps(i64 diagonal, int begin, int end, const Gap* gaps, int gap_count, Block* blocks) {
    for (int gap = 0, count = 0;; ++gap) {
        const int stop = gap < gap_count ? gaps[gap].at : end;
        if (begin < stop) blocks[count++] = {diagonal, u16(begin), u16(stop), GAP_LINK, 0};
        if (gap == gap_count) return count;
        diagonal += gaps[gap].size;
        begin = stop + greater(-gaps[gap].size, 0);
    }
}

// Lays blocks that lie on the joined `exons` over the genome.
KERNEL_FN void split_at_introns(const Block* blocks, int count, const Exon* exons, Path& path) {
    const u8 intron = exons->reverse ? REVERSE_INTRON : FORWARD_INTRON;
    i64 shift = exons->start;  // from the joined exons to the genome
    u8 link = GAP_LINK;
    for (const Block* block = blocks; block < blocks + count; ++block) {
        for (int at = block->begin; at < block->end; link = GAP_LINK) {
            while (block->diagonal + at + shift >= exons->end) {
                if (path.count && (link != GAP_LINK || path.last().stop() < exons->end)) {
                    if (link != GAP_LINK) path.add(exons->start - at, at, at, link);
                    path.add(exons->end - at, at, at, GAP_LINK);
                }
                shift += exons[1].start - exons->end;
                ++exons;
                link = path.count ? intron : u8(GAP_LINK);
            }
            const i64 diagonal = block->diagonal + shift;
            if (link != GAP_LINK && diagonal + at > exons->start) {
                path.add(exons->start - at, at, at, link);
                link = GAP_LINK;
            }
            const int end = int(lesser<i64>(block->end, exons->end - diagonal));
            path.add(diagonal, at, end, link);
            at = end;
        }
    }
    while (path.last().begin == path.last().end) --path.count;
}

// A candidate on the genome's coordinates. A spike-in, which has no exons, is a chromosome of its own. False for any
// transcript if the index has no exons at all.
KERNEL_FN bool project(const Reference& reference, const Candidate& candidate, int length, Path& path) {
    Block blocks[MAX_GAPS + 1];
    const int count = blocks_between_gaps(candidate.start, candidate.begin, candidate.end, candidate.gaps,
                                          candidate.gap_count, blocks);
    path.count = 0;
    path.score = candidate.score;
    path.chromosome = candidate.sequence;
    path.reverse = candidate.reverse;
    if (!count) return false;
    const bool on_genome = candidate.sequence >= reference.transcript_count;
    const u32* bounds = reference.first_exons + (on_genome ? 0 : candidate.sequence);
    if (on_genome || bounds[0] == bounds[1]) {
        for (; path.count < count; ++path.count) path.blocks[path.count] = blocks[path.count];
        return on_genome || reference.end_count;
    }
    const Exon* exons = reference.exons + bounds[0];
    const Extent sequence = reference.sequences[candidate.sequence];
    Block joined[MAX_GAPS + 1];
    for (int at = 0; at < count; ++at) {
        const Block& block = blocks[exons->reverse ? count - 1 - at : at];
        joined[at] = exons->reverse ? Block{sequence.end - length - block.diagonal, u16(length - block.end),
                                            u16(length - block.begin), GAP_LINK, 0}
                                    : Block{block.diagonal - sequence.start, block.begin, block.end, GAP_LINK, 0};
    }
    split_at_introns(joined, count, exons, path);
    path.chromosome = sequence_at(reference, exons->start);
    path.reverse ^= exons->reverse != 0;
    return true;
}

}  // namespace grayling
