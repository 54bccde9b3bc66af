"""A ladder of made-up bots on a made-up clock, with the real matchmaker and the real fit."""

import heapq
from collections import Counter, deque
from dataclasses import dataclass
from itertools import count
from math import inf, log

import numpy as np

from dos_tournaments.ratings import RATING_METHOD
from dos_tournaments.ratings.ladder_ratings import rate_ladder
from dos_tournaments.ratings.outcomes import NO_WINNER, Outcomes
from dos_tournaments.ratings.tallies import Tallies
from dos_tournaments.scheduling.ladder_field import RECENT_VERSIONS, Player, most_played
from dos_tournaments.scheduling.matchmaker import Matchmaker, Usage

SAME_LUCK = 0.25  # The share of deals whose luck stays with the seats in every rotation.


@dataclass(frozen=True)
class Bot:
    team: int
    elo: float  # -inf forfeits every game.
    game_seconds: float = 0.01
    startup_seconds: float = 0.1
    trial_seconds: float | None = None  # For a game, if its trial was misleading.


def tally_of(number, lineup, elo, deals, random):
    """The winner has the most strength plus Gumbel noise, which gives exactly Elo's chances."""
    seats = len(lineup)
    rotations = np.array([np.roll(np.arange(seats), -turn) for turn in range(seats)])
    seated = np.tile(rotations, (deals, 1))
    luck = random.gumbel(size=(deals, seats, seats))
    same = random.random(deals) < SAME_LUCK
    luck[same] = luck[same, :1]
    scores = np.array(elo)[seated] * log(10) / 400 + luck.reshape(-1, seats)
    winner = np.where(scores.max(axis=1) > -inf, scores.argmax(axis=1), NO_WINNER)
    forfeited = (scores == -inf) @ (1 << np.arange(seats))
    games = np.arange(len(seated))
    outcomes = Outcomes([], games, np.array(lineup)[seated], winner, games // seats, forfeited, [])
    return Tallies.of_batch(number, outcomes)


class SimulatedLadder:
    """It hands out sittings as `play/batches.py` does, and rates at most every `rate_every` s."""

    def __init__(self, elos=(), seats=2, precision=25, workers=2, rate_every=0.25, seed=0):
        self.seats, self.precision, self.workers = seats, precision, workers
        self.rate_every = rate_every
        self.random = np.random.default_rng(seed)
        self.matchmaker = Matchmaker(seats, seed)
        self.now = 0.0
        self.bots = []  # By entry.
        self.versions = {}  # Each team's entries.
        self.begun = []  # Every batch.
        self.seconds = Counter()  # Of the workers, by team.
        self.tallies = Tallies.joined(seats, [])
        self._queue, self._playing, self._left, self._unrated = deque(), [], {}, []
        self._rated_at, self._stale, self._order = -inf, True, count()
        for team, elo in enumerate(elos):
            self.enter(Bot(team, elo))

    def enter(self, bot):
        self.bots.append(bot)
        self.versions.setdefault(bot.team, []).append(len(self.bots) - 1)
        self._stale = True
        return len(self.bots) - 1

    @property
    def current(self):
        return sorted(its[-1] for its in self.versions.values())

    @property
    def games(self):
        return int(self.tallies.games.sum())

    def games_among(self, entries):
        """The games that no other entry had a part in."""
        return int(self.tallies.games[np.isin(self.tallies.lineup, entries).all(axis=1)].sum())

    def holds(self, entry):
        """Whether its interval holds its true gap to the centre."""
        line, shares = self.ratings.line(entry), self.ratings.shares
        centre = [(n, self.ratings.line(n)) for n in np.flatnonzero(shares)]
        error = sum(
            shares[n] * (each.elo - self.bots[n].elo)
            for n, each in centre
            if each.group == line.group
        )
        return line.low <= self.bots[entry].elo + error <= line.high

    def player(self, entry, earlier=None):
        bot, line = self.bots[entry], self.ratings.line(entry)
        in_trial = bot.trial_seconds or bot.game_seconds
        return Player(entry, bot.team, line, in_trial, bot.startup_seconds, earlier)

    def run(self, seconds=inf, until=lambda: False):
        """True if it came to rest. `until` is asked after each rating."""
        end = self.now + seconds
        self._stale = True
        while True:
            if self._stale and self.now >= self._rated_at + self.rate_every:
                self._rate()
                if until():
                    return False
            self._fill_workers()
            rating = self._rated_at + self.rate_every if self._stale else inf
            sitting = self._playing[0][0] if self._playing else inf
            if min(rating, sitting) == inf:
                return True
            self.now = min(rating, sitting, end)
            if self.now == end:
                return False
            if self.now == sitting:
                self._end_sitting(heapq.heappop(self._playing)[-1])

    def _rate(self):
        parts = [self.tallies]
        for batch in self._unrated:
            elo, number = [self.bots[n].elo for n in batch.lineup], next(self._order)
            parts.append(tally_of(number, batch.lineup, elo, batch.deals, self.random))
        self.tallies = Tallies.joined(self.seats, parts)
        self.ratings = rate_ladder(self.tallies, len(self.bots), self.current, None, RATING_METHOD)
        players = [self.player(entry) for entry in self.current]
        settled = any(each.margin <= self.precision for each in players)
        for place, each in enumerate(players):
            if not (settled and each.line.group):
                recent = self.versions[each.team][:-1][-RECENT_VERSIONS:]
                players[place] = self.player(each.entry, most_played([*map(self.player, recent)]))
        covariance = self.ratings.covariance(self.current)
        self.matchmaker.update(players, self.precision, self._unrated, covariance)
        self._unrated, self._rated_at, self._stale = [], self.now, False

    def _fill_workers(self):
        while len(self._queue) + len(self._playing) <= self.workers:
            if (batch := self.matchmaker.next_batch(self.now, self.workers)) is None:
                break
            self.matchmaker.begin(batch, self.now)
            self.begun.append(batch)
            self._left[batch] = self.seats
            self._queue.extend([batch] * self.seats)
        while self._queue and len(self._playing) < self.workers:
            batch = self._queue.popleft()
            ends = self.now + self.sitting_seconds(batch)
            heapq.heappush(self._playing, (ends, next(self._order), batch))

    def sitting_seconds(self, batch):
        bots = [self.bots[entry] for entry in batch.lineup]
        return sum(batch.deals * bot.game_seconds + bot.startup_seconds for bot in bots)

    def _end_sitting(self, batch):
        self._left[batch] -= 1
        if self._left[batch]:
            return
        del self._left[batch]
        games, used = batch.deals * self.seats, {}
        for entry in batch.lineup:
            bot = self.bots[entry]
            starting = self.seats * bot.startup_seconds
            used[entry] = Usage(games, games * bot.game_seconds, self.seats, starting)
            self.seconds[bot.team] += used[entry].seconds + starting
        self.matchmaker.charge(batch, used, self.now)
        self._unrated.append(batch)
        self._stale = True
