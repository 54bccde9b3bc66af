// Trains one edition's network by self-play, and prints its weights. It is no part of the bot.
//
//     g++ -std=c++17 -O3 -march=native -fno-math-errno -o train train.cpp
//     ./train second 450 > second_edition.weights
//
// The number counts batches of rounds. Each turn's end learns from the values of the seat's later
// turns and from the round's result, which is known as TD(lambda). The optimiser is Adam.
#include <cstdio>
#include <cstring>

#include "planner.hpp"

constexpr int ROUNDS_PER_BATCH = 400, EXAMPLES_PER_STEP = 128, PASSES = 2;
constexpr float LAMBDA = 0.5, FIRST_RATE = 0.002;
constexpr int WEIGHTS = sizeof(Network) / sizeof(float);
using Weights = std::array<float, WEIGHTS>;

Weights flat(const Network& network) {
    Weights weights;
    std::memcpy(&weights, &network, sizeof network);
    return weights;
}

struct Example {
    Features features;
    float target;  // What the network should add to house:search's estimate.
};

// For speed, it tries a draw only where that would keep a wild card.
Plan quick_plan(const Round& round, const Lacks& lacks, const Network& network, Random& random) {
    Planner planner(round, lacks, &network, 48);
    const Plan plan = planner.best_without_drawing();
    if (plan.moves.empty()) return {SmallList<Move, 8>({MoveKind::Draw})};
    if (!round.turn_moves.empty() || !wilds_in(plan.moves[0]) || plan.goes_out) return plan;
    const Plan drawing = planner.draw(4, random);
    return drawing.beats(plan) ? drawing : plan;
}

// Plays the plan's moves, and notes what they give away.
inline void follow(const Plan& plan, Round& round, Lacks& lacks) {
    for (const Move& move : plan.moves) {
        if (round.over()) return;
        lacks.note(round, round.seat, round.hands[round.seat].size(), move);
        play_and_call(round, move);
    }
}

void play_round(Edition edition, const Network& network, Random& random,
                std::vector<Example>& examples) {
    Round round = deal_round({edition}, 1, 0, {Random(random.next())});
    Lacks lacks;
    std::vector<Plan> chosen[2];
    while (!round.over()) {
        const Plan plan = quick_plan(round, lacks, network, random);
        if (plan.end.size) chosen[round.seat].push_back(plan);
        follow(plan, round, lacks);
    }
    for (int seat : {0, 1}) {
        float outcome = round.winner == seat ? round.points() : -round.points();
        for (auto plan = chosen[seat].rbegin(); plan != chosen[seat].rend(); ++plan) {
            const float miss = outcome - house_estimate(edition, plan->end);
            examples.push_back({plan->end, miss / POINTS_PER_UNIT[static_cast<int>(edition)]});
            outcome = LAMBDA * outcome + (1 - LAMBDA) * plan->value;
        }
    }
}

// It learns on features that are scaled to a mean of 0 and a deviation of about 1.
class Learner {
public:
    Learner(const std::vector<Example>& examples, Random& random) {
        for (int input = 0; input < INPUTS; ++input) {
            double sum = 0, squares = 0;
            for (const Example& example : examples) {
                sum += example.features.values[input];
                squares += std::pow(example.features.values[input], 2);
            }
            means_[input] = sum / examples.size();
            deviations_[input] =
                std::sqrt(squares / examples.size() - std::pow(means_[input], 2) + 0.002);
            for (float& weight : network_.input_weights[input])
                weight = (random.below(2001) - 1000) / 12000.0f;
        }
    }

    void learn(Example example, float rate) {
        float (&values)[INPUTS] = example.features.values;
        for (int input = 0; input < INPUTS; ++input)
            values[input] = (values[input] - means_[input]) / deviations_[input];
        float hidden[HIDDEN], blame[HIDDEN];
        const float error = network_.output(example.features, hidden) - example.target;
        for (int unit = 0; unit < HIDDEN; ++unit) {
            blame[unit] = hidden[unit] > 0 ? error * network_.output_weights[unit] : 0;
            gradient_.output_weights[unit] += error * hidden[unit];
            gradient_.biases[unit] += blame[unit];
        }
        for (int input = 0; input < INPUTS; ++input) {
#pragma GCC unroll 1
            for (int unit = 0; unit < HIDDEN; ++unit)
                gradient_.input_weights[input][unit] += values[input] * blame[unit];
        }
        if (++seen_ % EXAMPLES_PER_STEP == 0) step(rate);
    }

    // The same network for features as they come, with no scaling.
    Network network() const {
        Network plain = network_;
        for (int input = 0; input < INPUTS; ++input) {
            for (int unit = 0; unit < HIDDEN; ++unit) {
                plain.input_weights[input][unit] /= deviations_[input];
                plain.biases[unit] -= means_[input] * plain.input_weights[input][unit];
            }
        }
        return plain;
    }

private:
    Network network_{}, gradient_{};
    Weights momentum_{}, variance_{};
    float means_[INPUTS], deviations_[INPUTS];
    long seen_ = 0;

    void step(float rate) {
        Weights weights = flat(network_);
        const Weights gradient = flat(gradient_);
        for (int place = 0; place < WEIGHTS; ++place) {
            // The small constants keep an unused weight's averages away from 0, where floats are
            // slow.
            momentum_[place] += 0.1f * (gradient[place] + 1e-12f - momentum_[place]);
            variance_[place] +=
                0.005f * (gradient[place] * gradient[place] + 1e-6f - variance_[place]);
            weights[place] -= rate * momentum_[place] / std::sqrt(variance_[place]);
        }
        std::memcpy(&network_, &weights, sizeof network_);
        gradient_ = {};
    }
};

int main(int count, char** arguments) {
    const std::string_view name = count == 3 ? arguments[1] : "";
    if (name != "first" && name != "second") {
        std::fprintf(stderr, "Usage: train first|second BATCHES\n");
        return 2;
    }
    const Edition edition = name == "first" ? Edition::First : Edition::Second;
    const int batches = std::atoi(arguments[2]);
    Random random(1);
    Network network{};
    std::optional<Learner> learner;
    std::vector<Example> examples;
    for (int batch = 0; batch < batches; ++batch) {
        examples.clear();
        for (int round = 0; round < ROUNDS_PER_BATCH; ++round)
            play_round(edition, network, random, examples);
        if (!learner) learner.emplace(examples, random);
        const float rate = FIRST_RATE * std::pow(1 - float(batch) / batches, 2);
        for (int pass = 0; pass < PASSES; ++pass) {
            random.shuffle(examples);
            for (const Example& example : examples) learner->learn(example, rate);
        }
        network = learner->network();
    }
    std::printf("// Written by: train %s %d\n", arguments[1], batches);
    int printed = 0;
    for (float weight : flat(network)) std::printf("%.4f,%c", weight, ++printed % 12 ? ' ' : '\n');
}
