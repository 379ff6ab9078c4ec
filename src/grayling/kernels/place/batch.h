// The work space of the place step. A driver fills these structs and runs each phase over all reads or fragments:
//
//   pack_read, start_fragment                        once; then for each round:
//   choose_seeds, open_buckets, count_hits           for each read
//   reserve_candidates                               for each read, then a prefix sum
//   list_hits, screen_hits, verify_candidates        for each read
//   plan_rescues (thorough round)                    for each fragment
//   rescue                                           for each search that was planned
//   finish_rescues (thorough round)                  for each read
//   plan_gaps (thorough round)                       for each read
//   align_band                                       for each band that was planned
//   finish_gaps (thorough round)                     for each read
//   splice_mates (thorough round, CPU alone)         for each fragment
//   select_placements                                for each fragment, then two prefix sums
//   record_placements                                for each fragment
//
// The quick round takes every fragment. The thorough round takes those that it left with the outcome RETRY, and the deep
// round, a thorough one with more seeds, those that are still left. In the first of two passes, the quick round gives the
// outcome HELD to fragments that are better placed once the library is known. Those that the second pass leaves HANDED
// get one more thorough round on the host, under more lenient rules.
#pragma once

#include "kernels/placed.h"
#include "kernels/text.h"

namespace grayling {

// Fixed scores, in bits of evidence against a random sequence.
constexpr int MATCH = 2;
constexpr int WORST_MISMATCH = 9;
constexpr int MISMATCH_LOSS = MATCH + WORST_MISMATCH;
constexpr int GAP_OPEN = 14;
constexpr int GAP_EXTEND = 1;
constexpr int LONGEST_GAP = 15;
constexpr int CLIP_OPEN = 10;
constexpr int NO_SCORE = -8000;
constexpr int MIN_FRAGMENT = 18;
constexpr int MAX_ADAPTERS = 6;
constexpr int MAX_WORDS = 16;  // of 64 bases, in the longest read

KERNEL_FN int mismatch_penalty(int quality, int worst) { return clamped((quality * 5 + 2) >> 4, 1, worst); }

enum GenomeUse : u8 { IGNORE_GENOME, GENOME_AS_DECOY, GENOME_AS_SOURCE };

struct Rules {
    i64 whole_reads;  // as RSEM: no gaps, clips, trimmed tails, dovetails or lone mates
    i64 genome_use;
    i64 margin;  // placements that score this far below the best are kept
    i64 pair_percent, single_percent, lone_mate_percent;  // of a perfect score, as each of these needs
    i64 least_overlap;  // bases that a fragment must have inside a transcript that it hangs over
    i64 worst_mismatch;  // WORST_MISMATCH, or less in a diverged sample
    i64 rescue_words;    // how many parts of a missing mate are looked for
    i64 deep_percent;    // a fragment with less of a perfect score goes on to the deep round; 0 if there is none
    i64 holding_loss;    // in a first pass, a fragment that loses this much is held; otherwise 0
    i64 turned_mates;    // a bit for each mate whose reverse complement faces inward
    i64 quick_round;     // 0 where the fragments have failed it already
    i64 splice_reach;    // how far the short end of a read is looked for with nothing to lead there; 0 turns splicing off
    i64 adapters[MAX_ADAPTERS];  // see trim.h
    const Extent* stretches;     // see diverged.h; ascending. A fragment there that makes no good pair is HANDED
    i64 stretch_count;
};

struct Record {  // offsets into a file's text
    u32 name, name_length, sequence, quality, length;
};

struct Read {
    u32 quality;
    u32 hash;
    u16 length;                       // without its tails and adapters
    u16 trimmed_front, trimmed_back;  // those
    u8 turned;                        // whether the kernels see its reverse complement in its place
    u8 worst_mismatch;
};

struct Batch {
    const u8* texts[2];  // by mate; 64 bytes past any record can be read
    const Record* records[2];
    Read* reads;     // read number = fragment * mates + mate
    Planes* planes;  // [read][strand][word]
    u64* unknown;    // [read][strand][word]: the bases that are not A, C, G or T
    Fragment* fragments;
    i64 mates;
    i64 words;  // longest read / 64 + 3
};

struct Seed {
    u64 hash;
    u32 first, count;  // its bucket, and then its hits
    u16 offset, flipped;
    u32 cost;  // against the budget
};

// A hit is one number, which sorts by its diagonal: a candidate's `start` and `reverse`, and then the seed's offset.
constexpr int OFFSET_BITS = 10;
KERNEL_FN i64 start_of_hit(u64 hit) { return i64(hit >> (OFFSET_BITS + 1)); }
KERNEL_FN bool is_reverse_hit(u64 hit) { return hit >> OFFSET_BITS & 1; }

struct Candidate {
    i64 start;  // where base 0 of the read, turned to the text's strand, lies if no gap comes before it
    u32 sequence;
    i32 partner;  // on a forward candidate, the other mate's that it pairs with, or -1
    i16 score;
    u16 begin, end;            // the aligned part of the read
    u16 core_begin, core_end;  // the part that would align if clipping were free
    i16 shift;                 // deleted minus inserted bases
    u16 mismatches;
    u16 text;  // the same for a read's candidates that align alike to the same bases, as on isoforms; 0 if not known
    u8 reverse, gap_count;
    u8 wanted;  // worth the next phase; after selection, the number of targets that it is placed on
    u8 faces;   // whether the other mate has a candidate that could pair with it
    Gap gaps[MAX_GAPS];
    // For the next phase: the band to align it in, or the candidate whose result it will take.
    i8 band_start;
    u8 band_width;
    i16 twin;  // how far before it that lies; 0 if there is none

    KERNEL_FN bool operator<(const Candidate& other) const {
        return 2 * start + reverse < 2 * other.start + other.reverse;
    }
};

enum Joined : u8 { NOT_JOINED, ACROSS_LONG_GAP, ACROSS_JUNCTION };

struct Search {  // one read's progress in a round
    u32 hit_count, candidate_count;
    u16 seed_count;
    u16 skipped_seeds;  // too frequent to follow
    Joined joined = NOT_JOINED;  // on a first mate: see splice/novel.h
    bool copied = false;  // on a first mate: see COPIED
    bool banded = false, settled = false;  // whether it has a band to align in, and whether no gap could improve it
    u16 rescues = 0;
};

enum Depth : u8 { QUICK, THOROUGH, DEEP };

constexpr int QUICK_SEEDS = 4;
constexpr int MAX_BAND = 40;

// Arrays of reads are indexed by slot * mates + mate, and arrays of fragments by slot.
struct Round {
    const u32* members;  // the fragment in each slot
    Search* searches;
    Seed* seeds;              // [read][seed_stride]
    u32* candidate_offsets;   // each read's size, and after the prefix sum its start
    u64* hits;                // beside `candidates`
    Candidate* candidates;
    u8* traceback;            // [band][traceback_stride]; the stride is 0 where bands take turns
    u32* placement_offsets;   // each fragment's size, and after the prefix sum its start in the output
    u32* edit_offsets;        // likewise
    Placement* placements;
    Edit* edits;
    MateAlignment* alignments;  // [placement][mate], or null
    i64 thorough;          // a Depth
    i64 seed_stride;       // QUICK_SEEDS, or longest read / 3 + 4
    i64 traceback_stride;  // (longest read + 1) * MAX_BAND
};

struct Work {
    Reference reference;
    Rules rules;
    Batch batch;
    Round round;
};

// One strand of one read.
struct Strand {
    const Planes* planes;
    const u64* unknown;
    const u8* qualities;
    int length;
    bool reverse;  // against the read as it was sequenced
    int worst_mismatch;

    KERNEL_FN bool is_unknown(int at) const { return unknown[at >> 6] >> (at & 63) & 1; }
    KERNEL_FN int stated_quality(int at) const { return qualities[(at ^ -int(reverse)) + (reverse ? length : 0)] - 33; }
    KERNEL_FN int quality(int at) const { return clamped(stated_quality(at), 0, QUALITIES - 1); }
    KERNEL_FN int penalty(int at) const { return mismatch_penalty(stated_quality(at) & (is_unknown(at) - 1), worst_mismatch); }
};

// `mates` is 1 or 2, so these divide by shifting.
KERNEL_FN int mate_of(const Batch& batch, i64 read) { return int(read & (batch.mates - 1)); }
KERNEL_FN i64 fragment_of(const Batch& batch, i64 read) { return read >> (batch.mates - 1); }

// The batch's number for a read of the round.
KERNEL_FN i64 batch_read(const Work& work, i64 read) {
    return work.round.members[fragment_of(work.batch, read)] * work.batch.mates + mate_of(work.batch, read);
}

KERNEL_FN Strand strand_of(const Batch& batch, i64 number, bool reverse) {
    const Read& read = batch.reads[number];
    reverse ^= read.turned;
    const i64 first = (2 * number + reverse) * batch.words;
    return {batch.planes + first, batch.unknown + first, batch.texts[mate_of(batch, number)] + read.quality,
            read.length, reverse, read.worst_mismatch};
}

struct Candidates {
    Candidate* items;
    int count;
    int length;  // the read's

    KERNEL_FN Candidate* begin() const { return items; }
    KERNEL_FN Candidate* end() const { return items + count; }
};

KERNEL_FN Candidates candidates_of(const Work& work, i64 read) {
    return {work.round.candidates + work.round.candidate_offsets[read], int(work.round.searches[read].candidate_count),
            work.batch.reads[batch_read(work, read)].length};
}

}  // namespace grayling
