"""The client of a DOS Arena server. It takes and gives the messages of `dos_proto.v1`."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from types import TracebackType
from typing import Any, Self

import grpc

from dos_proto.v1 import referee_pb2 as rpc
from dos_proto.v1.competition_pb2 import Competition, Settings, Submission
from dos_proto.v1.referee_pb2_grpc import RefereeServiceStub
from dos_proto.v1.results_pb2 import Log, Standings, Tournament
from dos_referee.bundles.shelf import Shelf
from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_sdk.invitation import Invitation
from dos_sdk.sources import shelve

_CHUNK = 256 * 1024
_CALL_SECONDS = 60
_TRANSFER_SECONDS = 3600


class ServerError(UserError):
    """The server refused a call, or could not be reached."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class Client:
    """`competition` is needed only by a host that has several."""

    def __init__(self, invitation: str | Invitation, competition: str = "") -> None:
        self._invitation = Invitation.parse(str(invitation))
        self.competition = competition
        # grpc would send even loopback calls to $http_proxy.
        options = [("grpc.enable_http_proxy", 0)]
        self._channel = grpc.insecure_channel(self._invitation.address, options)
        self._stub = RefereeServiceStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def create_competition(self, name: str, settings: Settings | None = None) -> Competition:
        request = rpc.CreateCompetitionRequest(
            competition=Competition(name=name, settings=settings)
        )
        with self._call() as call:
            return self._stub.CreateCompetition(request, **call).competition

    def submit(self, bot: str | Path, team: str = "") -> Submission:
        """Upload a file, folder, archive or house bot. `follow_submission` gives the verdict."""
        with tempfile.TemporaryDirectory() as folder:
            shelf = Shelf(Path(folder))
            bundle = shelve(bot, shelf, Limits())

            def chunks() -> Iterator[rpc.SubmitRequest]:
                yield rpc.SubmitRequest(competition=self.competition, team=team or bundle.name)
                with shelf.zip_of(bundle.hash).open("rb") as file:
                    while chunk := file.read(_CHUNK):
                        yield rpc.SubmitRequest(chunk=chunk)

            with self._call(_TRANSFER_SECONDS) as call:
                return self._stub.Submit(chunks(), **call).submission

    def follow_submission(self, submission: int) -> Iterator[Submission]:
        request = rpc.FollowSubmissionRequest(submission=submission)
        with self._call(None) as call:
            for response in self._stub.FollowSubmission(request, **call):
                yield response.submission

    def start_tournament(self, deals: int = 0, seed: str = "") -> Tournament:
        request = rpc.StartTournamentRequest(competition=self.competition, deals=deals, seed=seed)
        with self._call() as call:
            return self._stub.StartTournament(request, **call).tournament

    def follow_tournament(self, tournament: int = 0) -> Iterator[Tournament]:
        request = rpc.FollowTournamentRequest(competition=self.competition, tournament=tournament)
        with self._call(None) as call:
            for response in self._stub.FollowTournament(request, **call):
                yield response.tournament

    def standings(self, tournament: int = 0) -> Standings:
        request = rpc.GetStandingsRequest(competition=self.competition, tournament=tournament)
        with self._call() as call:
            return self._stub.GetStandings(request, **call).standings

    def export(self, tournament: int = 0, game: int = 0) -> Iterator[str]:
        """One line of JSON for each game, without its newline."""
        request = rpc.ExportGamesRequest(
            competition=self.competition, tournament=tournament, game=game
        )
        line = b""
        with self._call(None) as call:
            for response in self._stub.ExportGames(request, **call):
                line += response.chunk
                if line.endswith(b"\n"):
                    yield line[:-1].decode()
                    line = b""

    def logs(self, bot: str = "", tournament: int = 0, game: int = 0) -> Iterator[Log]:
        request = rpc.GetLogsRequest(
            competition=self.competition, tournament=tournament, bot=bot, game=game
        )
        with self._call(_TRANSFER_SECONDS) as call:
            for response in self._stub.GetLogs(request, **call):
                yield response.log

    def download_site(self, folder: str | Path) -> Path:
        """Gives the page to open."""
        folder, previous = Path(folder), None
        with self._call(_TRANSFER_SECONDS) as call:
            for response in self._stub.DownloadSite(rpc.DownloadSiteRequest(), **call):
                path = folder.joinpath(*PurePosixPath(response.path).parts)
                if not path.resolve().is_relative_to(folder.resolve()):
                    raise UserError(f"The server sent a file outside the site: {response.path!r}.")
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("ab" if path == previous else "wb") as file:
                    file.write(response.chunk)
                previous = path
        return folder / "index.html"

    @contextmanager
    def _call(self, seconds: float | None = _CALL_SECONDS) -> Iterator[dict[str, Any]]:
        metadata = [("authorization", f"Bearer {self._invitation.token}")]
        try:
            yield {"timeout": seconds, "metadata": metadata}
        except grpc.RpcError as error:
            message = error.details() or error.code().name
            if error.code() is grpc.StatusCode.UNAVAILABLE:
                message = (
                    f"The server at {self._invitation.address} cannot be reached. "
                    f"Is `dos serve` running there? ({message})"
                )
            raise ServerError(error.code(), message) from None
