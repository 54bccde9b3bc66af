"""One game in progress: it plays the forced steps, and keeps what must be stored."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from dos_referee.records.record import Forfeit, GameRecord, pack_moves
from dos_referee.rules.deal import Deal, Shuffler
from dos_referee.rules.game import Game
from dos_referee.rules.log import Log
from dos_referee.rules.moves import CALL, DRAW, Move
from dos_referee.rules.round import Round
from dos_referee.rules.settings import Rules
from dos_referee.rules.view import Phase
from dos_referee.verdicts import BotFault


@dataclass(frozen=True)
class GameResult:
    record: GameRecord
    winner: int | None
    scores: tuple[int, ...]
    comeback: int  # The most that the winner was behind at the end of a round.


class _Style:
    """How one seat has played."""

    def __init__(self) -> None:
        self.turns = 0
        self.cards = 0
        self.colour_matches = 0
        self.draws = 0
        self.calls = 0
        self.missed_calls = 0

    def note(self, move: Move, now: Round) -> None:
        if not now.turn_moves:
            self.turns += 1
        if move.cards:
            self.cards += len(move.cards)
            self.colour_matches += move.colour_match
        elif move is DRAW:
            self.draws += 1
        elif move is CALL:
            self.calls += 1
        elif now.phase is Phase.CALL:
            self.missed_calls += 1

    def counts(self) -> dict[str, int]:
        names = ("turns", "cards", "colour_matches", "draws", "calls", "missed_calls")
        return {name: getattr(self, name) for name in names}


class Table:
    def __init__(
        self,
        rules: Rules,
        deal: Deal,
        absent: Mapping[int, BotFault],
        log: Log | None = None,
        shuffler: Shuffler | None = None,
    ) -> None:
        self._deal = deal
        self._most_behind = [0] * rules.seats
        self._picks: list[int] = []
        self._forfeits: list[Forfeit] = []
        self._styles = [_Style() for _ in range(rules.seats)]
        self.steps = 0
        self.game = Game.start(rules, shuffler or deal, log or Log(rules.seats))
        self.seeds = [deal.seed(seat) for seat in range(rules.seats)]
        self.forfeit(absent)

    def pick(self, index: int) -> None:
        self._play(self.game.round.legal[index])
        self._picks.append(index)
        self._play_forced_steps()

    def forfeit(self, faults: Mapping[int, BotFault]) -> None:
        if faults:
            self._forfeits += [
                Forfeit(seat, self.steps, str(fault.verdict), fault.reason)
                for seat, fault in faults.items()
            ]
            self.game.forfeit(faults)
        self._play_forced_steps()

    def result(self) -> GameResult:
        game = self.game
        record = GameRecord(game.rules, self._deal, pack_moves(self._picks), tuple(self._forfeits))
        comeback = 0 if game.winner is None else self._most_behind[game.winner]
        return GameResult(record, game.winner, tuple(game.scores), comeback)

    def add_style(self, totals: list[Counter[str]]) -> None:
        """Count how each seat played, unless the referee played for it."""
        for seat, style in enumerate(self._styles):
            if seat not in self.game.forfeited:
                totals[seat].update(style.counts())

    def _play(self, move: Move) -> None:
        now = self.game.round
        self._styles[now.seat].note(move, now)
        self.steps += 1
        self.game.play(move)
        if now.winner is not None:
            scores = self.game.scores
            for seat, score in enumerate(scores):
                self._most_behind[seat] = max(self._most_behind[seat], max(scores) - score)

    def _play_forced_steps(self) -> None:
        game = self.game
        while not game.over and not game.needs_decision:
            self._play(game.round.legal[0])
