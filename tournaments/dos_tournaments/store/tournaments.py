"""What tournaments of every kind have: their row, and their entries."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, false
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, func, select

from dos_referee.limits import Limits
from dos_referee.rules.deal import RULES_VERSION
from dos_referee.rules.settings import Rules
from dos_referee.text import folded
from dos_tournaments.errors import Expired
from dos_tournaments.ratings import RATING_METHOD
from dos_tournaments.scheduling.plan import Entrant
from dos_tournaments.store.models import (
    UNENDED,
    Entry,
    Final,
    KindName,
    State,
    Submission,
    Team,
    Tournament,
)


def is_a(*kinds: KindName) -> ColumnElement[bool]:
    """The condition that a tournament is of one of these kinds."""
    return col(Tournament.kind).in_(kinds)


FOLLOWS_A_DEADLINE = col(Tournament.id).in_(select(Final.tournament_id))  # A final or a milestone.
IS_FINAL = FOLLOWS_A_DEADLINE & (col(Tournament.milestone) == "")
OF_A_FINAL = (FOLLOWS_A_DEADLINE | is_a(KindName.LATE_ENTRY)) & (col(Tournament.milestone) == "")
# What the host publishes. Anything else is held only by a freeze.
IS_TO_PUBLISH = FOLLOWS_A_DEADLINE | is_a(KindName.LATE_ENTRY, KindName.KNOCKOUT)
IS_UNENDED = col(Tournament.state).in_(UNENDED)
_TEAM_IS_OUT = func.coalesce(Entry.team_disqualified, Team.disqualified, false())
IS_DISQUALIFIED = col(Entry.disqualified) | _TEAM_IS_OUT  # For an entry, joined with its team.


class EntryInfo(NamedTuple):
    """An entry, with what its submission and its team add. An erased entry has neither."""

    number: int
    name: str
    bundle: str
    version: int  # Shown beside its name. 0 unless a team can have several entries.
    current: bool
    disqualified: bool
    team_id: int | None
    submission_id: int | None
    submission_version: int | None
    uploaded_at: float | None
    chosen_at: float | None
    house: bool | None
    division: str

    @property
    def owner(self) -> int | str:
        """What follows a bot from one version to the next: its team, or else its name."""
        return self.team_id or self.name


def create(
    session: Session,
    kind: KindName,
    competition_id: int | None,
    rules: Rules,
    limits: Limits,
    packages: Sequence[str] | None,
    entrants: Sequence[Entrant] = (),
) -> Tournament:
    tournament = Tournament(
        kind=kind,
        competition_id=competition_id,
        rules=asdict(rules),
        rules_version=RULES_VERSION,
        rating_method=RATING_METHOD,
        limits=asdict(limits),
        packages=None if packages is None else list(packages),
    )
    session.add(tournament)
    session.flush()
    for number, entrant in enumerate(entrants):
        session.add(Entry(tournament_id=tournament.id, number=number, **asdict(entrant)))
    return tournament


def is_sealed(tournament: Tournament) -> bool:
    """Whether it is a finished milestone's. Then only a judgement that names it changes it."""
    return bool(tournament.milestone) and tournament.state == State.FINISHED


def bundles_in_play(session: Session) -> set[str]:
    return set(session.exec(select(Entry.bundle).join(Tournament).where(IS_UNENDED)))


def mark_changed(tournament: Tournament) -> None:
    """Notes that its description or standings may differ now, so that the cache is not used."""
    tournament.revision += 1


def entries_of(session: Session, tournament_id: int) -> Sequence[Entry]:
    query = select(Entry).where(Entry.tournament_id == tournament_id)
    return session.exec(query.order_by(col(Entry.number))).all()


def entry_infos(session: Session, tournament_id: int) -> list[EntryInfo]:
    columns: list[Any] = [Entry.number, Entry.name, Entry.bundle, Entry.version, Entry.current]
    columns += [IS_DISQUALIFIED, Submission.team_id, Submission.id, Submission.version]
    columns += [Submission.uploaded_at, Submission.chosen_at, Team.house, Entry.division]
    query = select_columns(*columns).outerjoin_from(Entry, Submission).outerjoin(Team)
    query = query.where(col(Entry.tournament_id) == tournament_id).order_by(col(Entry.number))
    return list(map(EntryInfo._make, session.execute(query)))


def disqualified_entries(session: Session, tournament_id: int) -> frozenset[int]:
    query = select(Entry.number).outerjoin(Submission).outerjoin(Team)
    return frozenset(
        session.exec(query.where(Entry.tournament_id == tournament_id, IS_DISQUALIFIED))
    )


def check_not_expired(session: Session, tournament_id: int) -> None:
    """Raises Expired. The mark is set before rows go, so a check after a read vouches for it."""
    if session.exec(select(Tournament.expired).where(Tournament.id == tournament_id)).one():
        raise Expired(tournament_id)


def latest(
    session: Session,
    competition_id: int | None,
    *conditions: Any,
    kind: KindName = KindName.ROUND_ROBIN,
) -> Tournament | None:
    """The newest tournament of one kind in a competition, or with None, in the whole store."""
    query = select(Tournament).where(Tournament.kind == kind, *conditions)
    if competition_id is not None:
        query = query.where(Tournament.competition_id == competition_id)
    return session.exec(query.order_by(col(Tournament.id).desc()).limit(1)).first()


def latest_final(session: Session, competition_id: int, milestone: str = "") -> Tournament | None:
    """The newest final, or the round robin of a milestone, that was not cancelled."""
    wanted = FOLLOWS_A_DEADLINE, Tournament.milestone == folded(milestone)
    return latest(session, competition_id, *wanted, Tournament.state != State.CANCELLED)


def unended(session: Session, competition_id: int, *kinds: KindName) -> Sequence[Tournament]:
    """The tournaments of these kinds that are running or paused, oldest first."""
    query = select(Tournament).where(Tournament.competition_id == competition_id, IS_UNENDED)
    return session.exec(query.where(is_a(*kinds)).order_by(col(Tournament.id))).all()


def has_team(team_id: Any) -> Any:
    """The condition that a tournament has an entry of this team."""
    entries = select(Entry.number).join(Submission).where(Submission.team_id == team_id)
    entries = entries.where(Entry.tournament_id == Tournament.id)
    return entries.correlate_except(Entry, Submission).exists()
