"""A view as numbers from 0 to 1. Trained weights depend on this layout, so it never changes.

A block of cards has a number for each distinct card of the edition, in canonical order: how many
are there, divided by how many the deck has. A flag is 0 or 1. Any number above 1 is cut to 1.

    Block      Size by edition  Contents
    Hand       41, 50           Cards.
    Discards   41, 50           Cards, since the last shuffle.
    This turn  41, 50           Cards that the seat on turn has played or laid.
    Table      41, 108          The row's cards. Or for each pile, left first, a flag for each card
                                that its top could be, and for each colour (R G B Y).
    Seats      32               8 for each of 4 seats, clockwise from your own, and all 0 past the
                                last: 1, hand size / 32, score / target, debt / 8, and flags for
                                on turn, caller, dealer and forfeited.
    Phase      4                Flags for TURN, BONUS, CALL and CATCH.
    Moves      6                In this turn: a flag for a draw, colour matches / 8, double ones
                                / 8, lays / 8, and flags for a play on the left and on the right.
    Round      4                Demand / 4, a flag for clockwise, stock size / deck size, and
                                turns taken / 500.
    Rules      3                Target / 1,000, and a flag for each of the two house rules.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from dos_referee.rules.cards import DECKS, Card, Colour
from dos_referee.rules.moves import DRAW, MoveKind, Pile
from dos_referee.rules.round import TURN_CAP
from dos_referee.rules.settings import Edition
from dos_referee.rules.view import Phase, View
from dos_sdk.card_counting import discards

# Spelled out, so that a later phase, seat count or house rule cannot shift the layout.
_PHASES = (Phase.TURN, Phase.BONUS, Phase.CALL, Phase.CATCH)
_HOUSE_RULES = ("wild_dos_on_anything", "reverse_skips_with_two")
_SEATS = 4
_FOR_EACH_SEAT = 8
_FOR_THE_STEP = 17


class Observer:
    def __init__(self, edition: Edition) -> None:
        copies = Counter(sorted(DECKS[edition]))
        self._edition = edition
        self._places = {card: place for place, card in enumerate(copies)}
        self._shares = {card: 1 / count for card, count in copies.items()}
        face_up = len(copies) if edition is Edition.FIRST else 2 * (len(copies) + len(Colour))
        self.size = 3 * len(copies) + face_up + _SEATS * _FOR_EACH_SEAT + _FOR_THE_STEP

    def observe(self, view: View) -> NDArray[np.float32]:
        numbers = [
            *self._count(view.hand),
            *self._count(discards(view)),
            *self._count(card for move in view.turn_moves for card in move.cards),
            *self._face_up(view),
            *_seats(view),
            *_step(view),
        ]
        return np.minimum(np.array(numbers, dtype=np.float32), np.float32(1))

    def _count(self, cards: Iterable[Card]) -> list[float]:
        counts = [0.0] * len(self._places)
        for card in cards:
            counts[self._places[card]] += self._shares[card]
        return counts

    def _face_up(self, view: View) -> list[float]:
        if self._edition is Edition.FIRST:
            return self._count(view.row)
        numbers: list[float] = []
        for top in view.piles:
            numbers += [card is top.card for card in self._places]
            numbers += [colour is top.colour for colour in Colour]
        return numbers


def _seats(view: View) -> list[float]:
    """Each seat's numbers. The viewer comes first, so that one policy can sit anywhere."""
    seats = view.rules.seats
    numbers: list[float] = []
    for offset in range(seats):
        seat = (view.seat + offset) % seats
        numbers += (
            1,
            view.hand_sizes[seat] / 32,
            view.scores[seat] / view.rules.target,
            view.debts[seat] / 8,
            seat == view.on_turn,
            seat == view.caller,
            seat == view.dealer,
            seat in view.forfeited,
        )
    return numbers + [0.0] * (_FOR_EACH_SEAT * (_SEATS - seats))


def _step(view: View) -> list[float]:
    moves = view.turn_moves
    return [
        *(view.phase is phase for phase in _PHASES),
        DRAW in moves,
        sum(move.colour_match for move in moves) / 8,
        sum(move.colour_match and len(move.cards) == 2 for move in moves) / 8,
        sum(move.kind is MoveKind.LAY for move in moves) / 8,
        *(any(move.pile is pile for move in moves) for pile in Pile),
        view.demand / 4,
        view.clockwise,
        view.stock_size / len(DECKS[view.rules.edition]),
        view.turns_taken / TURN_CAP,
        view.rules.target / 1000,
        *(option in view.rules.options for option in _HOUSE_RULES),
    ]
