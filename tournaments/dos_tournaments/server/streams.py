"""Calls that answer in pieces: progress, files, a remote game and a search for copies."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from copy import copy
from typing import IO, TypeVar

import grpc
import trio
from google.protobuf.message import Message

from dos_proto.v1 import bot_pb2
from dos_proto.v1 import referee_pb2 as rpc
from dos_proto.v1.similarity_pb2 import Similarity
from dos_referee.limits import MIB
from dos_referee.records.export import Export
from dos_referee.seats.stream import StreamChannel
from dos_tournaments.errors import NotNow
from dos_tournaments.hosting.access import Caller
from dos_tournaments.hosting.copying.search import Search
from dos_tournaments.hosting.remote_games import RemoteGame
from dos_tournaments.server.dispatcher import Dispatcher
from dos_tournaments.server.jobs import Job

M = TypeVar("M", bound=Message)
_CHECK_CALLER_SECONDS = 5
_SECONDS_BETWEEN_REPORTS = 0.5  # Of a search for copies.


def changes(
    read: Callable[[], M], jobs: Mapping[int, Job], key: int, context: grpc.ServicerContext
) -> Iterator[tuple[M, int]]:
    """What is stored and the games played, now and at each change, while the caller listens.

    Hundreds may be waiting, so the store is read again only when the job has moved on.
    """
    last, read_at, pause = None, None, 0.05
    while context.is_active():
        job = jobs.get(key)
        steps, games, place = job.progress if job else (0, 0, 0)
        if job is None or read_at != (job, steps):
            read_at, stored = (job, steps), read()
        if (stored, games, place) != last:
            yield copy(stored), games
            last = stored, games, place
        if job:
            job.wait((steps, games, place), _CHECK_CALLER_SECONDS)
        time.sleep(pause if job else max(pause, 0.25))
        pause = min(pause * 1.1, 1)  # Long waits are many, and short ones should end promptly.


def file_chunks(files: Iterable[tuple[str, IO[bytes]]]) -> Iterator[tuple[str, bytes]]:
    for path, file in files:
        yield path, file.read(MIB)  # Even if it is empty.
        while chunk := file.read(MIB):
            yield path, chunk


def relay(
    game: RemoteGame,
    caller: Caller,
    requests: Iterator[rpc.PlayRemoteRequest],
    dispatcher: Dispatcher,
) -> Iterator[rpc.PlayRemoteResponse]:
    channel, scope, outcome = StreamChannel(game.limits), trio.CancelScope(), Future[Export]()

    async def referee() -> None:
        try:
            with scope, dispatcher.cores.for_a_remote_game(caller):
                bundle_store, launcher = dispatcher.folder.bundle_store, dispatcher.launcher
                outcome.set_result(await game.play(channel.connect, bundle_store, launcher))
        except Exception as error:
            outcome.set_exception(error)
        finally:
            outcome.cancel()  # Unless it is set: the server or the caller has gone.
            await channel.close(None)

    dispatcher.token.run_sync_soon(dispatcher.tasks.start_soon, referee)
    try:
        with suppress(trio.EndOfChannel):
            while True:
                message = dispatcher.wait_for(channel.outbox.receive)
                yield rpc.PlayRemoteResponse(message=bot_pb2.RefereeMessage.FromString(message))
                if (request := next(requests, None)) is None:
                    return
                dispatcher.wait_for(channel.answers.send, request.message)
        yield rpc.PlayRemoteResponse(game=json.dumps(outcome.result(), separators=(",", ":")))
    finally:
        with suppress(trio.RunFinishedError):
            dispatcher.token.run_sync_soon(scope.cancel)


def follow_search(search: Search, dispatcher: Dispatcher) -> Iterator[rpc.FindSimilarResponse]:
    job, outcome = Job(), Future[Similarity]()

    async def refuse_if_erased() -> None:
        if await trio.to_thread.run_sync(search.has_an_erased_team, dispatcher.folder.database):
            raise NotNow("A team was erased during the comparison, which stopped it. Run it again.")

    async def run() -> None:
        dispatcher.searches[job] = search
        try:
            await refuse_if_erased()  # An erasure before now did not know of this search.
            with job.scope:
                similarity = await search.run(dispatcher.cores.for_tournaments, job.count)
            await refuse_if_erased()
            if not job.scope.cancel_called:
                outcome.set_result(similarity)
        except Exception as error:
            outcome.set_exception(error)
        finally:
            outcome.cancel()  # Unless it is set: the server or the caller has gone.
            del dispatcher.searches[job]
            job.ended.set()

    dispatcher.token.run_sync_soon(dispatcher.tasks.start_soon, run)
    try:
        while not outcome.done():
            yield rpc.FindSimilarResponse(games=search.games, games_played=job.games)
            with suppress(TimeoutError):
                outcome.exception(_SECONDS_BETWEEN_REPORTS)
        result = outcome.result()
        yield rpc.FindSimilarResponse(games=search.games, games_played=job.games, similarity=result)
    finally:
        with suppress(trio.RunFinishedError):
            dispatcher.token.run_sync_soon(job.cancel)
