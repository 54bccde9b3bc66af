"""The freeze: from some hours before the deadline, only the host sees new results.

The ladder gets a mark, and tournaments that start meanwhile are held.
"""

from sqlmodel import Session, col, select

from dos_tournaments.hosting.settings import freeze_starts_at
from dos_tournaments.kinds import ladder as ladder_kind
from dos_tournaments.play import lifecycle
from dos_tournaments.store import ladders, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import Competition, Tournament
from dos_tournaments.store.tournaments import IS_FINAL, IS_TO_PUBLISH, IS_UNENDED


def is_on(session: Session, competition: Competition, now: float) -> bool:
    """Whether it should be on. It lasts until the final has finished, and is not held."""
    if now < freeze_starts_at(settings_of(competition)):
        return False
    of_this_deadline = Tournament.started_at > settings_of(competition).deadline.seconds
    is_out = col(Tournament.finished_at).is_not(None), ~col(Tournament.held)
    return not tournaments.latest(session, competition.id, IS_FINAL, of_this_deadline, *is_out)


def is_due(session: Session, competition: Competition, now: float) -> bool:
    """Whether it is to begin or to end."""
    return is_on(session, competition, now) != (competition.frozen_at is not None)


def follow(session: Session, competition: Competition, now: float) -> None:
    """Begins or ends it, as the clock, the settings and the final ask."""
    if is_on(session, competition, now):
        if competition.frozen_at is None:
            competition.frozen_at = now
        ladder = ladders.latest(session, competition.id, IS_UNENDED)
        if ladder and ladder.marks.frozen_at is None:
            ladder_kind.freeze(session, ladder, now)
    elif competition.frozen_at is not None:
        competition.frozen_at = None
        played = select(Tournament).where(
            Tournament.competition_id == competition.id, ~IS_TO_PUBLISH
        )
        for tournament in session.exec(played).all():
            if tournament.held:
                lifecycle.release(tournament)
            if tournament.marks and tournament.marks.frozen_at is not None:
                ladder_kind.unfreeze(tournament)
