"""The table that is shown."""

import numpy as np

from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.ratings.fit import fit
from dos_tournaments.ratings.outcomes import Outcomes


def standings_of(outcomes: Outcomes, error_rate: float = 0.05) -> Standings:
    if len(outcomes.names) < 2:  # The rest were disqualified, and all games went with them.
        return Standings()
    fitted = fit(outcomes)
    elo = np.round(fitted.elo, 2)
    margin = fitted.margin(np.diag(fitted.covariance))
    games = outcomes.count(outcomes.seats)
    wins = outcomes.count(outcomes.seats[outcomes.won])
    forfeits = outcomes.count(outcomes.seats[outcomes.gave_up])

    table = Standings()
    for bot in sorted(range(len(elo)), key=lambda bot: (-elo[bot], outcomes.names[bot])):
        table.standings.add(
            rank=1 + int((elo > elo[bot]).sum()),
            bot=outcomes.names[bot],
            elo=elo[bot],
            low=round(elo[bot] - margin[bot], 2),
            high=round(elo[bot] + margin[bot], 2),
            games=games[bot],
            wins=wins[bot],
            forfeits=forfeits[bot],
        )
    return table
