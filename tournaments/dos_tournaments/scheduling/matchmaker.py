"""Choosing a ladder's next batch: for which entry, against whom, and for how many deals."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from math import ceil, inf

import numpy as np

from dos_tournaments.ratings.outcomes import Floats
from dos_tournaments.scheduling.ladder_field import Field, Mask, Player
from dos_tournaments.scheduling.schedule import Schedule, in_every_rotation

_HALF_LIFE_SECONDS = 600
_TRIAL_GAMES = 4  # The pace that a trial showed weighs as much as so many games.
_FEWEST_GAMES = 16  # Of a batch, unless they would take too long.
_SITTING_SECONDS = 2  # A new version waits for the sittings under way, so they are short.
_LONGEST_SITTING_SECONDS = 60
_PLAY_FOR_EACH_START = 5
_SITTINGS_A_SECOND = 10  # A fifth of what a server can store.
_FEWEST_BATCHES = 4  # For a precise rating, so that it does not rest on one opponent.
_UNSEEN_GAMES = 64  # Or as many as it has played: what may be begun on an entry's present rating.
_HEAD_START_SECONDS = 15  # How much of a team's recent time may have gone ahead of the queue.
_FAILURE_SECONDS = 120
_REGROWTH = 4  # From one batch to the next, after one that overran.
_PATIENCE_SECONDS = 300  # A wait so long counts as much as twice the margin.
_WIDEST = 8  # In multiples of the precision. Wider margins are all alike.


@dataclass(frozen=True)
class Usage:
    """For how long one bot held a worker: while it answered, and while it started."""

    games: int = 0
    seconds: float = 0.0
    starts: int = 0
    startup_seconds: float = 0.0

    def __add__(self, more: "Usage") -> "Usage":
        return Usage(
            self.games + more.games,
            self.seconds + more.seconds,
            self.starts + more.starts,
            self.startup_seconds + more.startup_seconds,
        )

    @property
    def a_game(self) -> float:
        """Seconds for a game. Never 0, since the referee works even if a bot forfeits at once."""
        return max(self.seconds / self.games, 0.001)

    @property
    def a_start(self) -> float:
        return self.startup_seconds / self.starts


class Accounts:
    """Seconds by team. They fade, so that what a team used an hour ago hardly counts."""

    def __init__(self) -> None:
        self._last: dict[int, tuple[float, float]] = {}  # The seconds, and when that was.

    def of(self, team: int, now: float) -> float:
        seconds, then = self._last.get(team, (0.0, now))
        return float(seconds * 0.5 ** ((now - then) / _HALF_LIFE_SECONDS))

    def add(self, team: int, seconds: float, now: float) -> None:
        self._last[team] = self.of(team, now) + seconds, now


@dataclass(frozen=True, eq=False)
class Batch:
    # The entries, in their order around the table. It was chosen for the first one's sake.
    lineup: tuple[int, ...]
    deals: int

    def schedule(self, first_deal: int) -> Schedule:
        blocks = in_every_rotation(self.lineup, first_deal, self.deals)
        return Schedule(first_deal, self.deals, blocks)


@dataclass
class _History:
    """What one entry has played, since the server started."""

    used: Usage
    last_turn: float = inf  # Until the first look at it.
    most_deals: float = inf  # After a batch that overran, its batches start short again.
    last_opponents: deque[int] = field(default_factory=lambda: deque(maxlen=3))


@dataclass
class _Pending:
    worth: dict[int, float]  # What it should add to 1 / margin², by entry.
    payers: dict[int, set[int]]  # The teams that pay for each entry's time.
    reserved: dict[int, float]  # Each entry's expected time, until the real one is charged.


class Matchmaker:
    """Chooses batches. One is pending from `begin` until it is dropped, or `update` rates it."""

    def __init__(self, seats: int, seed: int | None = None) -> None:
        self._seats = seats
        self._random = np.random.default_rng(seed)
        self._field = Field([], seats, inf)
        self._known: dict[int, Player] = {}  # Earlier versions too.
        self._history: dict[int, _History] = {}
        self._pending: dict[Batch, _Pending] = {}
        self._next_order: dict[frozenset[int], int] = {}
        self._spent, self._head_starts = Accounts(), Accounts()

    def update(
        self,
        players: Sequence[Player],
        precision: float,
        rated: Iterable[Batch],
        covariance: Floats | None = None,
    ) -> None:
        """Takes in new ratings, which include the `rated` batches. `players` are the entries."""
        for batch in rated:
            self.drop(batch)
        self._field = Field(players, self._seats, precision, covariance)
        self._known = {each.entry: each for each in (*self._field.opponents, *players)}
        self._history = {
            entry: self._history.get(entry) or _History(_usage_in_trial(each))
            for entry, each in self._known.items()
        }
        self._next_order = {
            lineup: order
            for lineup, order in self._next_order.items()
            if self._known.keys() >= lineup
        }

    def next_batch(
        self,
        now: float,
        workers: int = 1,
        left_out: Collection[int] = (),
        askers: Collection[int] | None = None,
    ) -> Batch | None:
        """The batch to play next, or None if those not `left_out` need no more games at present.

        If `askers` are given, the batch is for one of them.
        """
        field = self._field
        free = self._all_but(left_out)
        if free.sum() < self._seats:
            return None
        games, worth = self._under_way()
        # How much of 1 / margin² each will still lack when the pending batches have been rated.
        lacking = field.precision**-2 - np.maximum(field.margins, 1e-3) ** -2.0 - worth
        waiting = field.in_need & (lacking > 0) & (games < np.maximum(field.games, _UNSEEN_GAMES))
        waiting &= free
        if askers is not None:
            waiting &= [each.entry in askers for each in field.players]
        if not waiting.any():
            return None
        spent = self._spent_by_each(now)
        place = self._whose_turn(waiting, field.games + games == 0, lacking, spent, now)
        lineup = [field.players[place], *self._opponents_for(place, waiting, spent, free)]
        needed = lacking[place] / max(field.worth_of_a_game(lineup)[0], 1e-12)
        # Each batch at most doubles an entry's games, so early results guide the later choices.
        wanted = min(needed, field.games[place] + games[place], field.enough / _FEWEST_BATCHES)
        deals = ceil(max(wanted, _FEWEST_GAMES) / self._seats)
        return Batch(self._seated(lineup), min(deals, self._deals_that_fit(lineup, workers)))

    def in_need(self, entries: Collection[int]) -> set[int]:
        """Those of the entries that more games would rate more precisely."""
        return {n for n in entries if n in self._known and self._in_need(self._known[n])}

    def check_of(self, entry: int, doubted: Collection[int]) -> Batch | None:
        """One deal for an entry, with others that are quick and not `doubted` if there are any.

        None if it is no longer current, or has too few opponents.
        """
        if entry not in self._field.places or len(self._field.places) < self._seats:
            return None
        others = sorted(
            self._field.places.keys() - {entry},
            key=lambda other: (other in doubted, self._history[other].used.a_game),
        )
        return Batch((entry, *others[: self._seats - 1]), 1)

    def sitting_seconds(self, batch: Batch) -> float:
        """How long each of its sittings should take. Infinite if a bot's pace is not known."""
        if not self._history.keys() >= set(batch.lineup):
            return inf
        paces = [self._history[entry].used for entry in batch.lineup]
        return sum(batch.deals * each.a_game + each.a_start for each in paces)

    def overran(self, batch: Batch) -> None:
        """Notes that a batch was stopped, far over its time.

        Any of its bots may be the slow one.
        """
        for entry in self._history.keys() & batch.lineup:
            self._history[entry].most_deals = 1

    def begin(self, batch: Batch, now: float) -> None:
        """Makes a batch pending. If it is from before a restart, some entries may be gone."""
        lineup = [self._known[entry] for entry in batch.lineup if entry in self._known]
        if len(lineup) < self._seats:
            return
        asker, *opponents = lineup
        games = batch.deals * self._seats
        worth = dict(zip(batch.lineup, games * self._field.worth_of_a_game(lineup), strict=True))
        # A bot's time counts against its own team. If it needs no games, the asker pays as well.
        payers = {p.entry: {p.team} if self._in_need(p) else {p.team, asker.team} for p in lineup}
        paces = {entry: self._history[entry].used for entry in batch.lineup}
        reserved = {
            n: games * pace.a_game + self._seats * pace.a_start for n, pace in paces.items()
        }
        if not asker.line.games and not any(asker.entry in each.lineup for each in self._pending):
            self._head_starts.add(asker.team, sum(reserved.values()), now)
        self._pending[batch] = _Pending(worth, payers, reserved)
        self._history[asker.entry].last_turn = now
        self._history[asker.entry].last_opponents.extend(each.entry for each in opponents)

    def drop(self, batch: Batch) -> None:
        self._pending.pop(batch, None)

    def charge(self, batch: Batch, used: Mapping[int, Usage], now: float) -> None:
        """Charges a played batch's time to its teams.

        `used` is by entry, and lacks the sittings that were not finished.
        """
        if (pending := self._pending.get(batch)) is None:
            return
        pending.reserved = {}
        for entry, usage in used.items():
            for team in pending.payers[entry]:
                self._spent.add(team, usage.games * usage.a_game + usage.startup_seconds, now)
            history = self._history.get(entry)
            if history and batch.deals <= history.most_deals:  # Else it began before an overrun.
                history.used = usage if history.most_deals == 1 else history.used + usage
                history.most_deals = max(history.most_deals, _REGROWTH * batch.deals)

    def put_back(self, batch: Batch, now: float) -> None:
        """Lets others go first after a batch failed, in case its first entry is the cause."""
        if asker := self._known.get(batch.lineup[0]):
            self._spent.add(asker.team, _FAILURE_SECONDS, now)
            self._head_starts.add(asker.team, _HEAD_START_SECONDS * 2, now)

    def _all_but(self, entries: Collection[int]) -> Mask:
        """The teams of which neither the entry nor the version that opposes is one of these."""
        versions = zip(self._field.players, self._field.opponents, strict=True)
        return np.array([a.entry not in entries and b.entry not in entries for a, b in versions])

    def _in_need(self, player: Player) -> bool:
        place = self._field.places.get(player.entry)
        return place is not None and bool(self._field.in_need[place])

    def _under_way(self) -> tuple[Floats, Floats]:
        """The pending games of each current entry, and their worth."""
        games, worth = np.zeros((2, len(self._field.places)))
        for batch, pending in self._pending.items():
            for entry in pending.worth.keys() & self._field.places.keys():
                games[self._field.places[entry]] += batch.deals * self._seats
                worth[self._field.places[entry]] += pending.worth[entry]
        return games, worth

    def _spent_by_each(self, now: float) -> Floats:
        """The seconds that each entry's team has used, with those expected of batches in play."""
        reserved = defaultdict[int, float](float)
        for pending in self._pending.values():
            for entry, seconds in pending.reserved.items():
                for team in pending.payers[entry]:
                    reserved[team] += seconds
        teams = [each.team for each in self._field.players]
        return np.array([self._spent.of(team, now) + reserved[team] for team in teams])

    def _whose_turn(
        self, waiting: Mask, unplayed: Mask, lacking: Floats, spent: Floats, now: float
    ) -> int:
        """The place of a new version, or else of the least certain that has not had its share."""
        players = self._field.players
        for place in sorted(np.flatnonzero(waiting & unplayed).tolist(), key=spent.__getitem__):
            if self._head_starts.of(players[place].team, now) < _HEAD_START_SECONDS:
                return int(place)
        share = max(spent[waiting].mean(), spent[waiting].min())  # The mean may be rounded down.
        places = np.flatnonzero(waiting & (spent <= share))
        histories = [self._history[players[place].entry] for place in places.tolist()]
        for history in histories:
            history.last_turn = min(history.last_turn, now)
        waited = now - np.array([history.last_turn for history in histories])
        known = 1 - lacking[places] * self._field.precision**2
        widths = np.maximum(known, _WIDEST**-2) ** -0.5
        return int(places[np.argmax(widths * (1 + waited / _PATIENCE_SECONDS))])

    def _opponents_for(self, place: int, waiting: Mask, spent: Floats, free: Mask) -> list[Player]:
        """Draws the opponents by lot. Those that tell most for their time have the best chances."""
        field = self._field
        asker = self._history[field.players[place].entry]
        weights = field.closeness(field.strength(field.players[place])) ** 4
        weights *= field.bearing(place)
        # A rating that is vaguer than the asker's is a poor yardstick.
        askers_margin = min(field.margins[place], widest := _WIDEST * field.precision)
        weights /= 1 + (np.minimum(field.opponent_margins, widest) / askers_margin) ** 2
        weights[waiting] *= 4  # Both gain from the same games.
        paces = np.array([self._history[each.entry].used.a_game for each in field.opponents])
        weights /= paces + asker.used.a_game
        weights /= 1 + (spent / (2 * spent[waiting].mean() + _HEAD_START_SECONDS)) ** 4
        weights /= [10 if each.entry in asker.last_opponents else 1 for each in field.opponents]
        # Adding Gumbel noise to the logarithms, and taking the largest, is a weighted draw.
        lots = np.log(weights) + self._random.gumbel(size=len(weights))
        ranked = np.lexsort((-lots, ~field.can_narrow(place), ~free))
        return [field.opponents[other] for other in ranked[ranked != place][: self._seats - 1]]

    def _deals_that_fit(self, lineup: Sequence[Player], workers: int) -> int:
        paces = [self._history[each.entry].used for each in lineup]
        seconds = max(
            _SITTING_SECONDS,
            _PLAY_FOR_EACH_START * sum(each.a_start for each in paces),
            workers / _SITTINGS_A_SECOND,
        )
        deals = min(seconds, _LONGEST_SITTING_SECONDS) / sum(each.a_game for each in paces)
        return max(int(min(deals, *(self._history[each.entry].most_deals for each in lineup))), 1)

    def _seated(self, lineup: Sequence[Player]) -> tuple[int, ...]:
        """The entries in their order around the table.

        Three bots can sit in 2 orders, and four in 6. They take these in turn.
        """
        lowest, *others = sorted(each.entry for each in lineup)
        orders = [(lowest, *rest) for rest in permutations(others)]
        order = orders[0]
        if len(orders) > 1:
            key = frozenset(order)
            turn = self._next_order.get(key, int(self._random.integers(len(orders))))
            order, self._next_order[key] = orders[turn], (turn + 1) % len(orders)
        first = order.index(lineup[0].entry)
        return (*order[first:], *order[:first])


def _usage_in_trial(player: Player) -> Usage:
    return Usage(_TRIAL_GAMES, _TRIAL_GAMES * player.game_seconds, 1, player.startup_seconds)
