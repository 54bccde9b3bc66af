"""Challenges: a few unrated games between teams' entries, which one of the teams asks for."""

import difflib
import logging
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sqlmodel import Session, col, select

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_FINISHED, Challenge
from dos_referee.errors import UserError
from dos_referee.protocol.messages import read_limits, read_rules
from dos_referee.text import folded
from dos_tournaments.errors import NotFound, NotNow, OverLimit
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.results import snapshot_of
from dos_tournaments.hosting.team_rules import check_may_play
from dos_tournaments.kinds import challenge as challenge_kind
from dos_tournaments.kinds import describe
from dos_tournaments.kinds.base import cause_in_words
from dos_tournaments.play import lifecycle
from dos_tournaments.results import View
from dos_tournaments.scheduling.challenges import GAMES, QUOTA_SECONDS, challenges_per_day
from dos_tournaments.scheduling.plan import Entrant, Plan, fill_seats
from dos_tournaments.store import models, submissions, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import (
    Cause,
    Competition,
    Entry,
    KindName,
    State,
    Submission,
    Team,
    Tournament,
)
from dos_tournaments.wording.times import local_time

log = logging.getLogger(__name__)


@allowed_for(Role.HOST, Role.TEAM)
def start(
    folder: DataFolder, caller: Caller, competition_name: str, team: str, opponents: Sequence[str]
) -> tuple[Challenge, int]:
    """Starts a challenge. Gives it, and how many more the team's quota allows now."""
    with folder.database.write() as session:
        competition, now = caller.competition_to_change(session, competition_name), time.time()
        challenger, settings = caller.team(session, competition, team), settings_of(competition)
        check_may_play(challenger)
        _check_open(competition, now)
        entrants = _lineup(session, competition, challenger, opponents)
        left = _left_today(session, challenger, competition, now)
        rules, limits = read_rules(settings.rules), read_limits(settings.limits)
        deals, packages = GAMES // rules.seats, tuple(settings.packages)
        plan = Plan(entrants, rules, limits, deals, packages=packages)
        started = challenge_kind.create(session, plan, competition.id)
        return Challenge(tournament=describe(session, started)), left - 1


@allowed_for(Role.HOST, Role.TEAM)
def listed(
    folder: DataFolder, caller: Caller, competition: str, team: str, page: Page
) -> tuple[list[Challenge], str]:
    """Lists challenges, newest first. A team's are those that it started or was named in."""
    with snapshot_of(folder, caller, competition) as (snapshot, own):
        team_id = caller.team(snapshot.session, own, team).id if team else None
        views = snapshot.views(
            KindName.CHALLENGE, with_team=team_id, before=page.after, most=page.size + 1
        )
        on_page, token = page.cut(views)
        return list(map(_described, on_page)), token


def cancel_unplayable(database: Database) -> None:
    """Cancels the challenges that were turned off while they waited, and those that paused.

    Nobody would resume one, and meanwhile its team could start no other.
    """

    def causes(session: Session) -> Iterator[tuple[Tournament, Cause]]:
        unended = tournaments.is_a(KindName.CHALLENGE), tournaments.IS_UNENDED
        query = select(Tournament, Competition).join(Competition).where(*unended)
        for challenge, competition in session.exec(query).all():
            if not challenges_per_day(settings_of(competition)):
                yield challenge, Cause.CHALLENGES_OFF
            elif challenge.state == State.PAUSED:
                yield challenge, Cause.UNPLAYABLE

    with database.read() as session:
        if not any(causes(session)):
            return
    with database.write() as session:
        for challenge, cause in causes(session):
            why = challenge.detail or cause_in_words(cause)
            log.info("Challenge %d: cancelled. %s", challenge.id, why)
            lifecycle.cancel(session, challenge, cause)


def _check_open(competition: Competition, now: float) -> None:
    """Refuses after the deadline, even in an extension: a late entry meets its field unseen."""
    settings = settings_of(competition)
    if not challenges_per_day(settings):
        raise NotNow(
            f"{cause_in_words(Cause.CHALLENGES_OFF)} "
            "`dos play --remote` still plays against house bots."
        )
    deadline = settings.deadline.seconds
    if deadline and now > deadline:
        raise NotNow(
            f"Challenges ended at the deadline, {local_time(deadline, settings.time_zone)}."
        )


def _lineup(
    session: Session, competition: Competition, challenger: Team, opponents: Sequence[str]
) -> tuple[Entrant, ...]:
    """Who plays, the challenger first. Only public names count, or the roster could be probed."""
    others = read_rules(settings_of(competition).rules).seats - 1
    if not 1 <= len(opponents) <= others:
        raise UserError(f"Name {'one team' if others == 1 else f'1 to {others} teams'} to play.")
    entries = submissions.current_entries(session, competition)
    field = {
        team.folded_name: Entrant(team.name, entry.bundle, entry.id) for team, entry in entries
    }
    if (own := field.pop(challenger.folded_name, None)) is None:
        raise NotNow(f"{challenger.name} has no entry yet. Send one with `dos submit BOT`.")
    lineup = [own]
    for name in opponents:
        if folded(name) in (folded(each.name) for each in lineup):
            raise UserError(f"{name} has a seat already. Name another team.")
        if (opponent := field.pop(folded(name), None)) is None:
            raise NotFound(_no_such_opponent(name, field))
        lineup.append(opponent)
    return tuple(fill_seats(lineup, others + 1))


def _no_such_opponent(name: str, field: dict[str, Entrant]) -> str:
    nearest = difflib.get_close_matches(folded(name[:100]), field, n=5, cutoff=0)
    hint = f"You could play: {', '.join(field[key].name for key in nearest)}."
    return f"No team {name!r:.60} has an entry. {hint if field else 'Nor has any other yet.'}"


def _left_today(session: Session, team: Team, competition: Competition, now: float) -> int:
    """How many the team may start now. It refuses if none. A cancelled one costs nothing."""

    def started_by_it(*conditions: Any) -> Sequence[Tournament]:
        query = select(Tournament).join(models.Challenge).join(Entry).join(Submission)
        asked = Submission.team_id == team.id, Entry.number == models.Challenge.challenger
        return session.exec(query.where(*asked, *conditions).order_by(col(Tournament.id))).all()

    if unended := started_by_it(tournaments.IS_UNENDED):
        raise OverLimit(
            f"Your challenge {unended[0].id} has not ended. Wait for it: `dos challenge` lists it."
        )
    settings = settings_of(competition)
    per_day = challenges_per_day(settings)
    # With an upper bound, or a clock that was once far ahead would bar a team.
    recent = col(Tournament.started_at).between(now - QUOTA_SECONDS, now + QUOTA_SECONDS)
    used = started_by_it(recent, Tournament.state != State.CANCELLED)
    if len(used) >= per_day:
        again = local_time(used[-per_day].started_at + QUOTA_SECONDS + 1, settings.time_zone)
        raise OverLimit(
            f"You have used up your challenges, which are {per_day} in 24 hours. "
            f"You can start the next at {again}."
        )
    return per_day - len(used)


def _described(challenge: View) -> Challenge:
    message = Challenge(tournament=challenge.description)
    if message.tournament.state == TOURNAMENT_STATE_FINISHED and message.tournament.games_played:
        outcomes = challenge.outcomes
        wins = np.bincount(outcomes.winning_bot, minlength=len(outcomes.names))
        for name, count in zip(outcomes.names, wins.tolist(), strict=True):
            message.wins[name] += count  # A team may have several seats.
    return message
