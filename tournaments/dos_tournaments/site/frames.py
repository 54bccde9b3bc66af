"""A game as the viewer shows it: one frame for each deal and each step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dos_referee.records.replay import Replay, Step
from dos_referee.rules.events import Event, Forfeited, RoundStarted
from dos_referee.rules.game import Game
from dos_referee.rules.round import Round
from dos_referee.rules.view import Phase
from dos_tournaments.site.captions import Caption, Captioner

Table = dict[str, object]


@dataclass(frozen=True, slots=True)
class Frame:
    round: int
    step: Step | None  # None for a deal.
    opens_turn: bool
    captions: list[Caption]
    changes: Table  # What differs from the frame before. Lists of cards are in notation.
    forfeits: list[int]

    @property
    def address(self) -> str:
        return f"#step={self.step.number}" if self.step else f"#round={self.round}"


def frames_of(replay: Replay) -> Iterator[Frame]:
    game = replay.game
    camera = _Camera(game, Captioner(game.rules.seats, replay.forfeits))
    yield camera.shoot(game.round, None, replay.opening)
    for step in replay:
        if game.round.number == step.round:
            yield camera.shoot(game.round, step, step.events)
        else:
            # The engine has dealt again already, but the reader should see how the round ended.
            deal = [type(event) for event in step.events].index(RoundStarted)
            yield camera.shoot(camera.round, step, step.events[:deal])
            yield camera.shoot(game.round, None, step.events[deal:])


class _Camera:
    """Remembers the last frame, so that the next holds only the changes."""

    def __init__(self, game: Game, captioner: Captioner) -> None:
        self.round = game.round
        self._game = game
        self._captioner = captioner
        self._table: Table = {}
        self._phase = Phase.TURN
        self._discards = 0
        self._turn = -1
        self._turn_is_new = True
        self._forfeited: list[int] = []

    def shoot(self, now: Round, step: Step | None, events: Sequence[Event]) -> Frame:
        forfeits = [event.seat for event in events if isinstance(event, Forfeited)]
        self._forfeited = self._forfeited + forfeits
        before, table = self._table, self._look(now)
        changes = {key: _written(new) for key, new in table.items() if new != before.get(key)}
        if not step or len(now.discards) != self._discards:
            kept = self._discards if step and len(now.discards) > self._discards else 0
            changes["discarded"] = _written(tuple(now.discards[kept:][-3:]))
        captions = self._captioner.tell(events, self._phase)
        frame = Frame(now.number, step, self._turn_is_new, captions, changes, forfeits)

        self._turn_is_new = not step or now.turns_taken != self._turn
        self.round, self._table, self._phase = now, table, now.phase
        self._turn, self._discards = now.turns_taken, len(now.discards)
        return frame

    def _look(self, now: Round) -> Table:
        table: Table = {f"hand{seat}": tuple(hand) for seat, hand in enumerate(now.hands)}
        table["centre"] = tuple(now.row or now.piles)
        table["stock"] = len(now.stock)
        table["scores"] = self._game.scores.copy()
        table["clockwise"] = now.clockwise
        table["debts"] = now.debts.copy()
        table["demands"] = {now.on_turn: now.demand} if now.demand else {}
        table["forfeited"] = self._forfeited
        table["shown"] = now.winner is not None
        return table


def _written(value: object) -> object:
    if isinstance(value, tuple):
        return " ".join([card.notation for card in value])
    return value
