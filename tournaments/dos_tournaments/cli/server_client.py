"""The SDK's client, which keeps a competition's rules and limits here for use offline."""

import hashlib
from contextlib import suppress
from pathlib import Path

from google.protobuf.message import DecodeError

from dos_proto.v1.competition_pb2 import Competition, Settings, Software
from dos_proto.v1.referee_pb2 import (
    FollowTournamentRequest,
    GetCompetitionResponse,
    GetStatusResponse,
    Kit,
)
from dos_proto.v1.results_pb2 import Tournament
from dos_referee.text import folded
from dos_sdk.client import Client
from dos_sdk.connection import CALL_SECONDS
from dos_sdk.invitation import Invitation
from dos_sdk.login import login_file
from dos_tournaments.cli.kit import say_if_outdated
from dos_tournaments.cli.output import note
from dos_tournaments.whole_files import write_secret


def _file_for(folder: str, invitation: Invitation, *names: str) -> Path:
    key = hashlib.sha256(" ".join([invitation.token, *map(folded, names)]).encode()).hexdigest()
    return login_file().with_name(folder) / key


class KeptCompetition:
    """What a server last said to this invitation. `name` is for a host that has several."""

    def __init__(self, invitation: Invitation, name: str) -> None:
        self._file = _file_for("competitions", invitation, name)

    def read(self) -> GetCompetitionResponse | None:
        with suppress(OSError, DecodeError):
            kept = GetCompetitionResponse.FromString(self._file.read_bytes())
            if kept.competition.name:
                return kept
        return None

    def renew(self, competition: Competition, software: Software | None = None) -> None:
        """Keeps the competition's rules and limits. Without `software`, the old list stays."""
        old = self.read()
        settings = Settings(rules=competition.settings.rules, limits=competition.settings.limits)
        new = GetCompetitionResponse(
            competition=Competition(name=competition.name, settings=settings),
            software=software or (old.software if old else None),
        )
        if new != old:
            with suppress(OSError):  # A service may have no home.
                write_secret(self._file, new.SerializeToString())

    def forget(self) -> None:
        with suppress(OSError):
            self._file.unlink()


class ServerClient(Client):
    """A client that keeps the competition's rules and limits whenever the server tells them."""

    def __init__(
        self, invitation: str, competition: str = "", timeout: float = CALL_SECONDS
    ) -> None:
        super().__init__(invitation, competition, timeout=timeout)
        self._invitation = Invitation.parse(invitation)
        self._kit: Kit | None = None

    @property
    def _kept(self) -> KeptCompetition:
        return KeptCompetition(self._invitation, self.competition)

    def memory_of_status(self, team: str) -> Path:
        """The file in which `dos status` keeps what it last showed."""
        return _file_for("statuses", self._invitation, self.competition, team)

    def get_competition(self) -> tuple[Competition, Software]:
        answer = self._competition_answer()
        self._kept.renew(answer.competition, answer.software)
        self._kit = answer.kit
        say_if_outdated(answer.kit)
        return answer.competition, answer.software

    def kit(self) -> Kit:
        """The kit came with the competition, if this command has asked for that."""
        return self._kit or super().kit()

    def status(self, team: str = "") -> GetStatusResponse:
        status = super().status(team)
        self._kept.renew(status.competition)
        say_if_outdated(status.kit)
        return status

    def tournament(self, tournament: int = 0) -> Tournament:
        """The tournament as it is now. Unlike following it, this waits for no absent server."""
        request = FollowTournamentRequest(competition=self.competition, tournament=tournament)
        return next(self._server.stream(self._stub.FollowTournament, request)).tournament

    def download_site(self, folder: str | Path) -> Path:
        note("Waiting for the server to bring its site up to date.")
        return super().download_site(folder)
