"""What one number for each bot hides: single pairings, and the first seat.

In the games given here, all of which have a winner, a bot is its line in the standings.
"""

from itertools import permutations

import numpy as np
from scipy.special import expit

from dos_proto.v1.standings_pb2 import HeadToHead, Standings, WinShare
from dos_tournaments.ratings.likelihood import ELO_PER_UNIT, chances
from dos_tournaments.ratings.outcomes import Floats, Outcomes
from dos_tournaments.ratings.shares import Shares
from dos_tournaments.ratings.tallies import Tallies

MOST_PAIRINGS = 20_000  # Keeps the standings well inside one gRPC message.
_FALSE_SURPRISES = 0.05  # For all of the pairings together.


def head_to_head(games: Outcomes, elo: Floats) -> list[HeadToHead]:
    others = games.seats.shape[1] - 1
    winner, loser = np.repeat(games.winning_bot, others), games.seats[~games.won]
    pair = np.minimum(winner, loser) * len(elo) + np.maximum(winner, loser)
    return _pairings(Shares.of(pair, np.repeat(games.deal, others), winner < loser), elo)


def ladder_head_to_head(tallies: Tallies, standings: Standings, entries: int) -> list[HeadToHead]:
    """The pairings of the current entries, from all the games that two of them shared."""
    elo = np.array([line.elo for line in standings.standings])
    line_of = np.full(entries, -1)
    line_of[[line.entry for line in standings.standings]] = np.arange(len(elo))
    tallies = tallies.where((line_of[tallies.lineup] >= 0).sum(axis=1) > 1)
    lines, wins, products = line_of[tallies.lineup], tallies.wins, tallies.win_products
    parts = []
    for one, other in permutations(range(tallies.seats), 2):
        ahead, behind, decided = lines[:, one], lines[:, other], wins[:, one] + wins[:, other]
        columns = [ahead * len(elo) + behind, decided, wins[:, one]]
        columns += [np.minimum(tallies.deals, decided), products[:, one, one]]
        columns += [products[:, one, other], products[:, other, other]]
        rows = np.flatnonzero((ahead >= 0) & (ahead < behind) & (decided > 0))
        parts.append(np.array([column[rows] for column in columns]))
    pair, *values = np.concatenate(parts, axis=1)
    if not len(pair):
        return []
    pairs, row = np.unique(pair, return_inverse=True)
    games, won, deals, won_sq, cross, lost_sq = (np.bincount(row, each) for each in values)
    share = won / games
    scatter = (1 - share) ** 2 * won_sq - 2 * share * (1 - share) * cross + share**2 * lost_sq
    return _pairings(Shares.of_sums(pairs, games, won, deals.astype(np.int64), scatter), elo)


def _pairings(shares: Shares, elo: Floats) -> list[HeadToHead]:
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
