// Families: the targets that compete most for the same fragments, few enough for a dense matrix. A thread takes one.
// estimate/posterior/families.py describes the arrays.
#pragma once

#include "kernels/solve/em_pass.h"

namespace grayling {

constexpr int MOST_MEMBERS = 64;

struct Families {
    const i64* family_members;
    const i64* family_cells;
    const i64* family_visits;
    const i32* visit_tiles;
    const i64* tile_rows;
    const i32* row_members;
    const float* row_weights;
    const double* lane_counts;
    const double* lane_noise;  // the density of noise
    const double* inverse_lengths;
    const double* unique_counts;
};

struct Family {
    i64 first;  // member
    int size;
    i64 first_visit, last_visit;

    KERNEL_FN bool has(i64 member) const { return u64(member - first) < u64(size); }
};

KERNEL_FN Family family_at(const Families& families, i64 number) {
    const i64 first = families.family_members[number];
    return {first, int(families.family_members[number + 1] - first), families.family_visits[number],
            families.family_visits[number + 1]};
}

// P(fragment) for each class of a tile, up to the class's factor. `rates` has each member's count over its length.
KERNEL_FN Lanes member_densities(const Families& families, i64 tile, const double* rates) {
    Lanes densities;
    for (int lane = 0; lane < LANES; ++lane)
        densities.at[lane] = families.lane_noise[tile * LANES + lane] + LEAST_DENSITY;
    for (i64 row = families.tile_rows[tile]; row < families.tile_rows[tile + 1]; ++row) {
        const double rate = rates[families.row_members[row]];
        for (int lane = 0; lane < LANES; ++lane) densities.at[lane] += families.row_weights[row * LANES + lane] * rate;
    }
    return densities;
}

}  // namespace grayling
