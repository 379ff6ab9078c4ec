#include "native/solve/families.h"

#include <array>
#include <numeric>
#include <tuple>
#include <utility>

#include "kernels/posterior/families.h"
#include "native/dispatch.h"

namespace grayling {
namespace {

// A link's strength is the share of a target's fragments that lie where the other one leads. The added fragments put
// the links of faint targets last, so that those are left out of a family that is full.
constexpr double ADDED_FRAGMENTS = 5, WEAKEST_LINK = 0.01;

struct Link {
    i32 target, leader;
    double strength;
};

void add_up(std::vector<Link>& links) {
    std::sort(links.begin(), links.end(), [](const Link& a, const Link& b) {
        return std::tie(a.target, a.leader, a.strength) < std::tie(b.target, b.leader, b.strength);
    });
    size_t kept = 0;
    for (const Link& link : links) {
        if (kept && links[kept - 1].target == link.target && links[kept - 1].leader == link.leader) {
            links[kept - 1].strength += link.strength;
        } else {
            links[kept++] = link;
        }
    }
    links.resize(kept);
}

// For each class of a tile, the slot that takes most of it.
std::array<i32, LANES> leading_slots(const Problem& problem, i64 tile, const double* rates) {
    std::array<i32, LANES> leaders{};
    Lanes most{};
    for (i64 row = problem.tile_rows[tile]; row < problem.tile_rows[tile + 1]; ++row) {
        for (int lane = 0; lane < LANES; ++lane) {
            const double part = problem.row_weights[row * LANES + lane] * rates[problem.row_slots[row]];
            leaders[lane] = part > most.at[lane] ? problem.row_slots[row] : leaders[lane];
            most.at[lane] = greater(most.at[lane], part);
        }
    }
    return leaders;
}

// Links each target of a class to the one that leads there.
std::vector<Link> chunk_links(const Problem& problem, const Kinship& kinship, i64 chunk) {
    const i32* targets = problem.slot_targets + problem.chunk_slots[chunk];
    std::vector<double> rates(problem.chunk_slots[chunk + 1] - problem.chunk_slots[chunk]);
    std::vector<Link> links, latest(rates.size());
    for (size_t slot = 0; slot < rates.size(); ++slot)
        rates[slot] = kinship.centers[targets[slot]] * problem.inverse_lengths[targets[slot]];
    for (i64 tile = problem.chunk_tiles[chunk]; tile < problem.chunk_tiles[chunk + 1]; ++tile) {
        Lanes ratios, unused;
        tile_ratios(kinship.lane_counts, tile, tile_densities(problem, tile, rates.data(), 0), ratios, unused);
        const auto leaders = leading_slots(problem, tile, rates.data());
        for (i64 row = problem.tile_rows[tile]; row < problem.tile_rows[tile + 1]; ++row) {
            const i32 slot = problem.row_slots[row];
            Link& link = latest[slot];
            for (int lane = 0; lane < LANES; ++lane) {
                const double taken = problem.row_weights[row * LANES + lane] * ratios.at[lane] * rates[slot];
                const i32 leader = targets[leaders[lane]];
                if (taken == 0 || leaders[lane] == slot) continue;
                if (link.leader != leader && link.strength > 0) links.push_back(link);
                link = {targets[slot], leader, taken + (link.leader == leader ? link.strength : 0)};
            }
        }
    }
    for (const Link& link : latest)
        if (link.strength > 0) links.push_back(link);
    add_up(links);
    return links;
}

// The strongest first.
std::vector<Link> find_links(const Problem& problem, const Kinship& kinship, Team& team) {
    std::vector<std::vector<Link>> parts(problem.component_chunks[kinship.components]);
    team.run(i64(parts.size()),
             [&](i64 chunk) { dispatch([&] { parts[chunk] = chunk_links(problem, kinship, chunk); }); });
    std::vector<Link> links;
    for (const auto& part : parts) links.insert(links.end(), part.begin(), part.end());
    add_up(links);
    for (Link& link : links) link.strength /= kinship.centers[link.target] + ADDED_FRAGMENTS;
    const auto is_weak = [](const Link& link) { return link.strength < WEAKEST_LINK; };
    links.erase(std::remove_if(links.begin(), links.end(), is_weak), links.end());
    std::sort(links.begin(), links.end(), [](const Link& a, const Link& b) {
        return std::tie(b.strength, a.target, a.leader) < std::tie(a.strength, b.target, b.leader);
    });
    return links;
}

// Each target's family, numbered by their first targets.
std::vector<i32> join_targets(const Kinship& kinship, const std::vector<Link>& links, Gathering& result) {
    std::vector<i32> parents(kinship.targets), sizes(kinship.targets, 1), families(kinship.targets);
    std::iota(parents.begin(), parents.end(), 0);
    const auto root = [&](i32 target) {
        while (parents[target] != target) target = parents[target] = parents[parents[target]];
        return target;
    };
    const auto join = [&](i32 one, i32 other) {
        const i32 first = lesser(root(one), root(other)), second = greater(root(one), root(other));
        if (first == second || sizes[first] + sizes[second] > MOST_MEMBERS) return;
        parents[second] = first;
        sizes[first] += sizes[second];
    };
    std::vector<i32> latest_twin(parents);
    for (i32 target = 0; target < kinship.targets; ++target)
        join(target, std::exchange(latest_twin[kinship.twins[target]], target));
    for (const Link& link : links) join(link.target, link.leader);
    result.family_members = {0};
    for (i32 target = 0; target < kinship.targets; ++target) {
        families[target] = root(target) == target ? i32(result.family_members.size() - 1) : families[root(target)];
        if (root(target) == target) result.family_members.push_back(result.family_members.back() + sizes[target]);
    }
    return families;
}

}  // namespace

Gathering gather_families(const Problem& problem, const Kinship& kinship, Team& team) {
    Gathering result;
    const std::vector<i32> families = join_targets(kinship, find_links(problem, kinship, team), result);
    std::vector<i32> members(kinship.targets);
    std::vector<i64> ends(result.family_members);
    result.targets.resize(kinship.targets);
    for (i32 target = 0; target < kinship.targets; ++target)
        result.targets[members[target] = i32(ends[families[target]]++)] = target;

    const i64 chunks = problem.component_chunks[kinship.components];
    result.row_members.resize(problem.tile_rows[problem.chunk_tiles[chunks]]);
    std::vector<std::vector<std::pair<i32, i32>>> visits(chunks);  // family and tile
    team.run(chunks, [&](i64 chunk) {
        const i32* targets = problem.slot_targets + problem.chunk_slots[chunk];
        auto& own = visits[chunk];
        for (i64 tile = problem.chunk_tiles[chunk]; tile < problem.chunk_tiles[chunk + 1]; ++tile) {
            const i64 before = i64(own.size());
            for (i64 row = problem.tile_rows[tile]; row < problem.tile_rows[tile + 1]; ++row) {
                const i32 target = targets[problem.row_slots[row]];
                result.row_members[row] = members[target];
                const std::pair visit(families[target], i32(tile));
                if (std::find(own.rbegin(), own.rend() - before, visit) == own.rend() - before) own.push_back(visit);
            }
        }
    });
    result.family_visits.resize(result.family_members.size());
    for (const auto& own : visits)
        for (const auto& visit : own) ++result.family_visits[visit.first + 1];
    std::partial_sum(result.family_visits.begin(), result.family_visits.end(), result.family_visits.begin());
    result.visit_tiles.resize(result.family_visits.back());
    ends = result.family_visits;
    for (const auto& own : visits)
        for (const auto& [family, tile] : own) result.visit_tiles[ends[family]++] = tile;
    return result;
}

}  // namespace grayling
