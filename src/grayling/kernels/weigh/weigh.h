// The likelihood: from a fragment's placements to its row of rounded weights. All terms are integers from tables,
// so every device gets the same classes.
#pragma once

#include "bias.h"
#include "kernels/placed.h"
#include "kernels/sort.h"
#include "patches.h"

namespace grayling {

constexpr int NAT = 256;  // log weights count in 1/256 of a natural log unit
constexpr int COVERAGE_STEPS = 256;
constexpr int ROUNDING_SHIFT = 3;
constexpr int ROUNDING_SIZE = 1024;
constexpr int NEGLIGIBLE = 255;
constexpr u32 NOISE_TARGET = 0xFFFFFF;

constexpr int SHORTEST_TELLING_CLIP = 4;

enum Level : u8 { PSEUDO, RSEM, FULL };

struct Model {
    const Planes* text;
    const Target* targets;
    const i32* target_terms;    // what depends on the target alone, apart from its effective length
    const i32* edit_terms;      // by an Edit's code, against a match
    const i32* length_terms;    // log P(fragment length)
    const i32* room_terms;      // log P(fragment length <= room), for lone reads
    const i32* bias_terms;      // [term][bin]
    const i32* coverage_terms;  // RSEM: log of the mean start density over the first n / 256 of a transcript
    const i32* log_table;       // log(1 + n / 256)
    const i32* sum_table;       // log(1 + exp(-loss)), by table_step(loss)
    const u8* rounding;         // a weight's code, by table_step(loss against the best)
    const i32* overhang_terms;  // by transcript, in place of its target term
    const u8* leaked;           // by transcript: of 255 fragments on the wrong strand that have it first, how many count
    Patches patches;
    i64 transcript_count;
    i64 level;
    i64 strands;  // bit 0: sense placements count; bit 1: antisense ones do
    i64 leak_term;  // for the other strand, against that one; 0 if it never counts
    i64 off_center_term;
    i64 paired;
    i64 active_bias;
    i64 typical_length;    // assumed for the fragment of a lone read
    i64 read_is_fragment;  // RSEM's model of single reads when no fragment length is stated
    i64 noise_per_base;
};

KERNEL_FN bool on_allowed_strand(const Model& model, const Placement& placement) {
    return model.strands >> (placement.flags & ANTISENSE) & 1;
}

KERNEL_FN int clipped_bases(const Placed& placed, const Placement& placement) {
    int clipped = 0;
    for (int number = 0; number < placement.edit_count; ++number)
        clipped += greater(placed.edits[placement.first_edit + number].code - CLIP * EDIT_VALUES, 0);
    return clipped;
}

// Calls `visit` with each placement that counts, those on the genome as moved to their patches. One on the wrong strand
// competes with any transcript's on the right strand. Without such a rival, it may be from RNA that no one annotated.
template <class Visit>
KERNEL_FN void for_each_source(const Model& model, const Placed& placed, const Fragment& fragment, Visit visit) {
    const Placement* placements = placed.placements + fragment.first_placement;
    bool counts = false;
    for (int at = 0, seen = 0; !counts && at < fragment.placement_count; ++at)
        if (placements[at].target < model.transcript_count)
            counts = on_allowed_strand(model, placements[at]) ||
                     (model.leak_term && !seen++ && (fragment.hash >> 12) % 255 < model.leaked[placements[at].target]);
    if (!counts) return;
    for (int at = 0; at < fragment.placement_count; ++at) {
        Placement placement = placements[at];
        if (placement.target < model.transcript_count ? model.leak_term || on_allowed_strand(model, placement)
                                                      : move_to_patch(model.patches, model.targets, model.transcript_count, placement))
            visit(placement);
    }
}

KERNEL_FN u32 table_step(u32 loss) { return (loss + (1 << ROUNDING_SHIFT) / 2) >> ROUNDING_SHIFT; }

KERNEL_FN int log_of(const Model& model, u32 value) {
    const int octave = highest_one(value);
    return octave * 45426 / NAT + model.log_table[(u64(value) << 8 >> octave) - 256];  // 45426 is 65,536 log 2
}

struct Layout {  // a fragment on its target
    u32 start;
    int length, seen;
    int length_term;
};

KERNEL_FN Layout layout_of(const Model& model, const Placement& placement) {
    if (placement.flags & OVERHANG) {
        const int inside = int(lesser<u32>(placement.length, model.targets[placement.target].length - placement.start));
        const i64 term = placement.flags & OFF_CENTER ? model.off_center_term : 0;
        return {placement.start, inside, 0, int(term) + (placement.flags & LONE ? 0 : model.length_terms[placement.length])};
    }
    if (!(placement.flags & LONE) || model.read_is_fragment)
        return {placement.start, placement.length, START_SEEN | END_SEEN, model.length_terms[placement.length]};
    const bool reverse = placement.flags & LONE_REVERSE;
    const u32 end = placement.start + placement.length;
    const u32 room = reverse ? end : model.targets[placement.target].length - placement.start;
    const int length = int(lesser(room, u32(model.typical_length)));
    return {reverse ? end - length : placement.start, length, reverse ? END_SEEN : START_SEEN,
            model.room_terms[lesser<u32>(room, MAX_FRAGMENT)]};
}

// log(P(fragment | target) * effective length), apart from what all placements of the fragment share.
KERNEL_FN int log_weight(const Model& model, const Placement& placement, const Edit* edits) {
    if (model.level == PSEUDO) return 0;
    const Layout layout = layout_of(model, placement);
    int sum = (placement.flags & OVERHANG ? model.overhang_terms : model.target_terms)[placement.target] + layout.length_term;
    for (int at = 0; at < placement.edit_count; ++at) sum += model.edit_terms[edits[placement.first_edit + at].code];
    if (!on_allowed_strand(model, placement)) sum += int(model.leak_term);
    const Target& target = model.targets[placement.target];
    if (model.level == RSEM) {
        const u32 starts = target.length - layout.length + 1;
        return sum + model.bias_terms[position_bin(layout.start, target.length)] - log_of(model, starts) -
               model.coverage_terms[(u64(starts) * COVERAGE_STEPS + target.length / 2) / target.length];
    }
    for_each_feature(model.text, target, layout.start, layout.length, layout.seen, u32(model.active_bias),
                     [&](int term, int bin) { sum += model.bias_terms[term * BIAS_BINS + bin]; });
    return sum;
}

// Writes a fragment's row, `target << 8 | code` in ascending order, and returns its size: 0 if none of its placements
// counts. Noise, where it matters, comes last, and its code is whole nats below the best weight, plus 64.
// `scratch` has room for the fragment's placements, and `row` for one more.
KERNEL_FN int weigh_fragment(const Model& model, const Placed& placed, const Fragment& fragment, u64* scratch, u32* row) {
    constexpr int OFFSET = 1 << 30;
    int count = 0;
    for_each_source(model, placed, fragment, [&](const Placement& placement) {
        const int weight = log_weight(model, placement, placed.edits);
        scratch[count++] = u64(placement.target) << 32 | u32(OFFSET - weight);
    });
    if (!count) return 0;
    sort_list(scratch, count);
    // Placements on one target add up, from the best down.
    int targets = 0;
    u32 least = ~0u;
    for (int at = 0; at < count; ++at) {
        if (targets && scratch[at] >> 32 == scratch[targets - 1] >> 32) {
            const u32 step = table_step(u32(scratch[at] - scratch[targets - 1]));
            if (model.level != PSEUDO && step < ROUNDING_SIZE) scratch[targets - 1] -= model.sum_table[step];
        } else {
            scratch[targets++] = scratch[at];
        }
        least = lesser(least, u32(scratch[targets - 1]));
    }
    // Rounding goes up or down by the fragment's hash. Otherwise a slight loss that all fragments of a target share
    // would vanish from their weights, and stay in its effective length.
    const u32 dither = (fragment.hash >> 20) % (1 << ROUNDING_SHIFT);
    int size = 0;
    for (int at = 0; at < targets; ++at) {
        const u32 code = model.rounding[lesser<u32>((u32(scratch[at]) - least + dither) >> ROUNDING_SHIFT, ROUNDING_SIZE - 1)];
        row[size] = u32(scratch[at] >> 32) << 8 | code;
        size += code != NEGLIGIBLE;
    }
    // Past 32 nats, noise loses even to one fragment in a billion on a target of 10,000 bases.
    const i64 noise_loss = (OFFSET - i64(least) + fragment.bases * model.noise_per_base + NAT / 2) / NAT;
    if (model.level != PSEUDO && noise_loss <= 32) row[size++] = NOISE_TARGET << 8 | u32(greater<i64>(noise_loss + 64, 0));
    return size;
}

}  // namespace grayling
