"""The freeze: from some hours before the deadline, only the host sees new results."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from dos_tournaments.hosting.settings import freeze_starts_at
from dos_tournaments.play import lifecycle
from dos_tournaments.store import ladders, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import UNENDED, Competition, Tournament


def is_on(session: Session, competition: Competition, now: float) -> bool:
    """It lasts until the final has finished, and is not held."""
    if now < freeze_starts_at(settings_of(competition)):
        return False
    of_this_deadline = Tournament.started_at > settings_of(competition).deadline.seconds
    is_out = col(Tournament.finished_at).is_not(None), ~col(Tournament.held)
    final = tournaments.latest(session, competition.id, Tournament.final, of_this_deadline, *is_out)
    return final is None


def affected(session: Session, competition: Competition) -> Sequence[Tournament]:
    """The ladders and tournaments that it hides, and the ladders that stand in for those."""
    hidden = col(Tournament.held) & ~tournaments.OF_A_FINAL
    ours = Tournament.competition_id == competition.id
    return session.exec(select(Tournament).where(ours, hidden | col(Tournament.frozen))).all()


def is_due(session: Session, competition: Competition, now: float) -> bool:
    """Whether `follow` would change anything."""
    if is_on(session, competition, now):
        return _public_ladder(session, competition) is not None
    return bool(affected(session, competition))


def follow(session: Session, competition: Competition, now: float) -> None:
    """Begins or ends it, as the clock, the settings and the final ask."""
    if not is_on(session, competition, now):
        for each in affected(session, competition):
            lifecycle.release(each)
    elif ladder := _public_ladder(session, competition):
        lifecycle.freeze_ladder(session, ladder)


def _public_ladder(session: Session, competition: Competition) -> Tournament | None:
    unended = col(Tournament.state).in_(UNENDED)
    return ladders.latest(session, competition.id, unended, ~col(Tournament.held))
