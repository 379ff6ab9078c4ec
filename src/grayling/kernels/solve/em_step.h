// What a solver does between passes. A method is a struct of static functions, which a device drives like this:
//
//   start each Target, with a zeroed State whose `fragments` is set
//   repeat: a pass at each Target's `abundance`; observe each Target into zeroed Sums; combine those; decide;
//           stop if the State is `done`; move each Target
//   take each Target's answer
//
// Abundances are in fragments. With noise as a fixed background, a component maximizes
// sum(count * log(density)) - sum(abundance), whose optimum is that of the multinomial likelihood.
#pragma once

#include "kernels/solve/em_pass.h"

namespace grayling {

struct Settings {
    i32 max_passes;
    double tolerance;
    double prior;          // for Variational
    const float* weights;  // for Network
};

// What a pass found out about one target.
struct Reading {
    double slope, curvature;  // summed over its slots; the curvature only if the method has CURVATURE
    double unique;            // its fragments that are in no tile
    double inverse_length;
};

// Over the targets of a component. `objective` also takes the tiles' log likelihood, if the method needs_objective.
template <int EXTRAS>
struct SumsWith {
    double gradient, change;  // maxima
    double objective, abundance, assigned, extra[EXTRAS];
};

template <int EXTRAS>
KERNEL_FN void combine(SumsWith<EXTRAS>& sums, const SumsWith<EXTRAS>& part) {
    sums.gradient = greater(sums.gradient, part.gradient);
    sums.change = greater(sums.change, part.change);
    sums.objective += part.objective;
    sums.abundance += part.abundance;
    sums.assigned += part.assigned;
    for (int index = 0; index < EXTRAS; ++index) sums.extra[index] += part.extra[index];
}

// Every method's State begins with this.
struct Progress {
    double fragments;
    double objective;
    double bound;  // nats by which the optimum can exceed the answer
    i32 passes, done, converged;
};

// Counts, with a prior's pseudo-counts among them, are multiples of 1 / COUNT_STEPS. So their sum is exact in any order.
constexpr int COUNT_STEPS = 1024;

// EM cannot revive a zero, and needs long to revive anything near it.
constexpr double LEAST_COUNT = 1e-8;

// The factor by which plain EM would multiply a target's abundance; it is 1 at the optimum, or less at a zero.
template <class Sums>
KERNEL_FN double observe_gradient(const Reading& reading, double abundance, Sums& sums) {
    const double gradient = reading.slope * reading.inverse_length + reading.unique / abundance;
    sums.abundance += abundance;
    sums.assigned += gradient * abundance;
    sums.gradient = greater(sums.gradient, gradient);
    return gradient;
}

// The count after a plain step. A target with only unique fragments gets exactly those.
KERNEL_FN double expected_count(const Reading& reading, double abundance) {
    return reading.slope * reading.inverse_length * abundance + reading.unique;
}

// The sum over a target's fragments of the square of its responsibility for each.
KERNEL_FN double squared_responsibility(const Reading& reading, double abundance) {
    const double rate = abundance * reading.inverse_length;
    return reading.curvature * rate * rate + reading.unique;
}

// The duality gap. Without noise, and with abundances that sum to the N fragments, it is N log(max gradient).
template <class Sums>
KERNEL_FN double likelihood_bound(double fragments, const Sums& sums) {
    if (fragments <= 0) return 0;
    const double noise = greater(fragments - sums.assigned, 0.), scale = greater(sums.gradient, noise / fragments);
    return greater(fragments * plain_log(scale) + noise / scale + sums.abundance - fragments, 0.);
}

KERNEL_FN bool meets_bound(const Settings& settings, const Progress& progress) {
    return progress.bound <= settings.tolerance * (progress.fragments + 100);
}

KERNEL_FN void count_pass(const Settings& settings, bool converged, Progress& progress) {
    progress.converged = converged;
    progress.done = ++progress.passes >= settings.max_passes || converged;
}

// Whether an objective is no lower than an earlier one, as far as rounding lets that be told. Never for NaN.
KERNEL_FN bool no_worse(double objective, double earlier) { return objective >= earlier - 1e-13 * magnitude(earlier); }

struct PlainEm {
    static constexpr bool CURVATURE = false;
    using Sums = SumsWith<1>;
    using State = Progress;
    struct Target {
        double abundance, next;
    };

    KERNEL_FN static void start(const Settings&, double count, Target& target) {
        target.abundance = target.next = greater(count, 1e-100);
    }

    // A single pass is how a given answer is measured.
    KERNEL_FN static bool needs_objective(const Settings& settings, const State&) { return settings.max_passes == 1; }

    KERNEL_FN static void observe(const Settings& settings, const State& state, const Reading& reading, Target& target,
                                  Sums& sums) {
        observe_gradient(reading, target.abundance, sums);
        target.next = expected_count(reading, target.abundance);
        if (needs_objective(settings, state))
            sums.objective += reading.unique * plain_log(target.abundance) - target.abundance;
    }

    KERNEL_FN static void decide(const Settings& settings, const Sums& sums, State& state) {
        state.objective = sums.objective;
        state.bound = likelihood_bound(state.fragments, sums);
        count_pass(settings, meets_bound(settings, state), state);
    }

    KERNEL_FN static void move(const Settings& settings, const State&, Target& target) {
        start(settings, target.next, target);
    }

    KERNEL_FN static double answer(const State&, const Target& target) { return target.next; }
};

}  // namespace grayling
