"""A competition's public news: its deadline, the host's words, and who has uploaded."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlmodel import Session, col, func, select

from dos_proto.v1.competition_pb2 import Announcement, Milestone, Settings
from dos_proto.v1.results_pb2 import Awaited
from dos_tournaments.store.competitions import announcements_of, settings_of
from dos_tournaments.store.models import Competition, Lead, Submission, Team, Tournament, Trial
from dos_tournaments.store.stages import commitments
from dos_tournaments.store.visibility import events, final_to_come

_UPLOADS = 6


class Upload(NamedTuple):
    team: str
    version: int
    at: float


@dataclass(frozen=True)
class Bulletin:
    """A competition's news. With its defaults, it stands for the practice runs."""

    competition: int | None = None
    name: str = ""
    settings: Settings = field(default_factory=Settings)
    announcements: Sequence[Announcement] = ()
    uploads: Sequence[Upload] = ()
    # While the final's results are still to come, the hash of each of its stages' secrets.
    final_hashes: Sequence[str] = ()
    frozen_at: float | None = None
    next_milestone: Milestone | None = None
    awaited: Sequence[Awaited] = ()
    closed: bool = False
    created_at: float = 0
    last_lead: int | None = None  # It tells when the news has a new leader.

    @property
    def zone(self) -> str:
        return self.settings.time_zone


def read_bulletins(session: Session) -> list[Bulletin]:
    every = session.exec(select(Competition).order_by(col(Competition.id).desc())).all()
    return [_bulletin(session, competition) for competition in every]


def _bulletin(session: Session, competition: Competition) -> Bulletin:
    now, settings = time.time(), settings_of(competition)
    final = final_to_come(session, competition, now)
    leads = select(func.max(Lead.id)).join(Tournament)
    return Bulletin(
        competition.id,
        competition.name,
        settings,
        announcements_of(competition),
        _recent_uploads(session, competition),
        commitments(session, final.id) if final else [],
        competition.frozen_at,
        next((each for each in settings.milestones if now <= each.deadline.seconds), None),
        events(session, competition, now).awaited,
        competition.closed,
        competition.created_at,
        session.exec(leads.where(Tournament.competition_id == competition.id)).one(),
    )


def _recent_uploads(session: Session, competition: Competition) -> list[Upload]:
    """The newest that passed. Failures and extensions are private, and a freeze hides the rest."""
    query = select(Team.name, Submission.version, Submission.uploaded_at).join(Submission)
    query = query.where(Team.competition_id == competition.id, Submission.state == Trial.PASSED)
    query = query.where(~col(Team.house), ~col(Team.disqualified))
    for end in filter(None, (settings_of(competition).deadline.seconds, competition.frozen_at)):
        query = query.where(Submission.uploaded_at <= end)
    newest = query.order_by(col(Submission.id).desc()).limit(_UPLOADS)
    return list(map(Upload._make, session.exec(newest)))
