"""Running a search for similar entries under trio, for as long as its caller listens."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress

import trio

from dos_proto.v1.referee_pb2 import FindSimilarResponse
from dos_proto.v1.similarity_pb2 import Similarity
from dos_tournaments.errors import NotNow
from dos_tournaments.hosting.copying.search import Search
from dos_tournaments.server.dispatcher import Dispatcher
from dos_tournaments.server.jobs import Job

_SECONDS_BETWEEN_REPORTS = 0.5


def follow_search(search: Search, dispatcher: Dispatcher) -> Iterator[FindSimilarResponse]:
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
            yield FindSimilarResponse(games=search.games, games_played=job.games)
            with suppress(TimeoutError):
                outcome.exception(_SECONDS_BETWEEN_REPORTS)
        found = outcome.result()
        yield FindSimilarResponse(games=search.games, games_played=job.games, similarity=found)
    finally:
        with suppress(trio.RunFinishedError):
            dispatcher.token.run_sync_soon(job.cancel)
