"""From games to Elo. docs/ratings.md gives the method."""

from math import inf

from dos_proto.v1.results_pb2 import Goal
from dos_proto.v1.standings_pb2 import Standing, WinShare

# New tournaments are rated by this method. A change to any published figure needs a new number,
# and the old method stays in `standings._METHODS`, so that old tournaments still verify.
RATING_METHOD = 3
LONGEST_MARGIN = 1000  # In Elo. It stands for "no bound", as below a bot that never won.
ERROR_RATE = 0.05


def error_rate_for(goal: Goal) -> float:
    """The level at which each gap is tested. `settling` says why it is shared out."""
    return ERROR_RATE / max(goal.looks * goal.places, 1)


def from_the_other_side(result: WinShare) -> WinShare:
    return WinShare(
        games=result.games,
        wins=result.games - result.wins,
        share=1 - result.share,
        low=1 - result.high,
        high=1 - result.low,
        expected=1 - result.expected,
    )


def widest_margin(line: Standing) -> float:
    """The longer side of a rating's interval, in Elo. It is infinite while there is no rating."""
    return max(line.high - line.elo, line.elo - line.low) if line.group else inf
