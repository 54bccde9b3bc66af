"""Exported games as examples to learn from: what each seat saw, and what it chose."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dos_referee.errors import UserError
from dos_referee.records.export import Export, replay_export
from dos_referee.records.export_lines import read_export
from dos_referee.rules.moves import Move
from dos_referee.rules.view import View
from dos_referee.text import folded
from dos_sdk.rl.listener import Listener


@dataclass(frozen=True, kw_only=True)
class PlayedSeat:
    """One seat of one game. docs/learning.md describes each field."""

    game: str
    bot: str
    seat: int
    won: bool
    forfeited: bool
    scores: tuple[int, ...]
    views: tuple[View, ...] = field(repr=False)
    moves: tuple[Move, ...] = field(repr=False)


def read_seats(export: str | Path, *, bot: str | None = None) -> Iterator[PlayedSeat]:
    """Yields each seat of each game in an export file, or only the seats of one bot."""
    names: set[str] = set()
    try:
        for line, game in read_export(Path(export)):
            try:
                seated = [folded(name) for name in game["bots"]]
                names.update(game["bots"])
                seats = [n for n, name in enumerate(seated) if bot is None or name == folded(bot)]
                played = _play_back(game, seats) if seats else []
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                cause = f"it lacks {error}" if isinstance(error, KeyError) else error
                raise ValueError(
                    f"{export}, line {line}: this is not a whole game as `dos replay export` "
                    f"writes it: {str(cause).rstrip('.')}."
                ) from None
            yield from played
    except UserError as error:
        raise ValueError(str(error)) from None
    if not names:
        raise ValueError(f"{export} has no games. Export them again.")
    if bot is not None and folded(bot) not in map(folded, names):
        raise ValueError(f"{export} has no game of {bot!r}. Its bots are {sorted(names)}.")


def _play_back(export: Export, seats: list[int]) -> list[PlayedSeat]:
    replay = replay_export(export)
    game, steps = replay.game, iter(replay)
    listeners = {seat: Listener(game, seat) for seat in seats}
    views: dict[int, list[View]] = {seat: [] for seat in seats}
    moves: dict[int, list[Move]] = {seat: [] for seat in seats}
    while not game.over:
        if game.needs_decision and (seat := game.seat) in listeners:
            views[seat].append(listeners[seat].next_view())
            moves[seat].append(next(steps).move)
        else:
            next(steps)
    return [
        PlayedSeat(
            game=str(export["id"]),
            bot=export["bots"][seat],
            seat=seat,
            won=game.winner == seat,
            forfeited=seat in game.forfeited,
            scores=tuple(game.scores),
            views=tuple(views[seat]),
            moves=tuple(moves[seat]),
        )
        for seat in seats
    ]
