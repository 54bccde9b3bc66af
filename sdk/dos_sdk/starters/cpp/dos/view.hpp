// What one seat knows when it is asked to move. See table.hpp for the cards that are face up.
#pragma once

#include "event.hpp"
#include "hand.hpp"
#include "table.hpp"

namespace dos {

struct View : Table {
    Moves legal;
    Hand hand;
    BySeat<int> hand_sizes{};
    int stock_size = 0;
    BySeat<int> scores{};
    BySeat<bool> forfeited{};

    std::vector<Event> events;   // Since your last decision in this game.
    std::vector<Event> history;  // Since this round was dealt.

    int table = 0;  // Always 0, unless you ask for several games at once.
    bool new_game = false;
    std::uint32_t seed = 0;  // Seed a Random with it, and the game can be played again.
    int time_left_ms = 0;    // On your clock, as this decision begins.
};

}  // namespace dos
