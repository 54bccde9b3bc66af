"""One game of a trial. It keeps all the rules, and the bot cannot tell it from any other."""

from random import Random

from dos_referee import verdicts
from dos_referee.protocol.codec import EventQueue, Request
from dos_referee.records.export import Export, export_game
from dos_referee.rules.deal import Deal
from dos_referee.rules.moves import Move
from dos_referee.rules.settings import Rules
from dos_referee.table import Table
from dos_referee.verdicts import BotFault
from dos_tournaments.trial import partners
from dos_tournaments.trial.decks import Decks
from dos_tournaments.trial.scenes import Scene

_SECRET = b"trial"


class StagedGame:
    """A game that waits at each of the bot's decisions. The same choices give the same game."""

    def __init__(self, rules: Rules, number: int, scene: Scene, unmet: set[str]) -> None:
        """Deals a game that steers towards `unmet`, and takes out each situation once shown."""
        self._scene, self._unmet = scene, unmet
        self._deal = Deal.of(_SECRET, number)
        self._rng = Random(number)
        self._queue = EventQueue(rules.seats)
        self._decks = Decks(self._deal, rules, scene.seat if scene.stacked and unmet else None)
        absent = [(scene.seat + 1) % rules.seats] if scene.loses_a_neighbour else []
        faults = dict.fromkeys(absent, verdicts.resigned())
        self._table = Table(rules, self._deal, faults, self._queue, self._decks)
        self.game = self._table.game
        self._play_on(None)

    @property
    def over(self) -> bool:
        return self.game.over

    def ask(self, request: Request, table: int) -> int:
        """Add the bot's decision to the request. Gives the number of its legal moves."""
        now, situations = self.game.round, self._scene.situations
        self._unmet -= {name for name in self._unmet if situations[name](now)}
        request.add_decision(table, self._table.seeds[now.seat], self.game, self._queue)
        return len(now.legal)

    def pick(self, index: int) -> None:
        self._play_on(self.game.legal[index])

    def end(self, request: Request, table: int) -> None:
        """Tell the bot the result. If the game is not over, its partners resign."""
        self._resign(self._partners())
        request.add_result(table, self._queue, self._scene.seat)

    def lost_by(self, fault: BotFault) -> Export:
        """Makes the bot forfeit at this step, and gives the game as a file holds it."""
        self._table.forfeit({self._scene.seat: fault})
        self._resign(self._partners()[1:])
        names = ["partner"] * self.game.rules.seats
        names[self._scene.seat] = "bot"
        return export_game("trial", names, self._table.result().record, self._decks)

    def _partners(self) -> list[int]:
        gone = (self._scene.seat, *self.game.forfeited)
        return [seat for seat in range(self.game.rules.seats) if seat not in gone]

    def _resign(self, seats: list[int]) -> None:
        if not self.over:
            self._table.forfeit(dict.fromkeys(seats, verdicts.resigned()))

    def _play_on(self, chosen: Move | None) -> None:
        game, scene = self.game, self._scene
        if not self._unmet:
            self._decks.stacked_against = None
        while not game.over and (chosen or game.seat != scene.seat):
            if self._unmet:
                plan = partners.best_plan(game, chosen, scene, self._unmet, self._rng)
                self._decks.restock(game.round, plan.stock)
                moves = [chosen, *plan.moves] if chosen else plan.moves
            else:
                moves = [chosen or partners.ordinary_move(game.round, self._rng)]
            for move in moves:
                self._table.pick(game.legal.index(move))
            chosen = None
