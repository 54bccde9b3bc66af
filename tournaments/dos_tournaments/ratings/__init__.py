"""From games to Elo. docs/standings.md gives the method."""

from dos_proto.v1.results_pb2 import Goal

# New tournaments are rated by this method. A change to any published figure needs a new number,
# and the old method stays in `standings._METHODS`, so that old tournaments still verify.
RATING_METHOD = 3
LONGEST_MARGIN = 1000  # In Elo. It stands for "no bound", as below a bot that never won.
ERROR_RATE = 0.05


def error_rate_for(goal: Goal) -> float:
    """The level at which each gap is tested. `settling` says why it is shared out."""
    return ERROR_RATE / max(goal.looks * goal.places, 1)
