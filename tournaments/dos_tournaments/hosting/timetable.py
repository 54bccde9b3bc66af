"""What happens by itself: milestones, the final, late entries, other tournaments and the freeze."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from typing import NamedTuple

from sqlmodel import Session, select

from dos_proto.v1.competition_pb2 import Milestone
from dos_proto.v1.overview_pb2 import Overdue
from dos_referee.errors import UserError
from dos_referee.text import folded
from dos_tournaments.hosting import freeze, late_entries, planning
from dos_tournaments.hosting.milestones import waits_for_trials
from dos_tournaments.hosting.settings import freeze_starts_at
from dos_tournaments.hosting.uploads import Uploads
from dos_tournaments.store import milestones, submissions, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import UNENDED, Competition, KindName, State, Tournament
from dos_tournaments.store.visibility import finals_open_at

log = logging.getLogger(__name__)


class _Passed(NamedTuple):
    deadline: bool
    interval: bool
    freeze: bool
    extensions: int
    milestones: int


class _Obstacle(NamedTuple):
    reason: str
    needs_the_host: bool = False


class _Times(NamedTuple):
    deadline: float
    last_start: float
    interval: float
    freeze: float
    extensions: list[float]  # Their ends.
    finals_open: float
    milestones: list[float]  # The deadlines of those that have yet to start.
    closed: bool

    def passed(self, now: float) -> _Passed:
        """The last start lies far ahead if the clock was wrong then, and is not waited for."""
        return _Passed(
            now > self.deadline,
            abs(now - self.last_start) >= self.interval,
            now >= self.freeze,
            sum(now > end for end in self.extensions),
            sum(now > deadline for deadline in self.milestones),
        )


class Timetable:
    """Starts what is due. It reads the store only after a change, or when a time passes."""

    def __init__(
        self, database: Database, uploads: Uploads, clock: Callable[[], float] = time.time
    ) -> None:
        self._database = database
        self._uploads = uploads
        self._clock = clock
        self._changes = 0
        self._times_read_at = -1  # In changes.
        self._times: dict[int, _Times] = {}  # By competition.
        self._last_seen: dict[int, object] = {}
        self._opened: dict[int, tuple[bool, int]] = {}
        self._complaints: dict[tuple[int, str], str] = {}

    def outdate(self) -> None:
        self._changes += 1

    def start_what_is_due(self, workers: int) -> None:
        changes = self._changes
        if self._times_read_at != changes:
            with self._database.read() as session:
                every = session.exec(select(Competition)).all()
                self._times = {each.id: _times_of(session, each) for each in every}
            self._times_read_at = changes
        for key, times in self._times.items():
            now = self._clock()  # First, so that an upload which ends after this look is too late.
            passed, receiving = times.passed(now), self._uploads.under_way(key)
            is_new = self._last_seen.get(key) != (changes, passed, receiving)
            if any(passed) and is_new and not times.closed:
                self._freeze_if_due(key, now)
                if passed.milestones and not receiving:
                    self._start_milestones(key, now, workers)
                self._start_if_due(key, now, receiving, workers)
                if passed.extensions and not receiving:
                    self._start_late_entries(key, now)
                self._last_seen[key] = (changes, passed, receiving)
            self._announce_finals(key, (now > times.finals_open, passed.extensions))

    def _freeze_if_due(self, key: int, now: float) -> None:
        with self._database.read() as session:
            competition = session.get(Competition, key)
            if not (competition and freeze.is_due(session, competition, now)):
                return
        with self._database.write() as session:
            if competition := session.get(Competition, key):
                freeze.follow(session, competition, now)

    def _start_if_due(self, key: int, now: float, receiving: bool, workers: int) -> None:
        def due(session: Session) -> tuple[Competition, bool] | None:
            if competition := session.get(Competition, key):
                final = not receiving and final_is_due(session, competition, now)
                if final or interim_is_due(session, competition, now):
                    return competition, final
            return None

        with self._database.read() as session:  # Mostly nothing is, and writers should not wait.
            if not due(session):
                return
        with self._complaining(key, "its tournament"), self._database.write() as session:
            if wanted := due(session):
                competition, final = wanted
                proposal = planning.propose(session, competition, workers)
                planning.start(session, competition, proposal, final)

    def _start_milestones(self, key: int, now: float, workers: int) -> None:
        with self._database.read() as session:
            competition = session.get(Competition, key)
            if not (competition and milestones_due(session, competition, now)):
                return
        with self._database.write() as session:
            if competition := session.get(Competition, key):
                for due in milestones_due(session, competition, now):
                    with self._complaining(key, f"the milestone {due.name}"):
                        proposal = planning.propose(session, competition, workers, milestone=due)
                        planning.start(session, competition, proposal, final=False)

    def _start_late_entries(self, key: int, now: float) -> None:
        with self._database.read() as session:
            competition = session.get(Competition, key)
            if not (competition and late_entries.due(session, competition, now)):
                return
        with self._database.write() as session:
            if competition := session.get(Competition, key):
                for final, team in late_entries.due(session, competition, now):
                    with self._complaining(key, f"the late entry of team {team.id}"):
                        late_entries.start(session, competition, final, team)

    def _announce_finals(self, key: int, opened: tuple[bool, int]) -> None:
        """Marks finals and milestones as changed when time alone may open them, for the site."""
        if self._opened.get(key, opened) != opened:
            graded = Tournament.competition_id == key, tournaments.FOLLOWS_A_DEADLINE
            with self._database.write() as session:
                for final in session.exec(select(Tournament).where(*graded)):
                    tournaments.mark_changed(final)
        self._opened[key] = opened

    @contextmanager
    def _complaining(self, key: int, what: str) -> Iterator[None]:
        """The log gets each obstacle once."""
        try:
            yield
        except UserError as obstacle:
            if self._complaints.get((key, what)) != str(obstacle):
                self._complaints[key, what] = str(obstacle)
                log.warning("Competition %d cannot start %s. %s", key, what, obstacle)


def final_is_due(session: Session, competition: Competition, now: float) -> bool:
    """Whether a final is to start. There is one for each deadline.

    Another follows if the last did not have the entries of the deadline.
    That happens if the clock jumps past the deadline and back. What the host changes after the
    deadline brings no new final.
    """
    if not planning.entries_are_final(session, competition, now):
        return False
    deadline = settings_of(competition).deadline.seconds
    last = tournaments.latest(session, competition.id, tournaments.IS_FINAL)
    if not (last and last.final) or last.started_at <= deadline:
        return True
    played = {entry.submission_id for entry in tournaments.entries_of(session, last.id)}
    return any(
        entry.id not in played
        and entry.choice > last.final.last_choice
        and entry.chosen_at <= deadline
        for _, entry in submissions.current_entries(session, competition)
    )


def milestones_due(session: Session, competition: Competition, now: float) -> list[Milestone]:
    return [
        each
        for each in milestones.not_started(session, competition)
        if now > each.deadline.seconds
        and not waits_for_trials(session, competition, each.deadline.seconds)
    ]


def overdue(session: Session, competition: Competition, now: float) -> list[Overdue]:
    late = []
    for each in _waiting(session, competition, now):
        obstacle = _obstacle(session, competition, each) or _Obstacle("It is about to start.")
        late.append(Overdue(milestone=each.name, deadline=each.deadline, **obstacle._asdict()))
    return late


def is_about_to_play(session: Session, competition: Competition, now: float) -> bool:
    """Whether the next look at the timetable would start games that count."""
    waiting = _waiting(session, competition, now)
    can_start = any(not _obstacle(session, competition, each) for each in waiting)
    return can_start or bool(late_entries.due(session, competition, now))


def _waiting(session: Session, competition: Competition, now: float) -> list[Milestone]:
    """The milestones that have not started after their deadlines, and with no name, the final."""
    unstarted = milestones.not_started(session, competition)
    deadline = settings_of(competition).deadline
    last = tournaments.latest(session, competition.id, tournaments.IS_FINAL)
    if deadline.seconds and not (last and last.started_at > deadline.seconds):
        unstarted.append(Milestone(deadline=deadline))
    return [each for each in unstarted if now > each.deadline.seconds and not competition.closed]


def _obstacle(session: Session, competition: Competition, due: Milestone) -> _Obstacle | None:
    """What keeps a milestone from starting, or if it has no name, the final."""
    if waits_for_trials(session, competition, due.deadline.seconds if due.name else inf):
        return _Obstacle("It waits for the last trials.")
    for other in tournaments.unended(session, competition.id, KindName.ROUND_ROBIN):
        if other.final and other.milestone == folded(due.name):
            reason = f"It waits for tournament {other.id}, which is {other.state}."
            return _Obstacle(reason, needs_the_host=other.state == State.PAUSED)
    try:
        planning.propose(session, competition, workers=1, milestone=due if due.name else None)
    except UserError as obstacle:
        return _Obstacle(str(obstacle), needs_the_host=True)
    return None


def interim_is_due(session: Session, competition: Competition, now: float) -> bool:
    passed = _times_of(session, competition).passed(now)
    if passed.deadline or not passed.interval:
        return False
    last = tournaments.latest(session, competition.id)
    if last is None:
        return True
    then = {entry.submission_id for entry in tournaments.entries_of(session, last.id)}
    return then != {entry.id for _, entry in submissions.current_entries(session, competition)}


def _times_of(session: Session, competition: Competition) -> _Times:
    interval = settings_of(competition).interval.seconds
    last = tournaments.latest(session, competition.id)
    # Once a freeze has begun, any change may end it, even one that takes it out of the settings.
    has_frozen = competition.frozen_at is not None
    extensions = [end for _, end in late_entries.extensions(session, competition)]
    if settings_of(competition).milestones:
        extensions += [end for _, end in milestones.extensions(session, competition)]
    return _Times(
        deadline=settings_of(competition).deadline.seconds or inf,
        last_start=last.started_at if last else 0,
        interval=interval if interval and not (last and last.state in UNENDED) else inf,
        freeze=-inf if has_frozen else freeze_starts_at(settings_of(competition)),
        extensions=extensions,
        milestones=[each.deadline.seconds for each in milestones.not_started(session, competition)],
        closed=competition.closed,
        finals_open=finals_open_at(session, competition),
    )
