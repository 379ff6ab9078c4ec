// The neural surrogate for EM, unrolled over the graph of classes and targets. A layer is one pass, then a small
// network, shared by all targets, that rescales the target's step and adds momentum. A last plain pass makes the counts
// sum to the fragments. The network only multiplies terms that vanish at the optimum, so that stays a fixed point.
#pragma once

#include "kernels/solve/em_step.h"

namespace grayling {

// Left to itself, GCC vectorizes the loop over inputs below, at twice the cost.
#ifdef __CUDACC__
using Floats = float;
#else
typedef float Floats __attribute__((vector_size(32), aligned(4), may_alias));
#endif
constexpr int FLOATS = sizeof(Floats) / sizeof(float);

// A dense layer. `weights` has a row for each input. Outputs below `least` are raised to it.
template <int INPUTS, int OUTPUTS>
KERNEL_FN void dense_layer(const float* inputs, const float* weights, const float* biases, float least,
                           float* outputs) {
    Floats sums[OUTPUTS / FLOATS];
    for (int part = 0; part < OUTPUTS / FLOATS; ++part) sums[part] = reinterpret_cast<const Floats*>(biases)[part];
    for (int input = 0; input < INPUTS; ++input) {
        const Floats* row = reinterpret_cast<const Floats*>(weights + input * OUTPUTS);
        for (int part = 0; part < OUTPUTS / FLOATS; ++part) sums[part] += inputs[input] * row[part];
    }
    for (int part = 0; part < OUTPUTS / FLOATS; ++part)
        reinterpret_cast<Floats*>(outputs)[part] = sums[part] < least ? least : sums[part];
}

struct Network {
    // As in store/weights.py.
    static constexpr int LAYERS = 24, FEATURES = 14, MEMORY = 5, WIDTH = 24, OUTPUTS = 3 + MEMORY;
    static constexpr int INPUTS = FEATURES + MEMORY;
    static constexpr int INPUT_BIAS = INPUTS * WIDTH, HIDDEN = INPUT_BIAS + LAYERS * WIDTH;
    static constexpr int HIDDEN_BIAS = HIDDEN + WIDTH * WIDTH, OUTPUT = HIDDEN_BIAS + WIDTH;
    static constexpr int OUTPUT_BIAS = OUTPUT + WIDTH * OUTPUTS;
    static constexpr double TINY = 1e-7;  // relative changes below this carry no information

    static constexpr bool CURVATURE = true;
    // Products of the step, its fall since the last layer and the last motion, weighted by abundance.
    enum Extra { MOTION_FALL, MOTION_MOTION, FALL_FALL, STEP_MOTION, STEP_FALL, TARGETS, EXTRAS };
    using Sums = SumsWith<EXTRAS>;

    struct State : Progress {
        float pooled[4], size;  // what every target is told about its component
    };

    // `step` is the relative change that plain EM would make, and `motion` the one that the last layer made.
    struct Target {
        double abundance, next, step, earlier_step, motion, responsibility;
        float length, memory[MEMORY];
    };

    KERNEL_FN static double squash(double value) { return 4 * value / (3 + magnitude(value)); }

    KERNEL_FN static void start(const Settings&, double count, Target& target) {
        target = {};
        target.abundance = greater(count, LEAST_COUNT);
    }

    KERNEL_FN static bool needs_objective(const Settings&, const State&) { return false; }

    KERNEL_FN static void observe(const Settings&, const State& state, const Reading& reading, Target& target,
                                  Sums& sums) {
        if (state.passes == 0) target.length = -plain_log(1000 * reading.inverse_length) / 2;
        target.step = observe_gradient(reading, target.abundance, sums) - 1;
        target.next = expected_count(reading, target.abundance);
        target.responsibility = squared_responsibility(reading, target.abundance) / target.abundance;
        const double fall = target.earlier_step - target.step;
        sums.extra[MOTION_FALL] += target.abundance * target.motion * fall;
        sums.extra[MOTION_MOTION] += target.abundance * target.motion * target.motion;
        sums.extra[FALL_FALL] += target.abundance * fall * fall;
        sums.extra[STEP_MOTION] += target.abundance * target.step * target.motion;
        sums.extra[STEP_FALL] += target.abundance * target.step * fall;
        sums.extra[TARGETS] += 1;
    }

    KERNEL_FN static void decide(const Settings& settings, const Sums& sums, State& state) {
        const double bend = magnitude(sums.extra[MOTION_FALL]) + TINY * TINY;
        state.pooled[0] = plain_log((sums.extra[MOTION_MOTION] + TINY * TINY) / bend) / 4;
        state.pooled[1] = plain_log((sums.extra[FALL_FALL] + TINY * TINY) / bend) / 4;
        state.pooled[2] = squash(sums.extra[STEP_MOTION] / bend);
        state.pooled[3] = squash(sums.extra[STEP_FALL] / bend);
        state.size = plain_log(sums.extra[TARGETS]) / 4;
        state.bound = likelihood_bound(state.fragments, sums);
        count_pass(settings, meets_bound(settings, state), state);
        if (state.passes > LAYERS) state.done = true;
    }

    KERNEL_FN static void describe(const State& state, const Target& target, float* inputs) {
        const double step = magnitude(target.step), motion = magnitude(target.motion);
        const double scale = step + magnitude(target.earlier_step) + TINY;
        const double sizes[4] = {target.abundance, target.responsibility, step, motion};
        const double above[4] = {target.step, target.earlier_step, target.motion, 4 * target.step};
        const double below[4] = {scale, scale, motion + 10 * scale, 3 * (target.responsibility + TINY) + step};
        for (int index = 0; index < 4; ++index) inputs[index] = plain_log(sizes[index] + TINY) / 4 + 1;
        for (int index = 0; index < 4; ++index) inputs[4 + index] = above[index] / below[index];
        for (int index = 0; index < 4; ++index) inputs[8 + index] = state.pooled[index];
        inputs[12] = target.length;
        inputs[13] = state.size;
        for (int index = 0; index < MEMORY; ++index) inputs[FEATURES + index] = target.memory[index];
    }

    // The layer.
    KERNEL_FN static void move(const Settings& settings, const State& state, Target& target) {
        const float* weights = settings.weights;
        float inputs[INPUTS], first[WIDTH], second[WIDTH], outputs[OUTPUTS];
        describe(state, target, inputs);
        dense_layer<INPUTS, WIDTH>(inputs, weights, weights + INPUT_BIAS + (state.passes - 1) * WIDTH, 0, first);
        dense_layer<WIDTH, WIDTH>(first, weights + HIDDEN, weights + HIDDEN_BIAS, 0, second);
        dense_layer<WIDTH, OUTPUTS>(second, weights + OUTPUT, weights + OUTPUT_BIAS, -1e30f, outputs);
        for (int index = 0; index < MEMORY; ++index) target.memory[index] = clamped(outputs[3 + index], -2.f, 2.f);

        const double boost = plain_exp(clamped(outputs[0], -4.f, 12.f)), turn = target.step - target.earlier_step;
        const double aim = 1 + boost * (target.step + outputs[2] * turn) + outputs[1] * target.motion;
        // Along a straight line, as the likelihood's ridges are, but bending away from zero.
        const double factor = aim > 0.2 ? lesser(aim, 20.) : 0.04 / (0.4 - aim);
        const double moved = greater(LEAST_COUNT, target.abundance * factor);
        target.motion = greater(1 - target.abundance / moved, -10.);
        target.abundance = moved;
        target.earlier_step = target.step;
    }

    KERNEL_FN static double answer(const State&, const Target& target) { return target.next; }
};

}  // namespace grayling
