"""A bot beside a rival: how their rounds end, and which kinds of move each chooses."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import hypot, inf

import numpy as np

from dos_referee.records.export import replay_export
from dos_referee.rules.moves import CALL, CATCH, DRAW
from dos_sdk import CardKind, Move, Phase, Round
from dos_tournaments.authoring.debug import PastSeat
from dos_tournaments.authoring.review.costs import ERROR_RATE, margin_of_sum
from dos_tournaments.authoring.review.habits import ATTACKS, WILD, count_of, is_play, stops

ROUNDS_WON = "Rounds won"
POINTS_WON = "Points scored in a won round"
POINTS_LOST = "Points held in a lost round"


def _ends_turn(move: Move, now: Round) -> bool:
    return now.phase is Phase.TURN and stops(move)


def _lays_highest(move: Move, now: Round) -> bool:
    edition = now.rules.edition
    return move.cards[0].points(edition) == max(
        card.points(edition) for card in now.hands[now.seat]
    )


# A step counts for a kind of choice if some of its moves are of that kind, and some are not.
_CHOICES: dict[str, Callable[[Move, Round], object]] = {
    "Plays a pair": lambda move, _: len(move.cards) == 2,
    "Makes a colour match": lambda move, _: move.colour_match,
    "Plays a wild card": lambda move, _: is_play(move) and count_of(move.cards, *WILD),
    "Plays a Wild Play Two": lambda move, _: count_of(move.cards, CardKind.WILD_PLAY_TWO),
    "Plays a Skip or a Draw Two": lambda move, _: count_of(move.cards, *ATTACKS),
    "Draws when it could play": lambda move, _: move is DRAW,
    "Ends its turn when it could play": _ends_turn,
    "Lays its highest card as a bonus": lambda move, now: (
        now.phase is Phase.BONUS and _lays_highest(move, now)
    ),
    "Lays a wild card as a bonus": lambda move, now: (
        now.phase is Phase.BONUS and count_of(move.cards, *WILD)
    ),
    "Calls DOS": lambda move, _: move is CALL,
    "Catches a missed call": lambda move, _: move is CATCH,
}
_MEASURES = (ROUNDS_WON, POINTS_WON, POINTS_LOST, *_CHOICES)


@dataclass(frozen=True)
class Average:
    value: float
    cases: int
    margin: float  # It allows for looking at every measure.


@dataclass(frozen=True)
class SideBySide:
    name: str
    own: Average
    rival: Average

    @property
    def is_share(self) -> bool:
        return self.name not in (POINTS_WON, POINTS_LOST)

    @property
    def differs(self) -> bool:
        """Whether the two are further apart than luck explains."""
        return abs(self.own.value - self.rival.value) > hypot(self.own.margin, self.rival.margin)


def side_by_side(own: Sequence[PastSeat], rival: Sequence[PastSeat]) -> list[SideBySide]:
    """A line for each measure of which both have cases."""
    owns, rivals = _averages(own), _averages(rival)
    return [
        SideBySide(name, owns[name], rivals[name])
        for name in _MEASURES
        if name in owns and name in rivals
    ]


def _averages(games: Sequence[PastSeat]) -> dict[str, Average]:
    by_game = [_cases_in(past) for past in games]
    averages = {}
    for name in _MEASURES:
        parts = [np.array(cases[name], float) for cases in by_game if name in cases]
        if parts:
            count = sum(map(len, parts))
            mean = float(sum(map(np.sum, parts)) / count)
            deviations = np.array([(part - mean).sum() for part in parts])
            # One case could always have gone the other way. One game alone shows no scatter.
            margin = margin_of_sum(deviations, 1, ERROR_RATE / len(_MEASURES)) / count
            averages[name] = Average(mean, count, margin if len(parts) > 1 else inf)
    return averages


def _cases_in(past: PastSeat) -> dict[str, list[float]]:
    cases: dict[str, list[float]] = defaultdict(list)
    replay, rounds = replay_export(past.export), set()
    for move in replay.moves():
        now = replay.game.round
        rounds.add(now)
        if now.seat == past.seat:
            for name, is_such in _CHOICES.items():
                if len({bool(is_such(each, now)) for each in now.legal}) == 2:
                    cases[name].append(bool(is_such(move, now)))
    for ended in rounds:
        cases[ROUNDS_WON].append(ended.winner == past.seat)
        if ended.winner == past.seat:
            cases[POINTS_WON].append(ended.points)
        else:
            cases[POINTS_LOST].append(ended.points_held(past.seat))
    return cases
