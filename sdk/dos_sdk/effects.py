"""What a move would do, as far as that is known before it is made."""

from dataclasses import dataclass

from dos_referee.rules.cards import Card, CardKind, points_in
from dos_referee.rules.illegal import IllegalMove
from dos_referee.rules.moves import Move, MoveKind
from dos_referee.rules.view import View


@dataclass(frozen=True, slots=True)
class Effect:
    """What a move would do. docs/sdk.md describes each field."""

    hand: tuple[Card, ...]
    shed: int
    points: int
    colour_match: bool
    goes_out: bool
    attack: int
    skips: bool


def effect(view: View, move: Move) -> Effect:
    """What one of `view.legal` would do."""
    if move not in view.legal:
        raise IllegalMove(f"{move!r} is not legal here. The legal moves are {list(view.legal)}.")
    hand = list(view.hand)
    for card in move.cards:
        hand.remove(card)
    turn = (*view.turn_moves, move) if view.on_turn == view.seat else ()
    bonuses = max(0, sum(turn_move.bonus for turn_move in turn))
    attack, skips = int(move.colour_match and len(move.cards) == 2), False
    if move.top is not None:
        kind = move.top.card.kind
        attack = 2 if kind in (CardKind.DRAW_TWO, CardKind.WILD_PLAY_TWO) else 0
        skips = kind in (CardKind.DRAW_TWO, CardKind.SKIP) or (
            kind is CardKind.REVERSE
            and "reverse_skips_with_two" in view.rules.options
            and view.rules.seats == 2
            and sum(card.kind is kind for turn_move in turn for card in turn_move.cards) == 1
        )
    return Effect(
        hand=tuple(hand),
        shed=len(move.cards) + (1 if move.colour_match and bonuses <= len(hand) else 0),
        points=points_in(move.cards, view.rules.edition),
        colour_match=move.colour_match,
        goes_out=move.kind is not MoveKind.DRAW and len(hand) <= bonuses,
        attack=attack,
        skips=skips,
    )
