"""The calls of RefereeService. Each only turns a request into a service's arguments, and back."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from grpc import ServicerContext as Context

from dos_proto.v1 import referee_pb2 as rpc
from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_PASSED, Submission
from dos_proto.v1.referee_pb2_grpc import RefereeServiceServicer
from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_RUNNING
from dos_referee.limits import MIB
from dos_tournaments.hosting import (
    challenges,
    competitions,
    erasing,
    final_report,
    knockouts,
    ladders,
    overview,
    publishing,
    remote_games,
    results,
    rosters,
    sign_up,
    submissions,
    teams,
    tournaments,
    version_files,
)
from dos_tournaments.hosting.access import Invite, P, R, Service
from dos_tournaments.hosting.copying import search
from dos_tournaments.hosting.grading.export import export_files
from dos_tournaments.hosting.origins import Origin
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.rate_limits import Allowances
from dos_tournaments.server.condition import Condition
from dos_tournaments.server.dispatcher import Dispatcher
from dos_tournaments.server.interceptor import address, caller, this_call
from dos_tournaments.server.streams import changes, file_chunks, follow_search, relay
from dos_tournaments.site.addresses import part_of_site, tournament_folder


class Referee(RefereeServiceServicer):
    def __init__(
        self, dispatcher: Dispatcher, condition: Condition, invite: Invite, kit: rpc.Kit
    ) -> None:
        self._kit = kit
        self._dispatcher = dispatcher
        self._condition = condition
        self._invite = invite
        self._allowances = Allowances()

    def _call(self, service: Service[P, R], *arguments: P.args, **named: P.kwargs) -> R:
        """Calls a service on this server's folder, for the caller that this thread is serving."""
        return service(self._dispatcher.folder, caller.get(), *arguments, **named)

    def _bound(
        self, service: Service[P, R], *arguments: P.args, **named: P.kwargs
    ) -> Callable[[], R]:
        """Like `_call`, but gives a function that can be called later, from any thread."""
        return partial(service, self._dispatcher.folder, caller.get(), *arguments, **named)

    # Competitions

    def CreateCompetition(
        self, request: rpc.CreateCompetitionRequest, context: Context
    ) -> rpc.CreateCompetitionResponse:
        wanted, launcher = request.competition, self._dispatcher.launcher
        earlier = request.earlier, request.update_mask
        made = self._call(competitions.create, wanted.name, wanted.settings, launcher, *earlier)
        return rpc.CreateCompetitionResponse(competition=made)

    def UpdateCompetition(
        self, request: rpc.UpdateCompetitionRequest, context: Context
    ) -> rpc.UpdateCompetitionResponse:
        change = request.competition, request.settings, request.update_mask
        changed = self._call(competitions.update, *change, self._dispatcher.launcher)
        return rpc.UpdateCompetitionResponse(competition=changed)

    def SetClosed(self, request: rpc.SetClosedRequest, context: Context) -> rpc.SetClosedResponse:
        changed = self._call(competitions.set_closed, request.competition, request.closed)
        return rpc.SetClosedResponse(competition=changed)

    def GetCompetition(
        self, request: rpc.GetCompetitionRequest, context: Context
    ) -> rpc.GetCompetitionResponse:
        competition = self._call(competitions.get, request.competition)
        software = self._dispatcher.wait_for(self._dispatcher.inventory.of, competition.settings)
        return rpc.GetCompetitionResponse(competition=competition, software=software, kit=self._kit)

    def ListCompetitions(
        self, request: rpc.ListCompetitionsRequest, context: Context
    ) -> rpc.ListCompetitionsResponse:
        listed, token = self._call(competitions.listed, _page(request))
        return rpc.ListCompetitionsResponse(competitions=listed, next_page_token=token)

    def SetLink(self, request: rpc.SetLinkRequest, context: Context) -> rpc.SetLinkResponse:
        link = self._call(competitions.set_link, request.competition, request.open, self._invite)
        return rpc.SetLinkResponse(link=link)

    def ExportCompetition(
        self, request: rpc.ExportCompetitionRequest, context: Context
    ) -> Iterator[rpc.ExportCompetitionResponse]:
        wanted = request.competition, request.tournament, request.scheme
        for path, chunk in file_chunks(self._call(export_files, *wanted)):
            yield rpc.ExportCompetitionResponse(path=path, chunk=chunk)

    def PostAnnouncement(
        self, request: rpc.PostAnnouncementRequest, context: Context
    ) -> rpc.PostAnnouncementResponse:
        posted = self._call(competitions.announce, request.competition, request.text)
        return rpc.PostAnnouncementResponse(announcement=posted)

    def WithdrawAnnouncement(
        self, request: rpc.WithdrawAnnouncementRequest, context: Context
    ) -> rpc.WithdrawAnnouncementResponse:
        self._call(competitions.withdraw_announcement, request.competition, request.number)
        return rpc.WithdrawAnnouncementResponse()

    def GetOverview(
        self, request: rpc.GetOverviewRequest, context: Context
    ) -> rpc.GetOverviewResponse:
        stored = self._call(overview.get, request.competition)
        return rpc.GetOverviewResponse(overview=self._condition.added_to(stored))

    def FindSimilar(
        self, request: rpc.FindSimilarRequest, context: Context
    ) -> Iterator[rpc.FindSimilarResponse]:
        arranged = self._call(
            search.arrange, request.competition, request.rounds, request.tournament
        )
        return follow_search(arranged, self._dispatcher)

    def EraseCompetition(
        self, request: rpc.EraseCompetitionRequest, context: Context
    ) -> rpc.EraseCompetitionResponse:
        delete = self._bound(erasing.erase_competition, request.competition)
        self._dispatcher.wait_for(self._dispatcher.erase, delete)
        return rpc.EraseCompetitionResponse()

    # Teams

    def AddTeams(self, request: rpc.AddTeamsRequest, context: Context) -> rpc.AddTeamsResponse:
        invited = self._call(teams.add, request.competition, request.teams, self._invite)
        return rpc.AddTeamsResponse(teams=invited)

    def ImportRoster(
        self, request: rpc.ImportRosterRequest, context: Context
    ) -> rpc.ImportRosterResponse:
        wanted = request.competition, request.teams, self._invite
        return self._call(rosters.import_roster, *wanted, request.dry_run, request.invite_members)

    def Join(self, request: rpc.JoinRequest, context: Context) -> rpc.JoinResponse:
        wanted = request.team, address.get(), self._invite, self._allowances
        invited = self._call(sign_up.join, *wanted, request.contact, request.division)
        return rpc.JoinResponse(team=invited)

    def ListTeams(self, request: rpc.ListTeamsRequest, context: Context) -> rpc.ListTeamsResponse:
        listed, token = self._call(teams.listed, request.competition, _page(request))
        return rpc.ListTeamsResponse(teams=listed, next_page_token=token)

    def UpdateTeam(
        self, request: rpc.UpdateTeamRequest, context: Context
    ) -> rpc.UpdateTeamResponse:
        change = request.team, request.update_mask.paths, request.milestone
        team = self._call(teams.update, request.competition, *change)
        return rpc.UpdateTeamResponse(team=team)

    def RenameTeam(
        self, request: rpc.RenameTeamRequest, context: Context
    ) -> rpc.RenameTeamResponse:
        team = self._call(
            teams.rename, request.competition, request.team, request.name, self._allowances
        )
        return rpc.RenameTeamResponse(team=team)

    def ReplaceToken(
        self, request: rpc.ReplaceTokenRequest, context: Context
    ) -> rpc.ReplaceTokenResponse:
        wanted = request.competition, request.team, self._invite, request.member
        invited = self._call(teams.replace_token, *wanted)
        return rpc.ReplaceTokenResponse(team=invited)

    def GetStatus(self, request: rpc.GetStatusRequest, context: Context) -> rpc.GetStatusResponse:
        status = self._call(teams.status, request.competition, request.team)
        status.kit.CopyFrom(self._kit)
        return status

    def EraseTeam(self, request: rpc.EraseTeamRequest, context: Context) -> rpc.EraseTeamResponse:
        delete = self._bound(erasing.erase_team, request.competition, request.team)
        self._dispatcher.wait_for(self._dispatcher.erase, delete)
        return rpc.EraseTeamResponse()

    # Bots

    def Submit(self, requests: Iterator[rpc.SubmitRequest], context: Context) -> rpc.SubmitResponse:
        first = next(requests, rpc.SubmitRequest())
        chunks = (request.chunk for request in chain([first], requests))
        origin = Origin(first.message, first.sender, first.git_commit, first.uncommitted_changes)
        upload = submissions.Upload(
            first.competition,
            first.team,
            first.name,
            chunks,
            this_call.get().check_not_ended,
            origin,
        )
        stored = self._call(submissions.submit, upload, self._dispatcher.uploads, self._allowances)
        return rpc.SubmitResponse(submission=self._with_progress(stored))

    def FollowSubmission(
        self, request: rpc.FollowSubmissionRequest, context: Context
    ) -> Iterator[rpc.FollowSubmissionResponse]:
        read = self._bound(submissions.get, request.submission)
        for submission, _ in changes(read, self._dispatcher.trials, request.submission, context):
            yield rpc.FollowSubmissionResponse(submission=self._with_progress(submission))
            if submission.state >= SUBMISSION_STATE_PASSED:
                return

    def ListSubmissions(
        self, request: rpc.ListSubmissionsRequest, context: Context
    ) -> rpc.ListSubmissionsResponse:
        listed, token = self._call(
            submissions.listed, request.competition, request.team, _page(request)
        )
        return rpc.ListSubmissionsResponse(
            submissions=map(self._with_progress, listed), next_page_token=token
        )

    def ChooseVersion(
        self, request: rpc.ChooseVersionRequest, context: Context
    ) -> rpc.ChooseVersionResponse:
        chosen = self._call(
            submissions.choose_version, request.competition, request.team, request.version
        )
        return rpc.ChooseVersionResponse(submission=chosen)

    def DownloadVersion(
        self, request: rpc.DownloadVersionRequest, context: Context
    ) -> Iterator[rpc.DownloadVersionResponse]:
        wanted = request.competition, request.team, request.version
        with self._call(version_files.download, *wanted) as (submission, packed):
            yield rpc.DownloadVersionResponse(submission=submission)
            while chunk := packed.read(MIB):
                yield rpc.DownloadVersionResponse(chunk=chunk)

    def WithdrawVersion(
        self, request: rpc.WithdrawVersionRequest, context: Context
    ) -> rpc.WithdrawVersionResponse:
        wanted = request.competition, request.team, request.version
        withdrawn, disturbed = self._call(version_files.withdraw, *wanted)
        self._dispatcher.wait_for(self._dispatcher.clear_withdrawn, disturbed)
        return rpc.WithdrawVersionResponse(submission=withdrawn)

    def PlayRemote(
        self, requests: Iterator[rpc.PlayRemoteRequest], context: Context
    ) -> Iterator[rpc.PlayRemoteResponse]:
        game = self._call(remote_games.arrange, next(requests, rpc.PlayRemoteRequest()).table)
        return relay(game, caller.get(), requests, self._dispatcher)

    def StartChallenge(
        self, request: rpc.StartChallengeRequest, context: Context
    ) -> rpc.StartChallengeResponse:
        wanted = request.competition, request.team, request.opponents
        started, left = self._call(challenges.start, *wanted)
        return rpc.StartChallengeResponse(challenge=started, challenges_left=left)

    def ListChallenges(
        self, request: rpc.ListChallengesRequest, context: Context
    ) -> rpc.ListChallengesResponse:
        listed, token = self._call(
            challenges.listed, request.competition, request.team, _page(request)
        )
        return rpc.ListChallengesResponse(challenges=listed, next_page_token=token)

    def _with_progress(self, submission: Submission) -> Submission:
        """Adds the place in the queue and the trial's games, which only the running job knows."""
        if job := self._dispatcher.trials.get(submission.id):
            submission.trial_games_played = max(submission.trial_games_played, job.games)
            submission.queue_place = job.place
        return submission

    # Tournaments

    def StartTournament(
        self, request: rpc.StartTournamentRequest, context: Context
    ) -> rpc.StartTournamentResponse:
        workers, uploads = self._dispatcher.cores.for_tournaments.capacity, self._dispatcher.uploads
        if request.dry_run:
            size = request.deals, workers, request.milestone
            planned = self._call(tournaments.propose, request.competition, *size)
        else:
            wanted = request.competition, request.deals, request.seed, request.final
            planned = self._call(tournaments.start, *wanted, workers, uploads, request.milestone)
        return rpc.StartTournamentResponse(tournament=planned)

    def StartKnockout(
        self, request: rpc.StartKnockoutRequest, context: Context
    ) -> rpc.StartKnockoutResponse:
        workers = self._dispatcher.cores.for_tournaments.capacity
        return rpc.StartKnockoutResponse(tournament=self._call(knockouts.start, request, workers))

    def ControlTournament(
        self, request: rpc.ControlTournamentRequest, context: Context
    ) -> rpc.ControlTournamentResponse:
        tournament = self._call(
            tournaments.control, request.competition, request.tournament, request.state
        )
        return rpc.ControlTournamentResponse(tournament=tournament)

    def AddStage(self, request: rpc.AddStageRequest, context: Context) -> rpc.AddStageResponse:
        # The sittings of a stage that was just cancelled must not be stored under the new one.
        self._dispatcher.wait_for(self._dispatcher.stop_unwanted_work)
        wanted = request.competition, request.tournament, request.deals, request.goal
        return rpc.AddStageResponse(tournament=self._call(tournaments.add_stage, *wanted))

    def GetFinalReport(
        self, request: rpc.GetFinalReportRequest, context: Context
    ) -> rpc.GetFinalReportResponse:
        report = self._call(final_report.get, request.competition, request.tournament)
        return rpc.GetFinalReportResponse(report=report)

    def PublishTournament(
        self, request: rpc.PublishTournamentRequest, context: Context
    ) -> rpc.PublishTournamentResponse:
        final = self._call(publishing.publish, request.competition, request.tournament)
        return rpc.PublishTournamentResponse(tournament=final)

    def JudgeTeam(self, request: rpc.JudgeTeamRequest, context: Context) -> rpc.JudgeTeamResponse:
        wanted = request.team, request.deals, request.tournament, request.version
        late = self._call(tournaments.judge, request.competition, *wanted)
        return rpc.JudgeTeamResponse(tournament=late)

    def FollowTournament(
        self, request: rpc.FollowTournamentRequest, context: Context
    ) -> Iterator[rpc.FollowTournamentResponse]:
        number = self._call(tournaments.get, request.competition, request.tournament).id
        read = self._bound(tournaments.get, request.competition, number)
        for tournament, games in changes(read, self._dispatcher.tournaments, number, context):
            if tournament.state == TOURNAMENT_STATE_RUNNING:
                tournament.games_played = min(max(tournament.games_played, games), tournament.games)
            yield rpc.FollowTournamentResponse(tournament=tournament)
            if tournament.state != TOURNAMENT_STATE_RUNNING:
                return

    def ListTournaments(
        self, request: rpc.ListTournamentsRequest, context: Context
    ) -> rpc.ListTournamentsResponse:
        listed, token = self._call(tournaments.listed, request.competition, _page(request))
        return rpc.ListTournamentsResponse(tournaments=listed, next_page_token=token)

    def GetLadder(self, request: rpc.GetLadderRequest, context: Context) -> rpc.GetLadderResponse:
        return rpc.GetLadderResponse(ladder=self._call(ladders.get, request.competition))

    # Results

    def GetStandings(
        self, request: rpc.GetStandingsRequest, context: Context
    ) -> rpc.GetStandingsResponse:
        standings = self._call(
            results.standings, request.competition, request.tournament, request.anchor
        )
        return rpc.GetStandingsResponse(standings=standings)

    def ListGames(self, request: rpc.ListGamesRequest, context: Context) -> rpc.ListGamesResponse:
        wanted = request.competition, request.tournament, request.bot, request.forfeits_only
        games, token = self._call(results.games, *wanted, _page(request), request.version)
        return rpc.ListGamesResponse(games=games, next_page_token=token)

    def ExportGames(
        self, request: rpc.ExportGamesRequest, context: Context
    ) -> Iterator[rpc.ExportGamesResponse]:
        wanted = request.competition, request.tournament, request.game
        for line in self._call(
            results.export, *wanted, request.bot, request.version, request.sample
        ):
            data = f"{line}\n".encode()
            for start in range(0, len(data), MIB):
                yield rpc.ExportGamesResponse(chunk=data[start : start + MIB])

    def GetLogs(
        self, request: rpc.GetLogsRequest, context: Context
    ) -> Iterator[rpc.GetLogsResponse]:
        wanted = request.competition, request.tournament, request.bot, request.game
        for log in self._call(results.logs, *wanted):
            yield rpc.GetLogsResponse(log=log)

    def DownloadAudit(
        self, request: rpc.DownloadAuditRequest, context: Context
    ) -> Iterator[rpc.DownloadAuditResponse]:
        def published(tournament: int) -> Path:
            return self._fresh_site() / tournament_folder(tournament) / "audit"

        files = self._call(results.audit_files, request.competition, request.tournament, published)
        for path, chunk in file_chunks(files):
            yield rpc.DownloadAuditResponse(path=path, chunk=chunk)

    def DownloadSite(
        self, request: rpc.DownloadSiteRequest, context: Context
    ) -> Iterator[rpc.DownloadSiteResponse]:
        files = self._call(results.site_files, request.competition, self._fresh_site, part_of_site)
        for path, chunk in file_chunks(files):
            yield rpc.DownloadSiteResponse(path=path, chunk=chunk)

    def _fresh_site(self) -> Path:
        return self._dispatcher.wait_for(self._dispatcher.publisher.fresh_site)


def _page(request: Any) -> Page:
    return Page(request.page_size, request.page_token)
