"""The SDK's client, as the commands use it."""

from pathlib import Path

from dos_proto.v1.referee_pb2 import FollowTournamentRequest
from dos_proto.v1.results_pb2 import Tournament
from dos_sdk.client import Client
from dos_tournaments.cli.output import note


class ServerClient(Client):
    def tournament(self, tournament: int = 0) -> Tournament:
        """As it is now. Unlike following it, this does not wait for a server that is away."""
        request = FollowTournamentRequest(competition=self.competition, tournament=tournament)
        return next(self._server.stream(self._stub.FollowTournament, request)).tournament

    def download_site(self, folder: str | Path) -> Path:
        note("Waiting for the server to bring its site up to date.")
        return super().download_site(folder)
