"""Feeding a finished game to a Python bot in this process, as the referee once fed it."""

from collections.abc import Iterator
from dataclasses import dataclass

from dos_referee.errors import UserError
from dos_referee.records.export import Export, replay_export
from dos_referee.rules.moves import Move
from dos_referee.rules.view import View
from dos_referee.text import folded


@dataclass(frozen=True)
class PastDecision:
    step: int
    view: View
    played: Move | None  # None where the seat forfeited instead.


def find_seat(export: Export, bot_name: str, seat: int | None) -> int:
    """The one given, or else the one with the bot's name, or else the one that forfeited."""
    bots = export["bots"]
    named = [place for place, name in enumerate(bots) if folded(name) == folded(bot_name)]
    forfeited = [forfeit["seat"] for forfeit in export["forfeits"]]
    candidates = [seat] if seat is not None else named or forfeited
    if len(candidates) != 1 or candidates[0] not in range(len(bots)):
        seats = ", ".join(f"{place} ({name})" for place, name in enumerate(bots))
        raise UserError(f"Say which seat the bot had, with --seat: {seats}.")
    return int(candidates[0])


def past_decisions(export: Export, seat: int) -> Iterator[PastDecision]:
    """All that the seat was asked, including the decision at which it forfeited."""
    own = next((each for each in export["forfeits"] if each["seat"] == seat), None)
    others = [each for each in export["forfeits"] if each is not own]
    replay = replay_export(export | {"forfeits": others})
    game, told, steps = replay.game, replay.log.told[seat], iter(replay)
    heard = done = 0
    while not game.over:
        view = None
        if game.seat == seat and game.needs_decision:
            view = game.view(seat)
            view.events, heard = tuple(told[heard:]), len(told)
        step = None if own and done == own["step"] else next(steps)
        done += 1
        if view:
            yield PastDecision(done, view, step.move if step else None)
        if step is None:
            return
