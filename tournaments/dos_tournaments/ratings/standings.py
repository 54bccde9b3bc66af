"""The standings, from the outcomes of the games."""

from collections.abc import Callable, Iterable

import numpy as np

from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_referee.errors import UserError
from dos_referee.text import folded
from dos_tournaments.ratings import ERROR_RATE, RATING_METHOD
from dos_tournaments.ratings.breakdown import first_seat, head_to_head
from dos_tournaments.ratings.divisions import Labels, add_label
from dos_tournaments.ratings.first_method import SymmetricFit, symmetric_fit
from dos_tournaments.ratings.fit import Fit, fit
from dos_tournaments.ratings.meetings import groups_of
from dos_tournaments.ratings.outcomes import NO_WINNER, Outcomes
from dos_tournaments.ratings.places import add_places_among_some, places_of

_Method = Callable[[Outcomes, int | None], Fit | SymmetricFit]
_METHODS: dict[int, _Method] = {1: symmetric_fit, 2: fit, 3: fit}


def standings_of(
    outcomes: Outcomes,
    error_rate: float = ERROR_RATE,
    anchor: str = "",
    method: int = RATING_METHOD,
    labels: Labels | None = None,
) -> Standings:
    """Rates and ranks the bots of some games.

    `error_rate` is the level of the tests of places and ranks. Intervals are always 95%. `anchor`
    is a name as a user typed it. Of several bots with that name, the first is pinned.
    """
    check_method(method)
    named = [bot for bot, name in enumerate(outcomes.names) if folded(name) == folded(anchor)]
    pinned = outcomes.entries[named[0]] if named else None
    standings = _standings(_METHODS[method], outcomes, error_rate, pinned, labels or {})
    standings.anchor = outcomes.names[named[0]] if named else ""
    return standings


def check_method(method: int) -> None:
    if method not in _METHODS:
        raise UserError(
            f"This tournament is rated by method {method}, which is from a newer release of "
            "DOS Arena. Upgrade it."
        )


def _standings(
    method: _Method, outcomes: Outcomes, error_rate: float, pinned: int | None, labels: Labels
) -> Standings:
    standings = Standings(error_rate=error_rate)
    if len(outcomes.names) < 2:  # The rest were disqualified, and all games went with them.
        return standings
    decided = outcomes.where(outcomes.winner != NO_WINNER)
    unrated = set(range(len(outcomes.names)))
    for group in groups_of(decided):
        unrated.difference_update(group.tolist())
        games = decided.among(group.tolist())
        bots = list(zip(games.names, games.entries, strict=True))
        add_group(standings, method(games, pinned), bots, len(outcomes.names), labels)
    for bot in sorted(unrated, key=outcomes.tie_break):
        line = standings.standings.add(bot=outcomes.names[bot], entry=outcomes.entries[bot])
        add_label(line, labels)

    ranking = outcomes.bots_of(line.entry for line in standings.standings)
    add_counts(standings.standings, ranking, outcomes)
    if standings.groups:
        decided = decided.among(ranking)
        elo = np.array([line.elo for line in standings.standings])
        standings.head_to_head.extend(head_to_head(decided, elo))
        standings.first_seat.CopyFrom(first_seat(decided, elo))
    return standings


def add_group(
    standings: Standings,
    fitted: Fit | SymmetricFit,
    bots: list[tuple[str, int]],
    field: int,
    labels: Labels,
) -> None:
    """Adds a line for each of `bots`, a name and an entry. Only a whole `field` settles places."""
    elo = np.round(fitted.elo, 2)  # So that the last bits of a float break no tie.
    order = sorted(range(len(elo)), key=lambda bot: (-elo[bot], bots[bot]))
    leads = fitted.leads(elo[:, None] - elo)[np.ix_(order, order)]
    places = places_of(leads, fitted.deals[order], standings.error_rate)
    down, up = fitted.margins
    standings.groups += 1
    for place, bot in enumerate(order):
        line = standings.standings.add(
            rank=1 + int((elo > elo[bot]).sum()),
            bot=bots[bot][0],
            entry=bots[bot][1],
            elo=elo[bot],
            low=round(elo[bot] - down[bot], 2),
            high=round(elo[bot] + up[bot], 2),
            group=standings.groups,
            best_rank=places.best_rank[place],
            worst_rank=places.worst_rank[place],
            more_deals=places.more_deals[place],
        )
        add_label(line, labels)
        if place + 1 < len(order):
            line.better_than_next = round(places.better_than_next[place], 4)
    lines = standings.standings[-len(order) :]
    add_places_among_some(lines, leads, fitted.deals[order], standings.error_rate, labels)
    if len(bots) == field:
        standings.settled_places = places.settled
        standings.more_deals = places.more_deals[min(places.settled, field - 1)]


def add_counts(lines: Iterable[Standing], bots: Iterable[int], outcomes: Outcomes) -> None:
    games = outcomes.count(outcomes.seats)
    wins = outcomes.count(outcomes.winning_bot)
    forfeits = outcomes.count_forfeits()
    for bot, line in zip(bots, lines, strict=True):
        line.games, line.wins, line.forfeits = games[bot], wins[bot], forfeits[bot]
