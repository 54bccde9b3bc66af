// The value of a turn's end: the points that a seat expects to win in the round, less those that
// it expects to give. It is house:search's estimate, corrected by a small neural network.
#pragma once

#include "features.hpp"

constexpr int HIDDEN = 24;
constexpr float POINTS_PER_UNIT[] = {30, 80};  // By edition, to keep a network's output near 1.

// One hidden layer. With all weights at zero, it corrects nothing.
struct Network {
    float input_weights[INPUTS][HIDDEN];
    float biases[HIDDEN];
    float output_weights[HIDDEN];

    float output(const Features& features, float (&hidden)[HIDDEN]) const {
        float sums[HIDDEN];
        std::copy(biases, biases + HIDDEN, sums);
        for (int input = 0; input < features.size; ++input) {
            const float value = features.values[input];
#pragma GCC unroll 1  // Or the compiler uses its vector instructions on the wrong loop.
            for (int unit = 0; unit < HIDDEN; ++unit)
                sums[unit] += value * input_weights[input][unit];
        }
        float result = 0;
        for (int unit = 0; unit < HIDDEN; ++unit) hidden[unit] = std::max(0.0f, sums[unit]);
        for (int unit = 0; unit < HIDDEN; ++unit) result += hidden[unit] * output_weights[unit];
        return result;
    }
};

// ODDS, GAIN and LOSS of house:search, with one weight for each of the first features.
inline float house_estimate(Edition edition, const Features& features) {
    const auto weigh = [&](float sum, std::initializer_list<float> weights) {
        const float* value = features.values;
        for (float weight : weights) sum += weight * *value++;
        return sum;
    };
    float odds, gain, loss;
    if (edition == Edition::First) {
        odds = weigh(-0.95, {-0.283, -0.742, -0.105, -0.171, 1.757,  0.978,  0.143, 0,     0,
                             -0.327, 0.148,  0.715,  1.323,  -0.273, 0.82,   0.161, 0.131, 0.23,
                             0.08,   -0.278, -0.571, 0.389,  -0.027, -0.432, 0.043, 0.072, 0.429});
        gain = weigh(6.84, {0, 0, 0, 1.17, 3.17});
        loss = weigh(0.67, {0, 0, 0, 0, 4.42, 0, -1.22, 0.12, 0.77});
    } else {
        odds = weigh(0.044,
                     {-0.109, -0.429, 0.028,  -0.05,  0.842,  -0.786, -0.05,  0,     0,      -0.387,
                      0.069,  0.91,   -0.578, 0.516,  0.232,  -0.044, -0.281, 0.171, -0.214, 0.124,
                      0.385,  0.905,  0.539,  -0.056, 0.566,  0.319,  0.184,  0.132, 0.474,  0.179,
                      0.005,  -0.016, 0.013,  0.058,  -0.045, 0.659,  0.358,  -0.102});
        gain = weigh(40.79, {0, 0, 0, 3.27, -1.49});
        loss = weigh(14.78, {0, 0, 0, 0, 8.35, 0, 9.56, -0.04, 0.67});
    }
    const float chance = 1 / (1 + std::exp(-odds));
    return chance * std::max(gain, 1.0f) - (1 - chance) * std::max(loss, 1.0f);
}

// Without a network, it is house:search's estimate alone.
inline float estimate(Edition edition, const Features& features, const Network* network) {
    float hidden[HIDDEN];
    const float correction = network ? network->output(features, hidden) : 0;
    return house_estimate(edition, features) +
           POINTS_PER_UNIT[static_cast<int>(edition)] * correction;
}
