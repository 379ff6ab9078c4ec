// A patch is a stretch of the genome under exons, on one strand or both. It is the target that stands for whatever
// else gives fragments there: unspliced RNA and genomic DNA. model/background/ lays patches out.
#pragma once

#include "bias.h"
#include "kernels/placed.h"

namespace grayling {

constexpr int CHANNEL_SHIFT = 40;

// A key is a position in the text, with the strand of the first mate from CHANNEL_SHIFT up.
struct Patches {
    const i64* firsts;  // ascending keys
    const i64* ends;
    i64 count;
    i64 first_target;
    i64 stranded;
};

KERNEL_FN i64 genome_position(i64 transcript_count, const Placement& placement) {
    return (placement.target - transcript_count) << PIECE_BITS | placement.start;
}

// Moves a placement from the genome to the patch that holds its middle. False if there is none.
KERNEL_FN bool move_to_patch(const Patches& patches, const Target* targets, i64 transcript_count,
                             Placement& placement) {
    const i64 channel = patches.stranded & placement.flags & ANTISENSE;
    const i64 left = genome_position(transcript_count, placement);
    const i64 key = channel << CHANNEL_SHIFT | (left + placement.length / 2);
    const i64 patch = count_while(patches.count, [&](i64 number) { return patches.firsts[number] <= key; }) - 1;
    if (patch < 0 || patches.ends[patch] <= key) return false;
    const Target& target = targets[patches.first_target + patch];
    const i64 start = left - target.start;
    placement.target = u32(patches.first_target + patch);
    placement.start = u32(target.reverse ? target.length - start - placement.length : start);
    if (target.reverse) placement.flags = turned(placement.flags);
    return true;
}

}  // namespace grayling
