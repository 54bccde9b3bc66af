"""Starting a competition's tournaments, and steering them."""

import logging
import time
from math import ceil

from sqlmodel import Session

from dos_proto.v1 import results_pb2 as messages
from dos_proto.v1.competition_pb2 import Milestone
from dos_referee.errors import UserError
from dos_referee.protocol.messages import rules_message
from dos_tournaments.errors import NotFound, NotNow
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import late_entries, planning
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.publishing import no_final_yet
from dos_tournaments.hosting.results import results_of, snapshot_of
from dos_tournaments.hosting.uploads import Uploads
from dos_tournaments.kinds import describe
from dos_tournaments.play import lifecycle
from dos_tournaments.results import LISTED
from dos_tournaments.store import milestones, submissions
from dos_tournaments.store.models import (
    LARGEST_ID,
    Cause,
    Competition,
    Submission,
    Tournament,
    Trial,
)
from dos_tournaments.store.tournaments import latest_final

log = logging.getLogger(__name__)


@allowed_for(Role.HOST)
def propose(
    folder: DataFolder,
    caller: Caller,
    competition_name: str,
    deals: int,
    workers: int,
    milestone: str = "",
) -> messages.Tournament:
    """What `start` would begin, and how long it would take."""
    with folder.database.read() as session:
        competition = caller.competition(session, competition_name)
        due = milestones.named(competition, milestone) if milestone else None
        proposal = planning.propose(session, competition, workers, deals, milestone=due)
    plan = proposal.plan
    message = messages.Tournament(
        competition=competition.name,
        rules=rules_message(plan.rules),
        bots=[entrant.name for entrant in plan.in_order],
        deals=plan.deals,
        games=proposal.games,
    )
    message.expected.FromSeconds(ceil(proposal.seconds))
    return message


@allowed_for(Role.HOST)
def start(
    folder: DataFolder,
    caller: Caller,
    competition_name: str,
    deals: int,
    seed: str,
    final: bool,
    workers: int,
    uploads: Uploads,
    milestone: str = "",
) -> messages.Tournament:
    with folder.database.write() as session:
        competition = caller.competition_to_change(session, competition_name)
        if milestone:
            again = _cancelled_milestone(session, competition, milestone)
            proposal = planning.propose(session, competition, workers, deals, seed, again)
            return describe(session, planning.start(session, competition, proposal, final=False))
        proposal = planning.propose(session, competition, workers, deals, seed)
        now = time.time()  # First, so that an upload which ends after the look below is too late.
        if final and (
            uploads.under_way(competition.id)
            or not planning.entries_are_final(session, competition, now)
        ):
            raise NotNow(
                "The final comes after the deadline and the last trials. "
                "To hold it sooner, move the deadline."
            )
        return describe(session, planning.start(session, competition, proposal, final))


def _cancelled_milestone(session: Session, competition: Competition, name: str) -> Milestone:
    milestone = milestones.named(competition, name)
    if played := latest_final(session, competition.id, name):
        raise NotNow(
            f"{milestone.name} is tournament {played.id}, which is {played.state}. Only one that "
            "was cancelled is played again. For one team, use `dos tournament judge`."
        )
    if milestone in milestones.not_started(session, competition):
        raise NotNow(f"{milestone.name} starts by itself. To hold it sooner, move its deadline.")
    return milestone


@allowed_for(Role.HOST)
def judge(
    folder: DataFolder,
    caller: Caller,
    competition_name: str,
    team: str,
    deals: int,
    tournament: int = 0,
    version: int = 0,
) -> messages.Tournament:
    """A team plays the field of the final or of a milestone, and that result counts."""
    with folder.database.write() as session:
        competition = caller.competition_to_change(session, competition_name)
        judged = caller.team(session, competition, team)
        final = _to_judge_in(session, competition, tournament)
        chosen: Submission | None = None
        if version:
            chosen = submissions.numbered(session, judged, version)
            passed_then = chosen.passed_before and late_entries.has_old_rules(session, final)
            if not (chosen.state in (Trial.PASSED, Trial.OUTDATED) or passed_then):
                raise NotNow(f"Version {version} has not passed its trial.")
        elif (entry := submissions.entry_of(session, judged.id)) and entry.sent_by_host:
            chosen = entry  # What the host sent is a mended version.
        late = late_entries.start(session, competition, final, judged, deals, chosen)
        description = describe(session, late)
    log.info("Tournament %d: the host has %s judged.", description.id, description.late_bot)
    return description


def _to_judge_in(session: Session, competition: Competition, number: int) -> Tournament:
    named = session.get(Tournament, min(number, LARGEST_ID))
    final = latest_final(session, competition.id, named.milestone if named else "")
    if number and not (final and final is named):
        raise NotFound(
            f"Tournament {number} is not the final or a milestone of {competition.name}."
        )
    if final is None:
        raise NotNow(no_final_yet(competition))
    return final


@allowed_for(Role.HOST)
def control(
    folder: DataFolder,
    caller: Caller,
    competition: str,
    tournament: int,
    state: messages.TournamentState.ValueType,
) -> messages.Tournament:
    """Pauses, resumes or cancels it."""
    number = results_of(folder, caller, competition).tournament(tournament).id
    with folder.database.write() as session:
        stored = _to_change(session, caller, number)
        if state == messages.TOURNAMENT_STATE_RUNNING:
            lifecycle.resume(stored)
        elif state == messages.TOURNAMENT_STATE_PAUSED:
            lifecycle.pause(stored, Cause.HOST_PAUSED)
        elif state == messages.TOURNAMENT_STATE_CANCELLED:
            lifecycle.cancel(session, stored, Cause.HOST_CANCELLED)
        else:
            raise UserError("A tournament can be set to running, paused or cancelled.")
        description = describe(session, stored)
    log.info("Tournament %d: the host set it to %s.", stored.id, stored.state)
    return description


@allowed_for(Role.HOST)
def add_stage(
    folder: DataFolder,
    caller: Caller,
    competition: str,
    tournament: int,
    deals: int,
    goal: messages.Goal,
) -> messages.Tournament:
    number = results_of(folder, caller, competition).tournament(tournament).id
    with folder.database.write() as session:
        stored = _to_change(session, caller, number)
        lifecycle.add_stage(session, stored, deals, goal)
        description = describe(session, stored)
    log.info("Tournament %d: the host added a stage.", stored.id)
    return description


def _to_change(session: Session, caller: Caller, number: int) -> Tournament:
    stored = session.get_one(Tournament, number)
    if stored.competition_id:
        caller.competition_to_change(
            session, session.get_one(Competition, stored.competition_id).name
        )
    return stored


@allowed_for(Role.HOST, Role.TEAM)
def get(
    folder: DataFolder, caller: Caller, competition: str, tournament: int
) -> messages.Tournament:
    return results_of(folder, caller, competition).tournament(tournament)


@allowed_for(Role.HOST, Role.TEAM)
def listed(
    folder: DataFolder, caller: Caller, competition: str, page: Page
) -> tuple[list[messages.Tournament], str]:
    with snapshot_of(folder, caller, competition) as (snapshot, _):
        on_page, token = page.cut(snapshot.views(*LISTED, before=page.after, most=page.size + 1))
        return [view.description for view in on_page], token
