"""What each page shows. A page comes after those that it links to."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, groupby
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from dos_proto.v1.standings_pb2 import Standings
from dos_referee.protocol.messages import read_rules
from dos_referee.records.export import Export, replay_export
from dos_referee.records.narration import card_name, narrate
from dos_referee.records.replay import Replay
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.store import games
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import UNENDED, Tournament

ASSETS = Path(__file__).parent / "assets"
_REPLAYS = 120  # Shared out among the pairings, each of which gets at least one deal.

_TEMPLATES = Environment(
    loader=PackageLoader("dos_tournaments.site"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(card_name=card_name, rules=read_rules, thousands="{:,}".format)


@dataclass(frozen=True)
class Page:
    path: str
    text: str


def _page(path: str, template: str, **values: Any) -> Page:
    return Page(path, _TEMPLATES.get_template(template).render(values))


def index_page(all_standings: list[Standings]) -> Page:
    return _page("index.html", "index.html", all_standings=all_standings)


def single_game_page(game: Export) -> str:
    """It carries its own style."""
    style = (ASSETS / "site.css").read_text(encoding="utf-8")
    return _game_page(game["id"], game["bots"], replay_export(game), own_style=style).text


def _game_page(game_id: str, bots: list[str], replay: Replay, **values: Any) -> Page:
    rounds = [list(lines) for _, lines in groupby(narrate(replay, bots), lambda line: line.round)]
    values |= {"id": game_id, "bots": bots, "game": replay.game, "rounds": rounds}
    return _page(f"game-{game_id}.html", "game.html", **values)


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
        yield _game_page(str(game.number), game.bots, Replay.of(game.record), about=about)

    names, wins = outcomes.names, outcomes.head_to_head()
    for (one, other), numbers in chosen.items():
        yield _page(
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
    yield _page(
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
