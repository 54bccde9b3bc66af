"""The pages that show a game: the viewer, its text, both in one file, and a round to play."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import combinations, groupby, takewhile
from typing import TYPE_CHECKING, Any

from dos_referee.protocol.messages import read_rules
from dos_referee.records.export import Export, replay_export
from dos_referee.records.narration import Line, narrate, plain
from dos_referee.records.record import GameRecord, pack_moves
from dos_referee.records.replay import Replay
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import HOUSE_RULES, Edition, Rules
from dos_tournaments.site.addresses import PIECES, PLAY, VIEWER, game_address, game_path
from dos_tournaments.site.game_pieces import GAMES_A_PIECE, PIECES_A_FOLDER, compact
from dos_tournaments.site.rendering import PLAY_SCRIPTS, VIEWER_SCRIPTS, joined_assets, render
from dos_tournaments.site.wording import name_in_text
from dos_tournaments.site.writer import Page
from dos_tournaments.wording.seat_names import told_apart

if TYPE_CHECKING:
    from dos_proto.v1.results_pb2 import Tournament
    from dos_tournaments.results.view import StoredGame
    from dos_tournaments.site.published import Newer

_MOST_STEPS = 3000
_LEFT_OUT = "The steps between are too many for this page. `dos replay show` prints them all."


def viewer_page(
    tournament: "Tournament",
    closed_after: int | None = None,
    expired_through: int = 0,
    newer: "Newer | None" = None,
) -> Page:
    """The viewer, which plays any game of the tournament from the piece that holds it."""
    source = {
        "folder": PIECES,
        "gamesAPiece": GAMES_A_PIECE,
        "piecesAFolder": PIECES_A_FOLDER,
        "closedAfter": closed_after,
        "expired": tournament.expired,
        "expiredThrough": expired_through,
        "ladder": tournament.ladder,
    }
    return _viewer(
        read_rules(tournament.rules),
        source,
        tournament=tournament,
        newer=newer,
        scripts=VIEWER_SCRIPTS,
    )


def single_game_page(export: Export, notes: Iterable[tuple[int, str]] = ()) -> str:
    """One game in a page that needs no other file. Only this shows `notes`, each with its step."""
    notes = list(notes)
    record = record_of(export)
    game = game_in_page(export, record, notes)
    return page_with_viewer(
        record.rules,
        {"game": game},
        id=export["id"],
        bots=game["bots"],
        rounds=transcript(Replay.of(record), game["bots"], notes),
    )


def page_with_viewer(
    rules: Rules, source: dict[str, Any], template: str = "replay.html", **values: Any
) -> str:
    """A page that has the viewer in it, with all its scripts and styles and `source`'s games."""
    style = joined_assets("site.css", "cards.css", "viewer.css")
    script = joined_assets(*VIEWER_SCRIPTS)
    return _viewer(rules, source, template, style=style, script=script, **values).text


def game_in_page(
    export: Export, record: GameRecord, notes: Sequence[tuple[int, str]] = ()
) -> dict[str, Any]:
    """A game as records.js expects it in a page."""
    bots = told_apart(export["bots"], export.get("versions", ()))
    return {"id": export["id"], "bots": bots, "record": compact(record), "notes": notes}


def record_of(export: Export) -> GameRecord:
    replay = replay_export(export)
    moves = pack_moves(step.legal.index(step.move) for step in replay if step.decided)
    deal = Deal(bytes.fromhex(export["deal"]))
    return GameRecord(replay.game.rules, deal, moves, tuple(replay.forfeits))


def game_page(game: "StoredGame", tournament: "Tournament", newer: "Newer | None" = None) -> Page:
    """The game as text. A browser that runs scripts goes on to the viewer."""
    return render(
        game_path(game.number),
        "game.html",
        tournament=tournament,
        newer=newer,
        id=game.number,
        address=game_address(game.number),
        bots=game.bots,
        rules=game.record.rules,
        rounds=transcript(Replay.of(game.record), game.bots),
    )


def play_page() -> Page:
    """The page where a visitor plays a round against a house bot."""
    variants = [Rules.of("first", target=1)] + [
        Rules.of("second", target=1, options=house_rules)
        for count in range(len(HOUSE_RULES) + 1)
        for house_rules in combinations(HOUSE_RULES, count)
    ]
    return render(
        PLAY,
        "play.html",
        editions=list(Edition),
        variants=variants,
        scripts=PLAY_SCRIPTS,
    )


def _viewer(
    rules: Rules, source: dict[str, Any], template: str = "replay.html", **values: Any
) -> Page:
    data = json.dumps({"rules": asdict(rules)} | source, separators=(",", ":"))
    return render(VIEWER, template, rules=rules, source=data, **values)


def transcript(
    replay: Replay, bots: Sequence[str], notes: Sequence[tuple[int, str]] = ()
) -> list[str]:
    """A text for each round, with a line for each step. A very long game has only their ends."""
    set_apart = list(map(name_in_text, bots))
    lines = list(narrate(replay, set_apart))
    steps = sum(line.step is not None for line in lines)
    noted = defaultdict(list)
    for step, note in notes:
        noted[min(step, steps)].append(f"\nNote: {note}")

    def told(run: Sequence[Line]) -> str:
        text, step = "", 0
        for line in run:
            if line.step:
                text += "".join(noted.pop(step, [])) + f"\n{line.step}."
                step = line.step
            text += f" {plain(line.words)}"
        return (text + "".join(noted.pop(step, []))).strip()

    def ends_only(run: Sequence[Line]) -> str:
        deal = list(takewhile(lambda line: not line.step, run))
        last = max((place for place, line in enumerate(run) if line.step), default=len(run))
        return "\n".join([told(deal), _LEFT_OUT, told(run[last:])])

    tell = told if steps <= _MOST_STEPS else ends_only
    return [tell(list(run)) for _, run in groupby(lines, lambda line: line.round)]
