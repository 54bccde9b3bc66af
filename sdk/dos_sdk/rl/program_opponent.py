"""An opponent in any language. It runs as a process, and is spoken to as in a tournament."""

import threading
import warnings
import weakref
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import trio

from dos_referee.bundles.store import BundleStore
from dos_referee.errors import UserError
from dos_referee.fresh_files import temporary_folder
from dos_referee.limits import Limits
from dos_referee.protocol.codec import EventQueue
from dos_referee.rules.settings import Rules
from dos_referee.sandbox.plain import NoSandbox
from dos_referee.seats.pipes import connect_process
from dos_referee.seats.seat import Seat
from dos_referee.verdicts import BotFault
from dos_sdk.rl.listener import Listener
from dos_sdk.sources import store_bot

_TABLE = 0
_LOG_SHOWN = 2000


class ProgramOpponent:
    """A bot in its own process, on the usual clock. After a fault it forfeits and restarts."""

    def __init__(self, bot: str | Path, rules: Rules) -> None:
        self._name = str(bot)
        with ExitStack() as stack:
            folder = stack.enter_context(temporary_folder(may_stay=True))
            self._token, self._watchers = stack.enter_context(_trio_in_a_thread())
            bundle_store, launcher, limits = BundleStore(folder), NoSandbox(), Limits()
            run = partial(trio.from_thread.run, trio_token=self._token)
            try:
                bundle = store_bot(bot, bundle_store, limits).hash
                program = run(bundle_store.build, bundle, launcher, limits)
            except UserError as error:
                raise ValueError(str(error)) from None
            self._seat = Seat(partial(connect_process, launcher, program), rules, limits)
            stack.callback(run, self._seat.leave, True)
            self._start()
            # Also at exit, since few training scripts close their environment.
            self._finalizer = weakref.finalize(self, stack.pop_all().close)

    def sit_down(self, listener: Listener, seed: int) -> None:
        if not self._seat.ready:
            self._start()
        self._listener, self._seed = listener, seed
        self._queue = EventQueue(listener.game.rules.seats)

    def choose(self) -> int | BotFault:
        game = self._listener.game
        self._seat.request.add_decision(_TABLE, self._seed, game, self._caught_up())
        asked = {_TABLE: len(game.legal)}
        try:
            choice = trio.from_thread.run(self._seat.ask, asked, trio_token=self._token)[_TABLE]
        except BotFault as fault:
            choice = fault
        if isinstance(choice, BotFault):
            warnings.warn(f"{self._name} forfeits a game. {choice.reason}", stacklevel=1)
        return choice

    def hear_result(self) -> None:
        if self._seat.ready:
            self._seat.request.add_result(_TABLE, self._caught_up(), self._listener.seat)

    def close(self) -> None:
        self._finalizer()

    def _start(self) -> None:
        trio.from_thread.run(self._seat.start, self._watchers, trio_token=self._token)
        if not self._seat.ready:
            log = self._seat.totals.log.text().strip()[-_LOG_SHOWN:]
            raise RuntimeError(f"{self._name} did not start. Its log ends:\n{log}")

    def _caught_up(self) -> EventQueue:
        for event in self._listener.new_events():
            self._queue.announce(event)
        return self._queue


@contextmanager
def _trio_in_a_thread() -> Iterator[tuple[trio.lowlevel.TrioToken, trio.Nursery]]:
    """Runs trio in a thread, as the referee's seats are async and Gymnasium's `step` is not."""
    started: Future[tuple[trio.lowlevel.TrioToken, trio.Nursery]] = Future()

    async def serve() -> None:
        async with trio.open_nursery() as nursery:
            started.set_result((trio.lowlevel.current_trio_token(), nursery))
            await trio.sleep_forever()

    thread = threading.Thread(target=trio.run, args=[serve], daemon=True)
    thread.start()
    token, nursery = started.result()
    try:
        yield token, nursery
    finally:
        token.run_sync_soon(nursery.cancel_scope.cancel)
        thread.join()
