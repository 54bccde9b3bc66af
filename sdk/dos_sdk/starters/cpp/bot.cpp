// A bot for both editions of DOS. Standard output is for the referee, so log to std::cerr.
// dos/view.hpp says what a bot knows, and dos/sampling.hpp makes games to search in.
#include "dos/conversation.hpp"

using namespace dos;

double worth(const Move& move, [[maybe_unused]] const View& view) {
    // Drawing is the last resort, and a call or a catch is better than passing.
    if (move.kind == MoveKind::Draw || move.kind == MoveKind::Pass) return -1;
    // Shed as many cards as possible. Some things to try:
    // - In the first edition, `move.colour_match` earns a bonus.
    // - Wild cards fit almost anywhere, so they may be worth keeping.
    // - `view.hand` shows what you keep, and `view.hand_sizes` who is about to go out.
    // - `sample(view, random)` guesses the hidden cards, and gives a Game that you can play on.
    return move.cards.size();
}

// Returns one of `view.legal`.
// - note("worth ", 2.5) leaves a remark on this decision, for `dos replay show`.
// - param<double>("wild") reads a value from [params] in bot.toml.
Move choose(const View& view) {
    Move best = view.legal[0];
    for (const Move& move : view.legal) {
        if (worth(move, view) > worth(best, view)) best = move;
    }
    return best;
}

int main() { answer_referee(choose); }
