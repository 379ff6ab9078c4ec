// Sorts a problem's targets into families. estimate/posterior/families.py describes each array.
#pragma once

#include <vector>

#include "kernels/solve/em_pass.h"
#include "native/solve/team.h"

namespace grayling {

struct Kinship {
    const double* lane_counts;
    const double* centers;
    const i32* twins;  // for each target, the first one that the evidence cannot tell from it
    i64 components, targets;
};

struct Gathering {
    std::vector<i32> targets, visit_tiles, row_members;
    std::vector<i64> family_members, family_visits;
};

Gathering gather_families(const Problem& problem, const Kinship& kinship, Team& team);

}  // namespace grayling
