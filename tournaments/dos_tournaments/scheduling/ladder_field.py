"""A ladder's entries at one rating: which need more games, and which opponents would tell most."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, log
from statistics import median

import numpy as np
from numpy.typing import NDArray

from dos_proto.v1.standings_pb2 import Standing
from dos_tournaments.ratings import widest_margin
from dos_tournaments.ratings.outcomes import Floats, Ints

Mask = NDArray[np.bool_]
RECENT_VERSIONS = 3
_ELO = 400 / log(10)  # For each unit of log odds.
_Z = 1.96
_REACH = 500  # In Elo. At this gap, the weaker bot wins one game in 19.
_GAMES_WITH_NO_WINNER = 64
_LEAST_BEARING = 0.1  # Below it, games tell an entry under a tenth of what they usually would.
# These two are multiples of `Field.enough`.
_SETTLED_IN = 0.5
_MOST_GAMES = 10


@dataclass(frozen=True)
class Player:
    """An entry, as the matchmaker sees it. Its two times are those of its trial."""

    entry: int
    team: int
    line: Standing
    game_seconds: float
    startup_seconds: float
    earlier: "Player | None" = None  # A rated version of its team's that has been replaced.

    @property
    def margin(self) -> float:
        return widest_margin(self.line)


def most_played(recent: Sequence[Player]) -> Player | None:
    """Which of a team's `RECENT_VERSIONS` stands for its past. A fleeting one would say little."""
    rated = [each for each in reversed(recent) if each.line.group]
    return max(rated, key=lambda each: each.line.games, default=None)


class Field:
    """The current `players` at one rating. Each array has a place for each, in their order.

    With no `covariance`, the errors of their ratings are taken to be independent.
    """

    def __init__(
        self,
        players: Sequence[Player],
        seats: int,
        precision: float,
        covariance: Floats | None = None,
    ) -> None:
        self.players, self.precision, self._seats = players, precision, seats
        self.places = {each.entry: place for place, each in enumerate(players)}
        # The games that reach the precision, against opponents of equal and known strength.
        self.enough = max((_Z * _ELO / precision * seats) ** 2 / (seats - 1), 32)
        self._scale = _busiest_group(players)
        self._guess = median([p.line.elo for p in players if self._is_linked(p)] or [0.0])
        self.games = np.array([each.line.games for each in players])
        self.margins = np.array([self._margin(each) for each in players])
        # A last row and column, of zeros, stand for any earlier version.
        self._covariance = np.zeros((len(players) + 1,) * 2)
        if covariance is not None:
            is_rated = self.margins < inf
            self._covariance[:-1, :-1] = covariance * is_rated * is_rated[:, None]
        is_new = self._is_new()
        if is_new:
            self._face([each.earlier or each for each in players])
        if not (is_new and self.in_need.any()):
            self._face(players)

    def strength(self, player: Player) -> float:
        """The player's Elo. Until it has one, we guess that of its team's earlier version."""
        known = [each for each in (player, player.earlier) if each and self._is_linked(each)]
        return known[0].line.elo if known else self._guess

    def worth_of_a_game(self, lineup: Sequence[Player]) -> Floats:
        """What one game adds to 1 / margin², for each of them."""
        elo = np.array([self.strength(each) for each in lineup])
        odds = np.exp((elo - elo.max()) / _ELO)
        chances: Floats = odds / odds.sum()
        places = self._places_of(lineup)
        shared = self._shared_error(places, places)
        np.fill_diagonal(shared, 1)
        # A game shows only how its bots differ, so an error that all of them share stays.
        return np.asarray(shared**2 @ chances - (shared @ chances) ** 2) / (_Z * _ELO) ** 2

    def closeness(self, strength: float) -> Floats:
        """What a game against each opponent tells: 1 for an even match, and near 0 for a rout."""
        half_gaps = np.minimum(abs(self._opponent_elo - strength) / _ELO / 2, 20)
        return np.asarray(1 / np.cosh(half_gaps) ** 2)

    def bearing(self, place: int) -> Floats:
        """How much the gap to each opponent bears on this entry's rating. It is usually 1.

        It is least for two bots that have played each other far more than the rest. They know
        their gap, and no more games between them can show where both of them stand.
        """
        (shared,) = self._shared_error(np.array([place]), self._opponent_places)
        return np.asarray(np.clip((1 - shared) ** 2, _LEAST_BEARING, 1))

    def can_narrow(self, place: int) -> Mask:
        """The opponents whose games with this entry would narrow its interval, or their own gap."""
        useful = self.opponent_margins < inf
        useful[place] = False
        if self.margins[place] == inf:
            return useful
        line = self.players[place].line
        # It could be anywhere in its interval, so each opponent is judged from the nearest point.
        leads = self._opponent_elo - np.clip(self._opponent_elo, line.low, line.high)
        if np.count_nonzero(np.delete(leads, place) < _REACH) < self._seats - 1:
            return np.zeros_like(useful)  # Any table would have a bot that it cannot beat.
        useful &= (abs(leads) < _REACH) & ~self._always_forfeits
        return useful & ((self.bearing(place) > _LEAST_BEARING) | self._gap_is_vague(place))

    def _gap_is_vague(self, place: int) -> Mask:
        """Whether its gap to each opponent is less certain than that of two precise ratings."""
        variance, others = self._covariance.diagonal(), self._opponent_places
        of_gaps = variance[place] + variance[others] - 2 * self._covariance[place, others]
        return np.asarray((_Z * _ELO) ** 2 * of_gaps > 2 * self.precision**2)

    def _face(self, opponents: Sequence[Player]) -> None:
        """Sets, for each team, the version that plays when another entry wants an opponent."""
        self.opponents, self._opponent_places = opponents, self._places_of(opponents)
        self.opponent_margins = np.array([self._margin(each) for each in opponents])
        self._opponent_elo = np.array([self.strength(each) for each in opponents])
        self._always_forfeits = np.array([p.line.forfeits == p.line.games for p in opponents], bool)
        self.in_need: Mask = np.array([*map(self._needs_games, range(len(opponents)))], bool)

    def _needs_games(self, place: int) -> bool:
        line, margin = self.players[place].line, self.margins[place]
        if margin <= self.precision or line.games >= _MOST_GAMES * self.enough:
            return False
        if margin == inf:
            return bool(line.group) or line.games < _GAMES_WITH_NO_WINNER
        return bool(self.can_narrow(place).any())

    def _shared_error(self, places: Ints, others: Ints) -> Floats:
        """For each of the `places`, what share of the error in its rating each other has too."""
        variance = self._covariance[places, places].clip(1e-12)
        return np.asarray(self._covariance[np.ix_(places, others)] / variance[:, None])

    def _places_of(self, players: Sequence[Player]) -> Ints:
        return np.array([self.places.get(each.entry, -1) for each in players], np.int64)

    def _is_new(self) -> bool:
        """Whether the whole field has changed. Only earlier versions can then link its scale."""
        earlier = [each.earlier.line.games for each in self.players if each.earlier]
        most = max((each.line.games for each in self.players if self._is_linked(each)), default=0)
        return most < _SETTLED_IN * min(self.enough, max(earlier, default=0))

    def _is_linked(self, player: Player) -> bool:
        return player.line.group == self._scale

    def _margin(self, player: Player) -> float:
        return player.margin if self._is_linked(player) else inf


def _busiest_group(players: Sequence[Player]) -> int | None:
    """The group with the most games, which sets the scale. Other groups count as unrated."""
    games: Counter[int] = Counter()
    for player in players:
        for each in (player, player.earlier):
            if each and each.line.group:
                games[each.line.group] += each.line.games
    return max(games, key=games.__getitem__, default=None)
