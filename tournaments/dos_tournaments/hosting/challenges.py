"""Challenges: a few unrated games between teams' entries, which one of the teams asks for."""

import difflib
import logging
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlmodel import Session, col, select

from dos_proto.v1.results_pb2 import Challenge
from dos_referee.errors import UserError
from dos_referee.protocol.messages import read_limits, read_rules
from dos_referee.text import folded
from dos_tournaments.errors import NotFound, NotNow, OverLimit
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.results import results_of
from dos_tournaments.hosting.team_rules import check_not_disqualified
from dos_tournaments.play import lifecycle
from dos_tournaments.results.describing import describe
from dos_tournaments.scheduling.challenges import GAMES, QUOTA_SECONDS, challenges_per_day
from dos_tournaments.scheduling.plan import Entrant, Plan, fill_seats
from dos_tournaments.store import games, submissions, tournaments
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import (
    UNENDED,
    Competition,
    Entry,
    State,
    Submission,
    Team,
    Tournament,
)
from dos_tournaments.store.tournaments import IS_CHALLENGE
from dos_tournaments.wording.times import local_time

log = logging.getLogger(__name__)
_TURNED_OFF = "The host has turned challenges off."


@allowed_for(Role.HOST, Role.TEAM)
def start(
    folder: DataFolder, caller: Caller, competition: str, team: str, opponents: Sequence[str]
) -> tuple[Challenge, int]:
    """Gives it, and how many more the team's quota allows now."""
    with folder.database.write() as session:
        found, now = caller.competition(session, competition), time.time()
        challenger, settings = caller.team(session, found, team), settings_of(found)
        check_not_disqualified(challenger)
        _check_open(found, now)
        entrants = _lineup(session, found, challenger, opponents)
        left = _left_today(session, challenger, found, now)
        rules, limits = read_rules(settings.rules), read_limits(settings.limits)
        deals, packages = GAMES // rules.seats, tuple(settings.packages)
        plan = Plan(entrants, rules, limits, deals, packages=packages)
        started = lifecycle.start_challenge(
            session, plan, found.id, plan.in_order.index(entrants[0])
        )
        return _described(session, started), left - 1


@allowed_for(Role.HOST, Role.TEAM)
def listed(
    folder: DataFolder, caller: Caller, competition: str, team: str, page: Page
) -> tuple[list[Challenge], str]:
    """Newest first. A team's are those that it started, and those that it was named in."""
    audience = results_of(folder, caller, competition).audience
    with folder.database.read() as session:
        found = caller.competition(session, competition)
        query = select(Tournament).where(
            Tournament.competition_id == found.id, IS_CHALLENGE, audience.sees(session)
        )
        if team:
            query = query.where(tournaments.has_team(caller.team(session, found, team).id))
        rows, token = page.read(session, query, Tournament.id, newest_first=True)
        return [_described(session, row) for row in rows], token


def cancel_unplayable(database: Database) -> None:
    """Those that were turned off while they waited, and those that were paused.

    Nobody would resume one, and meanwhile its team could start no other.
    """

    def reasons(session: Session) -> list[tuple[Tournament, str]]:
        unended = IS_CHALLENGE, col(Tournament.state).in_(UNENDED)
        found = []
        for each, its in session.exec(
            select(Tournament, Competition).join(Competition).where(*unended)
        ):
            if not challenges_per_day(settings_of(its)):
                found.append((each, _TURNED_OFF))
            elif each.state == State.PAUSED:
                found.append((each, "The server could not play it. The host's log says why."))
        return found

    with database.read() as session:
        if not reasons(session):
            return
    with database.write() as session:
        for challenge, reason in reasons(session):
            log.info("Challenge %d: cancelled. %s", challenge.id, challenge.reason or reason)
            lifecycle.cancel(session, challenge, reason)


def _check_open(competition: Competition, now: float) -> None:
    """A late entry is to meet the final's field unseen, so an extension does not count."""
    settings = settings_of(competition)
    if not challenges_per_day(settings):
        raise NotNow(f"{_TURNED_OFF} `dos play --remote` still plays against house bots.")
    deadline = settings.deadline.seconds
    if deadline and now > deadline:
        raise NotNow(
            f"Challenges ended at the deadline, {local_time(deadline, settings.time_zone)}."
        )


def _lineup(
    session: Session, competition: Competition, challenger: Team, opponents: Sequence[str]
) -> tuple[Entrant, ...]:
    """The challenger is first. Only public names are looked up, or the roster could be probed."""
    others = read_rules(settings_of(competition).rules).seats - 1
    if not 1 <= len(opponents) <= others:
        raise UserError(f"Name {'one team' if others == 1 else f'1 to {others} teams'} to play.")
    entries = submissions.current_entries(session, competition)
    field = {team.folded_name: Entrant(team.name, its.bundle, its.id) for team, its in entries}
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
    """Raises unless the team may start one now. One that was cancelled costs nothing."""

    def its_own(*conditions: Any) -> Sequence[Tournament]:
        query = select(Tournament).join(Entry).join(Submission).order_by(col(Tournament.id))
        asked = Submission.team_id == team.id, Entry.number == Tournament.challenger
        return session.exec(query.where(*asked, *conditions)).all()

    if unended := its_own(col(Tournament.state).in_(UNENDED)):
        raise OverLimit(
            f"Your challenge {unended[0].id} has not ended. Wait for it: `dos challenge` lists it."
        )
    settings = settings_of(competition)
    per_day = challenges_per_day(settings)
    # With an upper bound, or a clock that was once far ahead would bar a team.
    recent = col(Tournament.started_at).between(now - QUOTA_SECONDS, now + QUOTA_SECONDS)
    used = its_own(recent, Tournament.state != State.CANCELLED)
    if len(used) >= per_day:
        again = local_time(used[-per_day].started_at + QUOTA_SECONDS + 1, settings.time_zone)
        raise OverLimit(
            f"You have used up your challenges, which are {per_day} in 24 hours. "
            f"You can start the next at {again}."
        )
    return per_day - len(used)


def _described(session: Session, challenge: Tournament) -> Challenge:
    message = Challenge(tournament=describe(session, challenge))
    if challenge.state == State.FINISHED and message.tournament.games_played:
        outcomes = games.outcomes(session, challenge)
        wins = np.bincount(outcomes.winning_bot, minlength=len(outcomes.names))
        for name, count in zip(outcomes.names, wins.tolist(), strict=True):
            message.wins[name] += count  # A team may have several seats.
    return message
