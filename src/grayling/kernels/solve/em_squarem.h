// SQUAREM (Varadhan and Roland 2008) over a model's own update. A cycle is two plain steps, a jump along them, and a
// step that settles it. A cycle that lowers the model's objective is undone, back to its plain steps.
#pragma once

#include "kernels/solve/em_step.h"

namespace grayling {

KERNEL_FN double digamma(double z) {
    double shift = 0;
    for (; z < 6; z += 2) shift += (2 * z + 1) / (z * (z + 1));
    const double y = 1 / (z * z);
    return plain_log(z) - 0.5 / z - y * (1. / 12 - y * (1. / 120 - y * (1. / 252 - y / 240))) - shift;
}

KERNEL_FN double log_gamma(double z) {
    double product = 1;
    for (; z < 6; z += 2) product *= z * (z + 1);
    const double y = 1 / (z * z);
    const double series = (1. / 12 - y * (1. / 360 - y * (1. / 1260 - y / 1680))) / z;
    return (z - 0.5) * plain_log(z) - z + 0.9189385332046727 + series - plain_log(product);
}

// A model gives the abundance that stands for a count in a pass, and the count's own term of the objective.
struct Likelihood {
    static constexpr bool STOPS_BY_BOUND = true;
    KERNEL_FN static double abundance(const Settings&, double count) { return count; }
    KERNEL_FN static double objective(const Settings&, double count, double) { return -count; }
};

struct Variational {
    static constexpr bool STOPS_BY_BOUND = false;
    KERNEL_FN static double abundance(const Settings& settings, double count) {
        return exp(greater(digamma(count + settings.prior), -200.));
    }
    KERNEL_FN static double objective(const Settings& settings, double count, double log_abundance) {
        return log_gamma(count + settings.prior) - count * log_abundance;
    }
};

template <class Model>
struct Squarem {
    static constexpr bool CURVATURE = false;
    static constexpr int STEPS = 0, BENDS = 1;  // sums of squares
    using Sums = SumsWith<2>;

    enum Phase : i32 { FIRST_STEP, SECOND_STEP, SETTLING };
    enum Move : i32 { STEP, BEGIN_CYCLE, JUMP, RETREAT };
    struct State : Progress {
        double stride, longest_stride;
        i32 phase, move, jumped;
    };
    struct Target {
        double abundance, count, next;
        double base;      // the count at the start of this cycle
        double fallback;  // the count after the cycle's plain steps
    };

    KERNEL_FN static void start(const Settings& settings, double count, Target& target) {
        target.count = greater(count, LEAST_COUNT);
        target.abundance = Model::abundance(settings, target.count);
    }

    KERNEL_FN static bool needs_objective(const Settings&, const State& state) { return state.phase == FIRST_STEP; }

    KERNEL_FN static void observe(const Settings& settings, const State& state, const Reading& reading, Target& target,
                                  Sums& sums) {
        observe_gradient(reading, target.abundance, sums);
        target.next = expected_count(reading, target.abundance);
        const double change = target.next - target.count;
        if (state.phase == FIRST_STEP) {
            const double log_abundance = plain_log(target.abundance);
            sums.objective += reading.unique * log_abundance + Model::objective(settings, target.count, log_abundance);
            sums.change = greater(sums.change, change * change / (target.count + 1));
        } else if (state.phase == SECOND_STEP) {
            // In the metric of EM's own steps, so that the large counts do not set the stride alone.
            const double step = target.count - target.base, scale = 1 / (target.count + target.base);
            sums.extra[STEPS] += step * step * scale;
            sums.extra[BENDS] += (change - step) * (change - step) * scale;
        }
    }

    KERNEL_FN static void decide(const Settings& settings, const Sums& sums, State& state) {
        if (state.passes == 0) state.longest_stride = 4;
        state.move = STEP;
        if (state.phase == FIRST_STEP) {
            if (state.jumped && !no_worse(sums.objective, state.objective)) {
                state.move = RETREAT;
                state.longest_stride = greater(state.stride / 4, 2.);
            } else {
                state.move = BEGIN_CYCLE;
                state.objective = sums.objective;
                state.phase = SECOND_STEP;
            }
            state.jumped = false;
        } else if (state.phase == SECOND_STEP && state.passes + 3 <= settings.max_passes) {
            state.stride = clamped(sqrt(sums.extra[STEPS] / (sums.extra[BENDS] + 1e-300)), 1., state.longest_stride);
            if (state.stride == state.longest_stride) state.longest_stride *= 4;
            state.move = JUMP;
            state.jumped = true;
            state.phase = SETTLING;
        } else {
            state.phase = FIRST_STEP;
        }
        state.bound = likelihood_bound(state.fragments, sums);
        const bool still = state.move == BEGIN_CYCLE && sums.change <= settings.tolerance * settings.tolerance;
        count_pass(settings, Model::STOPS_BY_BOUND ? meets_bound(settings, state) : still, state);
    }

    KERNEL_FN static void move(const Settings& settings, const State& state, Target& target) {
        double count = answer(state, target);
        if (state.move == BEGIN_CYCLE) target.base = target.count;
        if (state.move == JUMP) {
            const double step = target.count - target.base, bend = target.next - target.count - step;
            target.fallback = target.next;
            count = greater(target.base + state.stride * (2 * step + state.stride * bend), target.next / 8);
        }
        start(settings, count, target);
    }

    KERNEL_FN static double answer(const State& state, const Target& target) {
        return state.move == RETREAT ? target.fallback : target.next;
    }
};

}  // namespace grayling
