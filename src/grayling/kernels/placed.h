// What the place step spools for the fit and weigh steps.
#pragma once

#include "base.h"

namespace grayling {

constexpr int MAX_FRAGMENT = 1000;
constexpr int QUALITIES = 64;
constexpr int SAMPLE_LEVELS = 33;

enum Outcome : u8 { ASSIGNED, TOO_SHORT, NO_SEED, REPETITIVE, LOW_SCORE, GENOME, WRONG_STRAND, OUTCOMES, RETRY, HELD, HANDED };

struct Fragment {
    u32 first_placement;  // or, while it is HELD, its `witnessed_cell`
    u32 hash;  // of the bases, the same for swapped or flipped mates
    u16 placement_count;
    u16 bases;  // how many read bases the placements account for
    u16 first_bases;  // those of them in the read that is the left one unless a placement is ANTISENSE
    u16 outcome;
};

// The fit's sample is the fragments from some level up. Each level holds half as many as the one below.
KERNEL_FN int sample_level(u32 hash) { return hash ? lowest_one(hash) : 32; }

enum PlacementFlag : u8 {
    ANTISENSE = 1,     // the first mate lies against the target's sense
    LONE = 2,          // a single read or a lone mate: `start` and `length` are the read's, not the fragment's
    LONE_REVERSE = 4,  // that read lies against the target's sense, so it marks the fragment's 3' end
    OVERHANG = 8,      // the fragment runs past the transcript's end; `start` is that of its part inside
    OFF_CENTER = 16,   // and its middle lies outside
    NOVEL = 32,        // the fragment is spliced as no transcript is, and this one holds a part of it
    COPIED = 64,       // the fragment fits no transcript, and other places on the genome as well as this one
};

// The flags of the same fragment, on a target that runs the other way.
KERNEL_FN u8 turned(u8 flags) { return flags ^ (flags & LONE ? ANTISENSE | LONE_REVERSE : ANTISENSE); }

// On the genome, a placement's target is the number of transcripts plus the bits of its text position from here up.
constexpr int PIECE_BITS = 32;

struct Placement {
    u32 target;
    u32 start;  // from the target's 5' end
    u32 first_edit;
    u16 length;
    u8 edit_count;
    u8 flags;
};

// An edit's code has its kind in the top 6, and below that the size of a gap or clip, or, for a mismatch,
// quality (6 bits) | reference base (2) | read base (2), with both bases as on the read's strand.
struct alignas(4) Edit {
    u16 code;
    u16 place;  // of a mismatch: its distance from the fragment's end on that read's side, plus RIGHT_READ on the right
};
constexpr int RIGHT_READ = 1 << 15;
enum EditKind : u8 { MISMATCH, INSERTION, DELETION, CLIP };
constexpr int EDIT_VALUES = 1024;
KERNEL_FN Edit edit_of(EditKind kind, int value, i64 place = 0) { return {u16(kind * EDIT_VALUES + value), u16(place)}; }

struct Placed {
    Fragment* fragments;
    Placement* placements;
    Edit* edits;
};

struct Gap {
    u16 at;    // the read base that it comes before
    i16 size;  // positive: reference bases deleted; negative: read bases inserted
};
constexpr int MAX_GAPS = 4;

// One mate's alignment in full, kept only for BAM output. Offsets count along the untrimmed read on the text's strand.
struct MateAlignment {
    u32 start;  // of the first aligned base, in its sequence
    i16 score;
    u16 begin, end;  // the aligned part of the read; empty if this mate did not align
    u8 reverse, gap_count;
    Gap gaps[MAX_GAPS];
};

}  // namespace grayling
