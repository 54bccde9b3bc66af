"""The rules that ordinary play seldom uses, and how to tell that a step used one."""

from collections.abc import Callable
from dataclasses import dataclass

from dos_referee.rules.cards import WILD_DOS
from dos_referee.rules.events import (
    Drew,
    Event,
    Reshuffled,
    Reversed,
    Skipped,
    TurnedUp,
    TurnStarted,
)
from dos_referee.rules.moves import CATCH, DRAW, PASS, Move
from dos_referee.rules.round import Round
from dos_referee.rules.settings import Edition
from dos_referee.rules.view import Phase


@dataclass(frozen=True)
class Step:
    before: Round
    move: Move
    after: Round  # The same round, also if the move ended it.
    events: list[type[Event]]

    @property
    def gone_out(self) -> bool:
        return self.after.winner is not None and not self.after.hands[self.after.winner]

    def ends_turn_of(self, *faces: str) -> bool:
        """Whether a turn ended and play goes on, after cards with just these last letters."""
        if TurnStarted not in self.events or self.after.winner is not None:
            return False
        moves = [*self.before.turn_moves, self.move]
        return sorted(card.notation[-1] for move in moves for card in move.cards) == sorted(faces)


def tie_passes_over_a_lower_seat(now: Round) -> bool:
    """Whether a tie at the turn limit went past a lower seat, which shows how ties are settled."""
    if now.winner is None or not now.hands[now.winner]:
        return False
    return now.points_held(now.winner) in map(now.points_held, range(now.winner))


def _doubles(moves: list[Move]) -> int:
    return sum(move.colour_match and len(move.cards) == 2 for move in moves)


def _bonuses(moves: list[Move]) -> int:
    return sum(move.bonus for move in moves)


Tests = dict[str, Callable[[Step], object]]
_BOTH: Tests = {
    "a reshuffle": lambda s: Reshuffled in s.events,
    "a reshuffle in the middle of a draw": lambda s: (
        Reshuffled in s.events and Drew in s.events[: s.events.index(Reshuffled)]
    ),
    "a draw that finds no card": lambda s: s.move is DRAW and Drew not in s.events,
    "a catch": lambda s: s.move is CATCH,
    "a catch after another seat has passed": lambda s: (
        s.move is CATCH and s.before.seat != s.before.after(s.before.caller or 0)
    ),
    "a missed call that nobody catches": lambda s: (
        s.move is PASS and s.before.phase is Phase.CATCH and s.after.caller is None
    ),
    "the turn limit": lambda s: s.after.winner is not None and not s.gone_out,
    "a tie at the turn limit": lambda s: tie_passes_over_a_lower_seat(s.after),
}
_FIRST: Tests = {
    "a draw that finds no card, with two in hand": lambda s: (
        s.move is DRAW and Drew not in s.events and len(s.before.hands[s.before.seat]) == 2
    ),
    "two bonuses in a turn": lambda s: s.before.phase is s.after.phase is Phase.BONUS,
    "a bonus that lapses": lambda s: s.gone_out and _bonuses(s.after.turn_moves) > 0,
    "going out with a bonus": lambda s: s.gone_out and s.before.phase is Phase.BONUS,
    "two double colour matches in a turn": lambda s: _doubles(s.after.turn_moves) > 1,
    "a call out of turn": lambda s: s.after.caller not in (None, s.after.on_turn),
    "drawing to two cards after a seat has gone out": lambda s: (
        s.gone_out
        and any(
            len(old) < len(new) == 2 for old, new in zip(s.before.hands, s.after.hands, strict=True)
        )
    ),
    "debts that add up": lambda s: max(s.after.debts) > 2,
    "going out in debt": lambda s: s.gone_out and s.after.debts[s.after.on_turn],
}
_SECOND: Tests = {
    "a first card that is not a number": lambda s: s.events.count(TurnedUp) > 2,
    "two Reverses": lambda s: s.ends_turn_of("R", "R"),
    "a Reverse with a Skip": lambda s: s.before.seats > 2 and s.ends_turn_of("R", "S"),
    "two Skips": lambda s: s.ends_turn_of("S", "S"),
    "two Draw Twos": lambda s: s.ends_turn_of("D", "D"),
    "WP beside a Skip": lambda s: s.ends_turn_of("P", "S"),
    "WP beside a Draw Two": lambda s: s.ends_turn_of("P", "D"),
    "a demand of four": lambda s: s.move is DRAW and s.before.demand == 4,
    "a demand met by a pair": lambda s: s.before.demand and len(s.move.cards) == 2,
    "a demand met by two plays": lambda s: s.before.demand and s.before.turn_moves and s.move.cards,
    "a pair with the drawn card": lambda s: DRAW in s.before.turn_moves and len(s.move.cards) == 2,
    "W2+W2": lambda s: s.move.cards == (WILD_DOS, WILD_DOS),
    "a catch just after a Reverse": lambda s: (
        s.before.seats > 2 and s.move is CATCH and s.ends_turn_of("R")
    ),
    "a victim that draws after a seat has gone out": lambda s: s.gone_out and Drew in s.events,
    "wild_dos_on_anything": lambda s: (
        s.move.cards == (WILD_DOS,) and all(top.card is not WILD_DOS for top in s.before.piles)
    ),
    "reverse_skips_with_two": lambda s: (
        Reversed in s.events and Skipped in s.events and s.ends_turn_of("R")
    ),
}
RARE_RULES = {Edition.FIRST: _BOTH | _FIRST, Edition.SECOND: _BOTH | _SECOND}
