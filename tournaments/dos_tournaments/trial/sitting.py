"""A trial as a worker plays it: the scenes in every seat, and then many tables at once."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from itertools import count, groupby

import trio

from dos_referee.bundles.store import BundleStore
from dos_referee.errors import HostFault, ungrouped
from dos_referee.failure_text import hint_in
from dos_referee.limits import KIB, Limits
from dos_referee.records.export import Export
from dos_referee.rules.settings import Rules
from dos_referee.sandbox.log import BoundedLog
from dos_referee.sandbox.process import Launcher
from dos_referee.seats.report import SeatReport
from dos_referee.seats.seat import Connect, Seat
from dos_referee.seats.totals import SeatTotals
from dos_referee.sitting import Sitting, SittingResult
from dos_referee.verdicts import BotFault
from dos_tournaments.trial.scenes import DECISIONS, Scene, scenes_for, step_in_words
from dos_tournaments.trial.staged_game import StagedGame

SHARED_STATE = "shared_state"  # Beside the verdicts on a forfeit.
_SHORTEST_SCENE = 40  # Enough to refill the bank, for a bot that is slow at each game's start.
_DECISIONS_AT_MANY_TABLES = 256
_DECISIONS_COMPARED = 48
_REPEATS = 3  # A bot that goes by the clock seldom repeats itself so often by chance.
_FIRST_SHORT_GAME, _FIRST_WHOLE_GAME = 100_000, 200_000  # Their numbers, which fix the deals.

Choice = tuple[int, str]  # The index of a move, and the note on it.
Choices = list[list[Choice]]  # For each game.


@dataclass(frozen=True)
class Failure:
    verdict: str
    reason: str
    moment: str = ""  # A sentence on what the bot was facing, and any cure that follows from it.
    game: Export | None = None  # If it failed at one table, the game in which it did.


@dataclass(frozen=True)
class TrialResult(SittingResult):
    """A trial's result. It has no games to store, and one report over all the bot's processes."""

    failure: Failure | None = None
    # Those of the scenes. A bot with no chance of its own repeats them.
    moves: tuple[int, ...] = ()
    notes_share_state: bool = False

    @property
    def report(self) -> SeatReport:
        return self.seats[0]


@dataclass(frozen=True)
class TrialSitting(Sitting):
    """A trial as a sitting: one bundle and no deals. It plays the same at home and on a server."""

    whole_games: int = 0  # Of ordinary play, afterwards.

    async def run(
        self,
        bundle_store: BundleStore,
        launcher: Launcher,
        on_game: Callable[[], object] | None = None,
    ) -> TrialResult:
        (connect,) = await self.connects(bundle_store, launcher)
        return await play_trial(self.rules, self.limits, connect, self.whole_games, on_game)


def failure_in_words(failure: Failure, log: str) -> str:
    """Words a failure for the bot's own team only, since the SDK's hint may quote the bot."""
    return f"{hint_in(log) or failure.reason} {failure.moment}".strip()


async def play_trial(
    rules: Rules,
    limits: Limits,
    connect: Connect,
    whole_games: int,
    on_scene: Callable[[], object] | None,
) -> TrialResult:
    """Plays a trial, up to the bot's first fault."""
    with ungrouped(HostFault):
        async with trio.open_nursery() as watchers:
            trial = _Trial(rules, limits, connect, watchers)
            try:
                await trial.play(whole_games, on_scene)
            except _Failed as failed:
                trial.result = replace(trial.result, failure=failed.failure)
    return replace(trial.result, seats=[trial.totals.report({}, ())])


class _Failed(Exception):
    def __init__(self, failure: Failure) -> None:
        self.failure = failure


@dataclass
class _Trial:
    rules: Rules
    limits: Limits
    connect: Connect
    watchers: trio.Nursery
    result: TrialResult = field(default_factory=lambda: TrialResult([], []))

    def __post_init__(self) -> None:
        self.totals = SeatTotals(BoundedLog(self.limits.log_kib * KIB))

    async def play(self, whole_games: int, on_scene: Callable[[], object] | None) -> None:
        """Plays the whole trial. As in a tournament, each process keeps one seat."""
        alone: Choices = []
        scenes = enumerate(scenes_for(self.rules))
        for place, seat_scenes in groupby(scenes, lambda pair: pair[1].seat):
            async with self._process() as seat:
                if place == 0 and seat.tables > 1:
                    alone = await self._one_after_another(seat)
                for number, scene in seat_scenes:
                    await self._play_scene(seat, number, scene)
                    if on_scene:
                        on_scene()
        if alone:
            await self._try_many_tables(alone)
        for place in range(min(self.rules.seats, whole_games)):
            async with self._process() as seat:
                for number in range(place, whole_games, self.rules.seats):
                    game = StagedGame(
                        self.rules, _FIRST_WHOLE_GAME + number, Scene(place, 0), set()
                    )
                    while not game.over:
                        await self._ask(seat, {0: game})
                    game.end(seat.request, 0)

    @asynccontextmanager
    async def _process(self) -> AsyncIterator[Seat]:
        seat = Seat(self.connect, self.rules, self.limits, self.totals)
        try:
            await seat.start(self.watchers)
            if fault := seat.last_fault:
                raise _Failed(Failure(fault.verdict, fault.reason))
            yield seat
            await seat.leave(politely=True)
        finally:
            with trio.CancelScope(shield=True):
                await seat.leave(politely=False)

    async def _play_scene(self, seat: Seat, number: int, scene: Scene) -> None:
        unmet, moves = set(scene.situations), list[int]()
        most = min(scene.most, DECISIONS - len(self.result.moves))
        fewest = _SHORTEST_SCENE if unmet else most

        def goes_on() -> bool:
            return len(moves) < (most if unmet else fewest)

        numbers = count(1000 * number)
        # First a game that its partners forfeit before it is asked anything, as absent bots do.
        StagedGame(self.rules, next(numbers), scene, set()).end(seat.request, 0)
        while goes_on():
            game = StagedGame(self.rules, next(numbers), scene, unmet)
            while goes_on() and not game.over:
                moves.append((await self._ask(seat, {0: game}))[0][0])
            game.end(seat.request, 0)
        self.result = replace(self.result, moves=(*self.result.moves, *moves))

    async def _ask(self, seat: Seat, games: dict[int, StagedGame]) -> dict[int, Choice]:
        """Sends one request, with a decision in each of these games. They are given by table."""
        legal_counts = {table: game.ask(seat.request, table) for table, game in games.items()}
        answers: dict[int, int | BotFault]
        try:
            answers = await seat.ask(legal_counts)
        except BotFault as fault:
            answers = dict.fromkeys(games, fault)
        choices = {}
        for table, answer in sorted(answers.items()):
            if isinstance(answer, BotFault):
                moment = f"That was {step_in_words(games[table].game.round)}."
                lost = games[table].lost_by(answer)
                raise _Failed(Failure(answer.verdict, answer.reason, moment, lost))
            choices[table] = answer, seat.last_notes.get(table, "")
            games[table].pick(answer)
        return choices

    # Many tables

    async def _try_many_tables(self, alone: Choices) -> None:
        tables = self.totals.tables
        try:
            async with self._process() as seat:
                together = await self._short_games(seat, range(tables), in_one_request=True)
            if together[: len(alone)] == alone:
                return
            part = await self._what_is_shared(alone, together[: len(alone)])
        except _Failed as failed:
            moment = (
                f"That was with {tables} tables, or games at once. At one table it had no fault, "
                "so set its tables to 1."
            )
            raise _Failed(replace(failed.failure, moment=moment, game=None)) from None
        if part is _moves:
            reason = (
                f"It chooses other moves at {tables} tables than at one, so its games share state, "
                "such as a list on the class or a global variable. Keep each game's state apart, "
                "as on `self` in `__init__`, or set its tables to 1."
            )
            raise _Failed(Failure(SHARED_STATE, reason))
        self.result = replace(self.result, notes_share_state=part is not None)

    async def _what_is_shared(
        self, alone: Choices, together: Choices
    ) -> Callable[[Choices], object] | None:
        """Finds what games share: `_moves`, or `_everything` if only notes differ, or else None.

        The games take turns with one decision to a request, to rule out the clock as the cause.
        The bot must repeat itself exactly, both ways.
        """
        part = _moves if _moves(alone) != _moves(together) else _everything
        in_turns = None
        for _ in range(_REPEATS):
            async with self._process() as seat:
                if part(await self._one_after_another(seat)) != part(alone):
                    return None
            async with self._process() as seat:
                again = part(await self._short_games(seat, range(len(alone))))
            if again == part(alone) or in_turns not in (None, again):
                return None
            in_turns = again
        return part

    async def _one_after_another(self, seat: Seat) -> Choices:
        """Plays, one at a time, the first few of the games that are played at many tables."""
        games = min(max(_DECISIONS_COMPARED // self._short_games_length(), 2), self.totals.tables)
        return [(await self._short_games(seat, [number]))[0] for number in range(games)]

    async def _short_games(
        self, seat: Seat, numbers: Sequence[int], in_one_request: bool = False
    ) -> Choices:
        """Plays these short games, all open at once."""
        games = {
            table: StagedGame(self.rules, _FIRST_SHORT_GAME + number, Scene(0, 0), set())
            for table, number in enumerate(numbers)
        }
        choices: Choices = [[] for _ in games]
        for _ in range(self._short_games_length()):
            waiting = {table: game for table, game in games.items() if not game.over}
            each_alone = [{table: game} for table, game in waiting.items()]
            for asked in [waiting] if in_one_request and waiting else each_alone:
                for table, choice in (await self._ask(seat, asked)).items():
                    choices[table].append(choice)
        for table, game in games.items():
            game.end(seat.request, table)
        return choices

    def _short_games_length(self) -> int:
        return max(_DECISIONS_AT_MANY_TABLES // max(self.totals.tables, 8), 2)


def _moves(choices: Choices) -> object:
    return [[index for index, _ in game] for game in choices]


def _everything(choices: Choices) -> object:
    return choices
