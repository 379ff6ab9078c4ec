// EM accelerated by L-BFGS (Nocedal 1980) on the square roots of the abundances. There EM is nearly a gradient step
// of fixed length, and an abundance of zero is an ordinary optimum instead of a boundary.
#pragma once

#include "kernels/solve/em_step.h"

namespace grayling {

struct QuasiNewton {
    static constexpr bool CURVATURE = true;
    static constexpr int MEMORY = 4;
    // Inner products, with s the steps, y the changes of the gradient, G the gradient and D the inverse diagonal.
    static constexpr int SY = 0, YDY = MEMORY * MEMORY, SG = 2 * YDY, YDG = SG + MEMORY;
    using Sums = SumsWith<YDG + MEMORY>;

    enum Move : i32 { ADVANCE, SHORTEN, RESTART };
    struct State : Progress {
        double scale, step_shares[MEMORY], change_shares[MEMORY];  // the direction, as a combination
        i32 move, failures, plain;                                 // plain: the pending step is EM's own
    };

    // The anchor is the best point so far. Gradients are those of the negated objective, by the root.
    struct Target {
        double abundance, root, shortfall, gradient, diagonal, next;
        double anchor_root, anchor_shortfall, anchor_next;
        double steps[MEMORY], changes[MEMORY];  // newest first; the first pair leads from the anchor to this point
    };

    KERNEL_FN static void place(double abundance, Target& target) {
        target.abundance = greater(abundance, LEAST_COUNT);
        target.root = sqrt(target.abundance);
    }

    KERNEL_FN static void start(const Settings&, double count, Target& target) {
        target = {};
        place(count, target);
    }

    KERNEL_FN static bool needs_objective(const Settings&, const State&) { return true; }

    KERNEL_FN static void observe(const Settings&, const State& state, const Reading& reading, Target& target,
                                  Sums& sums) {
        target.shortfall = 1 - observe_gradient(reading, target.abundance, sums);
        const double curvature = 4 * squared_responsibility(reading, target.abundance) / target.abundance;
        sums.objective += reading.unique * plain_log(target.abundance) - target.abundance;
        target.next = expected_count(reading, target.abundance);
        target.gradient = 2 * target.root * target.shortfall;
        target.diagonal = 1 / (curvature + 4 * magnitude(target.shortfall) + 4e-5);
        if (state.passes == 0) return;
        target.steps[0] = target.root - target.anchor_root;
        // The change of the gradient has the term `both * step`. It is negative for a growing root, which L-BFGS
        // cannot use, so it counts as positive; and doubled, which makes a dying abundance aim at zero, not below.
        const double both = target.shortfall + target.anchor_shortfall;
        target.changes[0] = (target.root + target.anchor_root) * (target.shortfall - target.anchor_shortfall) +
                            2 * magnitude(both) * target.steps[0];
        const Target seen = target;
        for (int i = 0; i < MEMORY; ++i) {
            const double scaled = seen.changes[i] * seen.diagonal;
            for (int j = 0; j < MEMORY; ++j) sums.extra[SY + i * MEMORY + j] += seen.steps[i] * seen.changes[j];
            for (int j = 0; j < MEMORY; ++j) sums.extra[YDY + i * MEMORY + j] += scaled * seen.changes[j];
            sums.extra[SG + i] += seen.steps[i] * seen.gradient;
            sums.extra[YDG + i] += scaled * seen.gradient;
        }
    }

    // The two-loop recursion, on inner products alone. Pairs without positive curvature are left out.
    KERNEL_FN static void find_direction(const double* products, State& state) {
        double inverses[MEMORY];
        state.scale = 0;
        for (int i = 0; i < MEMORY; ++i) {
            const double curvature = products[SY + i * MEMORY + i];
            inverses[i] = curvature > 1e-200 ? 1 / curvature : 0;
            if (inverses[i] > 0 && state.scale == 0) state.scale = curvature / products[YDY + i * MEMORY + i];
            double along = products[SG + i];
            for (int j = 0; j < i; ++j) along -= state.change_shares[j] * products[SY + i * MEMORY + j];
            state.change_shares[i] = along * inverses[i];
        }
        for (int i = MEMORY - 1; i >= 0; --i) {
            double along = products[YDG + i];
            for (int j = 0; j < MEMORY; ++j) along -= state.change_shares[j] * products[YDY + i * MEMORY + j];
            along *= state.scale;
            for (int j = i + 1; j < MEMORY; ++j) along += state.step_shares[j] * products[SY + j * MEMORY + i];
            state.step_shares[i] = state.change_shares[i] - along * inverses[i];
        }
        state.plain = state.scale == 0;
    }

    // The guard: a step that lowers the likelihood is shortened, and in the end given up for one of plain EM.
    KERNEL_FN static void decide(const Settings& settings, const Sums& sums, State& state) {
        if (state.passes == 0 || state.plain || no_worse(sums.objective, state.objective)) {
            state.move = ADVANCE;
            state.failures = 0;
            state.objective = sums.objective;
            state.bound = likelihood_bound(state.fragments, sums);
            find_direction(sums.extra, state);
        } else {
            state.plain = ++state.failures > 10;
            state.move = state.plain ? RESTART : SHORTEN;
        }
        count_pass(settings, meets_bound(settings, state), state);
    }

    KERNEL_FN static void move(const Settings&, const State& state, Target& target) {
        if (state.move == SHORTEN)
            return place(0.7 * target.anchor_root * target.anchor_root + 0.3 * target.abundance, target);
        if (state.move == RESTART) {
            for (int i = 0; i < MEMORY; ++i) target.steps[i] = target.changes[i] = 0;
            return place(target.anchor_next, target);
        }
        double remainder = target.gradient, descent = 0;
        for (int i = 0; i < MEMORY; ++i) {
            remainder -= state.change_shares[i] * target.changes[i];
            descent += state.step_shares[i] * target.steps[i];
        }
        descent += state.scale * target.diagonal * remainder;
        for (int i = MEMORY - 1; i > 0; --i) {
            target.steps[i] = target.steps[i - 1];
            target.changes[i] = target.changes[i - 1];
        }
        target.anchor_root = target.root;
        target.anchor_shortfall = target.shortfall;
        target.anchor_next = target.next;
        // The step is taken along a straight line of abundances, because the likelihood's ridges are such lines.
        const double stepped = greater(target.abundance - 2 * target.root * descent, 0.1 * target.abundance);
        place(state.plain ? target.next : stepped, target);
    }

    KERNEL_FN static double answer(const State& state, const Target& target) {
        return state.move == ADVANCE ? target.next : target.anchor_next;
    }
};

}  // namespace grayling
