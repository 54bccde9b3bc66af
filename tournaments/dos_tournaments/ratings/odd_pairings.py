"""Finding the pairings that the ratings cannot explain, such as games thrown to a friend."""

from dataclasses import dataclass

import numpy as np

from dos_proto.v1.standings_pb2 import HeadToHead, WinShare
from dos_tournaments.ratings import from_the_other_side
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.ratings.standings import standings_of

_MOST = 10  # Each costs a fit.


@dataclass(frozen=True)
class OddPairing:
    bot: str  # It won more than the ratings predict.
    opponent: str
    result: WinShare


def odd_pairings(games: Outcomes, method: int, of_entry: int | None = None) -> list[OddPairing]:
    """The pairings that the ratings cannot explain, of all entries or of one, oddest first.

    One odd pairing bends its two bots' ratings, and then their other pairings look odd too. So each
    is left out of the fit before the next is looked for.
    """
    odd: list[OddPairing] = []
    while len(odd) < _MOST:
        standings = standings_of(games, method=method)
        lines = standings.standings
        surprising = [
            pair
            for pair in standings.head_to_head
            if pair.surprising
            and of_entry in (None, lines[pair.bot].entry, lines[pair.opponent].entry)
        ]
        if not surprising:
            break
        pair = max(surprising, key=_oddness)
        one, other = lines[pair.bot], lines[pair.opponent]
        if pair.result.share > pair.result.expected:
            odd.append(OddPairing(one.bot, other.bot, pair.result))
        else:
            odd.append(OddPairing(other.bot, one.bot, from_the_other_side(pair.result)))
        games = _apart(games, *games.bots_of([one.entry, other.entry]))
    return odd


def without_pairings(games: Outcomes, pairings: list[OddPairing]) -> Outcomes:
    for each in pairings:
        if each.bot in games.names and each.opponent in games.names:
            games = _apart(games, games.names.index(each.bot), games.names.index(each.opponent))
    return games


def _apart(games: Outcomes, one: int, other: int) -> Outcomes:
    """The games without those in which both bots sat."""
    return games.where(np.asarray(np.isin(games.seats, [one, other]).sum(axis=1) < 2))


def _oddness(pair: HeadToHead) -> float:
    """The square of how many standard errors the result is from the prediction."""
    result = pair.result
    variance = max(result.expected * (1 - result.expected), 1e-6) / result.games
    return (result.share - result.expected) ** 2 / variance
