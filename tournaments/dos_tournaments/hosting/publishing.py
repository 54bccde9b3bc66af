"""Releasing the held results of a final, a milestone or a knock-out."""

import logging
import time
from dataclasses import replace

from dos_proto.v1 import results_pb2 as messages
from dos_referee.errors import UserError
from dos_tournaments.errors import NotFound, NotNow
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import freeze
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.results import snapshot_of
from dos_tournaments.kinds import describe, kind_of
from dos_tournaments.play import lifecycle
from dos_tournaments.results import THE_PUBLIC, Snapshot, View
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import Competition, Tournament
from dos_tournaments.wording.results import role, state_of, upper_first

log = logging.getLogger(__name__)


@allowed_for(Role.HOST)
def publish(
    folder: DataFolder, caller: Caller, competition_name: str, tournament: int = 0
) -> messages.Tournament:
    """Releases it, with those of its late entries that have finished."""
    with snapshot_of(folder, caller, competition_name) as (snapshot, competition):
        number = to_publish(snapshot, competition, tournament).id
    with folder.database.write() as session:
        stored = session.get_one(Tournament, number)
        for each in (stored, *kind_of(session, stored).late_entries()):
            if each.held:
                lifecycle.release(each)
        freeze.follow(session, session.get_one(Competition, competition.id), time.time())
        description = describe(session, stored)
    log.info("Tournament %d: the host published it.", number)
    return description


def to_publish(snapshot: Snapshot, competition: Competition, tournament: int) -> View:
    """The named tournament, or with 0 the one that waits. It refuses one that cannot be yet."""
    view = snapshot.view(tournament or _the_one_that_waits(snapshot, competition))
    if view.description.late_for:
        view = snapshot.view(view.description.late_for)
    described, final = view.description, snapshot.final()
    if not (
        described.milestone or described.HasField("bracket") or (final and final.id == view.id)
    ):
        raise UserError(f"Tournament {view.id} is not the final, a milestone or a knock-out.")
    if described.state != messages.TOURNAMENT_STATE_FINISHED:
        raise NotNow(
            f"{upper_first(role(described))}, tournament {view.id}, is {state_of(described)}. "
            "Publish it when it has finished."
        )
    if described.HasField("bracket") and not is_public(snapshot, described.bracket.seeded_from):
        raise NotNow(
            f"The seeds would give away tournament {described.bracket.seeded_from}, which only you "
            "see as yet. Publish that first, or if it is a frozen ladder, the final. If it was "
            f"played again, drop this knock-out: dos tournament cancel --tournament {view.id}"
        )
    return view


def is_public(snapshot: Snapshot, tournament: int) -> bool:
    """Whether everyone sees a tournament as the host does, with all its late entries."""
    view = snapshot.view(tournament)
    try:
        replace(snapshot, audience=THE_PUBLIC).view(tournament)
    except NotFound:
        return False
    return not any(each.description.held for each in (view, *view.late_entries))


def no_final_yet(competition: Competition) -> str:
    hint = " Name a milestone with --tournament." if settings_of(competition).milestones else ""
    return f"{competition.name} has no final yet. It starts after the deadline.{hint}"


def _the_one_that_waits(snapshot: Snapshot, competition: Competition) -> int:
    waiting = {view.description.late_for or view.id for view in snapshot.unpublished()}
    final = snapshot.final()
    if final and (final.description.held or final.id in waiting or not waiting):
        return final.id
    if not waiting:
        raise NotNow(no_final_yet(competition))
    if len(waiting) > 1:
        choices = (f"{n} ({role(snapshot.view(n).description)})" for n in sorted(waiting))
        raise UserError(
            f"Several results are held. Name one with --tournament: {', '.join(choices)}."
        )
    return waiting.pop()
