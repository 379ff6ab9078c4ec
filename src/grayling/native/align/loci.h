// Each fragment's alignments to the genome, as they wait for the genome BAM.
#pragma once

#include "kernels/splice/path.h"

namespace grayling {

// A locus has three parts: the two mates, and the piece of one of them that lies past a fusion.
constexpr int PIECE = 2, PARTS = 3;

enum Chimerism : u8 { LINEAR, DISCORDANT, FIRST_SPLIT, SECOND_SPLIT };

// Its blocks count along the untrimmed read, part after part.
struct Locus {
    u32 first_block;
    i16 score, linear_score;  // the second is the fragment's best without a fusion
    u8 counts[PARTS];         // 0 for a part that did not align
    u8 reverse, turned;       // a bit for each part: as it was sequenced, and whether the kernels saw it the other way
    u8 ragged;                // for each mate, a bit for its left end and one for its right: a join could improve it
    u8 partial;               // whether enough is unaligned to hold another piece
    u8 chimerism;
};

struct LocusRun {
    u32 first, count;
};

struct Loci {
    const LocusRun* runs;  // by fragment
    const Locus* loci;
    const Block* blocks;

    struct Run {
        const Locus *first, *last;

        const Locus* begin() const { return first; }
        const Locus* end() const { return last; }
    };

    Run of(i64 row) const { return {loci + runs[row].first, loci + runs[row].first + runs[row].count}; }

    const Block* blocks_of(const Locus& locus, int part) const {
        return blocks + locus.first_block + (part > 0) * locus.counts[0] + (part > 1) * locus.counts[1];
    }

    // Calls `visit(blocks, count, mate)` with each mate that aligned.
    template <class Visit>
    void for_each_mate(const Locus& locus, Visit visit) const {
        for (int mate = 0; mate < 2; ++mate)
            if (locus.counts[mate]) visit(blocks_of(locus, mate), int(locus.counts[mate]), mate);
    }
};

// A locus before it is stored. Its paths count along the trimmed reads.
struct Found {
    Found() {}  // NOLINT(modernize-use-equals-default): unused blocks need no zeros
    Path paths[PARTS];
    int score;
    u64 lot;
    Chimerism chimerism;

    void set(const Path* const* given, int new_score, Chimerism kind) {
        score = new_score, chimerism = kind;
        for (int part = 0; part < PARTS; ++part)
            if (given[part]) paths[part] = *given[part];
            else paths[part].count = 0, paths[part].reverse = false;
    }
};

}  // namespace grayling
