// Drives the kernels over one component on the CPU, from its start to its end, while its tiles are in cache.
#pragma once

#include <math.h>

#include <numeric>
#include <vector>

#include "kernels/solve/em_step.h"
#include "native/dispatch.h"
#include "native/solve/team.h"

namespace grayling {

// One replicate's data. The arrays cover all components.
struct Sample {
    const double* lane_counts;
    const double* unique_counts;
    const double* start;
    double background;
};

template <class Method>
class ComponentSolver {
    using Target = typename Method::Target;
    using Sums = typename Method::Sums;
    using State = typename Method::State;

  public:
    ComponentSolver(const Problem& problem, i64 component, const Settings& settings, const Sample& sample, Team& team)
        : problem_(problem),
          settings_(settings),
          sample_(sample),
          team_(team),
          first_target_(problem.component_targets[component]),
          first_chunk_(problem.component_chunks[component]),
          first_slot_(problem.chunk_slots[first_chunk_]),
          targets_(problem.component_targets[component + 1] - first_target_),
          log_likelihoods_(problem.component_chunks[component + 1] - first_chunk_),
          rates_(problem.chunk_slots[problem.component_chunks[component + 1]] - first_slot_),
          slopes_(rates_.size()),
          curvatures_(Method::CURVATURE ? rates_.size() : 0),
          lane_sums_(rates_.size() * DERIVATIVES),
          block_sums_((targets_.size() + BLOCK - 1) / BLOCK) {}

    // Writes the component's part of `counts`.
    Progress solve(double* counts) {
        State state{};
        state.fragments = fragments();
        each_target([&](i64 number, Target& target, Sums&) {
            Method::start(settings_, sample_.start[number], target);
        });
        while (true) {
            Method::decide(settings_, pass(state), state);
            if (state.done || team_.stopped()) break;
            each_target([&](i64, Target& target, Sums&) { Method::move(settings_, state, target); });
        }
        each_target([&](i64 number, Target& target, Sums&) { counts[number] = Method::answer(state, target); });
        return state;
    }

  private:
    static constexpr size_t BLOCK = 512;  // targets that one thread takes at a time, and sums on their own
    static constexpr int DERIVATIVES = 1 + Method::CURVATURE;

    double fragments() const {
        const i64* tiles = problem_.chunk_tiles + first_chunk_;
        const double *lanes = sample_.lane_counts, *unique = sample_.unique_counts + first_target_;
        return std::reduce(lanes + tiles[0] * LANES, lanes + tiles[log_likelihoods_.size()] * LANES) +
               std::reduce(unique, unique + targets_.size());  // exact, so their order does not matter
    }

    template <class Work>
    void each_target(Work work) {
        team_.share(block_sums_.size(), [&](size_t block) {
            dispatch([&] {
                Sums sums{};
                for (size_t index = block * BLOCK; index < lesser((block + 1) * BLOCK, targets_.size()); ++index)
                    work(first_target_ + index, targets_[index], sums);
                block_sums_[block] = sums;
            });
        });
    }

    Sums pass(const State& state) {
        const bool objective = Method::needs_objective(settings_, state);
        team_.share(log_likelihoods_.size(), [&](i64 index) {
            dispatch([&] { log_likelihoods_[index] = pass_chunk(first_chunk_ + index, objective); });
        });
        each_target([&](i64 number, Target& target, Sums& sums) {
            const Reading reading{sum_slots(problem_, number, slopes_.data(), first_slot_),
                                  Method::CURVATURE ? sum_slots(problem_, number, curvatures_.data(), first_slot_) : 0,
                                  sample_.unique_counts[number], problem_.inverse_lengths[number]};
            Method::observe(settings_, state, reading, target, sums);
        });
        Sums sums{};
        for (const Sums& part : block_sums_) combine(sums, part);
        for (const double part : log_likelihoods_) sums.objective += part;
        return sums;
    }

    // Fills the derivatives of the chunk's slots, and returns its log likelihood if that is asked for.
    double pass_chunk(i64 chunk, bool objective) {
        const Problem problem = problem_;
        const Sample sample = sample_;
        const i64 first = problem.chunk_slots[chunk], slots = problem.chunk_slots[chunk + 1] - first;
        double* rates = rates_.data() + (first - first_slot_);
        Lanes* sums = lane_sums_.data() + (first - first_slot_) * DERIVATIVES;
        for (i64 slot = 0; slot < slots; ++slot) {
            const i32 target = problem.slot_targets[first + slot];
            rates[slot] = targets_[target - first_target_].abundance * problem.inverse_lengths[target];
            for (int order = 0; order < DERIVATIVES; ++order) sums[slot * DERIVATIVES + order] = {};
        }
        Lanes log_likelihood{};
        for (i64 tile = problem.chunk_tiles[chunk]; tile < problem.chunk_tiles[chunk + 1]; ++tile) {
            const Lanes densities = tile_densities(problem, tile, rates, sample.background);
            if (objective) add_log_likelihood(sample.lane_counts, tile, densities, log_likelihood);
            Lanes first_ratios, second_ratios;
            tile_ratios(sample.lane_counts, tile, densities, first_ratios, second_ratios);
            for (i64 row = problem.tile_rows[tile]; row < problem.tile_rows[tile + 1]; ++row) {
                Lanes* slot_sums = sums + problem.row_slots[row] * DERIVATIVES;
                add_slope(problem, row, first_ratios, slot_sums[0]);
                if constexpr (Method::CURVATURE) add_curvature(problem, row, second_ratios, slot_sums[1]);
            }
        }
        for (i64 slot = 0; slot < slots; ++slot) {
            slopes_[first - first_slot_ + slot] = total(sums[slot * DERIVATIVES]);
            if constexpr (Method::CURVATURE) curvatures_[first - first_slot_ + slot] = total(sums[slot * 2 + 1]);
        }
        return total(log_likelihood);
    }

    const Problem& problem_;
    const Settings settings_;
    const Sample sample_;
    Team& team_;
    const i64 first_target_, first_chunk_, first_slot_;
    std::vector<Target> targets_;
    std::vector<double> log_likelihoods_;              // for each chunk
    std::vector<double> rates_, slopes_, curvatures_;  // for each slot
    std::vector<Lanes> lane_sums_;
    std::vector<Sums> block_sums_;
};

}  // namespace grayling
