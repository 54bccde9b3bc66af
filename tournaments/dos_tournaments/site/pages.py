"""What each page shows. A page comes after those that it links to."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from dos_proto.v1 import results_pb2
from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.site.game_page import game_page
from dos_tournaments.site.rendering import Page, render
from dos_tournaments.store import games
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import UNENDED, Tournament

_REPLAYS = 120  # Shared out among the pairings, each of which gets at least one deal.


def index_page(all_standings: list[Standings], under_way: list[results_pb2.Tournament]) -> Page:
    return render("index.html", "index.html", all_standings=all_standings, under_way=under_way)


def tournament_pages(
    database: Database, tournament: Tournament, standings: Standings
) -> Iterator[Page]:
    with database.read() as session:
        outcomes = games.outcomes(session, tournament)
    chosen = _games_to_show(outcomes)
    if tournament.competition_id and tournament.state in UNENDED:
        # Other pairings are still to play these deals.
        chosen = {pair: [] for pair in chosen}
    about = standings.tournament

    shown = {}
    for game in games.stored_games(database, tournament, set().union(*chosen.values())):
        shown[game.number] = game
        yield game_page(game, about, [])

    names, wins = outcomes.names, outcomes.head_to_head()
    for (one, other), numbers in chosen.items():
        yield render(
            _pairing_path(one, other),
            "pairing.html",
            about=about,
            sides=[(names[one], int(wins[one, other])), (names[other], int(wins[other, one]))],
            games=sorted((shown[number] for number in numbers), key=lambda game: game.deal),
        )

    order = [names.index(line.bot) for line in standings.standings]
    cross_table = [
        (
            names[row],
            [
                _cell(row, column, int(wins[row, column]), int(wins[column, row]))
                for column in order
            ],
        )
        for row in order
    ]
    yield render(
        "index.html", "tournament.html", about=about, table=standings, cross_table=cross_table
    )


def _pairing_path(one: int, other: int) -> str:
    return f"pairing-{min(one, other)}-{max(one, other)}.html"


def _cell(row: int, column: int, won: int, lost: int) -> dict[str, Any] | None:
    if not won + lost:
        return None
    share = round(100 * won / (won + lost))
    return {"link": _pairing_path(row, column), "won": won, "lost": lost, "share": share}


def _games_to_show(outcomes: Outcomes) -> dict[tuple[int, int], list[int]]:
    """For each pair of bots that met, the games of their first deals."""
    size, seats = len(outcomes.names), outcomes.seats.shape[1]
    most = max(_REPLAYS // max(size * (size - 1) // 2, 1) // seats, 1) * seats
    chosen: dict[tuple[int, int], list[int]] = {}
    for row in np.argsort(outcomes.deal, kind="stable"):
        for pair in combinations(sorted(outcomes.seats[row].tolist()), 2):
            if len(numbers := chosen.setdefault(pair, [])) < most:
                numbers.append(int(outcomes.number[row]))
    return chosen
