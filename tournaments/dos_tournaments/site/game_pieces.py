"""The records of all games, in small pieces that the viewer loads. records.js reads them."""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from dos_referee.records.record import GameRecord
from dos_tournaments.site.addresses import PIECES
from dos_tournaments.site.writer import File, Folder

if TYPE_CHECKING:  # A page of one game needs no database.
    from dos_tournaments.results.view import StoredGame, View

GAMES_A_PIECE = 256
PIECES_A_FOLDER = 64  # So that a build can pass over millions of old games with a few stamps.
_FORMAT = 2  # Raise it with any change here, so that the old pieces are written again.


def pieces(view: "View") -> Folder:
    def stamp(first: int, games: int) -> object:
        return _FORMAT, view.stamp_of_games(first, first + games - 1)

    def folders() -> Iterator[Folder]:
        size = GAMES_A_PIECE * PIECES_A_FOLDER
        for number, first in _runs(start, end, size):
            yield Folder(str(number), stamp(first, size), partial(files, first, first + size - 1))

    def files(first_in_folder: int, last_in_folder: int) -> Iterator[File]:
        within = max(first_in_folder, start), min(last_in_folder, end)
        for number, first in _runs(*within, GAMES_A_PIECE):
            yield File(f"{number}.js", stamp(first, GAMES_A_PIECE), partial(script, first))

    def script(first: int) -> bytes:
        return piece_script(view.games.between(first, first + GAMES_A_PIECE - 1), view.disqualified)

    start, end = view.games.numbers.expired + 1, view.games.numbers.last
    return Folder(PIECES, stamp(1, end), folders)


def _runs(first: int, last: int, size: int) -> Iterator[tuple[int, int]]:
    """The runs of `size` games that hold these, each with its number from 0 and its first game."""
    numbers = range((first - 1) // size, (last - 1) // size + 1) if first <= last else range(0)
    return ((number, number * size + 1) for number in numbers)


def compact(record: GameRecord) -> list[object]:
    """The deal's key and the moves, both as stored, and then any forfeits."""
    row: list[object] = [b64encode(record.deal.key).decode(), b64encode(record.moves).decode()]
    if record.forfeits:
        row += [[each.seat, each.step, each.reason] for each in record.forfeits]
    return row


def piece_script(games: Iterable["StoredGame"], withdrawn: frozenset[int]) -> bytes:
    """One piece, as a script: from file:// a page may not fetch. A withdrawn game is null."""
    names: dict[int, str] = {}
    rows: dict[int, object] = {}
    for game in games:
        rows[game.number] = None
        if withdrawn.isdisjoint(game.entries):
            names.update(zip(game.entries, game.bots, strict=True))
            rows[game.number] = [game.entries, game.twin_offsets, *compact(game.record)]
    piece = json.dumps({"names": names, "games": rows}, separators=(",", ":"), check_circular=False)
    return f"receiveGames({piece});\n".encode()
