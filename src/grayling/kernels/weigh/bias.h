// The features of a fragment on which the learned bias depends. Each term is a table with one log factor a bin.
#pragma once

#include "kernels/text.h"

namespace grayling {

struct Target {
    i64 start;  // in the text
    i32 length;
    u8 reverse, unspliced;
};

// A fragment that the factors are learned from.
struct Observed {
    u32 target, start;
    u32 choices;  // the starts that its length leaves it
    float say, factor;
};

enum BiasTerm : u8 {
    POSITION,            // where the fragment starts, in twentieths of the transcript
    DECAY_FROM_START,    // bases between the transcript's 5' end and the fragment, on a log scale
    DECAY_FROM_END,      // bases between the fragment and the 3' end
    GC,
    START_CONTEXT,                    // three 4-mers, from 3 bases outside the fragment to 9 inside
    END_CONTEXT = START_CONTEXT + 3,  // and at the other end, read inward as the sequencer does
    BIAS_TERMS = END_CONTEXT + 3,
};
constexpr int NO_BIN = 256;  // where a term does not apply; its factor is 1
constexpr int BIAS_BINS = NO_BIN + 1;
constexpr int POSITION_BINS = 20;
constexpr int GC_BINS = 25;
constexpr int CONTEXT_OUTSIDE = 3;
constexpr int CONTEXT_LENGTH = 12;
constexpr u32 POSITION_TERMS = (1u << GC) - 1;
constexpr u32 DECAY_TERMS = 1u << DECAY_FROM_START | 1u << DECAY_FROM_END;
constexpr u32 CONTEXT_TERMS = (1u << BIAS_TERMS) - (1u << START_CONTEXT);

// Which ends of a fragment were seen. The other end of a lone read is a guess, so its context says nothing.
enum SeenEnds : u8 { START_SEEN = 1, END_SEEN = 2 };

KERNEL_FN int position_bin(u32 start, u32 length) {
    return int(length < (1u << 27) ? start * POSITION_BINS / length : start / (length / POSITION_BINS + 1));
}

// Eight bins for each doubling, the first ones 8 bases wide.
constexpr u32 FARTHEST_DECAY = 16000;
KERNEL_FN int decay_bin(u32 distance) {
    const u32 shifted = lesser(distance, FARTHEST_DECAY) + 64;
    const int octave = highest_one(shifted);
    return 8 * (octave - 6) + int(shifted >> (octave - 3) & 7);
}

KERNEL_FN int gc_bin(int strong, int length) { return lesser(strong * GC_BINS / length, GC_BINS - 1); }

KERNEL_FN int count_gc(const Planes* text, i64 start, int length) {
    int count = 0;
    for (int at = 0; at < length; at += 64) count += count_ones(planes_at(text, start + at).low & low_bits(length - at));
    return count;
}

KERNEL_FN int context_bin(Planes context, int part) { return int((context.low >> 4 * part & 15) | (context.high >> 4 * part & 15) << 4); }

// Calls `visit(term, bin)` for those of `terms`, a bit set, that apply to this fragment.
template <class Visit>
KERNEL_FN void for_each_feature(const Planes* text, const Target& target, u32 start, int length, int seen, u32 terms, Visit visit) {
    if (terms & POSITION_TERMS && !target.unspliced) {  // the ends of a patch are not those of a molecule
        visit(POSITION, position_bin(start, target.length));
        visit(DECAY_FROM_START, decay_bin(start));
        visit(DECAY_FROM_END, decay_bin(target.length - start - length));
    }
    const i64 left = target.start + (target.reverse ? target.length - start - length : start);
    if (terms >> GC & 1) visit(GC, gc_bin(count_gc(text, left, length), length));
    if (!(terms & CONTEXT_TERMS)) return;
    const Planes contexts[2] = {planes_at(text, left - CONTEXT_OUTSIDE),
                                flipped(planes_at(text, left + length + CONTEXT_OUTSIDE - CONTEXT_LENGTH), CONTEXT_LENGTH)};
    for (int part = 0; part < 3; ++part) {
        if (seen & START_SEEN) visit(START_CONTEXT + part, context_bin(contexts[target.reverse], part));
        if (seen & END_SEEN) visit(END_CONTEXT + part, context_bin(contexts[!target.reverse], part));
    }
}

}  // namespace grayling
