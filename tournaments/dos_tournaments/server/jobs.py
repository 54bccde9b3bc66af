"""The trials and tournaments that the server is working on, each in a task of its own."""

import logging
import threading
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager

import trio
from sqlalchemy.exc import NoResultFound

from dos_referee.errors import HostFault, UserError, ungrouped
from dos_tournaments.errors import DatabaseDown

log = logging.getLogger(__name__)
_RETRY_SECONDS = 30
_OUTAGE_SECONDS = 1
_WORTH_TELLING = 0.1  # A move in the queue, as a share of the place.


class Job:
    """The progress of one piece of work, as the calls that follow it see it."""

    def __init__(self) -> None:
        self.steps = 0  # How often it has changed what is stored of its state.
        self.games = 0  # Played so far, also in sittings that are not yet stored.
        self.place = 0  # In the queue, while it waits for a worker.
        self._place_told = 0
        self.scope = trio.CancelScope()
        self.unwanted = trio.Event()
        self.ended = trio.Event()
        self._moved = threading.Condition()

    def cancel(self) -> None:
        self.scope.cancel()
        self.unwanted.set()

    def count(self, games: int) -> None:
        with self._moved:
            self.games += games
            self._moved.notify_all()

    def step(self) -> None:
        with self._moved:
            self.steps += 1
            self._moved.notify_all()

    def queue_at(self, place: int) -> None:
        """Those far back are not woken for each step, as a hundred threads would run at once."""
        with self._moved:
            self.place = place
            if abs(place - self._place_told) > _WORTH_TELLING * self._place_told:
                self._place_told = place
                self._moved.notify_all()

    @property
    def progress(self) -> tuple[int, int, int]:
        return self.steps, self.games, self.place

    def wait(self, seen: tuple[int, int, int], seconds: float) -> None:
        """Blocks a call's thread until the progress is no longer what was `seen`."""
        with self._moved:
            self._moved.wait_for(lambda: self.progress != seen, seconds)


class Jobs(dict[int, Job]):
    """The running jobs of one kind, by the id of the submission or tournament."""

    def __init__(
        self, kind: str, work: Callable[[int, Job], Awaitable[None]], on_end: Callable[[], object]
    ) -> None:
        self._kind = kind
        self._work = work
        self._on_end = on_end

    def match(self, tasks: trio.Nursery, wanted: list[int]) -> None:
        """Start what is wanted, and stop what no longer is."""
        for key in self.keys() - wanted:
            self[key].cancel()
        for key in wanted:
            if key not in self:
                self[key] = Job()
                tasks.start_soon(self._do, key, self[key])

    async def stop(self, keys: Iterable[int]) -> None:
        """Stops these jobs, and waits. The next match starts those that are still wanted."""
        for key in keys:
            if job := self.get(key):
                job.cancel()
                await job.ended.wait()

    async def _do(self, key: int, job: Job) -> None:
        """Runs a job. One that failed stays listed for a while, so it is not retried at once."""
        pause = _RETRY_SECONDS
        # The scope is inside, since an error can arrive in one group with the job's cancellation.
        with logged(f"{self._kind} {key}"):
            try:
                with ungrouped(Exception), job.scope:
                    await self._work(key, job)
                pause = 0
            except DatabaseDown:
                pause = _OUTAGE_SECONDS
        job.step()
        with trio.move_on_after(pause):
            await job.unwanted.wait()
        del self[key]
        job.step()
        job.ended.set()
        self._on_end()


@contextmanager
def logged(what: str) -> Iterator[None]:
    """Logs an error in place of raising it, so that one failure cannot stop the server."""
    try:
        yield
    except (HostFault, OSError, UserError) as fault:
        log.error("%s: %s", what, fault)
    except NoResultFound:
        log.info("%s: stopped, since what it was about has been erased.", what)
    except Exception:
        log.exception("%s failed.", what)
