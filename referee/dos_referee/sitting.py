"""A sitting: fresh bots in fixed seats, playing a block of deals."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import NoReturn

import trio

from dos_referee import verdicts
from dos_referee.bundles.packages import with_packages
from dos_referee.bundles.params import Params
from dos_referee.bundles.store import BundleStore
from dos_referee.errors import HostFault, ungrouped
from dos_referee.limits import KIB, Limits
from dos_referee.protocol.codec import EventQueue
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_referee.sandbox.process import Launcher
from dos_referee.seats.notes import BoundedNotes
from dos_referee.seats.pipes import connect_process
from dos_referee.seats.quick_line import play_quickly
from dos_referee.seats.report import SeatReport
from dos_referee.seats.seat import Connect, Seat
from dos_referee.table import GameResult, Table
from dos_referee.verdicts import BotFault


@dataclass(frozen=True)
class SittingResult:
    games: list[GameResult]  # In the order of the deals.
    seats: list[SeatReport]


@dataclass(frozen=True)
class Sitting:
    """The unit of work. It is plain data, so any worker that has the bundles can play it."""

    rules: Rules
    limits: Limits
    bundles: tuple[str, ...]
    deals: tuple[Deal, ...]
    packages: tuple[str, ...] | None = None  # None for all that the worker itself has.
    unbuilt: frozenset[str] = frozenset()  # These bundles are not started, and forfeit.
    # For each seat, the values that replace its bot's defaults. Empty if there are none at all.
    params: tuple[Params, ...] = field(default=(), hash=False)

    async def run(
        self,
        bundle_store: BundleStore,
        launcher: Launcher,
        on_game: Callable[[], object] | None = None,
    ) -> SittingResult:
        connects = await self.connects(bundle_store, launcher)
        return await play_sitting(self.rules, self.limits, connects, self.deals, on_game)

    async def connects(self, bundle_store: BundleStore, launcher: Launcher) -> list[Connect]:
        """Build the bots, and give the way to start each seat's."""
        launcher = await with_packages(launcher, bundle_store, self.packages)
        programs = {
            bundle: await bundle_store.build(bundle, launcher, self.limits)
            for bundle in dict.fromkeys(self.bundles)
            if bundle not in self.unbuilt
        }
        params = self.params or ({},) * len(self.bundles)
        return [
            partial(connect_process, launcher, programs[bundle].with_params(values))
            if bundle in programs
            else _never_connect
            for bundle, values in zip(self.bundles, params, strict=True)
        ]


async def _never_connect(*_: object) -> NoReturn:
    raise verdicts.not_built()


async def play_sitting(
    rules: Rules,
    limits: Limits,
    connects: Sequence[Connect],
    deals: Sequence[Deal],
    on_game: Callable[[], object] | None = None,
) -> SittingResult:
    """Plays the deals. A bot's fault is a forfeit. The host's raises HostFault: no game counts."""
    seats = [Seat(connect, rules, limits) for connect in connects]
    in_play = _SittingInPlay(rules, limits, seats, deals, on_game)
    with ungrouped(HostFault):
        async with trio.open_nursery() as watchers:
            try:
                await in_play.play(watchers)
                async with trio.open_nursery() as leaving:
                    for seat in seats:
                        leaving.start_soon(seat.leave, True)
            finally:
                with trio.CancelScope(shield=True):
                    for seat in seats:
                        await seat.leave(politely=False)
    return in_play.result()


@dataclass
class _OpenTable:
    place: int  # Of its deal in the sitting.
    table: Table
    queue: EventQueue
    listeners: set[int]  # The seats whose present process has been at this table from its start.


class _SittingInPlay:
    """Asks the seats in turn, so nothing about a game depends on who answers sooner."""

    def __init__(
        self,
        rules: Rules,
        limits: Limits,
        seats: list[Seat],
        deals: Sequence[Deal],
        on_game: Callable[[], object] | None,
    ) -> None:
        self._rules = rules
        self._seats = seats
        self._on_game = on_game
        self._unplayed = deque(enumerate(deals))
        self._open: dict[int, _OpenTable] = {}
        self._has_closed = True  # Only then can there be room, as a seat's offer never grows.
        self._results: dict[int, GameResult] = {}
        self._style: list[Counter[str]] = [Counter() for _ in seats]
        self._notes = [BoundedNotes(limits.log_kib * KIB) for _ in seats]

    async def play(self, watchers: trio.Nursery) -> None:
        while self._unplayed or self._open:
            while self._has_closed and self._has_room():
                self._open_table(await self._start_seats(watchers))
            self._has_closed = False
            if len(self._open) == 1:
                await self._play_only_table()
                continue
            for number, seat in enumerate(self._seats):
                if legal_counts := self._write_request(number, seat):
                    await self._ask(number, legal_counts)

    async def _play_only_table(self) -> None:
        """Plays a run of quick answers, and then the step that ended it, if one did."""
        ((number, opened),) = self._open.items()
        play_quickly(number, opened.table, opened.queue, [seat.line for seat in self._seats])
        game = opened.table.game
        seat = self._seats[game.seat]
        if game.over:
            self._close(number)
            await trio.lowlevel.checkpoint()
        elif not seat.line:
            await self._ask(game.seat, self._write_request(game.seat, seat))
        elif seat.line.begun is not None:
            await self._ask(game.seat, {number: len(game.legal)})
        else:
            await trio.lowlevel.checkpoint()

    async def _ask(self, number: int, legal_counts: dict[int, int]) -> None:
        seat = self._seats[number]
        try:
            choices = await seat.ask(legal_counts)
        except BotFault as fault:
            choices = self._forfeit_everywhere(number, fault)
        if seat.last_notes:
            self._keep_notes(number, seat.last_notes)
        self._play_choices(number, choices)

    def _has_room(self) -> bool:
        return bool(self._unplayed) and len(self._open) < min(seat.tables for seat in self._seats)

    def result(self) -> SittingResult:
        reports = [
            seat.totals.report(style, notes.kept())
            for seat, style, notes in zip(self._seats, self._style, self._notes, strict=True)
        ]
        return SittingResult([result for _, result in sorted(self._results.items())], reports)

    async def _start_seats(self, watchers: trio.Nursery) -> dict[int, BotFault]:
        """Start the bots that are down. Gives those that must forfeit the next game, and why."""
        down = [seat for seat in self._seats if not seat.ready and not seat.given_up]
        async with trio.open_nursery() as starting:
            for seat in down:
                starting.start_soon(seat.start, watchers)
        return {
            number: seat.last_fault if seat in down else verdicts.given_up(seat.last_fault)
            for number, seat in enumerate(self._seats)
            if not seat.ready and seat.last_fault
        }

    def _open_table(self, absent: dict[int, BotFault]) -> None:
        place, deal = self._unplayed.popleft()
        free = next(number for number in count() if number not in self._open)
        listeners = set(range(len(self._seats))) - absent.keys()
        queue = EventQueue(self._rules.seats)
        self._open[free] = _OpenTable(
            place, Table(self._rules, deal, absent, queue), queue, listeners
        )
        if self._open[free].table.game.over:
            self._close(free)

    def _write_request(self, seat_number: int, seat: Seat) -> dict[int, int]:
        """Adds the seat's decisions to its request. Gives each table's number of legal moves."""
        legal_counts = {}
        request = seat.request
        for number, opened in self._open.items():
            table = opened.table
            game = table.game
            if game.round.seat == seat_number:
                request.add_decision(number, table.seeds[seat_number], game, opened.queue)
                legal_counts[number] = len(game.round.legal)
        return legal_counts

    def _forfeit_everywhere(self, seat_number: int, fault: BotFault) -> dict[int, int | BotFault]:
        choices: dict[int, int | BotFault] = {}
        for number, opened in self._open.items():
            opened.listeners.discard(seat_number)
            if seat_number not in opened.table.game.forfeited:
                choices[number] = fault
        return choices

    def _keep_notes(self, seat_number: int, notes: dict[int, str]) -> None:
        for number, text in notes.items():
            opened = self._open[number]
            self._notes[seat_number].add(opened.place, opened.table.steps + 1, text)

    def _play_choices(self, seat_number: int, choices: dict[int, int | BotFault]) -> None:
        for number in sorted(choices) if len(choices) > 1 else choices:
            table, choice = self._open[number].table, choices[number]
            if isinstance(choice, int):
                table.pick(choice)
            else:
                table.forfeit({seat_number: choice})
            if table.game.over:
                self._close(number)

    def _close(self, number: int) -> None:
        self._has_closed = True
        opened = self._open.pop(number)
        table, game = opened.table, opened.table.game
        self._results[opened.place] = table.result()
        table.add_style(self._style)
        for listener in opened.listeners:
            self._seats[listener].request.add_result(number, opened.queue, listener)
            if max(game.scores) >= self._rules.target and listener not in game.forfeited:
                self._seats[listener].finished_a_game()
        if self._on_game:
            self._on_game()
