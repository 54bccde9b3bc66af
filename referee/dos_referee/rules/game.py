"""A whole game: rounds until a seat reaches the target."""

from collections.abc import Iterable
from typing import Any, Final

from dos_referee.rules.deal import Shuffler
from dos_referee.rules.events import Forfeited, GameEnded, RoundEnded
from dos_referee.rules.first_edition import FirstEditionRound
from dos_referee.rules.log import Log
from dos_referee.rules.moves import Move
from dos_referee.rules.round import Round
from dos_referee.rules.second_edition import SecondEditionRound
from dos_referee.rules.settings import Edition, Rules
from dos_referee.rules.view import View

ROUNDS: Final[dict[Edition, type[FirstEditionRound | SecondEditionRound]]] = {
    Edition.FIRST: FirstEditionRound,
    Edition.SECOND: SecondEditionRound,
}


class Game:
    """The full state, hidden cards included. Until it is `over`, `seat` picks a `legal` move."""

    def __init__(self, current: Round, scores: list[int], forfeited: tuple[int, ...] = ()) -> None:
        self.rules = current.rules
        self.round = current
        self.scores = scores
        self.forfeited = forfeited
        self.over = False
        self.winner: int | None = None

    @staticmethod
    def start(rules: Rules, shuffler: Shuffler, log: Log | None = None) -> "Game":
        """A new game, dealt. Its events go to `log`, if there is one."""
        first = ROUNDS[rules.edition](rules, 1, rules.seats - 1, shuffler, log)
        first.deal()
        return Game(first, [0] * rules.seats)

    @property
    def seat(self) -> int:
        return self.round.seat

    @property
    def legal(self) -> list[Move]:
        return self.round.legal

    @property
    def needs_decision(self) -> bool:
        """Whether the bot is asked. If not, the referee plays the first legal move."""
        return len(self.round.legal) > 1 and self.round.seat not in self.forfeited

    def play(self, move: Move) -> None:
        self.round.play(move)
        if self.round.winner is not None:
            self._score_round(self.round.winner)

    def forfeit(self, seats: Iterable[int]) -> None:
        """Take seats out of the running, all at the same moment."""
        for seat in seats:
            self.forfeited += (seat,)
            if self.round.log:
                self.round.log.announce(Forfeited(seat))
        if len(self.forfeited) >= self.rules.seats - 1:
            self._end()

    def copy(self) -> "Game":
        log = self.round.log.copy() if self.round.log else None
        twin = type(self)(self.round.copy(log), self.scores.copy(), self.forfeited)
        twin.over = self.over
        twin.winner = self.winner
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets it be copied and pickled, which a compiled class otherwise cannot be."""
        return type(self), (self.round, self.scores), self.__getstate__()

    def view(self, seat: int) -> View:
        now = self.round
        return View(
            rules=self.rules,
            seat=seat,
            legal=tuple(now.legal) if seat == now.seat else (),
            hand=tuple(now.hands[seat]),
            hand_sizes=tuple([len(hand) for hand in now.hands]),
            stock_size=len(now.stock),
            scores=tuple(self.scores),
            forfeited=self.forfeited,
            round=now.number,
            dealer=now.dealer,
            clockwise=now.clockwise,
            turns_taken=now.turns_taken,
            on_turn=now.on_turn,
            turn_moves=tuple(now.turn_moves),
            phase=now.phase,
            caller=now.caller,
            row=tuple(now.row),
            debts=tuple(now.debts),
            piles=tuple(now.piles),
            demand=now.demand,
            history=now.log.this_round(seat) if now.log else (),
        )

    def __repr__(self) -> str:
        now = self.round
        state = f"won by {self.winner}" if self.over else f"seat {now.seat} to move"
        return (
            f"<Game, round {now.number}, {state}: hands {now.hands}, "
            f"table {now.row or now.piles}, scores {self.scores}>"
        )

    def _score_round(self, winner: int) -> None:
        ended = self.round
        points = ended.points
        self.scores[winner] += points
        if ended.log:
            hands = tuple([tuple(hand) for hand in ended.hands])
            ended.log.announce(RoundEnded(winner, points, hands, tuple(self.scores)))
        if self.scores[winner] >= self.rules.target:
            self._end()
            return
        self.round = type(ended)(
            self.rules, ended.number + 1, ended.next_dealer(winner), ended.shuffler, ended.log
        )
        self.round.deal()

    def _end(self) -> None:
        self.over = True
        self.round.legal = []
        self.winner = min(
            [seat for seat in range(self.rules.seats) if seat not in self.forfeited],
            key=lambda seat: (-self.scores[seat], self.round.points_held(seat)),
            default=None,
        )
        if self.round.log:
            self.round.log.announce(GameEnded(self.winner, tuple(self.scores)))
