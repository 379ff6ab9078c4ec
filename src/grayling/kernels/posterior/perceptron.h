// The network of the intervals: two hidden layers, run on the figures of one transcript or gene.
#pragma once

#include "kernels/solve/network.h"

namespace grayling {

struct Perceptron {
    // As in formats/interval_weights.py.
    static constexpr int INPUTS = 48, WIDTH = 48, OUTPUTS = 8;

    const float* inputs;  // a row for each input, so that neighboring threads read neighboring numbers
    const float* weights;
    float* outputs;  // a row for each item
    i64 items;
};

KERNEL_FN void judge_item(const Perceptron& work, i64 item) {
    constexpr int INPUTS = Perceptron::INPUTS, WIDTH = Perceptron::WIDTH, OUTPUTS = Perceptron::OUTPUTS;
    const float* hidden = work.weights + (INPUTS + 1) * WIDTH;
    const float* output = hidden + (WIDTH + 1) * WIDTH;
    float inputs[INPUTS], first[WIDTH], second[WIDTH];
    for (int input = 0; input < INPUTS; ++input) inputs[input] = work.inputs[input * work.items + item];
    dense_layer<INPUTS, WIDTH>(inputs, work.weights, work.weights + INPUTS * WIDTH, 0, first);
    dense_layer<WIDTH, WIDTH>(first, hidden, hidden + WIDTH * WIDTH, 0, second);
    dense_layer<WIDTH, OUTPUTS>(second, output, output + WIDTH * OUTPUTS, -1e30F, work.outputs + item * OUTPUTS);
}

}  // namespace grayling
