"""The rating of a bot that played a final's field afterwards, on that final's scale.

The final's games and the late ones are fitted together, so the interval includes the doubt about
the field's own ratings. Only the late bot's line is taken from that fit.
"""

from copy import copy
from math import hypot

import numpy as np

from dos_proto.v1.standings_pb2 import Place, Standing, Standings
from dos_tournaments.ratings import LONGEST_MARGIN
from dos_tournaments.ratings.divisions import Label, Labels, labels_in, rankings
from dos_tournaments.ratings.fit import fit, weights_of
from dos_tournaments.ratings.likelihood import MEAN_ELO, Lineups
from dos_tournaments.ratings.outcomes import NO_WINNER, Floats, Outcomes
from dos_tournaments.ratings.places import add_places_among_some, places_of
from dos_tournaments.ratings.standings import add_counts, standings_of

# A share of a bot's games. Over 200 of them, luck seldom makes half of this.
_LARGEST_CHANGE_IN_FORFEITS = 0.2


def late_standings(
    final: Outcomes,
    late: Outcomes,
    entry: int,
    error_rate: float,
    anchor: str,
    method: int,
    labels: Labels | None = None,
    own_label: Label | None = None,
) -> Standings:
    """Standings with one line, for `entry` of `late`, or with none if it is disqualified.

    The other bots of `late` are those of `final` with the same names. `anchor` is the exact name of
    one in `final`, or empty. `error_rate`, `method` and `labels` are the final's.
    """
    standings = Standings(error_rate=error_rate, anchor=anchor)
    if entry not in late.entries:
        return standings
    (bot,) = late.bots_of([entry])
    line = standings.standings.add(bot=late.names[bot], entry=entry)
    line.house, line.division = own_label or Label()
    add_counts([line], [bot], late)

    scale = standings_of(final, error_rate, method=method, labels=labels).standings
    field = [each for each in scale if each.group == 1]
    final = final.where(final.winner != NO_WINNER).among(final.bots_of(e.entry for e in field))
    games = joined(final, late.where(late.winner != NO_WINNER), bot, method)
    if len(games.number) > len(final.number):
        standings.groups = line.group = 1
        _rate(line, field, final, games, error_rate)
        if pinned := next((each for each in field if each.bot == anchor), None):
            _measure_from(pinned, line)
    return standings


def joined(final: Outcomes, late: Outcomes, bot: int, method: int) -> Outcomes:
    """The final's games and the late ones together, with the late bot last.

    Its games with bots that `final` lacks are left out. From method 3 on, so are those with a bot
    that has stopped working since the final, or started to. Its rating there says nothing of how it
    plays now.
    """
    place = {name: number for number, name in enumerate(final.names)}
    moved = np.array([place.get(name, -1) for name in late.names])
    if method >= 3:
        change = _share_forfeited(late) - np.append(_share_forfeited(final), 0)[moved]
        moved[abs(change) > _LARGEST_CHANGE_IN_FORFEITS] = -1
    moved[bot] = len(place)
    late = late.where(np.asarray((moved[late.seats] >= 0).all(axis=1)))
    return Outcomes(
        [*final.names, late.names[bot]],
        np.arange(len(final.number) + len(late.number)),
        np.concatenate([final.seats, moved[late.seats]]),
        np.concatenate([final.winner, late.winner]),
        np.concatenate([final.deal, late.deal + final.deal.max(initial=0)]),
        np.concatenate([final.forfeited, late.forfeited]),
        range(len(place) + 1),
    )


def _share_forfeited(games: Outcomes) -> Floats:
    return games.count_forfeits() / np.maximum(games.count(games.seats), 1)


def _rate(
    line: Standing, field: list[Standing], final: Outcomes, games: Outcomes, error_rate: float
) -> None:
    late = len(field)
    fitted = fit(games, outsider=late)
    published = np.array([each.elo for each in field])
    # The late games move the field a little, so the fit is shifted back onto what was published.
    shift = np.average(published - fitted.elo[:late], weights=weights_of(Lineups.of(final)))
    line.elo = round(fitted.elo[late] + shift, 2)
    down, up = fitted.margins[:, late]
    line.low, line.high = round(line.elo - down, 2), round(line.elo + up, 2)

    elo = np.append(published, line.elo)
    rivals = [bot for bot, each in enumerate(field) if each.bot != line.bot]
    order = sorted([late, *rivals], key=lambda bot: -elo[bot])
    leads = fitted.leads(elo[:, None] - elo)[np.ix_(order, order)]
    places, place = places_of(leads, fitted.deals[order], error_rate), order.index(late)
    line.rank = place + 1
    line.best_rank, line.worst_rank = places.best_rank[place], places.worst_rank[place]

    # They are numbered anew, since the late bot's entry is one of another tournament.
    lines = [copy(line if bot == late else field[bot]) for bot in order]
    for number, each in enumerate(lines):
        each.entry = number
    add_places_among_some(lines, leads, fitted.deals[order], error_rate, labels_in(lines))
    for name, _ in rankings(labels_in(lines)):
        if (found := getattr(lines[place], name)).rank:
            ranks = {key: getattr(found, key) for key in ("rank", "best_rank", "worst_rank", "of")}
            getattr(line, name).CopyFrom(Place(**ranks))


def _measure_from(pinned: Standing, line: Standing) -> None:
    """Moves the line onto the scale on which the pinned bot has 1500 Elo.

    Both lines are gaps to the field's centre, and their errors come from different games.
    """
    down = min(hypot(line.elo - line.low, pinned.high - pinned.elo), LONGEST_MARGIN)
    up = min(hypot(line.high - line.elo, pinned.elo - pinned.low), LONGEST_MARGIN)
    line.elo = round(line.elo - pinned.elo + MEAN_ELO, 2)
    line.low, line.high = round(line.elo - down, 2), round(line.elo + up, 2)
