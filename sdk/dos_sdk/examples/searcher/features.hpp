// The numbers that describe the end of a turn. They use only what the seat knows.
// Each edition's list starts with the features of house:search, in the order of estimate.hpp.
#pragma once

#include <algorithm>
#include <cmath>

#include "knowledge.hpp"

constexpr int INPUTS = 76;

struct Features {
    float values[INPUTS]{};
    int size = 0;

    template <class... Numbers>
    void add(Numbers... numbers) {
        ((values[size++] = numbers), ...);
    }
};

// What one or two cards can be put on.
struct Reach {
    CardSet any_colour[CARD_IDS][CARD_IDS], one_colour[CARD_IDS][CARD_IDS];  // First edition.
    float ease[11]{};  // By number: how often two cards add up to it.

    Reach() {
        for (Card first : ALL_CARDS) {
            for (Card second : ALL_CARDS) {
                for (Card target : ALL_CARDS) {
                    if (!LOOKUP.pair_match[target.number()][first.number()].has(second)) continue;
                    any_colour[first.id][second.id] |= CardSet::only(target);
                    if (Move::match(first, second, target).colour_match) {
                        one_colour[first.id][second.id] |= CardSet::only(target);
                    }
                }
                const int sum = first.number() + second.number();
                if (!first.number() || !second.number() || sum > 10) continue;
                const float ways = first.copies(Edition::First) * second.copies(Edition::First);
                ease[sum] += ways / 1000;
                ease[0] += ways / 1000;
            }
        }
    }
};
inline const Reach REACH;

// A seat's side of a round, for as long as it learns nothing new.
class Outlook {
public:
    Outlook(const Round& round, const Lacks& lacks)
        : seat(round.seat), unseen(round, round.seat), lacks_(lacks) {}

    const int seat;
    const Unseen unseen;

    // `row` leaves out the cards that were turned up in planning, which are only guesses.
    Features features(const Round& round, const CardList& row) const {
        const Hand& hand = round.hands[seat];
        float rival = 9;  // The smallest other hand. Larger ones are too rare to learn about.
        for (int other = 0; other < round.rules.seats; ++other) {
            if (other != seat) rival = std::min<float>(rival, round.hands[other].size());
        }
        const float cards = hand.size(), points = hand.points(round.rules.edition);
        Features all;
        all.add(cards, std::log(cards), 1 / cards, rival, std::log(rival), 1 / rival);
        all.add(hand.count(WILD_DOS), points, points / rival);
        if (round.rules.edition == Edition::First) {
            add_first_edition(hand, rival, row, all);
        } else {
            add_second_edition(hand, rival, round, all);
        }

        int numbers[11]{}, colours[5]{};
        for (Card card : hand.distinct()) {
            numbers[card.number()] += hand.count(card);
            colours[static_cast<int>(card.colour())] += hand.count(card);
        }
        for (int number : {1, 3, 4, 5, 6, 7, 8, 9, 10}) all.add(numbers[number]);
        all.add(*std::max_element(colours, colours + 4));
        all.add(cards == 1, cards == 2, cards == 3, rival == 1, rival == 2, rival == 3);
        return all;
    }

private:
    const Lacks& lacks_;

    void add_first_edition(const Hand& hand, float rival, const CardList& row,
                           Features& all) const {
        CardSet single, colour, pair, double_colour;  // The row cards that it matches in each way.
        int any_numbers = 0;
        for (Card card : hand.distinct()) {
            const CardSet fits = LOOKUP.single_match[card.number()];
            single |= fits;
            colour |= card == WILD_DOS
                          ? fits
                          : fits & (of_colour(card.colour()) | CardSet::only(WILD_DOS));
            if (!card.number()) any_numbers += hand.count(card);
            for (Card second : seconds_for(card, hand)) {
                pair |= REACH.any_colour[card.id][second.id];
                double_colour |= REACH.one_colour[card.id][second.id];
            }
        }
        const int cards = hand.size();
        const CardSet two = pair | colour;
        const CardSet exits = cards == 1   ? single
                              : cards == 2 ? two
                              : cards == 3 ? double_colour
                                           : CardSet{};
        CardSet left, wanted;
        float ease = 0;
        int numbers[11]{}, colours[5]{};
        for (Card card : row) {
            left |= CardSet::only(card);
            wanted |= LOOKUP.single_match[card.number()];
            ease += REACH.ease[card.number()];
            ++numbers[card.number()];
            ++colours[static_cast<int>(card.colour())];
        }
        all.add(any_numbers, float(any_numbers + hand.count(WILD_DOS)) / cards);
        all.add(unseen.share(single | pair), unseen.share(two), unseen.share(colour));
        all.add(unseen.share(double_colour), unseen.share(exits),
                unseen.share(exits) * (cards == 1));
        all.add(row.size(), std::max(0, row.size() - 2), row.size() / rival, ease, ease / rival);
        all.add(numbers[0] + numbers[2], numbers[0] / rival);
        all.add(!(left & two).empty(), !(left & double_colour).empty(), !(left & exits).empty());

        for (int count : numbers) all.add(count);
        all.add(unseen.share(wanted), unseen.share(wanted) / rival, row.empty(), row.size() == 1);
        all.add(!(left & single).empty(), unseen.share(single), unseen.share(pair));
        all.add(*std::max_element(colours, colours + 4), unseen.cards.count(WILD_DOS));
    }

    void add_second_edition(const Hand& hand, float rival, const Round& round,
                            Features& all) const {
        const Rules& rules = round.rules;
        const Top left_top = round.piles[LEFT], right_top = round.piles[RIGHT];
        const CardSet left = singles_on(left_top, rules), right = singles_on(right_top, rules);
        CardSet single, pair, attacks,
            followers;  // `single` and `pair` are tops that it can play on.
        int kinds[7]{}, colours[5]{}, fitting = 0;
        for (Card card : hand.distinct()) {
            const int copies = hand.count(card);
            kinds[static_cast<int>(card.kind())] += copies;
            colours[static_cast<int>(card.colour())] += copies;
            fitting += (left | right).has(card) * copies;
            single |= card == WILD_PLAY_TWO ? ALL_CARDS : LOOKUP.of_face[card.id];
            if (card.colour() != Colour::None) single |= of_colour(card.colour());
            if (card.kind() == CardKind::DrawTwo || card.kind() == CardKind::Skip) {
                attacks |= CardSet::only(card);
                followers |= singles_on({card, card.colour()}, rules) & hand.beside(card);
            }
            if (!card.number()) continue;
            for (Card second : seconds_for(card, hand) & LOOKUP.below[10]) {
                const int sum = card.number() + second.number();
                if (sum <= 10 && of_one_colour(card, second)) pair |= LOOKUP.of_number[sum];
            }
        }
        int followed = 0, chained = 0, colour_count = 0;
        for (Card card : attacks)
            followed += hand.count(card) * (colours[static_cast<int>(card.colour())] > 1);
        for (Card card : followers) chained += hand.count(card);
        for (int colour = 0; colour < 4; ++colour) colour_count += colours[colour] > 0;
        const auto held = [&](CardKind kind) { return kinds[static_cast<int>(kind)]; };
        const auto none_of = [&](CardSet set) {
            if (round.seat == seat) return 0.0f;
            return unseen.chance_of_none(set, round.hands[round.seat].size(),
                                         lacks_.of[round.seat]);
        };
        const auto ease = [](Top top) {
            return top.card.number() ? REACH.ease[top.card.number()] : 0;
        };
        const float cards = hand.size(), no_left = none_of(left), no_right = none_of(right);
        const float stuck = none_of(left | right), fits = unseen.share(single | pair);
        const int wild_dos = held(CardKind::WildDos), play_two = held(CardKind::WildPlayTwo);
        const int attack_count = held(CardKind::DrawTwo) + held(CardKind::Skip);
        const int ready = !(hand.distinct() & left).empty() + !(hand.distinct() & right).empty();
        const bool pair_ready = pair.has(left_top.card) || pair.has(right_top.card);
        const bool to_draw = round.seat == seat;  // In an extra turn, with nothing to play.

        all.add(wild_dos / cards, std::max(0, wild_dos - held(CardKind::Number)), play_two,
                play_two / cards);
        all.add(held(CardKind::DrawTwo), held(CardKind::Skip), held(CardKind::Reverse));
        all.add(attack_count / cards, followed, colour_count, fits, fits / cards);
        all.add(unseen.share(pair), unseen.share(pair) / cards, ready, ready / cards,
                ready * stuck / cards);
        all.add(pair_ready, !(attacks & (left | right)).empty(), stuck, stuck / rival,
                no_left + no_right);
        all.add(ease(left_top) + ease(right_top),
                left_top.card == WILD_DOS || right_top.card == WILD_DOS);
        all.add(round.demand, round.demand * (no_left + no_right - stuck), round.demand / rival);
        all.add(to_draw, to_draw / cards);

        const int on_left = colours[static_cast<int>(left_top.colour)];
        const int on_right = colours[static_cast<int>(right_top.colour)];
        const int rest = hand.size() - attack_count - play_two;
        all.add(fitting, fitting / cards, chained, chained / cards, rest, rest <= 1, rest <= 2);
        all.add(std::max(on_left, on_right), std::min(on_left, on_right),
                left_top.colour == right_top.colour);
        all.add(std::max(no_left, no_right), lacks_.of[round.seat].size() * !to_draw);
        all.add(unseen.share(left | right), unseen.share(CardSet::only(WILD_PLAY_TWO)));
        all.add(unseen.share(CardSet::only(WILD_DOS)), none_of(CardSet::only(WILD_PLAY_TWO)));
        all.add(!left_top.card.number() + !right_top.card.number(), wild_dos > 0, wild_dos > 1);
        all.add(!(hand.distinct() & (LOOKUP.below[9] - CardSet::only(WILD_DOS))).empty() *
                wild_dos);
        all.add(attack_count ? unseen.share(single_tops(attacks)) : 0, cards / rival);
    }

    // The tops that take one of these coloured cards.
    static CardSet single_tops(CardSet cards) {
        CardSet tops;
        for (Card card : cards) tops |= of_colour(card.colour()) | LOOKUP.of_face[card.id];
        return tops;
    }
};
