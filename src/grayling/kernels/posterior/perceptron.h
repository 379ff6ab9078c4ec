// The network of the intervals: two hidden layers, run on the figures of one transcript or gene.
#pragma once

#include "kernels/solve/network.h"

namespace grayling {

struct Perceptron {
    // As in store/interval_weights.py.
    static constexpr int INPUTS = 52, WIDTH = 48, OUTPUTS = 8;

    const float* inputs;  // a row for each input, so that neighboring threads read neighboring numbers
    const float* weights;
    float* outputs;  // a row for each item
    i64 items;
};

KERNEL_FN void judge_item(const Perceptron& work, i64 item) {
    constexpr int INPUTS = Perceptron::INPUTS, WIDTH = Perceptron::WIDTH, OUTPUTS = Perceptron::OUTPUTS;
    const float *least = work.weights, *most = least + INPUTS, *first_layer = most + INPUTS;
    const float *second_layer = first_layer + (INPUTS + 1) * WIDTH, *last_layer = second_layer + (WIDTH + 1) * WIDTH;
    float inputs[INPUTS], first[WIDTH], second[WIDTH];
    for (int input = 0; input < INPUTS; ++input)
        inputs[input] = clamped(work.inputs[input * work.items + item], least[input], most[input]);
    dense_layer<INPUTS, WIDTH>(inputs, first_layer, first_layer + INPUTS * WIDTH, 0, first);
    dense_layer<WIDTH, WIDTH>(first, second_layer, second_layer + WIDTH * WIDTH, 0, second);
    dense_layer<WIDTH, OUTPUTS>(second, last_layer, last_layer + WIDTH * OUTPUTS, -1e30F,
                                work.outputs + item * OUTPUTS);
}

}  // namespace grayling
