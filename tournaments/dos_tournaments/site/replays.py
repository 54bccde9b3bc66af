"""A tournament's replays, within the room that the site has for them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.site import selection
from dos_tournaments.site.game_page import game_page
from dos_tournaments.site.rendering import Page
from dos_tournaments.store import summaries
from dos_tournaments.store.database import Database
from dos_tournaments.store.games import StoredGame, stored_games
from dos_tournaments.store.models import UNENDED, Tournament

AUTO, ALL = "auto", "all"
_ROOM = 220_000_000  # Bytes. The other pages of 100 bots, and an error in the estimate, fit on top.
_LARGEST_PAGE = 100_000
_SAMPLE = 40


@dataclass(frozen=True)
class Allowance:
    asked: str = AUTO  # Or ALL, or a number for each pairing.
    superseded: bool = False  # Else a competition's site would grow by `_ROOM` every time.


@dataclass(frozen=True)
class Shown:
    game: StoredGame
    why: str


def is_closed(tournament: Tournament) -> bool:
    """Other pairings are still to play these deals."""
    return bool(tournament.competition_id) and tournament.state in UNENDED


def games_to_show(
    database: Database,
    tournament: Tournament,
    table: Standings,
    games: Outcomes,
    allowance: Allowance,
) -> list[Shown]:
    if is_closed(tournament):
        return []
    with database.read() as session:
        drama = summaries.drama(session, tournament, games.number)
    asked, ranking = allowance.asked, [line.bot for line in table.standings]
    each = selection.usual_allowance(len(ranking)) if asked in (AUTO, ALL) else int(asked)
    everything = asked == ALL or (asked == AUTO and len(games.number) <= selection.SMALL)
    chosen = selection.choose(games, drama, len(games.seats.T) + 2 if everything else each, ranking)
    if everything:
        chosen = dict.fromkeys(games.number.tolist(), "") | chosen
    elif asked == AUTO:
        numbers = list(chosen)
        most = (
            selection.SMALL if allowance.superseded else _fit(database, tournament, table, numbers)
        )
        chosen = dict(islice(chosen.items(), most))
    return [Shown(game, chosen[game.number]) for game in stored_games(database, tournament, chosen)]


def replay_pages(shown: list[Shown], table: Standings) -> Iterator[Page]:
    deals = defaultdict(list)
    for each in shown:
        deals[each.game.deal, *sorted(each.game.bots)].append(each.game)
    for games in deals.values():
        for game in games:
            yield game_page(game, table.tournament, [twin for twin in games if twin is not game])


def _fit(database: Database, tournament: Tournament, table: Standings, numbers: list[int]) -> int:
    """How many of these have room. Their size depends on the rules and the bots, so try some."""
    if len(numbers) * _LARGEST_PAGE <= _ROOM:
        return len(numbers)
    sample = stored_games(database, tournament, numbers[:: max(len(numbers) // _SAMPLE, 1)])
    sizes = [len(game_page(game, table.tournament, []).text.encode()) for game in sample]
    return _ROOM * len(sizes) // sum(sizes)
