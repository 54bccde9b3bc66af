"""The versions of a team's bot, and which of them is its entry."""

from typing import Any

from sqlalchemy import case, update
from sqlalchemy.orm import aliased, defer
from sqlmodel import Session, bindparam, col, func, select
from sqlmodel.sql.expression import SelectOfScalar

from dos_tournaments.errors import NotFound, NotNow
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import (
    LARGEST_ID,
    UNDECIDED,
    Competition,
    EarlierChoice,
    Entry,
    Final,
    MilestoneTeam,
    Notice,
    Submission,
    Team,
    Trial,
)

_DAY = 24 * 3600
# It also holds for an entry that has no submission, in an outer join.
NOT_WITHDRAWN = col(Submission.withdrawn).is_not(True)
# Whether a version can be the entry, now or under other rules. Its files are then kept.
MAY_PLAY = NOT_WITHDRAWN & ((col(Submission.state) != Trial.FAILED) | col(Submission.passed_before))
_CHOSEN = aliased(Submission)
_ENTERED = select(Entry.bundle).outerjoin(Submission).where(NOT_WITHDRAWN)


def _last_chosen(team_id: Any, *conditions: Any) -> SelectOfScalar[Submission]:
    query = select(Submission).where(Submission.team_id == team_id, NOT_WITHDRAWN, *conditions)
    return query.order_by(col(Submission.choice).desc()).limit(1)


def entry_query(team_id: Any) -> SelectOfScalar[Submission]:
    return _last_chosen(team_id, Submission.state == Trial.PASSED)


def broken_query(team_id: Any) -> Any:
    """The id of the last chosen version that ever passed, if it no longer works. Else null."""
    has_passed = (col(Submission.state) == Trial.PASSED) | col(Submission.passed_before)
    has_notice = (col(Submission.state) == Trial.PASSED) & (col(Submission.notice) != Notice.NONE)
    broken = has_notice | (Submission.state == Trial.FAILED) | (Submission.rested_for != "")
    return _last_chosen(team_id, has_passed).with_only_columns(case((broken, Submission.id)))


def quota_query(team_id: Any, now: Any) -> SelectOfScalar[int]:
    """The versions of the last day, without those that failed or that the server lost."""
    return select(func.count()).where(
        Submission.team_id == team_id,
        Submission.uploaded_at > now - _DAY,
        Submission.uploaded_at < now + _DAY,  # Or a clock that was once far ahead would bar a team.
        Submission.state != Trial.FAILED,
        Submission.notice != Notice.FILES_LOST,
    )


_ENTRY = entry_query(bindparam("team"))  # Built once, as a rush asks for it thousands of times.


def add(
    session: Session, team: Team, bundle: str, now: float, due_at: float | None = None
) -> Submission:
    latest = session.exec(select(func.max(Submission.version)).where(Submission.team_id == team.id))
    submission = Submission(
        team_id=team.id,
        version=(latest.one() or 0) + 1,
        bundle=bundle,
        uploaded_at=now,
        chosen_at=now,
        due_at=due_at,
        choice=last_choice(session) + 1,
    )
    session.add(submission)
    session.flush()
    return submission


def choose(session: Session, submission: Submission, now: float) -> None:
    """Makes it the entry, after a new trial if it needs one. A rested one plays again."""
    session.merge(
        EarlierChoice(
            submission_id=submission.id, choice=submission.choice, chosen_at=submission.chosen_at
        )
    )
    submission.choice, submission.chosen_at = last_choice(session) + 1, now
    submission.rested_for = ""
    if submission.state == Trial.OUTDATED:
        submission.state = Trial.WAITING


def outdate_trials(session: Session, competition: Competition) -> None:
    """Voids every verdict on a version that has ever passed, and has the entries tried again."""
    team_ids = select(Team.id).where(Team.competition_id == competition.id)
    decided = col(Submission.team_id).in_(team_ids), col(Submission.state).not_in(UNDECIDED)
    outdated = {"state": Trial.OUTDATED, "passed_before": True, "reason": "", "rested_for": ""}
    outdated["notice"] = Notice.NONE
    session.execute(update(Submission).where(*decided, MAY_PLAY).values(outdated))
    for team_id in session.exec(team_ids).all():
        retry_next(session, team_id)


def retry_next(session: Session, team_id: int) -> None:
    """Queues a trial for the version that would be the team's entry, if its last is outdated."""
    version = last_not_failed(session, team_id)
    if version and version.state == Trial.OUTDATED:
        version.state = Trial.WAITING


def last_choice(session: Session) -> int:
    """The largest choice so far. Finals count too, so that none is used again after an erasure."""
    largest = (func.max(Submission.choice), func.max(Final.last_choice))
    return max(session.exec(select(each)).one() or 0 for each in largest)


def last_chosen(session: Session, team_id: int, *conditions: Any) -> Submission | None:
    return session.exec(_last_chosen(team_id, *conditions)).first()


def last_not_failed(session: Session, team_id: int) -> Submission | None:
    """The version that is the team's entry, or will be if it passes."""
    return last_chosen(session, team_id, Submission.state != Trial.FAILED)


def numbered(session: Session, team: Team, version: int) -> Submission:
    """The team's version with this number. Raises if there is none, or if it was withdrawn."""
    wanted = Submission.team_id == team.id, Submission.version == min(version, LARGEST_ID)
    submission = session.exec(select(Submission).where(*wanted)).first()
    if submission is None:
        raise NotFound(f"{team.name} has no version {version}. `dos status` lists the versions.")
    if submission.withdrawn:
        raise NotNow(
            f"Version {version} of {team.name} has been withdrawn, and its files are gone. "
            "`dos status` lists the other versions."
        )
    return submission


def last_uploaded(session: Session, team_id: int, *conditions: Any) -> Submission | None:
    query = select(Submission).where(Submission.team_id == team_id, *conditions)
    return session.exec(query.order_by(col(Submission.id).desc()).limit(1)).first()


def entry_of(session: Session, team_id: int) -> Submission | None:
    return session.exec(_ENTRY, params={"team": team_id}).first()


def entry_at(
    session: Session, team_id: int, moment: float, for_old_rules: bool = False
) -> tuple[Submission, float] | None:
    """The version that was the team's entry at a past moment, and when the team had chosen it.

    A trial that ended later counts, and so does one that new rules have outdated since.
    `for_old_rules`, it does not even matter that a version has failed under the new ones.
    """
    passed_now = col(Submission.state).in_((Trial.PASSED, Trial.OUTDATED))
    has_passed = passed_now | col(Submission.passed_before) if for_old_rules else passed_now
    own = Submission.team_id == team_id, has_passed, NOT_WITHDRAWN
    present = select(Submission.choice, Submission.id, Submission.chosen_at)
    earlier = select(EarlierChoice.choice, Submission.id, EarlierChoice.chosen_at).join(Submission)
    choices = [row for query in (present, earlier) for row in session.exec(query.where(*own))]
    if not (in_time := [(choice, key, at) for choice, key, at in choices if at <= moment]):
        return None
    _, key, chosen_at = max(in_time)
    return session.get_one(Submission, key), chosen_at


def entries_at(
    session: Session, competition: Competition, moment: float
) -> list[tuple[Team, Submission]]:
    """The entries that the teams had at a past moment, and those of today's house bots."""
    entries = [(team, n) for team, n in current_entries(session, competition) if team.house]
    playing = Team.competition_id == competition.id, ~col(Team.house), ~col(Team.disqualified)
    for team in session.exec(select(Team).where(*playing)).all():
        if chosen := entry_at(session, team.id, moment):
            entries.append((team, chosen[0]))
    return entries


def current_entries(session: Session, competition: Competition) -> list[tuple[Team, Submission]]:
    """The entries that would play in a tournament that started now, each with its team."""
    query = _of_current_entries(select(Team, _CHOSEN), competition)
    query = query.options(defer(_CHOSEN.log))  # type: ignore[arg-type]
    return [(team, entry) for team, entry in session.exec(query.order_by(col(Team.id)))]


def entries_for_the_ladder(session: Session, competition: Competition) -> set[int]:
    """The ids of the current entries that are not rested. They are read after every change."""
    query = _of_current_entries(select(_CHOSEN.id), competition)
    return set(session.exec(query.where(_CHOSEN.rested_for == "")).all())


def _of_current_entries(query: Any, competition: Competition) -> Any:
    entry = entry_query(Team.id).with_only_columns(col(Submission.id)).correlate(Team)
    is_wanted = ~col(Team.house) | col(Team.name).in_(list(settings_of(competition).house_bots))
    query = query.join_from(Team, _CHOSEN, col(_CHOSEN.id) == entry.scalar_subquery())
    return query.where(Team.competition_id == competition.id, ~col(Team.disqualified), is_wanted)


def with_bundle(session: Session, team: Team, bundle: str) -> Submission | None:
    """The team's version with these files, unless it failed. That may be tried again."""
    return last_chosen(
        session, team.id, Submission.bundle == bundle, Submission.state != Trial.FAILED
    )


def count(session: Session, team: Team, *conditions: Any) -> int:
    return session.exec(
        select(func.count()).where(Submission.team_id == team.id, *conditions)
    ).one()


def quota_used(session: Session, team: Team, now: float) -> int:
    return session.exec(quota_query(team.id, now)).one()


def on_trial(session: Session, competition: Competition, *conditions: Any) -> bool:
    """A version whose files were lost counts only while it could still become the entry."""
    query = select(Submission, Team).join(Team).where(Team.competition_id == competition.id)
    undecided = query.where(col(Submission.state).in_(UNDECIDED), *conditions)
    if session.exec(undecided.where(Submission.notice != Notice.FILES_LOST).limit(1)).first():
        return True
    return any(
        last_not_failed(session, team.id) is lost
        for lost, team in session.exec(undecided.where(~col(Team.disqualified))).all()
    )


def kept_bundles(session: Session) -> set[str]:
    """The bundles of all versions and entries, but for those that were withdrawn."""
    sent = select(Submission.bundle).where(NOT_WITHDRAWN)
    return {*session.exec(sent.distinct()), *session.exec(_ENTERED.distinct())}


def is_needed(session: Session, bundle: str) -> bool:
    """Whether it has passed or may yet pass a trial, or has played."""
    alive = select(Submission.id).where(Submission.bundle == bundle, MAY_PLAY)
    entered = _ENTERED.where(Entry.bundle == bundle)
    return any(session.exec(query.limit(1)).first() is not None for query in (alive, entered))


def superseded_failures(session: Session, team_id: int) -> list[str]:
    """The team's bundles that only ever failed, and that no export wants as a last upload."""
    latest = select(func.max(Submission.id)).group_by(col(Submission.team_id))
    in_time = select(MilestoneTeam.last_upload)
    wanted = col(Submission.id).in_(latest) | col(Submission.id).in_(in_time)
    kept = set(session.exec(select(Submission.bundle).where(wanted, NOT_WITHDRAWN)))
    failed = select(Submission.bundle).where(
        Submission.team_id == team_id, Submission.state == Trial.FAILED
    )
    return [bundle for bundle in set(session.exec(failed)) - kept if not is_needed(session, bundle)]
