// Random numbers from a counter. They use only arithmetic that every device rounds alike.
#pragma once

#include "kernels/solve/em_pass.h"

namespace grayling {

constexpr double LOWEST_LOG = -230;

// The exponential of a number from -256 to 256.
KERNEL_FN double wide_exp(double value) {
    double power = plain_exp(value / 16);
    for (int squarings = 0; squarings < 4; ++squarings) power *= power;
    return power;
}

struct Random {
    u64 state;

    // Above 0 and below 1.
    KERNEL_FN double uniform() {
        state += 0x9E3779B97F4A7C15ull;
        return (double(i64(mix(state) >> 12)) + 0.5) * 0x1p-52;
    }

    KERNEL_FN double normal() {
        while (true) {
            const double x = 2 * uniform() - 1, y = 2 * uniform() - 1, square = x * x + y * y;
            if (square < 1) return x * sqrt(-2 * plain_log(square) / square);
        }
    }

    // Marsaglia and Tsang's method. The result is never 0.
    KERNEL_FN double gamma(double shape) {
        const double factor = shape < 1 ? wide_exp(greater(plain_log(uniform()) / shape, LOWEST_LOG)) : 1;
        const double mode = shape + (shape < 1) - 1. / 3, width = 1 / sqrt(9 * mode);
        while (true) {
            const double x = normal(), root = 1 + width * x, cube = root * root * root;
            if (root > 1e-9 && plain_log(uniform()) < x * x / 2 + mode * (1 - cube + plain_log(cube)))
                return factor * mode * cube;
        }
    }

    // Many tries are halved again and again, by drawing the median of their uniform numbers.
    KERNEL_FN i64 binomial(i64 tries, double chance) {
        i64 hits = 0;
        while (tries > 48 && chance > 0 && chance < 1) {
            const i64 rank = 1 + tries / 2;
            const double below = gamma(double(rank)), median = below / (below + gamma(double(tries + 1 - rank)));
            if (median >= chance) {
                tries = rank - 1, chance /= median;
            } else {
                hits += rank, tries -= rank, chance = (chance - median) / (1 - median);
            }
        }
        if (chance <= 0 || chance >= 1) return hits + (chance >= 1 ? tries : 0);
        for (; tries > 0; --tries) hits += uniform() < chance;
        return hits;
    }
};

KERNEL_FN Random stream_of(u64 key, i64 item) { return {mix(key ^ mix(u64(item) + 1))}; }

}  // namespace grayling
