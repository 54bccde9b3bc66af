"""Starting a competition's tournaments, and steering them."""

import logging
import time
from math import ceil

from sqlmodel import Session

from dos_proto.v1 import results_pb2 as messages
from dos_referee.errors import UserError
from dos_referee.protocol.messages import rules_message
from dos_tournaments.errors import NotNow
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import freeze, late_entries, planning
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.results import results_of, snapshot_of
from dos_tournaments.hosting.uploads import Uploads
from dos_tournaments.kinds import describe, kind_of
from dos_tournaments.play import lifecycle
from dos_tournaments.store.models import Cause, Competition, KindName, State, Tournament
from dos_tournaments.store.tournaments import latest_final

log = logging.getLogger(__name__)


@allowed_for(Role.HOST)
def propose(
    folder: DataFolder, caller: Caller, competition_name: str, deals: int, workers: int
) -> messages.Tournament:
    """What `start` would begin, and how long it would take."""
    with folder.database.read() as session:
        competition = caller.competition(session, competition_name)
        proposal = planning.propose(session, competition, workers, deals)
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
) -> messages.Tournament:
    with folder.database.write() as session:
        competition = caller.competition(session, competition_name)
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


@allowed_for(Role.HOST)
def judge(
    folder: DataFolder, caller: Caller, competition_name: str, team: str, deals: int
) -> messages.Tournament:
    """The team's entry plays the field of the latest final, and that result counts."""
    with folder.database.write() as session:
        competition = caller.competition(session, competition_name)
        judged = caller.team(session, competition, team)
        late = late_entries.start(
            session, competition, _latest_final(session, competition), judged, deals
        )
        description = describe(session, late)
    log.info("Tournament %d: the host has %s judged.", description.id, description.late_bot)
    return description


@allowed_for(Role.HOST)
def publish(folder: DataFolder, caller: Caller, competition_name: str) -> messages.Tournament:
    """Releases the latest final, with those of its late entries that have finished."""
    with folder.database.write() as session:
        competition = caller.competition(session, competition_name)
        final = finished_final(session, competition)
        for each in (final, *kind_of(session, final).late_entries()):
            if each.held:
                lifecycle.release(each)
        freeze.follow(session, competition, time.time())
        description = describe(session, final)
    log.info("Tournament %d: the host published it.", description.id)
    return description


def finished_final(session: Session, competition: Competition) -> Tournament:
    final = _latest_final(session, competition)
    if final.state != State.FINISHED:
        raise NotNow(
            f"The final, tournament {final.id}, is {final.state}. Publish it when it has finished."
        )
    return final


def _latest_final(session: Session, competition: Competition) -> Tournament:
    if final := latest_final(session, competition.id):
        return final
    raise NotNow(f"{competition.name} has no final yet. It starts after the deadline.")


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
        stored = session.get_one(Tournament, number)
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
        stored = session.get_one(Tournament, number)
        lifecycle.add_stage(session, stored, deals, goal)
        description = describe(session, stored)
    log.info("Tournament %d: the host added a stage.", stored.id)
    return description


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
        kinds = KindName.ROUND_ROBIN, KindName.LATE_ENTRY
        on_page, token = page.cut(snapshot.views(*kinds, before=page.after, most=page.size + 1))
        return [view.description for view in on_page], token
