// Drives one method of kernels/solve/em_step.h over all components and replicates at once. The source that includes this
// file names the method as `Method`. A grid's second dimension is the replicate.
//
// Every sum is a fixed tree, with a launch for each tier: rows, segments, slots, targets, groups, bundles, components.
// A component decides on the device when it is done, and from then on its threads return at once.
#include "gpu/cuda/entry.h"
#include "kernels/solve/em_step.h"

using MethodTarget = Method::Target;
using Sums = Method::Sums;
using State = Method::State;

struct Tier {
    const i64* offsets;     // where each item's parts start in the tier below, and then their end
    const i32* components;  // each item's
    i64 size;
};

struct Tree {
    Tier chunks, segments, slots, targets, groups, bundles, components;
    const i32* tile_chunks;
    const u32 *entry_rows, *entry_tiles;  // the rows, by slot
    i64 tile_count;
};

struct Partial {
    double slope, curvature, log_likelihood;
};

// Each array has a row for each replicate.
struct Replicates {
    const double *counts, *background;
    double* rates;
    Lanes* ratios;  // for each tile, those of the first derivative and of the second
    double* log_likelihoods;
    Partial *segments, *slots;
    MethodTarget* targets;
    Sums *target_sums, *group_sums, *bundle_sums;
    State* states;
    bool* done;
};

struct Solve {
    Problem problem;
    Settings settings;
    Tree tree;
    Replicates replicates;
};

#define SOLVE const __grid_constant__ Solve solve

template <class T>
KERNEL_FN T* own(T* rows, i64 width) { return rows + i64(blockIdx.y) * width; }

KERNEL_FN State& state_of(const Solve& solve, const Tier& tier, i64 item) {
    return own(solve.replicates.states, solve.tree.components.size)[tier.components[item]];
}

KERNEL_FN const double* lane_counts(const Solve& solve) {
    return own(solve.replicates.counts, solve.tree.tile_count * LANES + solve.tree.targets.size);
}

KERNEL_FN double unique_count(const Solve& solve, i64 target) { return lane_counts(solve)[solve.tree.tile_count * LANES + target]; }

KERNEL_FN MethodTarget& target_at(const Solve& solve, i64 number) {
    return own(solve.replicates.targets, solve.tree.targets.size)[number];
}

KERNEL_FN void spread_rate(const Solve& solve, i64 target) {
    const Problem& problem = solve.problem;
    const double rate = target_at(solve, target).abundance * problem.inverse_lengths[target];
    for (i64 entry = problem.target_slot_offsets[target]; entry < problem.target_slot_offsets[target + 1]; ++entry)
        own(solve.replicates.rates, solve.tree.slots.size)[problem.target_slots[entry]] = rate;
}

KERNEL_FN void add(Partial& sum, const Partial& part) {
    sum.slope += part.slope;
    sum.curvature += part.curvature;
    sum.log_likelihood += part.log_likelihood;
}

KERNEL_FN Sums combined(const Tier& tier, i64 item, const Sums* parts) {
    Sums sums{};
    for (i64 part = tier.offsets[item]; part < tier.offsets[item + 1]; ++part) combine(sums, parts[part]);
    return sums;
}

ENTRY report_sizes(i64, i64* sizes) {
    if (thread_number()) return;
    sizes[0] = sizeof(Partial), sizes[1] = sizeof(MethodTarget), sizes[2] = sizeof(Sums), sizes[3] = sizeof(State);
}

// Counts are whole numbers of steps, so these two kernels can add them as integers, in any order.
ENTRY count_chunks(i64 count, SOLVE, u64* fragments) {
    const i64 chunk = thread_number();
    if (chunk >= count) return;
    const Tier& chunks = solve.tree.chunks;
    double sum = 0;
    for (i64 lane = chunks.offsets[chunk] * LANES; lane < chunks.offsets[chunk + 1] * LANES; ++lane) sum += lane_counts(solve)[lane];
    tally(own(fragments, solve.tree.components.size)[chunks.components[chunk]], u64(sum * COUNT_STEPS));
}

ENTRY start_targets(i64 count, SOLVE, const double* start, u64* fragments) {
    const i64 number = thread_number();
    if (number >= count) return;
    const Tier& targets = solve.tree.targets;
    tally(own(fragments, solve.tree.components.size)[targets.components[number]], u64(unique_count(solve, number) * COUNT_STEPS));
    MethodTarget target{};
    Method::start(solve.settings, own(start, targets.size)[number], target);
    target_at(solve, number) = target;
    spread_rate(solve, number);
}

ENTRY start_components(i64 count, SOLVE, const u64* fragments) {
    const i64 component = thread_number();
    if (component >= count) return;
    State state{};
    state.fragments = double(own(fragments, count)[component]) / COUNT_STEPS;
    state_of(solve, solve.tree.components, component) = state;
}

ENTRY pass_tiles(i64 count, SOLVE) {
    const i64 tile = thread_number();
    if (tile >= count) return;
    const Tree& tree = solve.tree;
    const Replicates& replicates = solve.replicates;
    const i32 chunk = tree.tile_chunks[tile];
    const State& state = state_of(solve, tree.chunks, chunk);
    if (state.done) return;
    const double* rates = own(replicates.rates, tree.slots.size) + solve.problem.chunk_slots[chunk];
    const Lanes densities = tile_densities(solve.problem, tile, rates, replicates.background[blockIdx.y]);
    Lanes first, second;
    tile_ratios(lane_counts(solve), tile, densities, first, second);
    Lanes* ratios = own(replicates.ratios, 2 * tree.tile_count) + 2 * tile;
    ratios[0] = first;
    if (Method::CURVATURE) ratios[1] = second;
    if (!Method::needs_objective(solve.settings, state)) return;
    Lanes sum{};
    add_log_likelihood(lane_counts(solve), tile, densities, sum);
    own(replicates.log_likelihoods, tree.tile_count)[tile] = total(sum);
}

// A tile's log likelihood goes up the tree with its first row, and so needs no tree of its own.
ENTRY sum_segments(i64 count, SOLVE) {
    const i64 segment = thread_number();
    if (segment >= count) return;
    const Tree& tree = solve.tree;
    const State& state = state_of(solve, tree.segments, segment);
    if (state.done) return;
    const bool objective = Method::needs_objective(solve.settings, state);
    const Lanes* ratios = own(solve.replicates.ratios, 2 * tree.tile_count);
    Lanes slope{}, curvature{};
    double log_likelihood = 0;
    for (i64 entry = tree.segments.offsets[segment]; entry < tree.segments.offsets[segment + 1]; ++entry) {
        const i64 row = tree.entry_rows[entry], tile = tree.entry_tiles[entry];
        add_slope(solve.problem, row, ratios[2 * tile], slope);
        if (Method::CURVATURE) add_curvature(solve.problem, row, ratios[2 * tile + 1], curvature);
        if (objective && solve.problem.tile_rows[tile] == row)
            log_likelihood += own(solve.replicates.log_likelihoods, tree.tile_count)[tile];
    }
    own(solve.replicates.segments, tree.segments.size)[segment] = {total(slope), total(curvature), log_likelihood};
}

ENTRY sum_slots(i64 count, SOLVE) {
    const i64 slot = thread_number();
    const Tier& slots = solve.tree.slots;
    if (slot >= count || state_of(solve, slots, slot).done) return;
    Partial sum{};
    for (i64 segment = slots.offsets[slot]; segment < slots.offsets[slot + 1]; ++segment)
        add(sum, own(solve.replicates.segments, solve.tree.segments.size)[segment]);
    own(solve.replicates.slots, slots.size)[slot] = sum;
}

ENTRY observe_targets(i64 count, SOLVE) {
    const i64 number = thread_number();
    if (number >= count) return;
    const Tier& targets = solve.tree.targets;
    const State& state = state_of(solve, targets, number);
    if (state.done) return;
    Partial sum{};
    for (i64 entry = targets.offsets[number]; entry < targets.offsets[number + 1]; ++entry)
        add(sum, own(solve.replicates.slots, solve.tree.slots.size)[solve.problem.target_slots[entry]]);
    Sums sums{};
    const Reading reading{sum.slope, sum.curvature, unique_count(solve, number), solve.problem.inverse_lengths[number]};
    Method::observe(solve.settings, state, reading, target_at(solve, number), sums);
    sums.objective += sum.log_likelihood;
    own(solve.replicates.target_sums, targets.size)[number] = sums;
}

KERNEL_FN void sum_tier(i64 count, const Solve& solve, const Tier& tier, Sums* sums, const Tier& below, const Sums* parts) {
    if (const i64 item = thread_number(); item < count && !state_of(solve, tier, item).done)
        own(sums, tier.size)[item] = combined(tier, item, own(parts, below.size));
}

ENTRY sum_groups(i64 count, SOLVE) {
    sum_tier(count, solve, solve.tree.groups, solve.replicates.group_sums, solve.tree.targets, solve.replicates.target_sums);
}

ENTRY sum_bundles(i64 count, SOLVE) {
    sum_tier(count, solve, solve.tree.bundles, solve.replicates.bundle_sums, solve.tree.groups, solve.replicates.group_sums);
}

ENTRY decide_components(i64 count, SOLVE) {
    const i64 component = thread_number();
    if (component >= count) return;
    const Tree& tree = solve.tree;
    State& state = state_of(solve, tree.components, component);
    if (state.done) return;
    Method::decide(solve.settings, combined(tree.components, component, own(solve.replicates.bundle_sums, tree.bundles.size)), state);
    own(solve.replicates.done, tree.components.size)[component] = state.done;
}

ENTRY move_targets(i64 count, SOLVE) {
    const i64 number = thread_number();
    if (number >= count) return;
    const State& state = state_of(solve, solve.tree.targets, number);
    if (state.done) return;
    Method::move(solve.settings, state, target_at(solve, number));
    spread_rate(solve, number);
}

ENTRY take_answers(i64 count, SOLVE, double* answers) {
    if (const i64 number = thread_number(); number < count)
        own(answers, count)[number] = Method::answer(state_of(solve, solve.tree.targets, number), target_at(solve, number));
}

ENTRY take_progress(i64 count, SOLVE, Progress* progress) {
    if (const i64 component = thread_number(); component < count)
        own(progress, count)[component] = state_of(solve, solve.tree.components, component);
}
