"""The SDK's client, as the commands use it."""

from pathlib import Path

from dos_proto.v1.competition_pb2 import Competition, Software
from dos_proto.v1.referee_pb2 import FollowTournamentRequest, GetStatusResponse
from dos_proto.v1.results_pb2 import Tournament
from dos_sdk.client import Client
from dos_sdk.connection import CALL_SECONDS
from dos_sdk.invitation import Invitation
from dos_tournaments.cli.kept_competition import KeptCompetition
from dos_tournaments.cli.output import note


class ServerClient(Client):
    """A client that keeps the competition's rules and limits whenever the server tells them."""

    def __init__(
        self, invitation: str, competition: str = "", timeout: float = CALL_SECONDS
    ) -> None:
        super().__init__(invitation, competition, timeout=timeout)
        self._kept = KeptCompetition(Invitation.parse(invitation), competition)

    def get_competition(self) -> tuple[Competition, Software]:
        competition, software = super().get_competition()
        self._kept.renew(competition, software)
        return competition, software

    def status(self, team: str = "") -> GetStatusResponse:
        status = super().status(team)
        self._kept.renew(status.competition)
        return status

    def tournament(self, tournament: int = 0) -> Tournament:
        """The tournament as it is now. Unlike following it, this waits for no absent server."""
        request = FollowTournamentRequest(competition=self.competition, tournament=tournament)
        return next(self._server.stream(self._stub.FollowTournament, request)).tournament

    def download_site(self, folder: str | Path) -> Path:
        note("Waiting for the server to bring its site up to date.")
        return super().download_site(folder)
