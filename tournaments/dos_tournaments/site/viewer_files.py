"""What makes the address of each of a tournament's games last."""

import shutil
from pathlib import Path

from dos_proto.v1 import results_pb2
from dos_tournaments.site.addresses import PIECES
from dos_tournaments.site.files import write_page
from dos_tournaments.site.game_page import viewer_page
from dos_tournaments.site.game_pieces import write_pieces
from dos_tournaments.site.replays import is_closed
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Tournament
from dos_tournaments.store.shown_batches import games_before
from dos_tournaments.store.stages import stages_of


def write_viewer(
    database: Database, tournament: Tournament, about: results_pb2.Tournament, home: Path
) -> Path:
    """Writes the viewer's page and the games that it loads, and gives the page."""
    closed_after, expired_through = _last_open_game(database, tournament), 0
    if not tournament.expired:
        expired_through = write_pieces(database, tournament, home / PIECES, closed_after)
    elif (home / PIECES).exists():
        shutil.rmtree(home / PIECES)
    return write_page(home, viewer_page(about, closed_after, expired_through))


def _last_open_game(database: Database, tournament: Tournament) -> int | None:
    """None if all are open. Games that were shown before a stage was added stay open."""
    if tournament.ladder or not is_closed(tournament):  # The store gives only ended batches.
        return None
    deals = tournament.before_reopening["deals"] if tournament.before_reopening else 0
    with database.read() as session:
        opened = sum(stage.first_deal <= deals for stage in stages_of(session, tournament.id))
        return games_before(session, tournament.id, opened + 1)
