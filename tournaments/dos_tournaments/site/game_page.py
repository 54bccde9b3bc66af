"""The page of one game."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from dos_referee.records.export import Export, replay_export
from dos_referee.records.replay import Replay
from dos_tournaments.site.frames import frames_of
from dos_tournaments.site.rendering import ASSETS, Page, render
from dos_tournaments.site.transcript import transcript
from dos_tournaments.site.twins import parting
from dos_tournaments.site.viewer_data import viewer_data

if TYPE_CHECKING:
    from dos_proto.v1.results_pb2 import Tournament
    from dos_tournaments.store.games import StoredGame

_ROOM = 90_000  # Bytes for the data and the text, which leaves the markup a tenth of 100 KB.
_SCRIPTS = ("cards.js", "motion.js", "chart.js", "viewer.js")


def game_page(game: "StoredGame", about: "Tournament", twins: Sequence["StoredGame"]) -> Page:
    """`twins` are the games on the site that have the same bots and deal, in other seats."""
    return _page(str(game.number), game.bots, Replay.of(game.record), twins, about=about)


def single_game_page(export: Export) -> str:
    """It carries its own style and script."""
    style, script = _assets("site.css", "viewer.css"), _assets(*_SCRIPTS)
    replay = replay_export(export)
    return _page(export["id"], export["bots"], replay, [], style=style, script=script).text


def _page(
    game_id: str, bots: list[str], replay: Replay, twins: Sequence["StoredGame"], **values: Any
) -> Page:
    frames = list(frames_of(replay))
    game = replay.game
    data = viewer_data(game, bots, frames)
    moves = [frame.step.move for frame in frames if frame.step]
    places = {seat: frame.address for frame in frames for seat in frame.forfeits}
    return render(
        f"game-{game_id}.html",
        "game.html",
        id=game_id,
        bots=bots,
        rules=game.rules,
        data=data,
        scripts=_SCRIPTS,
        rounds=transcript(frames, bots, _ROOM - len(data)),
        forfeits=[(each, places[each.seat]) for each in replay.forfeits if each.seat in places],
        twins=[(twin, parting(moves, twin.record)) for twin in twins],
        **values,
    )


def _assets(*names: str) -> str:
    return "".join((ASSETS / name).read_text(encoding="utf-8") for name in names)
