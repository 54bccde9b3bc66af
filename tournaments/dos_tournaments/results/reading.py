"""Finding the tournaments that an audience may see. The client offers the same from a server."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from sqlmodel import Session, col, select

from dos_proto.v1 import results_pb2
from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.errors import NotFound
from dos_tournaments.results.bulletin import Bulletin, read_bulletins
from dos_tournaments.results.games import OpenGames
from dos_tournaments.results.view import View
from dos_tournaments.scheduling.late_entry import LATE_BOT
from dos_tournaments.store import competitions, tournaments
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import LARGEST_ID, Competition, KindName, State, Tournament
from dos_tournaments.store.team_status import TeamStatus
from dos_tournaments.store.visibility import THE_HOST, Audience

RATED = tuple(kind for kind in KindName if kind is not KindName.CHALLENGE)
LISTED = KindName.ROUND_ROBIN, KindName.LATE_ENTRY, KindName.KNOCKOUT  # In a list of tournaments.


@dataclass(frozen=True)
class Snapshot:
    """The store at one moment, as one audience sees it. Without a competition, all of it."""

    database: Database
    session: Session
    audience: Audience
    competition_id: int | None
    exact: bool = False  # See `View`.

    def view(self, tournament: int = 0) -> View:
        """The tournament with this id. 0 is the latest round robin or knock-out."""
        named = Tournament.id == min(tournament, LARGEST_ID)
        knockout = tournaments.is_a(KindName.KNOCKOUT) & (Tournament.state != State.CANCELLED)
        usual = tournaments.is_a(KindName.ROUND_ROBIN) | knockout
        if view := self._latest(named if tournament else usual):
            return view
        raise NotFound(self._why_missing(tournament) + self._what_may_be_hidden())

    def ladder(self) -> View | None:
        return self._latest(tournaments.is_a(KindName.LADDER))

    def final(self) -> View | None:
        """The latest final that was not cancelled."""
        return self._latest(tournaments.IS_FINAL, Tournament.state != State.CANCELLED)

    def unpublished(self) -> list[View]:
        """The finals, milestones, late entries and knock-outs that have finished and are held.

        They are oldest first. A final that a newer one has replaced is left out.
        """
        held = tournaments.IS_TO_PUBLISH, col(Tournament.held), Tournament.state == State.FINISHED
        views = list(map(self._view_of, reversed(self.session.exec(self._query(*held)).all())))
        final = self.final() if views else None

        def counts(described: results_pb2.Tournament) -> bool:
            if described.late_for and described.late_bot not in described.bots:
                return False
            if described.milestone or described.HasField("bracket"):
                return True
            return final is not None and final.id in (described.id, described.late_for)

        return [view for view in views if counts(view.description)]

    def views(
        self,
        *kinds: KindName,
        unended: bool = False,
        with_team: int | None = None,
        before: int = 0,
        most: int | None = None,
    ) -> list[View]:
        """The tournaments of these kinds, newest first, from below the id `before`."""
        query = self._query(tournaments.is_a(*kinds), Tournament.id < (before or LARGEST_ID))
        if unended:
            query = query.where(tournaments.IS_UNENDED)
        if with_team:
            query = query.where(tournaments.has_team(with_team))
        return list(map(self._view_of, self.session.exec(query.limit(most)).all()))

    def view_for_team(self, status: TeamStatus, tournament: int) -> View:
        """A team's view of a tournament that `team_status` has found that it may see."""
        row = status.tournaments[tournament]
        return View(self.database, self.session, row, Audience(team_id=status.team.id))

    def bulletins(self) -> list[Bulletin]:
        """The news of each competition, newest first."""
        return read_bulletins(self.session)

    def _query(self, *conditions: Any) -> Any:
        query = select(Tournament).where(self.audience.sees(self.session), *conditions)
        if self.competition_id is not None:
            query = query.where(Tournament.competition_id == self.competition_id)
        return query.order_by(col(Tournament.id).desc())

    def _latest(self, *conditions: Any) -> View | None:
        tournament = self.session.exec(self._query(*conditions).limit(1)).first()
        return self._view_of(tournament) if tournament else None

    def _view_of(self, tournament: Tournament) -> View:
        return View(self.database, self.session, tournament, self.audience, self.exact)

    def _why_missing(self, tournament: int) -> str:
        if tournament:
            return f"There is no tournament {tournament}."
        if self.ladder():
            return "There is no tournament yet, only a ladder."
        if challenge := self._latest(tournaments.is_a(KindName.CHALLENGE)):
            return (
                "There is no tournament yet. For the games of the latest challenge, "
                f"add --tournament {challenge.id}."
            )
        return "There is no tournament yet."

    def _what_may_be_hidden(self) -> str:
        """A hint for a team. It follows from the settings alone, so it tells nothing of play."""
        if self.audience.team_id is None:
            return ""
        settings = competitions.settings_of(self.session.get_one(Competition, self.competition_id))
        if not (settings.deadline.seconds or settings.milestones):
            return ""
        what = "A final or a milestone" if settings.milestones else "A final"
        published = ", and the host has published it" if settings.hold_final else ""
        return f" {what} shows only once no team can submit any more{published}."


@dataclass(frozen=True)
class Results:
    """Answers each question from one snapshot. Tournament 0 is the latest."""

    database: Database
    competition_id: int | None = None
    audience: Audience = THE_HOST

    @staticmethod
    def of(database: Database, competition: str) -> "Results":
        """The results of the named competition, or with no name, all of them."""
        if not competition:
            return Results(database)
        with database.read() as session:
            return Results(database, competitions.find(session, competition).id)

    @contextmanager
    def snapshot(self, exact: bool = False) -> Iterator[Snapshot]:
        with self.database.snapshot() as moment, moment.read() as session:
            yield Snapshot(moment, session, self.audience, self.competition_id, exact)

    def tournament(self, tournament: int = 0) -> results_pb2.Tournament:
        with self.snapshot() as snapshot:
            return snapshot.view(tournament).description

    def ladder(self) -> results_pb2.Tournament:
        """The latest ladder, with the hashes of the batches that are in play."""
        with self.snapshot() as snapshot:
            if ladder := snapshot.ladder():
                return ladder.live_description
        raise NotFound(
            "There is no ladder. The host starts one with `dos competition set --ladder`."
        )

    def tournaments(self) -> list[results_pb2.Tournament]:
        with self.snapshot() as snapshot:
            return [view.description for view in snapshot.views(*LISTED)]

    def standings(self, tournament: int = 0, anchor: str = "") -> Standings:
        with self.snapshot() as snapshot:
            return snapshot.view(tournament).standings(anchor)

    def open_games(self, tournament: int = 0) -> OpenGames:
        """The games that are open now. Reading them holds no snapshot, since it can take long.

        For a team that names no tournament, its late entry stands in for the final.
        """
        with self.snapshot() as snapshot:
            view, team = snapshot.view(tournament), self.audience.team_id
            if team and not tournament:
                own = [late for late in view.late_entries if late.entries[LATE_BOT].team_id == team]
                view = own[-1] if own else view
            view.games.check_open()
            return replace(view.games, database=self.database)

    def games(
        self,
        tournament: int = 0,
        bot: str = "",
        forfeits_only: bool = False,
        after: int = 0,
        *,
        version: int = 0,
    ) -> Iterator[results_pb2.GameSummary]:
        return self.open_games(tournament).summaries(bot, forfeits_only, after, version)

    def export(
        self,
        tournament: int = 0,
        game: int = 0,
        cores: int = 1,
        *,
        bot: str = "",
        version: int = 0,
        sample: int = 0,
    ) -> Iterator[str]:
        return self.open_games(tournament).export(game, cores, bot, version, sample)

    def logs(self, bot: str, tournament: int = 0, game: int = 0) -> Iterator[results_pb2.Log]:
        return self.open_games(tournament).logs(bot, game)
