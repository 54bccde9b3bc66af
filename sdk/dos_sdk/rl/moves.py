"""Moves as numbers: each edition's list of actions, and a move's features.

Trained weights depend on the order of both, so it never changes.

The first edition's actions are 5,985 matches and 41 lays. The second's are 236 plays on the left
pile and 236 on the right. Both end with call, catch, draw and pass.

Of a move's features, any above 1 is cut to 1:

    0 to 6    Flags for MATCH, PLAY, LAY, CALL, CATCH, DRAW and PASS.
    7 to 13   Its cards of each kind / 2, in the order of _CARD_KINDS.
    14 to 19  Its effect: colour match, cards shed / 3, points / 100, goes out, attack / 2, skips.
    20, 21    A flag for the right pile, and the sum of its cards' numbers / 10.
    22, 23    The card that it leaves face up: its number / 10, and kept cards of its colour / 8.
    24 to 29  The hand that is kept, before any draw: size / 32, a flag for two cards, points / 500,
              wild cards / 8, different numbers / 10, and colours / 4.
"""

from functools import cache

from dos_referee.rules.cards import DECKS, TOPS, Card, CardKind, Colour, points_in
from dos_referee.rules.move_lookup import matches_on, plays_on
from dos_referee.rules.moves import CALL, CATCH, DRAW, LAYS, PASS, Move, MoveKind, Pile
from dos_referee.rules.settings import Edition
from dos_referee.rules.view import View
from dos_sdk.effects import effect

# Spelled out, so that a later kind of move or card cannot shift the layout.
_MOVE_KINDS = [MoveKind[name] for name in ("MATCH", "PLAY", "LAY", "CALL", "CATCH", "DRAW", "PASS")]
_CARD_KINDS = [
    CardKind.NUMBER,
    CardKind.WILD_NUMBER,
    CardKind.DRAW_TWO,
    CardKind.SKIP,
    CardKind.REVERSE,
    CardKind.WILD_DOS,
    CardKind.WILD_PLAY_TWO,
]
FEATURE_SIZE = 30


@cache
def every_move(edition: Edition) -> tuple[Move, ...]:
    """All moves of an edition. A mask over them lists its moves in the order of `view.legal`."""
    deck = sorted(DECKS[edition])
    moves: list[Move] = []
    if edition is Edition.FIRST:
        cards = list(dict.fromkeys(deck))
        for target in cards:
            rest = deck.copy()
            rest.remove(target)
            moves += matches_on(target).moves_from(rest)
        moves += [LAYS[card.id] for card in cards]
    else:
        for pile in Pile:
            plays = {
                move
                for top in TOPS.values()
                for move in plays_on(top, pile, False).moves_from(deck)
            }
            moves += sorted(plays, key=_place_on_a_pile)
    return (*moves, CALL, CATCH, DRAW, PASS)


def _place_on_a_pile(play: Move) -> tuple[int, list[Card], tuple[Card, ...], int]:
    assert play.top is not None
    return len(play.cards), sorted(play.cards), play.cards, list(Colour).index(play.top.colour)


def features_of(view: View, move: Move) -> list[float]:
    outcome = effect(view, move)
    kinds = [card.kind for card in move.cards]
    numbers = [card.number for card in outcome.hand if card.number]
    # The card that the move leaves face up, for the next seat to play on.
    shown = move.top.card if move.top else move.cards[0] if move.kind is MoveKind.LAY else None
    colour = move.top.colour if move.top else shown.colour if shown else None
    return [
        *(move.kind is kind for kind in _MOVE_KINDS),
        *(kinds.count(kind) / 2 for kind in _CARD_KINDS),
        outcome.colour_match,
        outcome.shed / 3,
        outcome.points / 100,
        outcome.goes_out,
        outcome.attack / 2,
        outcome.skips,
        move.pile is Pile.RIGHT,
        sum(card.number or 0 for card in move.cards) / 10,
        (shown.number or 0) / 10 if shown else 0,
        sum(card.colour is colour for card in outcome.hand) / 8 if colour else 0,
        len(outcome.hand) / 32,
        len(outcome.hand) == 2,
        points_in(outcome.hand, view.rules.edition) / 500,
        sum(not card.colour or card.kind is CardKind.WILD_NUMBER for card in outcome.hand) / 8,
        len(set(numbers)) / 10,
        len({card.colour for card in outcome.hand if card.colour}) / 4,
    ]
