// Planning a whole turn, through any extra turn that a Skip earns, until another seat is to play.
#pragma once

#include <deque>

#include "dos/step.hpp"
#include "estimate.hpp"

struct Plan {
    SmallList<Move, 8> moves;  // Its start, up to where the seat learns something new.
    float value = -1e9;
    bool goes_out = false;
    Features end;  // Empty if it ends the round, or starts with a draw.

    bool beats(const Plan& other) const {
        return goes_out != other.goes_out ? goes_out : value > other.value;
    }
};

// Every seat always calls DOS, so calls take no planning.
inline void play_and_call(Round& round, Move move) {
    play(round, move);
    while (!round.over() && round.caller != NOBODY) play(round, {MoveKind::Call});
}

inline int wilds_in(const Move& move) {
    int wilds = 0;
    for (Card card : move.cards)
        wilds += card.colour() == Colour::None || card.kind() == CardKind::WildNumber;
    return wilds;
}

// It plans for the seat that is to move, and never looks at which hidden card is where.
class Planner {
public:
    // `budget` is about the most ends of a turn to judge.
    Planner(const Round& round, const Lacks& lacks, const Network* network, int budget)
        : round_(round), outlook_(round, lacks), network_(network), budget_(budget) {}

    // It has no moves if the seat can only draw.
    Plan best_without_drawing() {
        Moves moves;
        list_promising(round_, budget_, moves);
        best_ = {};
        for (const Move& move : moves) explore(round_, move, round_.row, budget_ / moves.size(), 0);
        return best_;
    }

    // The mean over `tries` of the cards that it could draw, spread evenly over all of them.
    Plan draw(int tries, Random& random) {
        Plan plan{SmallList<Move, 8>({MoveKind::Draw}), 0};
        const CardList cards = outlook_.unseen.cards.cards();
        const int offset = random.below(cards.size());
        Round guess = round_;
        for (int attempt = 0; attempt < tries; ++attempt) {
            guess.stock.clear();  // The real one may not hold this card. A few more lie under it.
            for (int card = 0; card < 8; ++card)
                guess.stock.push_back(cards[random.below(cards.size())]);
            guess.stock.push_back(cards[(attempt * cards.size() + offset) / tries]);
            best_ = {};
            explore(guess, {MoveKind::Draw}, guess.row, budget_ / 8, 0);
            plan.value += best_.value / tries;
        }
        return plan;
    }

private:
    const Round& round_;
    const Outlook outlook_;
    const Network* network_;
    const int budget_;
    Plan best_;
    SmallList<Move, 8> path_;

    // All moves but `draw`, or the likeliest of them if they are more than `most`.
    static void list_promising(const Round& round, int most, Moves& moves) {
        list_legal(round, moves);
        if (moves.back().kind == MoveKind::Draw) moves.pop_back();
        if (int(moves.size()) <= most) return;
        const auto promise = [](const Move& move) {
            return 5 * move.cards.size() * (1 + move.colour_match) - 3 * wilds_in(move);
        };
        std::stable_sort(moves.begin(), moves.end(),
                         [&](auto& one, auto& other) { return promise(one) > promise(other); });
        moves.resize(most);
    }

    // `row` has only the cards that the seat has really seen.
    void explore(const Round& before, Move move, CardList row, int budget, std::size_t depth) {
        static std::deque<Moves> lists;  // One for each depth, kept so that they need not allocate.
        const auto path_before = path_;
        if (path_.size() < 8 && row.size() == before.row.size()) path_.push_back(move);
        Round round = before;
        play_and_call(round, move);
        if (move.kind == MoveKind::Lay) row.push_back(move.cards[0]);
        if (move.kind == MoveKind::Match) row.remove(move.target);
        if (lists.size() <= depth) lists.emplace_back();
        Moves& moves = lists[depth];
        moves.clear();
        if (!round.over() && round.seat == outlook_.seat)
            list_promising(round, std::max(1, budget), moves);
        if (moves.empty()) judge(round, row);
        for (const Move& next : moves) explore(round, next, row, budget / moves.size(), depth + 1);
        path_ = path_before;
    }

    void judge(const Round& round, const CardList& row) {
        const Edition edition = round.rules.edition;
        Plan plan{path_};
        plan.goes_out = round.hands[outlook_.seat].empty();
        if (plan.goes_out) {
            const Hand& unseen = outlook_.unseen.cards;
            int cards = 0;
            for (const Hand& hand : round.hands) cards += hand.size();
            plan.value = cards * unseen.points(edition) / float(unseen.size());
        } else {
            plan.end = outlook_.features(round, row);
            plan.value = estimate(edition, plan.end, network_);
        }
        if (best_.moves.empty() || plan.beats(best_)) best_ = plan;
    }
};
