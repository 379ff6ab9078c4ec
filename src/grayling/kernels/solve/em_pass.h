// One pass over the evidence: the gradient of the log likelihood at given abundances.
//
// Classes with nearly the same targets lie side by side in a tile, one to a lane. A tile has a row for each target of
// any of its classes, so a row needs one index for all its lanes, and no gather. estimate/problem.py has the layout.
#pragma once

#include "kernels/base.h"

namespace grayling {

constexpr int LANES = 4;

// Keeps the density of an empty lane positive, and its square finite when inverted.
constexpr double LEAST_DENSITY = 1e-140;

struct Problem {
    const i64* component_targets;
    const i64* component_chunks;
    const i64* chunk_tiles;
    const i64* chunk_slots;
    const i64* tile_rows;
    const i32* row_slots;  // counted from the first slot of the chunk
    const float* row_weights;
    const float* lane_noise;
    const i32* slot_targets;
    const i64* target_slot_offsets;
    const i32* target_slots;
    const double* inverse_lengths;
};

struct alignas(8 * LANES) Lanes {
    double at[LANES];
};

KERNEL_FN double total(const Lanes& lanes) {
    double sum = 0;
    for (int lane = 0; lane < LANES; ++lane) sum += lanes.at[lane];
    return sum;
}

// Natural logarithm of a positive, normal number, to about 1e-15. It has no branch, so that loops over it vectorize.
KERNEL_FN double plain_log(double value) {
    union Bits {
        double real;
        u64 whole;
    };
    constexpr u64 ROOT_HALF = 0x3FE6A09E667F3BCDull, ONE = 0x3FF0000000000000ull;
    Bits given{value}, mantissa, exponent;
    const u64 shifted = given.whole + (ONE - ROOT_HALF);
    mantissa.whole = (shifted & 0x000FFFFFFFFFFFFFull) + ROOT_HALF;
    exponent.whole = shifted >> 52 | 0x4330000000000000ull;  // 2^52 plus the biased exponent
    const double s = (mantissa.real - 1) / (mantissa.real + 1), z = s * s, zz = z * z;
    const double even = 2 + zz * (2. / 5 + zz * (2. / 9 + zz * (2. / 13 + zz * (2. / 17))));
    const double odd = 2. / 3 + zz * (2. / 7 + zz * (2. / 11 + zz * (2. / 15)));
    return (exponent.real - (4503599627370496.0 + 1023)) * 0.6931471805599453 + s * (even + z * odd);
}

// The exponential of a number from -16 to 16, to about 1e-12. The libraries of a GPU and of its host round differently.
KERNEL_FN double plain_exp(double value) {
    const double x = value / 256;
    double power = 1 + x * (1 + x / 2 * (1 + x * (1. / 3) * (1 + x / 4 * (1 + x * (1. / 5) * (1 + x * (1. / 6) * (1 + x * (1. / 7)))))));
    for (int squarings = 0; squarings < 8; ++squarings) power *= power;
    return power;
}

// P(fragment) for each class of a tile, up to the class's factor. `rates` holds abundance over effective length for
// the slots of the tile's chunk, and `background` is the abundance of noise.
KERNEL_FN Lanes tile_densities(const Problem& problem, i64 tile, const double* rates, double background) {
    Lanes densities;
    for (int lane = 0; lane < LANES; ++lane)
        densities.at[lane] = problem.lane_noise[tile * LANES + lane] * background + LEAST_DENSITY;
    for (i64 row = problem.tile_rows[tile]; row < problem.tile_rows[tile + 1]; ++row) {
        const double rate = rates[problem.row_slots[row]];
        for (int lane = 0; lane < LANES; ++lane) densities.at[lane] += problem.row_weights[row * LANES + lane] * rate;
    }
    return densities;
}

// What a tile adds to the log likelihood. `counts` starts at the first lane of the first tile.
KERNEL_FN void add_log_likelihood(const double* counts, i64 tile, const Lanes& densities, Lanes& sum) {
    for (int lane = 0; lane < LANES; ++lane)
        sum.at[lane] += counts[tile * LANES + lane] * plain_log(densities.at[lane]);
}

// The factors that a tile's weights take in the first and second derivatives: count / density and count / density².
KERNEL_FN void tile_ratios(const double* counts, i64 tile, const Lanes& densities, Lanes& first, Lanes& second) {
    for (int lane = 0; lane < LANES; ++lane) {
        const double inverse = 1 / densities.at[lane];
        first.at[lane] = counts[tile * LANES + lane] * inverse;
        second.at[lane] = first.at[lane] * inverse;
    }
}

// What a row adds to the derivative by its target's rate.
KERNEL_FN void add_slope(const Problem& problem, i64 row, const Lanes& first, Lanes& sum) {
    for (int lane = 0; lane < LANES; ++lane) sum.at[lane] += problem.row_weights[row * LANES + lane] * first.at[lane];
}

// What a row adds to the negated second derivative by its target's rate.
KERNEL_FN void add_curvature(const Problem& problem, i64 row, const Lanes& second, Lanes& sum) {
    for (int lane = 0; lane < LANES; ++lane) {
        const double weight = problem.row_weights[row * LANES + lane];
        sum.at[lane] += weight * weight * second.at[lane];
    }
}

// The sum of a target's slots, in the order of their chunks. `values` starts at slot number `first_slot`.
KERNEL_FN double sum_slots(const Problem& problem, i64 target, const double* values, i64 first_slot) {
    double sum = 0;
    for (i64 entry = problem.target_slot_offsets[target]; entry < problem.target_slot_offsets[target + 1]; ++entry)
        sum += values[problem.target_slots[entry] - first_slot];
    return sum;
}

}  // namespace grayling
