"""What the calls share."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import IO, Any, Protocol, TypeVar

import grpc
import trio
from google.protobuf.message import Message
from sqlmodel import Session
from sqlmodel.sql.expression import SelectOfScalar

from dos_referee.errors import UserError
from dos_referee.limits import MIB
from dos_tournaments.results import Results
from dos_tournaments.server.director import Director
from dos_tournaments.server.guard import caller
from dos_tournaments.server.job import Job
from dos_tournaments.server.throttle import HourlyLimit

Context = grpc.ServicerContext
T = TypeVar("T")
M = TypeVar("M", bound=Message)
_CHECK_CALLER_SECONDS = 5


class Calls:
    def __init__(
        self, director: Director, tasks: trio.Nursery, invite: Callable[[str], str]
    ) -> None:
        self.director = director
        self.tasks = tasks
        self.invite = invite  # Makes an invitation of a token.
        self.database = director.folder.database
        self.shelf = director.folder.shelf
        # Refused and failed ones too, which cost no quota but do cost the server.
        self.uploads = HourlyLimit(30, "uploads")
        self.renames = HourlyLimit(3, "new names")  # Each has every past page written again.
        self.joins = HourlyLimit(60, "new teams from one address")

    def results(self, competition: str) -> Results:
        """A host that names no competition sees the tournaments of all."""
        if caller.get().is_host:
            return Results.of(self.database, competition)
        with self.database.read() as session:
            return Results(self.database, caller.get().competition(session, competition).id)


class Paged(Protocol):
    @property
    def page_size(self) -> int: ...
    @property
    def page_token(self) -> str: ...


def page_of(request: Paged) -> tuple[int, int]:
    """How many to give, and the id of the last that was given, or 0."""
    token = request.page_token or "0"
    if not token.isdecimal() or len(token) > 9:
        raise UserError("The page token is not one that this server gave.")
    return min(request.page_size or 100, 500), int(token)


def read_page(
    session: Session, query: SelectOfScalar[T], key: Any, request: Paged, newest_first: bool = False
) -> tuple[Sequence[T], str]:
    size, last = page_of(request)
    if last:
        query = query.where(key < last if newest_first else key > last)
    rows = session.exec(query.order_by(key.desc() if newest_first else key).limit(size + 1)).all()
    return rows[:size], str(getattr(rows[size - 1], key.key)) if rows[size:] else ""


def changes(
    read: Callable[[], M], jobs: Mapping[int, Job], key: int, context: Context
) -> Iterator[tuple[M, int]]:
    """What is stored and the games played, now and at each change, while the caller listens.

    Hundreds may be waiting, so the store is read again only when the job has moved on.
    """
    last, read_at, pause = None, None, 0.05
    while context.is_active():
        job = jobs.get(key)
        steps, games = (job.steps, job.games) if job else (0, 0)
        if job is None or read_at != (job, steps):
            read_at, stored = (job, steps), read()
        if (stored, games) != last:
            yield copy(stored), games
            last = stored, games
        if job:
            job.wait(steps, games, _CHECK_CALLER_SECONDS)
        time.sleep(pause if job else max(pause, 0.25))
        pause = min(pause * 1.1, 1)  # Long waits are many, and short ones should end promptly.


def file_chunks(files: Iterable[tuple[str, IO[bytes]]]) -> Iterator[tuple[str, bytes]]:
    for path, file in files:
        yield path, file.read(MIB)  # Even if it is empty.
        while chunk := file.read(MIB):
            yield path, chunk
