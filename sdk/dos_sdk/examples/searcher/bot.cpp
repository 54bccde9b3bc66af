// A search bot for both editions. README.md explains it. dos/ is the C++ starter's engine.
#include "dos/conversation.hpp"
#include "dos/sampling.hpp"
#include "networks.hpp"
#include "planner.hpp"

// Its work is counted, not timed, so the seed fixes its moves.
constexpr int PLANS = 400;  // About the most ends of a turn to judge.
constexpr int DRAWS = 32;   // The cards tried for a draw.

Move choose(const View& view) {
    if (view.caller != NOBODY) return view.legal[0];
    Random random(std::uint64_t{view.seed} << 32 | view.round_number << 16 | view.history.size());
    const Round round = sample(view, random).round;
    const Lacks lacks = Lacks::from(view);
    Planner planner(round, lacks, &NETWORKS[static_cast<int>(view.rules.edition)], PLANS);
    const Plan plan = planner.best_without_drawing();
    const bool may_draw = view.legal.back().kind == MoveKind::Draw && !plan.goes_out;
    if (may_draw && planner.draw(DRAWS, random).beats(plan)) return view.legal.back();
    return plan.moves[0];
}

int main() { answer_referee(choose); }
