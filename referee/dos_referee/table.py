"""One game in progress: it plays the forced steps, and keeps what must be stored."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from dos_referee.records.record import Forfeit, GameRecord, pack_moves
from dos_referee.rules.deal import Deal
from dos_referee.rules.events import Event, Log, Moved, RoundEnded, TurnStarted
from dos_referee.rules.game import Game
from dos_referee.rules.moves import CALL, DRAW, PASS
from dos_referee.rules.settings import Rules
from dos_referee.rules.view import Phase
from dos_referee.verdicts import BotFault


@dataclass(frozen=True)
class GameResult:
    record: GameRecord
    winner: int | None
    scores: tuple[int, ...]
    comeback: int  # The most that the winner was behind at the end of a round.


class Table:
    def __init__(self, rules: Rules, deal: Deal, absent: Mapping[int, BotFault]) -> None:
        self._deal = deal
        self._log = Log(rules.seats)
        self._heard = [0] * rules.seats
        self._picks: list[int] = []
        self._forfeits: list[Forfeit] = []
        self._missed_calls = [0] * rules.seats
        self._steps = 0
        self.game = Game.start(rules, deal, self._log)
        self.seeds = [deal.seed(seat) for seat in range(rules.seats)]
        self.forfeit(absent)

    def is_new_to(self, seat: int) -> bool:
        return not self._heard[seat]

    def take_news(self, seat: int) -> list[Event]:
        told = self._log.told[seat]
        news, self._heard[seat] = told[self._heard[seat] :], len(told)
        return news

    def pick(self, index: int) -> None:
        now = self.game.round
        move = now.legal[index]
        if move is PASS and now.phase is Phase.CALL:
            self._missed_calls[now.seat] += 1
        self._picks.append(index)
        self._steps += 1
        self.game.play(move)
        self._play_forced_steps()

    def forfeit(self, faults: Mapping[int, BotFault]) -> None:
        if faults:
            self._forfeits += [
                Forfeit(seat, self._steps, str(fault.verdict), fault.reason)
                for seat, fault in faults.items()
            ]
            self.game.forfeit(faults)
        self._play_forced_steps()

    def result(self) -> GameResult:
        game = self.game
        record = GameRecord(game.rules, self._deal, pack_moves(self._picks), tuple(self._forfeits))
        deficits = [
            max(event.scores) - event.scores[game.winner]
            for event in self._log.events
            if type(event) is RoundEnded and game.winner is not None
        ]
        return GameResult(record, game.winner, tuple(game.scores), max(deficits, default=0))

    def add_style(self, totals: list[Counter[str]]) -> None:
        """Count how each seat played, unless the referee played for it."""
        counts = [Counter(missed_calls=missed) for missed in self._missed_calls]
        for event in self._log.events:
            if type(event) is Moved:
                move, count = event.move, counts[event.seat]
                if move.cards:
                    count["cards"] += len(move.cards)
                    count["colour_matches"] += move.colour_match
                elif move is DRAW or move is CALL:
                    count[f"{move.notation}s"] += 1
            elif type(event) is TurnStarted:
                counts[event.seat]["turns"] += 1
        for seat, count in enumerate(counts):
            if seat not in self.game.forfeited:
                totals[seat].update(count)

    def _play_forced_steps(self) -> None:
        game = self.game
        while not game.over and not game.needs_decision:
            self._steps += 1
            game.play(game.legal[0])
