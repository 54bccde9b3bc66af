"""The client of a DOS Arena server. It takes and gives the messages of `dos_proto.v1`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from queue import SimpleQueue
from typing import Self

from google.protobuf.field_mask_pb2 import FieldMask
from grpc import StatusCode

from dos_proto.v1 import referee_pb2 as rpc
from dos_proto.v1 import results_pb2
from dos_proto.v1.bot_pb2 import BotMessage, RefereeMessage
from dos_proto.v1.competition_pb2 import (
    Announcement,
    Competition,
    Invited,
    Settings,
    Software,
    Submission,
    Team,
)
from dos_proto.v1.final_report_pb2 import FinalReport
from dos_proto.v1.overview_pb2 import Overview
from dos_proto.v1.results_pb2 import Challenge, GameSummary, Log, Tournament
from dos_proto.v1.standings_pb2 import Standings
from dos_referee.bundles.store import BundleStore
from dos_referee.errors import UserError
from dos_referee.fresh_files import temporary_folder
from dos_referee.protocol.messages import read_limits
from dos_sdk import git_state
from dos_sdk.bot import Bot
from dos_sdk.connection import CALL_SECONDS, TRANSFER_SECONDS, Connection, ServerError
from dos_sdk.downloads import check_is_vacant, save_bot, save_files, save_site
from dos_sdk.invitation import Invitation
from dos_sdk.login import usual_invitation, which_competition
from dos_sdk.params import params_of
from dos_sdk.responder import Responder
from dos_sdk.sources import is_a_path, neighbours_taken, source_of, split_params, store_bot
from dos_sdk.versions import versions_from

__all__ = ["Client", "Packed", "ServerError"]
_CHUNK = 256 * 1024


@dataclass(frozen=True)
class Packed:
    """What `Client.submit` is about to send."""

    competition: str
    sizes: dict[str, int]  # The bytes of each file, by path.
    withheld: tuple[str, ...]  # Files that stay at home, since they hold secrets.


class Client:
    """docs/formats.md describes each method. `competition` is for whoever has several."""

    def __init__(
        self, invitation: str | None = None, competition: str = "", *, timeout: float = CALL_SECONDS
    ) -> None:
        self.competition = competition
        invited = usual_invitation() if invitation is None else Invitation.parse(invitation)
        self._server = Connection(invited, timeout)
        self._stub = self._server.stub

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._server.channel.close()

    # Competitions

    def create_competition(
        self,
        name: str,
        settings: Settings | None = None,
        *,
        earlier: str = "",
        fields: Iterable[str] = (),
    ) -> Competition:
        request = rpc.CreateCompetitionRequest(
            competition=Competition(name=name, settings=settings),
            earlier=earlier,
            update_mask=FieldMask(paths=fields),
        )
        return self._server.call(
            self._stub.CreateCompetition, request, TRANSFER_SECONDS
        ).competition

    def update_competition(self, settings: Settings, fields: Iterable[str]) -> Competition:
        request = rpc.UpdateCompetitionRequest(
            competition=self.competition, settings=settings, update_mask=FieldMask(paths=fields)
        )
        return self._server.call(
            self._stub.UpdateCompetition, request, TRANSFER_SECONDS
        ).competition

    def set_closed(self, closed: bool = True) -> Competition:
        request = rpc.SetClosedRequest(competition=self.competition, closed=closed)
        return self._server.call(self._stub.SetClosed, request).competition

    def get_competition(self) -> tuple[Competition, Software]:
        answer = self._competition_answer()
        return answer.competition, answer.software

    def kit(self) -> rpc.Kit:
        """The wheel of DOS Arena that the server's site offers."""
        return self._competition_answer().kit

    def _competition_answer(self) -> rpc.GetCompetitionResponse:
        request = rpc.GetCompetitionRequest(competition=self.competition)
        answer: rpc.GetCompetitionResponse = self._server.call(self._stub.GetCompetition, request)
        return answer

    def competitions(self) -> Iterator[Competition]:
        for page in self._server.pages(self._stub.ListCompetitions, rpc.ListCompetitionsRequest()):
            yield from page.competitions

    def is_host(self) -> bool:
        try:
            next(self.competitions(), None)
        except ServerError as refusal:
            if refusal.code is StatusCode.PERMISSION_DENIED:
                return False
            raise
        return True

    def set_link(self, is_open: bool = True) -> str:
        request = rpc.SetLinkRequest(competition=self.competition, open=is_open)
        return self._server.call(self._stub.SetLink, request).link

    def export_competition(self, folder: str | Path, tournament: int = 0, scheme: str = "") -> Path:
        folder = Path(folder)
        check_is_vacant(folder)
        request = rpc.ExportCompetitionRequest(
            competition=self.competition, tournament=tournament, scheme=scheme
        )
        save_files(self._server.stream(self._stub.ExportCompetition, request), folder)
        return folder / "grades.csv"

    def announce(self, text: str) -> Announcement:
        request = rpc.PostAnnouncementRequest(competition=self.competition, text=text)
        return self._server.call(self._stub.PostAnnouncement, request).announcement

    def withdraw_announcement(self, number: int) -> None:
        request = rpc.WithdrawAnnouncementRequest(competition=self.competition, number=number)
        self._server.call(self._stub.WithdrawAnnouncement, request)

    def overview(self) -> Overview:
        request = rpc.GetOverviewRequest(competition=self.competition)
        return self._server.call(self._stub.GetOverview, request).overview

    def find_similar(
        self, rounds: int = 0, *, tournament: int = 0
    ) -> Iterator[rpc.FindSimilarResponse]:
        request = rpc.FindSimilarRequest(
            competition=self.competition, rounds=rounds, tournament=tournament
        )
        return self._server.stream(self._stub.FindSimilar, request)

    def erase_competition(self, name: str) -> None:
        request = rpc.EraseCompetitionRequest(competition=name)
        self._server.call(self._stub.EraseCompetition, request, TRANSFER_SECONDS)

    # Teams

    def add_teams(self, teams: Iterable[str | Team]) -> list[Invited]:
        wanted = [Team(name=team) if isinstance(team, str) else team for team in teams]
        request = rpc.AddTeamsRequest(competition=self.competition, teams=wanted)
        return list(self._server.call(self._stub.AddTeams, request).teams)

    def import_roster(
        self, teams: Iterable[Team], *, dry_run: bool = False, invite_members: bool = False
    ) -> rpc.ImportRosterResponse:
        request = rpc.ImportRosterRequest(
            competition=self.competition,
            teams=teams,
            dry_run=dry_run,
            invite_members=invite_members,
        )
        return self._server.call(self._stub.ImportRoster, request, TRANSFER_SECONDS)

    def join(self, team: str, *, contact: str = "", division: str = "") -> Invited:
        request = rpc.JoinRequest(team=team, contact=contact, division=division)
        return self._server.call(self._stub.Join, request).team

    def teams(self) -> Iterator[Team]:
        request = rpc.ListTeamsRequest(competition=self.competition)
        for page in self._server.pages(self._stub.ListTeams, request):
            yield from page.teams

    def update_team(self, team: Team, fields: Iterable[str], *, milestone: str = "") -> Team:
        mask = FieldMask(paths=fields)
        request = rpc.UpdateTeamRequest(
            competition=self.competition, team=team, update_mask=mask, milestone=milestone
        )
        return self._server.call(self._stub.UpdateTeam, request).team

    def rename_team(self, name: str, team: str = "") -> Team:
        request = rpc.RenameTeamRequest(competition=self.competition, team=team, name=name)
        return self._server.call(self._stub.RenameTeam, request).team

    def erase_team(self, team: str) -> None:
        request = rpc.EraseTeamRequest(competition=self.competition, team=team)
        self._server.call(self._stub.EraseTeam, request, TRANSFER_SECONDS)

    def replace_token(self, team: str, member: str = "") -> Invited:
        request = rpc.ReplaceTokenRequest(competition=self.competition, team=team, member=member)
        return self._server.call(self._stub.ReplaceToken, request).team

    def status(self, team: str = "") -> rpc.GetStatusResponse:
        request = rpc.GetStatusRequest(competition=self.competition, team=team)
        return self._server.call(self._stub.GetStatus, request)

    # Bots

    def submit(
        self,
        bot: str | Path,
        team: str = "",
        on_packed: Callable[[Packed], object] | None = None,
        *,
        message: str = "",
    ) -> Submission:
        def fetch(version: int) -> Path:
            if not (files := folder / "version").exists():
                self.download_version(version, files, team)
            return files

        competition, _ = self._server.insist(self.get_competition)
        earlier = [other.name for other in competition.others if other.takes_uploads]
        if earlier and not self.competition:
            raise UserError(f"Not submitted. {which_competition([competition.name, *earlier])}")
        try:
            with temporary_folder() as folder, versions_from(fetch):
                bundle_store = BundleStore(folder)
                bundle = store_bot(bot, bundle_store, read_limits(competition.settings.limits))
                if bundle.secrets.refusals:
                    raise UserError(bundle.secrets.refusals[0])
                taken = neighbours_taken(bot, bundle_store, bundle.hash)
                # A team's file could name a rival's code or the marks, and print them in its log.
                if taken and self.is_host():
                    raise UserError(
                        f"{bot} uses {taken[0]}, which on a host's machine may not be its own. "
                        "Put the bot and its own files in a folder, and name that."
                    )
                sizes = bundle_store.sizes_in(bundle.hash)
                if on_packed:
                    on_packed(Packed(competition.name, sizes, bundle.secrets.withheld))
                about = rpc.SubmitRequest(
                    competition=self.competition, team=team, name=bundle.name, message=message
                )
                self._add_origin(about, split_params(bot)[0], sizes)
                return self._upload(about, bundle_store.zip_of(bundle.hash))
        except UserError as refusal:
            refusal.args = (f"Not submitted to {competition.name}. {refusal}",)
            raise

    def _add_origin(self, about: rpc.SubmitRequest, bot: str, sent: Collection[str]) -> None:
        """Adds the user's name and the commit. A host gets no commit, as git trusts the folder."""
        source = source_of(bot)
        about.sender = git_state.users_name(source)
        has_history = is_a_path(bot) and git_state.is_in_a_repository(source)
        if has_history and not self._server.insist(self.is_host):
            about.git_commit, about.uncommitted_changes = git_state.commit_of(source, sent)

    def _upload(self, about: rpc.SubmitRequest, packed: Path) -> Submission:
        def chunks() -> Iterator[rpc.SubmitRequest]:
            yield about
            with packed.open("rb") as file:
                while chunk := file.read(_CHUNK):
                    yield rpc.SubmitRequest(chunk=chunk)

        return self._server.insist(
            lambda: self._server.call(self._stub.Submit, chunks(), TRANSFER_SECONDS)
        ).submission

    def follow_submission(self, submission: int) -> Iterator[Submission]:
        request = rpc.FollowSubmissionRequest(submission=submission, competition=self.competition)
        for response in self._server.follow(self._stub.FollowSubmission, request):
            yield response.submission

    def submissions(self, team: str = "") -> Iterator[Submission]:
        request = rpc.ListSubmissionsRequest(competition=self.competition, team=team)
        for page in self._server.pages(self._stub.ListSubmissions, request):
            yield from page.submissions

    def choose_version(self, version: int, team: str = "") -> Submission:
        request = rpc.ChooseVersionRequest(competition=self.competition, team=team, version=version)
        return self._server.call(self._stub.ChooseVersion, request).submission

    def download_version(self, version: int, folder: str | Path, team: str = "") -> Submission:
        check_is_vacant(Path(folder))
        request = rpc.DownloadVersionRequest(
            competition=self.competition, team=team, version=version
        )
        responses = self._server.stream(self._stub.DownloadVersion, request)
        first = next(responses, rpc.DownloadVersionResponse())
        save_bot((each.chunk for each in chain([first], responses)), Path(folder))
        return first.submission

    def withdraw_version(self, version: int, team: str = "") -> Submission:
        request = rpc.WithdrawVersionRequest(
            competition=self.competition, team=team, version=version
        )
        return self._server.call(self._stub.WithdrawVersion, request, TRANSFER_SECONDS).submission

    def play_remote(
        self,
        bot: type[Bot] | Callable[[RefereeMessage], BotMessage],
        opponents: Sequence[str],
        seat: int = 0,
        seed: str = "",
        deal: int = 1,
    ) -> str:
        respond = _responding(bot) if isinstance(bot, type) else bot
        table = rpc.RemoteTable(
            competition=self.competition, opponents=opponents, seat=seat, seed=seed, deal=deal
        )
        outgoing: SimpleQueue[rpc.PlayRemoteRequest | None] = SimpleQueue()
        outgoing.put(rpc.PlayRemoteRequest(table=table))
        try:
            for response in self._server.stream(self._stub.PlayRemote, iter(outgoing.get, None)):
                if response.HasField("game"):
                    return response.game
                outgoing.put(rpc.PlayRemoteRequest(message=respond(response.message)))
        finally:
            outgoing.put(None)
        raise UserError("The server stopped before the game was over.")

    def start_challenge(
        self, opponents: str | Iterable[str], team: str = ""
    ) -> rpc.StartChallengeResponse:
        named = [opponents] if isinstance(opponents, str) else opponents
        request = rpc.StartChallengeRequest(
            competition=self.competition, team=team, opponents=named
        )
        return self._server.call(self._stub.StartChallenge, request)

    def challenges(self, team: str = "") -> Iterator[Challenge]:
        request = rpc.ListChallengesRequest(competition=self.competition, team=team)
        for page in self._server.pages(self._stub.ListChallenges, request):
            yield from page.challenges

    # Tournaments

    def start_tournament(
        self,
        deals: int = 0,
        seed: str = "",
        *,
        final: bool = False,
        dry_run: bool = False,
        milestone: str = "",
    ) -> Tournament:
        request = rpc.StartTournamentRequest(
            competition=self.competition,
            deals=deals,
            seed=seed,
            final=final,
            dry_run=dry_run,
            milestone=milestone,
        )
        return self._server.call(self._stub.StartTournament, request).tournament

    def start_knockout(
        self,
        teams: int,
        tournament: int = 0,
        *,
        division: str = "",
        deals: int = 0,
        hold: bool | None = None,
        seed: str = "",
        dry_run: bool = False,
    ) -> Tournament:
        request = rpc.StartKnockoutRequest(
            competition=self.competition,
            teams=teams,
            tournament=tournament,
            division=division,
            deals=deals,
            hold=hold,
            seed=seed,
            dry_run=dry_run,
        )
        return self._server.call(self._stub.StartKnockout, request).tournament

    def add_stage(
        self, tournament: int = 0, deals: int = 0, settle: int = 0, max_deals: int = 0
    ) -> Tournament:
        goal = results_pb2.Goal(places=settle, max_deals=max_deals)
        request = rpc.AddStageRequest(
            competition=self.competition, tournament=tournament, deals=deals, goal=goal
        )
        return self._server.call(self._stub.AddStage, request).tournament

    def final_report(self, tournament: int = 0) -> FinalReport:
        request = rpc.GetFinalReportRequest(competition=self.competition, tournament=tournament)
        return self._server.call(self._stub.GetFinalReport, request).report

    def publish_tournament(self, tournament: int = 0) -> Tournament:
        request = rpc.PublishTournamentRequest(competition=self.competition, tournament=tournament)
        return self._server.call(self._stub.PublishTournament, request).tournament

    def judge_team(
        self, team: str, deals: int = 0, *, tournament: int = 0, version: int = 0
    ) -> Tournament:
        request = rpc.JudgeTeamRequest(
            competition=self.competition,
            team=team,
            deals=deals,
            tournament=tournament,
            version=version,
        )
        return self._server.call(self._stub.JudgeTeam, request).tournament

    def pause_tournament(self, tournament: int = 0) -> Tournament:
        return self._control(tournament, results_pb2.TOURNAMENT_STATE_PAUSED)

    def resume_tournament(self, tournament: int = 0) -> Tournament:
        return self._control(tournament, results_pb2.TOURNAMENT_STATE_RUNNING)

    def cancel_tournament(self, tournament: int = 0) -> Tournament:
        return self._control(tournament, results_pb2.TOURNAMENT_STATE_CANCELLED)

    def _control(self, tournament: int, state: results_pb2.TournamentState.ValueType) -> Tournament:
        request = rpc.ControlTournamentRequest(
            competition=self.competition, tournament=tournament, state=state
        )
        return self._server.call(self._stub.ControlTournament, request).tournament

    def follow_tournament(self, tournament: int = 0) -> Iterator[Tournament]:
        request = rpc.FollowTournamentRequest(competition=self.competition, tournament=tournament)
        for response in self._server.follow(self._stub.FollowTournament, request):
            request.tournament = response.tournament.id  # "The latest" may be another by then.
            yield response.tournament

    def tournaments(self) -> Iterator[Tournament]:
        request = rpc.ListTournamentsRequest(competition=self.competition)
        for page in self._server.pages(self._stub.ListTournaments, request):
            yield from page.tournaments

    def ladder(self) -> Tournament:
        request = rpc.GetLadderRequest(competition=self.competition)
        return self._server.call(self._stub.GetLadder, request).ladder

    # Results

    def standings(self, tournament: int = 0, anchor: str = "") -> Standings:
        request = rpc.GetStandingsRequest(
            competition=self.competition, tournament=tournament, anchor=anchor
        )
        return self._server.call(self._stub.GetStandings, request).standings

    def games(
        self, tournament: int = 0, bot: str = "", forfeits_only: bool = False, *, version: int = 0
    ) -> Iterator[GameSummary]:
        request = rpc.ListGamesRequest(
            competition=self.competition,
            tournament=tournament,
            bot=bot,
            forfeits_only=forfeits_only,
            version=version,
        )
        for page in self._server.pages(self._stub.ListGames, request):
            yield from page.games

    def export(
        self,
        tournament: int = 0,
        game: int = 0,
        *,
        bot: str = "",
        version: int = 0,
        sample: int = 0,
    ) -> Iterator[str]:
        request = rpc.ExportGamesRequest(
            competition=self.competition,
            tournament=tournament,
            game=game,
            bot=bot,
            version=version,
            sample=sample,
        )
        line = b""
        for response in self._server.stream(self._stub.ExportGames, request):
            line += response.chunk
            if line.endswith(b"\n"):
                yield line[:-1].decode()
                line = b""

    def logs(self, bot: str = "", tournament: int = 0, game: int = 0) -> Iterator[Log]:
        request = rpc.GetLogsRequest(
            competition=self.competition, tournament=tournament, bot=bot, game=game
        )
        for response in self._server.stream(self._stub.GetLogs, request):
            yield response.log

    def download_audit(self, folder: str | Path, tournament: int = 0) -> None:
        request = rpc.DownloadAuditRequest(competition=self.competition, tournament=tournament)
        save_files(self._server.stream(self._stub.DownloadAudit, request), Path(folder))

    def download_site(self, folder: str | Path) -> Path:
        request = rpc.DownloadSiteRequest(competition=self.competition)
        save_site(self._server.stream(self._stub.DownloadSite, request), Path(folder))
        return Path(folder, "index.html")


def _responding(bot_class: type[Bot]) -> Callable[[RefereeMessage], BotMessage]:
    responder = Responder(bot_class, params_of(bot_class))
    return lambda message: BotMessage.FromString(responder.respond(message.SerializeToString()))
