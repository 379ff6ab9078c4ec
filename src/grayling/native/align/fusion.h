// The dearest join: two pieces of a fragment that no intron or gap can connect.
#pragma once

#include "kernels/splice/search.h"

namespace grayling {

// As an intron that could end anywhere in a genome. A rearrangement needs no motif, so lacking one costs little.
constexpr int FUSION_COST = NEW_COST + 30, MOTIFLESS_FUSION = 8;
constexpr int SHORTEST_PIECE = 15;

// Where a piece meets the fusion, on its right (`step` 1) or its left (-1).
struct Break {
    i64 edge;
    int step;

    static Break of(const Block* blocks, int count, int step) {
        return {step > 0 ? blocks[count - 1].stop() : blocks[0].start(), step};
    }
    // Read outward, on the strand that runs that way; negative distances lie inside the piece.
    int base(const Planes* text, int distance) const {
        return step > 0 ? base_at(text, edge + distance) : base_at(text, edge - 1 - distance) ^ 2;
    }
};

// As STAR numbers them: 1 if the first is a donor with GT and the second an acceptor with AG, 2 the other way, else 0.
inline int motif_of(const Planes* text, Break first, Break second) {
    constexpr int GT = 3 << 2 | 2, CT = 1 << 2 | 2;
    const int one = first.base(text, 0) << 2 | first.base(text, 1),
              other = second.base(text, 0) << 2 | second.base(text, 1);
    return one == GT && other == CT ? 1 : one == CT && other == GT ? 2 : 0;
}

inline int fusion_cost(const Reference& reference, Break first, Break second) {
    auto is_known = [&](Break side) { return Junctions(reference, side.step).has_site(side.edge, side.edge); };
    return FUSION_COST + MOTIFLESS_FUSION * !motif_of(reference.text, first, second) -
           KNOWN_SITE_BONUS * (is_known(first) + is_known(second));
}

// The step from a path toward the 3' end of its read.
inline int onward(const Path& path) { return path.reverse ? -1 : 1; }

// The stretch that a path holds, counted from the 5' end of its read.
inline Extent held_by(const Path& path, int length) {
    return path.reverse ? Extent{length - path.last().end, length - path.first().begin}
                        : Extent{path.first().begin, path.last().end};
}

// Makes a path end at this offset. False if that leaves too little beside the cut, or leads off the chromosome.
inline bool cut_at(const Reference& reference, Path& path, int step, int offset) {
    constexpr int SHORTEST_BLOCK = 8;
    path.keep_up_to(step, offset);
    if (!path.count) return false;
    Block& outer = path.blocks[step > 0 ? path.count - 1 : 0];
    (step > 0 ? outer.end : outer.begin) = u16(offset);
    const Extent chromosome = reference.sequences[path.chromosome];
    return outer.end - outer.begin >= SHORTEST_BLOCK && outer.start() > chromosome.start &&
           outer.stop() < chromosome.end;
}

// A read in two pieces, of which `outer` has its 5' end.
struct Split {
    Path outer, inner;
    int score = NO_SCORE;  // without the fusion's cost
    int cost = 0;
};

// The best place to go over from one of a read's paths to another, if they make a fusion.
inline Split split_between(const Work& work, i64 number, const Path& outer, const Path& inner) {
    const Reference& reference = work.reference;
    const int length = work.batch.reads[number].length;
    const Extent first = held_by(outer, length), second = held_by(inner, length);
    Split best;
    if (first.start + SHORTEST_PIECE > second.start || first.end + SHORTEST_PIECE > second.end) return best;
    const i64 skipped =
        outer.reverse ? outer.first().diagonal - inner.last().diagonal : inner.first().diagonal - outer.last().diagonal;
    const bool in_line = outer.chromosome == inner.chromosome && outer.reverse == inner.reverse;
    if (in_line && skipped > -length && skipped <= LONGEST_INTRON) return best;

    auto score = [&](const Path& path) {
        return score_of(reference.text, strand_of(work.batch, number, path.reverse), path) + CLIP_OPEN;
    };
    const int last = int(lesser(first.end + UNDERRUN, second.end - SHORTEST_PIECE));
    for (int at = int(greater(second.start - UNDERRUN, first.start + SHORTEST_PIECE)); at <= last; ++at) {
        Split split = {outer, inner};
        if (!cut_at(reference, split.outer, onward(outer), outer.reverse ? length - at : at) ||
            !cut_at(reference, split.inner, -onward(inner), inner.reverse ? length - at : at))
            continue;
        const Break one = Break::of(split.outer.blocks, split.outer.count, onward(outer)),
                    other = Break::of(split.inner.blocks, split.inner.count, -onward(inner));
        split.score = score(split.outer) + score(split.inner);
        split.cost = fusion_cost(reference, one, other);
        // Where the break can slide, reads of both strands choose alike: the piece that comes first in the text ends
        // early.
        const bool wins_ties = (one.edge < other.edge ? one.step : -other.step) < 0;
        if (split.score - split.cost + wins_ties > best.score - best.cost) best = split;
    }
    return best;
}

// Calls `visit(mates, piece, split_mate, score)` with each good way to explain a fragment by one fusion. The piece is
// null where the fusion lies between the mates.
template <class Visit>
inline void for_each_fusion(const Work& work, i64 slot, const Splicing& splicing, Visit visit) {
    constexpr int READ_PERCENT = 75;
    const i64 first_number = batch_read(work, slot * work.batch.mates);
    auto is_good = [&](int mate, int score) {
        return 100 * score >= READ_PERCENT * MATCH * work.batch.reads[first_number + mate].length;
    };
    for (int mate = 0; mate < work.batch.mates; ++mate)
        for (const Path& outer : splicing.of(mate))
            for (const Path& inner : splicing.of(mate)) {
                const Split split = split_between(work, first_number + mate, outer, inner);
                if (!is_good(mate, split.score)) continue;
                const Path* mates[2] = {};
                mates[mate] = &split.inner;
                if (work.batch.mates == 1) visit(mates, &split.outer, mate, split.score - split.cost);
                for (const Path& other : splicing.of(1 - mate)) {
                    const int paired = pair_score(split.inner, other);
                    mates[1 - mate] = &other;
                    if (paired != NO_SCORE)
                        visit(mates, &split.outer, mate, paired - split.inner.score + split.score - split.cost);
                }
            }
    for (const Path& one : splicing.of(0))
        for (const Path& other : splicing.of(1)) {
            const Path* mates[2] = {&one, &other};
            if (is_good(0, one.score) && is_good(1, other.score) && pair_score(one, other) == NO_SCORE)
                visit(mates, nullptr, 0, one.score + other.score - FUSION_COST);
        }
}

}  // namespace grayling
