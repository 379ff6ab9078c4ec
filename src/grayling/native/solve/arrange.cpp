#include "native/solve/arrange.h"

#include <cstring>
#include <numeric>

#include "kernels/solve/em_pass.h"

namespace grayling {
namespace {

// A chunk is the unit that threads share. Its size must not depend on their number.
constexpr i64 CHUNK_CLASSES = 1024 * LANES;

struct Member {
    u64 likeness;  // equal for classes with the same targets, and near for those with nearly the same
    i64 number;

    bool operator<(const Member& other) const {
        return likeness != other.likeness ? likeness < other.likeness : number < other.number;
    }
};

struct Chunk {
    i64 first_member, last_member;
    std::vector<i32> tile_sizes, row_slots, slot_targets;
    std::vector<float> row_weights;
};

bool needs_tile(const Classes& classes, i64 number) {
    return classes.offsets[number + 1] - classes.offsets[number] > 1 || classes.noise[number] > 0;
}

// Joins the targets of each class, and returns for each target the first one of its component.
std::vector<i32> component_roots(const Classes& classes, i32 target_count) {
    std::vector<i32> parents(target_count);
    std::iota(parents.begin(), parents.end(), 0);
    const auto root = [&](i32 target) {
        while (parents[target] != target) target = parents[target] = parents[parents[target]];
        return target;
    };
    for (i64 number = 0; number < classes.size; ++number) {
        i32 joined = root(classes.targets[classes.offsets[number]]);
        for (i64 entry = classes.offsets[number] + 1; entry < classes.offsets[number + 1]; ++entry) {
            if (parents[classes.targets[entry]] == joined) continue;
            const i32 other = root(classes.targets[entry]);
            parents[std::max(joined, other)] = std::min(joined, other);
            joined = std::min(joined, other);
        }
    }
    for (i32 target = 0; target < target_count; ++target) parents[target] = root(target);
    return parents;
}

// Fills in the fingerprints and unique fragments, and returns the number of each target's entries.
std::vector<i64> survey_targets(const Classes& classes, i32 target_count, Arrangement& result) {
    std::vector<i64> entries(target_count);
    result.fingerprints.resize(target_count);
    result.unique_fragments.resize(target_count);
    for (i64 number = 0; number < classes.size; ++number) {
        const i64 first = classes.offsets[number], last = classes.offsets[number + 1];
        if (last - first == 1) result.unique_fragments[classes.targets[first]] += classes.counts[number];
        for (i64 entry = first; entry < last; ++entry) {
            u32 weight;
            std::memcpy(&weight, classes.weights + entry, sizeof weight);
            result.fingerprints[classes.targets[entry]] += mix(u64(number + 1) << 32 ^ weight);
            ++entries[classes.targets[entry]];
        }
    }
    return entries;
}

// Lists the targets that have evidence, largest component first, and returns each one's position in that list.
std::vector<i32> order_targets(const std::vector<i32>& roots, const std::vector<i64>& entries, Arrangement& result) {
    std::vector<i64> sizes(roots.size());
    for (size_t target = 0; target < roots.size(); ++target) {
        sizes[roots[target]] += entries[target];
        if (entries[target]) result.targets.push_back(target);
    }
    std::stable_sort(result.targets.begin(), result.targets.end(), [&](i32 a, i32 b) {
        return std::pair(-sizes[roots[a]], roots[a]) < std::pair(-sizes[roots[b]], roots[b]);
    });
    std::vector<i32> positions(roots.size());
    for (size_t position = 0; position < result.targets.size(); ++position) {
        const i32 target = result.targets[position];
        positions[target] = position;
        if (position + 1 == result.targets.size() || roots[result.targets[position + 1]] != roots[target])
            result.component_targets.push_back(position + 1);
    }
    return positions;
}

// Sorts the classes that need a tile by their first target, then by likeness. `starts` gets each target's range.
std::vector<Member> sort_classes(const Classes& classes, const std::vector<i32>& positions, std::vector<i64>& starts,
                                 Team& team) {
    for (i64 number = 0; number < classes.size; ++number)
        if (needs_tile(classes, number)) ++starts[positions[classes.targets[classes.offsets[number]]] + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Member> members(starts.back());
    std::vector<i64> ends(starts);
    for (i64 number = 0; number < classes.size; ++number) {
        if (!needs_tile(classes, number)) continue;
        const i32 first = positions[classes.targets[classes.offsets[number]]];
        u64 likeness = 0;
        for (i64 entry = classes.offsets[number]; entry < classes.offsets[number + 1]; ++entry)
            likeness |= 1ull << 63 >> (positions[classes.targets[entry]] - first) % 64;
        members[ends[first]++] = {likeness, number};
    }
    team.run(starts.size() - 1, [&](i64 first) {
        std::sort(members.begin() + starts[first], members.begin() + starts[first + 1]);
    });
    return members;
}

// `lane_counts` and `lane_noise` start at the chunk's first lane.
void fill_chunk(const Classes& classes, const std::vector<i32>& positions, const std::vector<Member>& members,
                Chunk& chunk, double* lane_counts, float* lane_noise) {
    thread_local std::vector<i32> slot_of_target;  // -1 between calls
    slot_of_target.resize(positions.size(), -1);
    std::vector<i32> row_of_slot;  // the slot's latest row
    i32 first_row = 0;
    for (i64 member = chunk.first_member; member < chunk.last_member; ++member) {
        if (member + 16 < chunk.last_member) {
            const i64 far = members[member + 16].number, near = classes.offsets[members[member + 8].number];
            prefetch(classes.offsets + far), prefetch(classes.counts + far), prefetch(classes.noise + far);
            prefetch(classes.targets + near), prefetch(classes.weights + near);
        }
        const i64 number = members[member].number, index = member - chunk.first_member, lane = index % LANES;
        if (lane == 0) {
            first_row = chunk.row_slots.size();
            chunk.tile_sizes.push_back(0);
        }
        lane_counts[index] = classes.counts[number];
        lane_noise[index] = classes.noise[number];
        for (i64 entry = classes.offsets[number]; entry < classes.offsets[number + 1]; ++entry) {
            i32& slot = slot_of_target[classes.targets[entry]];
            if (slot < 0) {
                slot = chunk.slot_targets.size();
                chunk.slot_targets.push_back(classes.targets[entry]);
                row_of_slot.push_back(-1);
            }
            if (row_of_slot[slot] < first_row) {
                row_of_slot[slot] = chunk.row_slots.size();
                chunk.row_slots.push_back(slot);
                for (int empty = 0; empty < LANES; ++empty) chunk.row_weights.push_back(0);
                ++chunk.tile_sizes.back();
            }
            chunk.row_weights[i64(row_of_slot[slot]) * LANES + lane] = classes.weights[entry];
        }
    }
    for (i32& target : chunk.slot_targets) {
        slot_of_target[target] = -1;
        target = positions[target];
    }
}

template <class T>
void move_onto(std::vector<T>& whole, std::vector<T>& part) {
    whole.insert(whole.end(), part.begin(), part.end());
    part = std::vector<T>();
}

void join_chunks(std::vector<Chunk>& chunks, Arrangement& result) {
    size_t rows = 0;
    for (const Chunk& chunk : chunks) rows += chunk.row_slots.size();
    result.row_slots.reserve(rows);
    result.row_weights.reserve(rows * LANES);
    result.tile_rows.reserve(result.chunk_tiles.back() + 1);
    for (Chunk& chunk : chunks) {
        for (const i32 size : chunk.tile_sizes) result.tile_rows.push_back(result.tile_rows.back() + size);
        move_onto(result.row_slots, chunk.row_slots);
        move_onto(result.row_weights, chunk.row_weights);
        move_onto(result.slot_targets, chunk.slot_targets);
        result.chunk_slots.push_back(result.slot_targets.size());
    }
}

void transpose_slots(Arrangement& result) {
    auto& offsets = result.target_slot_offsets;
    offsets.resize(result.targets.size() + 1);
    for (const i32 target : result.slot_targets) ++offsets[target + 1];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    std::vector<i64> ends(offsets);
    result.target_slots.resize(result.slot_targets.size());
    for (size_t slot = 0; slot < result.slot_targets.size(); ++slot)
        result.target_slots[ends[result.slot_targets[slot]]++] = slot;
}

}  // namespace

Arrangement arrange(const Classes& classes, i32 target_count, Team& team) {
    Arrangement result;
    std::vector<i32> roots;
    std::vector<i64> entries;
    team.run(2, [&](i64 job) {
        if (job == 0) roots = component_roots(classes, target_count);
        if (job == 1) entries = survey_targets(classes, target_count, result);
    });
    const std::vector<i32> positions = order_targets(roots, entries, result);
    std::vector<i64> starts(result.targets.size() + 1);
    const std::vector<Member> members = sort_classes(classes, positions, starts, team);

    std::vector<Chunk> chunks;
    for (size_t component = 0; component + 1 < result.component_targets.size(); ++component) {
        const i64 end = starts[result.component_targets[component + 1]];
        for (i64 first = starts[result.component_targets[component]]; first < end; first += CHUNK_CLASSES) {
            const i64 last = std::min(first + CHUNK_CLASSES, end);
            chunks.push_back({first, last, {}, {}, {}, {}});
            result.chunk_tiles.push_back(result.chunk_tiles.back() + (last - first + LANES - 1) / LANES);
        }
        result.component_chunks.push_back(chunks.size());
    }
    const i64 lanes = result.chunk_tiles.back() * LANES;
    result.lane_noise.resize(lanes);
    result.counts.resize(lanes + result.targets.size());
    for (i64 number = 0; number < classes.size; ++number)
        if (!needs_tile(classes, number))
            result.counts[lanes + positions[classes.targets[classes.offsets[number]]]] += classes.counts[number];
    team.run(chunks.size(), [&](i64 chunk) {
        const i64 lane = result.chunk_tiles[chunk] * LANES;
        fill_chunk(classes, positions, members, chunks[chunk], &result.counts[lane], &result.lane_noise[lane]);
    });
    join_chunks(chunks, result);
    transpose_slots(result);
    return result;
}

}  // namespace grayling
