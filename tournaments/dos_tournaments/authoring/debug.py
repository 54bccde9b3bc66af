"""The decisions that one seat was asked in a finished game."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dos_referee.errors import UserError
from dos_referee.protocol.codec import EventQueue, Request
from dos_referee.records.export import Export, replay_export
from dos_referee.records.export_lines import read_export
from dos_referee.rules.moves import Move
from dos_referee.rules.settings import Rules
from dos_referee.rules.view import View
from dos_referee.text import folded
from dos_sdk.sources import HOUSE_PREFIX
from dos_tournaments.wording.seat_names import told_apart

TABLE = 0  # A game does not record its table, so it is given again at the first.


@dataclass(frozen=True)
class PastDecision:
    step: int
    view: View
    played: Move | None  # None where the seat forfeited instead.


@dataclass(frozen=True)
class PastSeat:
    export: Export
    rules: Rules
    seat: int
    seed: int
    last_step: int | None = None

    def decisions(self, request: Request | None = None) -> Iterator[PastDecision]:
        """Yields all that the seat was asked, including the decision at which it forfeited.

        Each is also added to `request`, as the referee sent it. At the end, so is the result.
        """
        seat, forfeits = self.seat, self.export["forfeits"]
        own = next((each for each in forfeits if each["seat"] == seat), None)
        others = [each for each in forfeits if each is not own]
        replay = replay_export(self.export | {"forfeits": others})
        game, told, steps = replay.game, replay.log.told[seat], iter(replay)
        request, queue = request or Request(), EventQueue(self.rules.seats)
        heard = done = 0
        while not game.over:
            view = None
            if game.seat == seat and game.needs_decision:
                view = game.view(seat)
                view.events, heard = tuple(told[heard:]), len(told)
                for event in view.events:
                    queue.announce(event)
                request.add_decision(TABLE, self.seed, game, queue)
            step = None if own and done == own["step"] else next(steps)
            done += 1
            if view:
                yield PastDecision(done, view, step.move if step else None)
            if step is None or done == self.last_step:
                return
        for event in told[heard:]:
            queue.announce(event)
        request.add_result(TABLE, queue, seat)


def game_in_file(file: Path, game_id: str | None) -> Export:
    games = (each for _, each in read_export(file) if game_id in (None, str(each.get("id"))))
    candidates = list(islice(games, 1 if game_id else 2))
    if not candidates and game_id is None:
        raise UserError(f"{file} holds no game. Run the command that wrote it again.")
    if len(candidates) != 1:
        problem = "several games" if candidates else "no such game"
        raise UserError(f"{file} has {problem}. Pick one of its games with --game.")
    return candidates[0]


def read_seat(
    export: Export, names: Iterable[str], seat: int | None, last_step: int | None
) -> PastSeat:
    """Reads a seat's game. Raises UserError if it is illegal, or `last_step` is no decision."""
    try:
        seat = _find_seat(export, names, seat)
        seed = int(export["seeds"][seat]) if "seeds" in export else 0
        rules = replay_export(export).game.rules
        steps = [decision.step for decision in PastSeat(export, rules, seat, seed).decisions()]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"This is not a whole, legal game: {error!r}.") from None
    if last_step is not None and last_step not in steps:
        near = sorted(sorted(steps, key=lambda step: abs(step - last_step))[:3])
        raise UserError(
            f"Seat {seat} made no decision at step {last_step}. The nearest are {near}."
        )
    return PastSeat(export, rules, seat, seed, last_step)


def _find_seat(export: Export, names: Iterable[str], seat: int | None) -> int:
    """The one given, or that of the first name that played, or the one that forfeited.

    Failing those, it is the only one that is no house bot's, which is the one to coach.
    """
    bots = export["bots"]
    named = (seats_named(bots, name) for name in names)
    forfeited = [forfeit["seat"] for forfeit in export["forfeits"]]
    own = [place for place, name in enumerate(bots) if not name.startswith(HOUSE_PREFIX)]
    candidates = [seat] if seat is not None else next(filter(None, named), forfeited or own)
    if len(candidates) != 1 or candidates[0] not in range(len(bots)):
        seated = told_apart(bots, export.get("versions", ()))
        seats = ", ".join(f"{place} ({name})" for place, name in enumerate(seated))
        raise UserError(f"Say which seat the bot had, with --seat: {seats}.")
    return int(candidates[0])


def seats_named(bots: list[str], name: str) -> list[int]:
    """The seats with this name, or else those of the same bot with other parameters."""
    exact = [seat for seat, bot in enumerate(bots) if folded(bot) == folded(name)]
    plain = folded(name.partition("@")[0])
    return exact or [n for n, bot in enumerate(bots) if folded(bot.partition("@")[0]) == plain]
