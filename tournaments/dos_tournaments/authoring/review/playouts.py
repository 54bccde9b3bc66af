"""What a move costs, found by playing on from it and from another, on the same guessed deals.

Everything here starts from a seat's view, so no hidden card can decide which move is better.
"""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from random import Random

from dos_referee.rules.log import Log
from dos_sdk import Edition, Move, Received, Round, Rules, TurnedUp, View, position, sample
from dos_sdk.house import greedy
from dos_sdk.house.search import Search
from dos_sdk.player import Player
from dos_sdk.sampling import SampledGame

_FOLLOWER = 0.05  # What house:greedy gives for each card in its hand of the colour that it leaves.


@dataclass(frozen=True)
class Plan:
    """A move, and the seat's own moves that follow it before the seat sees another card."""

    turn: tuple[Move, ...]
    extra_turns: tuple[Move, ...] = ()  # At two seats, after a Skip or a Draw Two.

    @property
    def moves(self) -> tuple[Move, ...]:
        return self.turn + self.extra_turns

    def is_like(self, other: "Plan") -> bool:
        """Whether the two differ only in their order within this turn."""
        return Counter(self.turn) == Counter(other.turn)


@dataclass(frozen=True)
class Price:
    """The points that one plan loses against another. A gain is negative."""

    points: float
    variance: float  # Of `points`, from the luck of the guesses.


def plan_from(view: View, move: Move) -> Plan:
    """The move, and the way in which house:search would finish the turn after it.

    A weaker finish would blame a move for a mistake that comes later, or for the order of two
    plays. Each later step of the bot's turn is judged by itself.
    """
    guess, log = sample(view, Random(0)), Log(view.rules.seats)
    now, told = guess.round.copy(log), log.told[view.seat]
    game, finisher = SampledGame(now, guess.scores), Player(Search, 0)
    turn, extra_turns = [move], list[Move]()
    now.play(move)
    while now.winner is None and now.seat == view.seat:
        if any(isinstance(event, Received | TurnedUp) for event in told):
            break
        history = (*view.history, *told) if view.history else ()
        move = now.legal[finisher.choose(replace(game.view(view.seat), history=history))]
        (turn if now.turns_taken == view.turns_taken else extra_turns).append(move)
        now.play(move)
    return Plan(tuple(turn), tuple(extra_turns))


def price(view: View, played: Plan, other: Plan, guesses: int, seed: str) -> Price:
    """What `played` loses against `other` by the end of the round. It needs two guesses or more."""
    rng, total, squares = Random(seed), 0.0, 0.0
    for _ in range(guesses):
        guess = sample(view, rng).round
        loss = _play_on(guess.copy(), other, view.seat) - _play_on(guess, played, view.seat)
        total += loss
        squares += loss * loss
    return Price(total / guesses, max(squares - total**2 / guesses, 0) / (guesses - 1) / guesses)


def lead_from_round(rules: Rules, seat: int, winner: int, points: int) -> float:
    """How far a round takes the seat ahead of the average of the others.

    No round counts for more than the target. So in a game of one round, only the win counts.
    """
    counted = min(points, rules.target)
    return counted if winner == seat else -counted / (rules.seats - 1)


def _play_on(now: Round, plan: Plan, seat: int) -> float:
    for move in plan.moves:
        now.play(move)
    while now.winner is None:
        now.play(greedy_move(now))
    return lead_from_round(now.rules, seat, now.winner, now.points)


def greedy_move(now: Round) -> Move:
    """The move of house:greedy, in a fraction of the time that it needs with a view."""
    legal = now.legal
    if len(legal) == 1:
        return legal[0]
    worths = _worths(now.rules.edition)
    if not now.piles:
        return max(legal, key=worths.__getitem__)
    colours = [card.colour for card in now.hands[now.seat]]

    def worth(move: Move) -> float:
        return worths[move] + (_FOLLOWER * colours.count(move.top.colour) if move.top else 0)

    return max(legal, key=worth)


class _Worths(dict[Move, float]):
    """What house:greedy makes of each move, whatever else is in its hand."""

    def __init__(self, edition: Edition) -> None:
        if edition is Edition.FIRST:
            self._view = position("W2", row="R1")
        else:
            self._view = position("W2", piles="R1 R1")

    def __missing__(self, move: Move) -> float:
        return self.setdefault(move, greedy.worth(move, self._view))


_worths = cache(_Worths)
