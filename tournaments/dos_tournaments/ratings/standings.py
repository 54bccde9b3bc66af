"""The table that is shown."""

from dataclasses import replace

import numpy as np

from dos_proto.v1.results_pb2 import Goal
from dos_proto.v1.standings_pb2 import Standings
from dos_referee.text import folded
from dos_tournaments.ratings.breakdown import first_seat, head_to_head
from dos_tournaments.ratings.fit import Fit, fit
from dos_tournaments.ratings.groups import groups_of
from dos_tournaments.ratings.outcomes import NO_WINNER, Outcomes
from dos_tournaments.ratings.places import places_of

_ERROR_RATE = 0.05


def error_rate_for(goal: Goal) -> float:
    """At which each gap is tested. `settling` says why it is shared out."""
    return _ERROR_RATE / max(goal.looks * goal.places, 1)


def standings_of(
    outcomes: Outcomes, error_rate: float = _ERROR_RATE, anchor: str = ""
) -> Standings:
    """`error_rate` is the level of the tests of places and ranks. Intervals are always 95%."""
    pinned = next((name for name in outcomes.names if folded(name) == folded(anchor)), "")
    table = Standings(error_rate=error_rate, anchor=pinned)
    if len(outcomes.names) < 2:  # The rest were disqualified, and all games went with them.
        return table
    decided = outcomes.where(outcomes.winner != NO_WINNER)
    for group in groups_of(decided):
        others = set(range(len(outcomes.names))).difference(group.tolist())
        settled = _add_group(table, decided.without(others))
        if not others:
            table.settled_places = settled
            table.more_deals = table.standings[min(settled, len(group) - 1)].more_deals
    for name in sorted(set(outcomes.names) - {line.bot for line in table.standings}):
        table.standings.add(bot=name)

    line_of = {line.bot: place for place, line in enumerate(table.standings)}
    lines = np.array([line_of[name] for name in outcomes.names], np.int32)
    _add_counts(table, replace(outcomes, names=list(line_of), seats=lines[outcomes.seats]))
    if table.groups:
        decided = replace(decided, names=list(line_of), seats=lines[decided.seats])
        elo = np.array([line.elo for line in table.standings])
        table.head_to_head.extend(head_to_head(decided, elo))
        table.first_seat.CopyFrom(first_seat(decided, elo))
    return table


def _add_group(table: Standings, games: Outcomes) -> int:
    """Gives the number of places that are settled within the group."""
    fitted = fit(games, table.anchor)
    elo = np.round(fitted.elo, 2)  # So that the last bits of a float break no tie.
    order = sorted(range(len(elo)), key=lambda bot: (-elo[bot], games.names[bot]))
    fitted = Fit(elo[order], fitted.covariance[np.ix_(order, order)], fitted.deals[order])
    places = places_of(fitted, table.error_rate)
    table.groups += 1
    for place, (bot, margin) in enumerate(zip(order, fitted.margin, strict=True)):
        line = table.standings.add(
            rank=1 + int((elo > elo[bot]).sum()),
            bot=games.names[bot],
            elo=elo[bot],
            low=round(elo[bot] - margin, 2),
            high=round(elo[bot] + margin, 2),
            group=table.groups,
            best_rank=places.best_rank[place],
            worst_rank=places.worst_rank[place],
            more_deals=places.more_deals[place],
        )
        if place + 1 < len(order):
            line.better_than_next = round(places.better_than_next[place], 4)
    return places.settled


def _add_counts(table: Standings, outcomes: Outcomes) -> None:
    games = outcomes.count(outcomes.seats)
    wins = outcomes.count(outcomes.winning_bot)
    forfeits = outcomes.count(outcomes.seats[outcomes.gave_up])
    for bot, line in enumerate(table.standings):
        line.games, line.wins, line.forfeits = games[bot], wins[bot], forfeits[bot]
