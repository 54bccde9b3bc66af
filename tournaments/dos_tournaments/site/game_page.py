"""The page of one game."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from dos_proto.v1.results_pb2 import Tournament
from dos_referee.records.export import Export, replay_export
from dos_referee.records.narration import narrate
from dos_referee.records.replay import Replay
from dos_tournaments.site.rendering import ASSETS, Page, render
from dos_tournaments.store.games import StoredGame


def game_page(game: StoredGame, about: Tournament, twins: Sequence[StoredGame]) -> Page:
    """`twins` are the games on the site that have the same bots and deal, in other seats."""
    return _game_page(str(game.number), game.bots, Replay.of(game.record), about=about)


def single_game_page(game: Export) -> str:
    """It carries its own style."""
    style = (ASSETS / "site.css").read_text(encoding="utf-8")
    return _game_page(game["id"], game["bots"], replay_export(game), own_style=style).text


def _game_page(game_id: str, bots: list[str], replay: Replay, **values: Any) -> Page:
    rounds = [list(lines) for _, lines in groupby(narrate(replay, bots), lambda line: line.round)]
    values |= {"id": game_id, "bots": bots, "game": replay.game, "rounds": rounds}
    return render(f"game-{game_id}.html", "game.html", **values)
