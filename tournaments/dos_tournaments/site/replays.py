"""The games that the pages point out, and those few that also get a page of text."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from dos_proto.v1 import results_pb2
from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.results.ladder_moment import LadderMoment
from dos_tournaments.site import selection
from dos_tournaments.site.addresses import game_address, game_path
from dos_tournaments.site.game_page import game_page
from dos_tournaments.site.rendering import Page
from dos_tournaments.store import shown_batches, summaries
from dos_tournaments.store.database import Database
from dos_tournaments.store.games import StoredGame, stored_games
from dos_tournaments.store.models import UNENDED, Tournament

AUTO, ALL = "auto", "all"
_TEXT_PAGES = 24
_RECENT_BATCHES = 12


@dataclass(frozen=True)
class Shown:
    game: StoredGame
    why: str = ""
    has_text: bool = False

    @property
    def link(self) -> str:
        """A page of text leads on to the viewer by itself, where scripts run."""
        return (game_path if self.has_text else game_address)(self.game.number)


def is_closed(tournament: Tournament) -> bool:
    """Other pairings are still to play these deals."""
    return bool(tournament.competition_id) and tournament.state in UNENDED


def games_to_show(
    database: Database, tournament: Tournament, standings: Standings, games: Outcomes, asked: str
) -> list[Shown]:
    """`asked` says which get a page of text: AUTO, ALL, or a number for each pairing."""
    if is_closed(tournament):
        return []
    with database.read() as session:
        drama = summaries.drama(session, tournament, games.number)
    ranking = [line.entry for line in standings.standings]
    each = selection.usual_allowance(len(ranking)) if asked in (AUTO, ALL) else int(asked)
    everything = asked == ALL or (asked == AUTO and len(games.number) <= selection.SMALL)
    chosen = selection.choose(games, drama, len(games.seats.T) + 2 if everything else each, ranking)
    if everything:
        chosen |= {number: "" for number in games.number.tolist() if number not in chosen}
    as_text = set(islice(chosen, _TEXT_PAGES if asked == AUTO else None))
    return [
        Shown(game, chosen[game.number], game.number in as_text)
        for game in stored_games(database, tournament, chosen)
    ]


def recent_games(database: Database, moment: LadderMoment) -> list[Shown]:
    """One from each of a ladder's last batches, the newest first."""
    batches = moment.open_tallies.batch[-_RECENT_BATCHES:].tolist()
    with database.read() as session:
        deals = shown_batches.first_deals(session, moment.ladder.id, batches)
    games = stored_games(database, moment.ladder, map(min, deals.values()), moment.seating)
    return [Shown(game) for game in games][::-1]


def game_pages(shown: list[Shown], about: results_pb2.Tournament) -> Iterator[Page]:
    return (game_page(each.game, about) for each in shown if each.has_text)
