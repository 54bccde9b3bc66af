// What a seat can work out about the hidden cards.
#pragma once

#include "dos/move_lookup.hpp"
#include "dos/round.hpp"
#include "dos/view.hpp"

using namespace dos;

// Second edition: what each held card is not, if seats draw only when nothing fits.
struct Lacks {
    // The oldest cards of each hand. Nothing is known about the rest.
    BySeat<SmallList<CardSet, 12>> of;

    // Call it before the move is made.
    void note(const Table& table, int seat, int hand_size, const Move& move) {
        auto& known = of[seat];
        if (move.kind == MoveKind::Draw && table.rules.edition == Edition::Second &&
            !table.demand) {
            while (known.size() < std::min(hand_size + 1, 12)) known.push_back({});
            for (CardSet& lacked : known) {
                for (Top top : table.piles) lacked |= singles_on(top, table.rules);
            }
        }
        for (Card card : move.cards) {
            // It was the oldest card that it could have been, or else the newest.
            int place = 0;
            while (place < known.size() && known[place].has(card)) ++place;
            if (place < known.size() || known.size() == hand_size) {
                for (; place + 1 < known.size(); ++place) known[place] = known[place + 1];
                known.pop_back();
            }
            --hand_size;
        }
    }

    static Lacks from(const View& view) {
        Lacks lacks;
        Table table;
        table.rules = view.rules;
        BySeat<int> sizes = {HAND_SIZE, HAND_SIZE, HAND_SIZE, HAND_SIZE};
        for (const Event& event : view.history) {
            if (event.kind == EventKind::TurnedUp && event.pile != NO_PILE) {
                table.piles[event.pile] = {event.cards[0], event.cards[0].colour()};
            } else if (event.kind == EventKind::Demanded) {
                table.demand = event.count;
            } else if (event.kind == EventKind::Drew) {
                sizes[event.seat] += event.count;
            } else if (event.kind == EventKind::Moved) {
                lacks.note(table, event.seat, sizes[event.seat], event.move);
                sizes[event.seat] -= event.move.cards.size();
                if (event.move.kind == MoveKind::Play)
                    table.piles[event.move.pile] = event.move.top();
                table.demand = 0;
            }
        }
        return lacks;
    }
};

// The stock and the other hands together. A seat knows that much by counting cards.
class Unseen {
public:
    Unseen(const Round& round, int seat) {
        for (Card card : round.stock) cards.add(card);
        for (int other = 0; other < round.rules.seats; ++other) {
            if (other == seat) continue;
            for (Card card : round.hands[other].cards()) cards.add(card);
        }
        for (int group = 0; group < GROUPS; ++group) {
            sums_[group][0] = 0;
            for (int bit = 0; bit < GROUP_SIZE; ++bit) {
                const int copies = cards.count(Card::of(group * GROUP_SIZE + bit));
                for (int low = 0; low < 1 << bit; ++low) {
                    sums_[group][low | 1 << bit] = sums_[group][low] + copies;
                }
            }
        }
    }

    Hand cards;

    int count(CardSet set) const {
        int sum = 0;
        for (int group = 0; group < GROUPS; ++group) {
            sum += sums_[group][set.bits >> group * GROUP_SIZE & ((1 << GROUP_SIZE) - 1)];
        }
        return sum;
    }

    // The chance that an unseen card is one of these.
    float share(CardSet set) const { return count(set) / float(std::max(1, cards.size())); }

    // The chance that a hand holds none of these.
    float chance_of_none(CardSet set, int hand_size, const SmallList<CardSet, 12>& lacks) const {
        const float fresh = 1 - share(set);
        float chance = 1;
        for (int card = lacks.size(); card < hand_size; ++card) chance *= fresh;
        for (CardSet lacked : lacks) {
            chance *= 1 - count(set - lacked) / float(std::max(1, count(ALL_CARDS - lacked)));
        }
        return chance;
    }

private:
    // To count quickly, each subset of six neighbouring cards has its sum ready.
    static constexpr int GROUP_SIZE = 6, GROUPS = CARD_IDS / GROUP_SIZE;
    std::uint8_t sums_[GROUPS][1 << GROUP_SIZE];
};
