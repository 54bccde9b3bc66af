"""A connection to the scheduler, for trio. Dask's client runs under asyncio, in its own thread."""

import asyncio
import logging
import warnings
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar
from uuid import uuid4

import trio
from distributed import Client
from distributed.versions import VersionMismatchWarning

from dos_referee.errors import HostFault
from dos_tournaments.workers.cluster.address import Cluster

T = TypeVar("T")
_CONNECT_SECONDS = 15
_ANSWER_SECONDS = 60
_CLOSE_SECONDS = 3


class LinkLost(HostFault):
    """The scheduler cannot be reached, or is no longer the one that we joined."""


class SchedulerLink:
    """One connection to the scheduler. It is not mended: whoever gets LinkLost opens another."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._client: Any = None
        self._scheduler_id = ""

    async def connect(self, cluster: Cluster) -> None:
        async def start() -> None:
            self._client = Client(
                cluster.address,
                asynchronous=True,
                set_as_default=False,
                direct_to_workers=False,
                timeout=_CONNECT_SECONDS,
            )
            await self._client
            self._scheduler_id = await self._identify()

        await _knock(cluster)
        try:
            await self._call(asyncio.wait_for(start(), _CONNECT_SECONDS))
        except Exception as error:
            reason = f" ({error.__cause__ or error})" if str(error) else ""
            raise LinkLost(
                f"What listens at {cluster.address} did not answer as a Dask scheduler{reason}. "
                "Check the port, that both ends use tls:// or neither does, and that one "
                "authority signed both certificates."
            ) from None

    async def close(self) -> None:
        async def stop() -> None:
            await self._client.close()

        with trio.move_on_after(_CLOSE_SECONDS, shield=True), suppress(Exception):
            await self._call(stop())

    async def running_workers(self) -> set[str]:
        """The workers' addresses, without those that Dask has paused for memory or is retiring."""

        async def ask() -> set[str]:
            # Dask's client reconnects some of its channels by itself, and not others.
            if self._client.status != "running" or self._client.scheduler_comm.closed():
                raise ConnectionError
            if await self._identify() != self._scheduler_id:
                raise ConnectionError
            return set(await self._client.scheduler.ncores_running())

        try:
            return await self._call(asyncio.wait_for(ask(), _ANSWER_SECONDS))
        except Exception as error:
            raise LinkLost("The connection to the Dask scheduler was lost.") from error

    async def call(
        self, worker: str, function: Callable[..., Awaitable[T]], *arguments: object
    ) -> T | HostFault:
        """Calls a function on a worker, beside its tasks. The scheduler keeps no arguments."""

        async def run() -> T | HostFault:
            answers = await self._client.run(
                function, *arguments, workers=[worker], on_error="return"
            )
            answer: T = answers[worker]
            if isinstance(answer, Exception) and not isinstance(answer, HostFault):
                return HostFault(
                    f"Dask could not run our code there: {answer}. Check that it has this release "
                    "of DOS Arena, and that the scheduler can reach it."
                )
            return answer

        return await self._on_a_worker(run())

    async def task(
        self, worker: str, function: Callable[..., T], *arguments: object
    ) -> T | HostFault:
        """Runs a task on this worker. Dask never moves it, so cancel this if the worker leaves."""

        async def run() -> T:
            # A new key each time, or Dask would answer a second attempt with the first one's fault.
            key = f"sitting-{uuid4().hex}"
            future = self._client.submit(function, *arguments, key=key, workers=[worker])
            try:
                result: T = await future
                return result
            finally:
                future.release()

        return await self._on_a_worker(run())

    async def _on_a_worker(self, coroutine: Coroutine[Any, Any, T]) -> T | HostFault:
        try:
            return await self._call(coroutine)
        except Exception as error:
            await self.running_workers()  # Raises LinkLost, if that is what went wrong.
            return HostFault(f"{type(error).__name__}: {error}")

    async def _identify(self) -> str:
        return str((await self._client.scheduler.identity(n_workers=0))["id"])

    async def _call(self, coroutine: Coroutine[Any, Any, T]) -> T:
        """Awaits a coroutine on Dask's loop, with no thread. Cancellation is passed on."""
        done, token = trio.Event(), trio.lowlevel.current_trio_token()
        future = asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        future.add_done_callback(lambda _: token.run_sync_soon(done.set))
        try:
            await done.wait()
        finally:
            future.cancel()
        try:
            return future.result()
        except CancelledError:
            raise ConnectionError("Dask's client has closed") from None


@asynccontextmanager
async def open_link(cluster: Cluster) -> AsyncIterator[SchedulerLink]:
    """Connects to the scheduler, or raises LinkLost with the likely cure."""
    # We say what happened in a sentence. Dask would add tracebacks.
    for name in ("distributed", "distributed.client", "tornado.application", "tornado.general"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", category=VersionMismatchWarning)
    loop, closing = asyncio.new_event_loop(), asyncio.Event()
    loop.set_exception_handler(lambda _loop, _context: None)

    def run_loop() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(closing.wait())

    async def keep_loop() -> None:
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(run_loop, limiter=trio.CapacityLimiter(1))

    async with trio.open_nursery() as thread:
        thread.start_soon(keep_loop)
        link = SchedulerLink(loop)
        try:
            await link.connect(cluster)
            yield link
        finally:
            await link.close()
            loop.call_soon_threadsafe(closing.set)


async def _knock(cluster: Cluster) -> None:
    """Raises LinkLost for a closed port, which Dask would try until its timeout."""
    try:
        with trio.fail_after(_CONNECT_SECONDS):
            await (await trio.open_tcp_stream(cluster.host, cluster.port)).aclose()
    except (OSError, UnicodeError, trio.TooSlowError):
        raise LinkLost(
            f"Nothing answers at {cluster.address}. Start `dask scheduler` there, or correct "
            "--cluster."
        ) from None
