"""Playing a finished game back through the rules."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from dos_referee.errors import UserError
from dos_referee.records.record import Forfeit, GameRecord, unpack_moves
from dos_referee.rules.deal import RULES_VERSION, Shuffler
from dos_referee.rules.events import Event
from dos_referee.rules.game import Game
from dos_referee.rules.log import Log
from dos_referee.rules.moves import Move
from dos_referee.rules.settings import Rules


@dataclass(frozen=True)
class Step:
    number: int  # From 1, through the whole game.
    round: int
    seat: int
    legal: list[Move]
    move: Move
    decided: bool  # Whether the bot was asked.
    events: list[Event]  # The move, and all that followed from it before the next step.


class Replay:
    """A game's steps, to iterate over. `game` is the state after the last step given.

    One that is `quiet` keeps no events. With `moves`, it is twice as fast.
    """

    def __init__(
        self,
        rules: Rules,
        shuffler: Shuffler,
        next_move: Callable[[Game], Move],
        forfeits: Sequence[Forfeit],
        quiet: bool = False,
    ) -> None:
        self.forfeits = forfeits
        self.log = Log(rules.seats)
        self.game = Game.start(rules, shuffler, None if quiet else self.log)
        self._next_move = next_move
        self.played = 0  # Steps.
        self._apply_forfeits()
        self.opening = self.log.events.copy()

    @staticmethod
    def of(record: GameRecord, shuffler: Shuffler | None = None, quiet: bool = False) -> "Replay":
        check_version(record.version)
        picks = iter(unpack_moves(record.moves))

        def next_move(game: Game) -> Move:
            pick = next(picks, None) if game.needs_decision else 0
            legal = game.round.legal
            if pick is None or pick >= len(legal):
                raise ValueError("the record has no legal move here")
            return legal[pick]

        return Replay(record.rules, shuffler or record.deal, next_move, record.forfeits, quiet)

    def moves(self) -> Iterator[Move]:
        """Yields moves in place of steps. `game` is then the state before the last one given."""
        game, next_move = self.game, self._next_move
        while not game.over:
            move = next_move(game)
            yield move
            game.play(move)
            self.played += 1
            if self.forfeits:
                self._apply_forfeits()

    def __iter__(self) -> Iterator[Step]:
        game, events = self.game, self.log.events
        while not game.over:
            before = len(events)
            number, seat, legal = game.round.number, game.seat, game.legal
            decided = game.needs_decision
            move = self._next_move(game)
            game.play(move)
            self.played += 1
            self._apply_forfeits()
            yield Step(self.played, number, seat, legal, move, decided, events[before:])

    def _apply_forfeits(self) -> None:
        if seats := [forfeit.seat for forfeit in self.forfeits if forfeit.step == self.played]:
            self.game.forfeit(seats)


def check_version(version: int) -> None:
    if version > RULES_VERSION:
        raise UserError(
            f"This game was played under version {version} of the rules, and this release of "
            f"DOS Arena knows them up to {RULES_VERSION}. Upgrade it."
        )
