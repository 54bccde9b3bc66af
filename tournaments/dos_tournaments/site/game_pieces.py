"""Keeping the records of all games on the site, in small pieces for the viewer to load."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import groupby, takewhile
from pathlib import Path

from sqlmodel import Session

from dos_tournaments.site.compact_records import FORMAT, GAMES_A_PIECE, piece_script
from dos_tournaments.site.files import read_file, write_file
from dos_tournaments.site.stamps import stamp_of
from dos_tournaments.store import ladders, stages, tournaments
from dos_tournaments.store.database import Database
from dos_tournaments.store.games import StoredGame, games_after
from dos_tournaments.store.models import Stage, Tournament
from dos_tournaments.store.shown_batches import games_before

_PROGRESS = ".dos-games"


@dataclass(frozen=True)
class _Progress:
    """How far the pieces in a folder go. A ladder's only grow, while the stamp stays true."""

    stamp: str = ""
    entries: int = 0
    settled_stage: int = 0  # It and those before it get no more games.
    expired_game: int = 0  # It and those before it are gone.


def write_pieces(
    database: Database, tournament: Tournament, folder: Path, closed_after: int | None = None
) -> int:
    """Writes those that may have changed. Gives the number of the last game that has expired."""
    try:
        before = _Progress(**json.loads(read_file(folder / _PROGRESS)))
    except (ValueError, TypeError):  # There is none, or it is damaged, or another release's.
        before = _Progress()
    # A ladder's games are followed by its batches, and closed games change no piece.
    revision = None if tournament.ladder or closed_after is not None else tournament.revision
    with database.read() as session:
        names = list(tournaments.names_in(session, tournament.id))
        withdrawn = tournaments.disqualified_entries(session, tournament.id)

        def stamp(entries: int, stage: int) -> str:
            found = session.get(Stage, (tournament.id, stage))
            # The secret tells this store from a backup of it that has played on differently.
            played = found and found.secret, closed_after, revision
            bots = names[:entries], sorted(withdrawn)
            return stamp_of(FORMAT, tournament.started_at, played, bots).decode()

        settled = _settled_stage(session, tournament)
        expired = games_before(session, tournament.id, tournament.last_expired_stage + 1)
        now = _Progress(stamp(len(names), settled), len(names), settled, expired)
        goes_on = before.stamp == stamp(before.entries, before.settled_stage)
        written_through = games_before(session, tournament.id, before.settled_stage + 1)

    def from_piece_after(game: int) -> Iterable[StoredGame]:
        games = games_after(database, tournament, game - game % GAMES_A_PIECE, names)
        return takewhile(lambda each: closed_after is None or each.number <= closed_after, games)

    stale: set[Path] = set()
    if not goes_on:
        (folder / _PROGRESS).unlink(missing_ok=True)  # It would be untrue after an interruption.
        stale = set(folder.glob("*")) - _write(from_piece_after(0), withdrawn, folder)
    elif tournament.ladder:
        _write(from_piece_after(written_through), withdrawn, folder)
        if expired != before.expired_game:
            first, last = before.expired_game // GAMES_A_PIECE, expired // GAMES_A_PIECE
            left = takewhile(lambda game: _piece_of(game) == last, from_piece_after(expired))
            stale = {folder / f"{piece}.js" for piece in range(first, last + 1)}
            stale -= _write(left, withdrawn, folder)
    for path in stale:
        path.unlink(missing_ok=True)
    write_file(folder / _PROGRESS, json.dumps(asdict(now)).encode())
    return expired


def _write(games: Iterable[StoredGame], withdrawn: frozenset[int], folder: Path) -> set[Path]:
    written = set()
    for piece, its_games in groupby(games, _piece_of):
        write_file(folder / f"{piece}.js", piece_script(its_games, withdrawn))
        written.add(folder / f"{piece}.js")
    return written


def _piece_of(game: StoredGame) -> int:
    return (game.number - 1) // GAMES_A_PIECE


def _settled_stage(session: Session, tournament: Tournament) -> int:
    if tournament.ladder and (in_play := ladders.open_batches(session, tournament.id)):
        return in_play[0].number - 1
    last = stages.last_stage(session, tournament.id)
    return last.number if last else 0
