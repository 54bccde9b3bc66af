"""What one number for each bot hides: single pairings, and the first seat.

In the games given here, all of which have a winner, a bot is its line in the standings.
"""

import numpy as np
from scipy.special import expit

from dos_proto.v1.standings_pb2 import HeadToHead, WinShare
from dos_tournaments.ratings.fit import ELO_PER_UNIT, chances
from dos_tournaments.ratings.outcomes import Floats, Outcomes
from dos_tournaments.ratings.shares import Shares

MOST_PAIRINGS = 20_000  # Keeps the standings well inside one gRPC message.
_FALSE_SURPRISES = 0.05  # For all of the pairings together.


def head_to_head(games: Outcomes, elo: Floats) -> list[HeadToHead]:
    others = games.seats.shape[1] - 1
    winner, loser = np.repeat(games.winning_bot, others), games.seats[~games.won]
    pair = np.minimum(winner, loser) * len(elo) + np.maximum(winner, loser)
    shares = Shares.of(pair, np.repeat(games.deal, others), winner < loser)
    bot, opponent = np.divmod(shares.subject, len(elo))
    expected = expit((elo[bot] - elo[opponent]) / ELO_PER_UNIT)
    surprising = shares.depart_from(expected, _FALSE_SURPRISES / len(expected))
    kept = np.sort(np.lexsort((opponent, ~surprising))[:MOST_PAIRINGS])
    return [
        HeadToHead(
            bot=bot[row], opponent=opponent[row], result=result, surprising=bool(surprising[row])
        )
        for row, result in zip(kept, shares.messages(expected, kept), strict=True)
    ]


def first_seat(games: Outcomes, elo: Floats) -> WinShare:
    shares = Shares.of(np.zeros_like(games.deal), games.deal, games.winner == 0)
    expected = chances(elo / ELO_PER_UNIT, games.seats.T)[0].mean(keepdims=True)
    return shares.messages(expected, np.arange(1))[0]
