"""The calls of RefereeService. `guard` has checked the caller by the time one runs."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import grpc

from dos_proto.v1 import competition_pb2, results_pb2
from dos_proto.v1 import referee_pb2 as rpc
from dos_referee.errors import UserError
from dos_referee.limits import MIB
from dos_referee.protocol.messages import read_limits, read_rules
from dos_tournaments import trial
from dos_tournaments.entrants import Entrant
from dos_tournaments.errors import NotFound
from dos_tournaments.folder import DataFolder
from dos_tournaments.results import Results, describe
from dos_tournaments.server.director import Director
from dos_tournaments.site.build import build_site
from dos_tournaments.store import competitions, tournaments
from dos_tournaments.store.models import Competition, Submission, Team

_POLL_SECONDS = 0.1
T = TypeVar("T")
Context = grpc.ServicerContext


class Referee:
    def __init__(self, folder: DataFolder, director: Director) -> None:
        self._database = folder.database
        self._shelf = folder.shelf
        self._director = director

    def CreateCompetition(
        self, request: rpc.CreateCompetitionRequest, context: Context
    ) -> rpc.CreateCompetitionResponse:
        with self._database.write() as session:
            wanted = request.competition
            created = competitions.create(session, wanted.name, wanted.settings)
        settings = competitions.settings_of(created)
        competition = competition_pb2.Competition(name=created.name, settings=settings)
        return rpc.CreateCompetitionResponse(competition=competition)

    def Submit(self, requests: Iterator[rpc.SubmitRequest], context: Context) -> rpc.SubmitResponse:
        first = next(requests, rpc.SubmitRequest())
        with self._database.read() as session:
            competition = competitions.find(session, first.competition)
        limits = read_limits(competitions.settings_of(competition).limits)
        with self._shelf.scratch() as scratch:
            with (scratch / "upload").open("wb") as upload:
                upload.write(first.chunk)
                for request in requests:
                    upload.write(request.chunk)
                    if upload.tell() > limits.packed_mib * MIB:
                        raise UserError(f"The upload is over the limit of {limits.packed_mib} MiB.")
            uploaded_at = time.time()
            bundle = self._shelf.add(scratch / "upload", limits)
        with self._database.write() as session:
            team = competitions.find_or_add_team(session, competition, first.team)
            submission = competitions.add_submission(session, team, bundle.hash, uploaded_at)
        self._director.wake()
        return rpc.SubmitResponse(submission=self._submission(submission.id))

    def FollowSubmission(
        self, request: rpc.FollowSubmissionRequest, context: Context
    ) -> Iterator[rpc.FollowSubmissionResponse]:
        for submission in _changes(lambda: self._submission(request.submission), context):
            yield rpc.FollowSubmissionResponse(submission=submission)
            if submission.state >= competition_pb2.SUBMISSION_STATE_PASSED:
                return

    def StartTournament(
        self, request: rpc.StartTournamentRequest, context: Context
    ) -> rpc.StartTournamentResponse:
        with self._database.write() as session:
            competition = competitions.find(session, request.competition)
            settings = competitions.settings_of(competition)
            entrants = tuple(
                Entrant(team.name, entry.bundle, entry.id)
                for team in competitions.teams_of(session, competition)
                if (entry := competitions.entry_of(session, team.id))
            )
            rules, limits = read_rules(settings.rules), read_limits(settings.limits)
            deals = request.deals or settings.deals
            plan = tournaments.Plan(entrants, rules, limits, deals, request.seed or None)
            tournament = describe(session, tournaments.create(session, plan, competition.id))
        self._director.wake()
        return rpc.StartTournamentResponse(tournament=tournament)

    def FollowTournament(
        self, request: rpc.FollowTournamentRequest, context: Context
    ) -> Iterator[rpc.FollowTournamentResponse]:
        results = Results.of(self._database, request.competition)
        tournament_id = results.find(request.tournament).id

        def now() -> results_pb2.Tournament:
            tournament = results.tournament(tournament_id)
            live = self._director.tournaments.get(tournament_id, 0)
            tournament.games_played = max(tournament.games_played, live)
            return tournament

        for tournament in _changes(now, context):
            yield rpc.FollowTournamentResponse(tournament=tournament)
            if tournament.state != results_pb2.TOURNAMENT_STATE_RUNNING:
                return

    def GetStandings(
        self, request: rpc.GetStandingsRequest, context: Context
    ) -> rpc.GetStandingsResponse:
        standings = Results.of(self._database, request.competition).standings(request.tournament)
        return rpc.GetStandingsResponse(standings=standings)

    def ExportGames(
        self, request: rpc.ExportGamesRequest, context: Context
    ) -> Iterator[rpc.ExportGamesResponse]:
        for line in Results.of(self._database, request.competition).export(
            request.tournament, request.game
        ):
            data = f"{line}\n".encode()
            for start in range(0, len(data), MIB):
                yield rpc.ExportGamesResponse(chunk=data[start : start + MIB])

    def GetLogs(
        self, request: rpc.GetLogsRequest, context: Context
    ) -> Iterator[rpc.GetLogsResponse]:
        results = Results.of(self._database, request.competition)
        for log in results.logs(request.bot, request.tournament, request.game):
            yield rpc.GetLogsResponse(log=log)

    def DownloadSite(
        self, request: rpc.DownloadSiteRequest, context: Context
    ) -> Iterator[rpc.DownloadSiteResponse]:
        site = self._director.site
        build_site(self._database, site)
        for path in sorted(path for path in site.rglob("*") if path.is_file()):
            with path.open("rb") as file:
                while chunk := file.read(MIB):
                    name = path.relative_to(site).as_posix()
                    yield rpc.DownloadSiteResponse(path=name, chunk=chunk)

    def _submission(self, submission_id: int) -> competition_pb2.Submission:
        with self._database.read() as session:
            row = session.get(Submission, submission_id)
            if row is None:
                raise NotFound(f"There is no submission {submission_id}.")
            team = session.get_one(Team, row.team_id)
            message = competition_pb2.Submission(
                id=row.id,
                competition=session.get_one(Competition, team.competition_id).name,
                team=team.name,
                version=row.version,
                bundle=row.bundle,
                state=competition_pb2.SubmissionState.Value(
                    f"SUBMISSION_STATE_{row.state.upper()}"
                ),
                reason=row.reason,
                log=row.log,
                trial_games=trial.GAMES,
                trial_games_played=self._director.trials.get(row.id, 0),
                is_entry=competitions.entry_of(session, team.id) is row,
            )
        message.uploaded_at.FromSeconds(int(row.uploaded_at))
        return message


def _changes(read: Callable[[], T], context: Context) -> Iterator[T]:
    """The value now, and again whenever it has changed, for as long as the caller listens."""
    last = None
    while context.is_active():
        if (value := read()) != last:
            yield value
            last = value
        time.sleep(_POLL_SECONDS)
