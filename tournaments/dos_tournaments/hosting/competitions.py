"""Opening competitions, and changing them."""

import time

import trio
from google.protobuf.field_mask_pb2 import FieldMask
from sqlmodel import Session, select

from dos_proto.v1 import competition_pb2 as messages
from dos_proto.v1.competition_pb2 import Settings
from dos_referee.bundles.packages import environment
from dos_referee.errors import UserError
from dos_referee.protocol.json_form import as_dict
from dos_referee.sandbox.opening import run_python
from dos_referee.sandbox.process import Launcher
from dos_tournaments.errors import NotNow
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import house_bots, milestones, recipients, timetable
from dos_tournaments.hosting.access import Caller, Invite, Role, allowed_for, new_token, token_hash
from dos_tournaments.hosting.next_assignment import take_over_teams
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.settings import (
    changed,
    completed,
    for_the_next,
    hosts_text,
    terms_of_a_trial,
    without_private,
)
from dos_tournaments.play import lifecycle
from dos_tournaments.store import competitions, submissions, teams, tournaments
from dos_tournaments.store.models import Cause, Competition, KindName

_LONGEST_ANNOUNCEMENT = 1000


@allowed_for(Role.HOST)
def create(
    folder: DataFolder,
    caller: Caller,
    name: str,
    settings: Settings,
    launcher: Launcher,
    earlier: str = "",
    fields: FieldMask | None = None,
) -> messages.Competition:
    """Opens a competition. It takes over all but the `fields` from an `earlier` one."""
    if earlier:
        with folder.database.read() as session:
            old = competitions.settings_of(competitions.find(session, earlier))
        settings = changed(for_the_next(old), settings, fields or FieldMask())
    settings = completed(settings)
    recipients.check_addresses(settings)
    _install_packages(folder, settings, launcher)
    with folder.database.write() as session:
        competition = competitions.create(session, name)
        if earlier:
            take_over_teams(session, competitions.find(session, earlier), competition, settings)
        _apply(folder, session, competition, settings)
    return competition_message(competition, caller)


@allowed_for(Role.HOST)
def update(
    folder: DataFolder,
    caller: Caller,
    competition_name: str,
    settings: Settings,
    fields: FieldMask,
    launcher: Launcher,
) -> messages.Competition:
    recipients.check_addresses(settings)
    if "packages" in fields.paths:
        _install_packages(folder, settings, launcher)
    with folder.database.write() as session:
        competition = caller.competition_to_change(session, competition_name)
        old = competitions.settings_of(competition)
        new = changed(old, settings, fields)
        if terms_of_a_trial(new) != terms_of_a_trial(old):
            submissions.outdate_trials(session, competition)
        _apply(folder, session, competition, new)
    return competition_message(competition, caller)


@allowed_for(Role.HOST)
def set_closed(
    folder: DataFolder, caller: Caller, competition_name: str, closed: bool
) -> messages.Competition:
    """Closes a competition, which then takes no uploads and plays nothing, or opens it again."""
    with folder.database.write() as session:
        competition = caller.competition(session, competition_name)
        if closed and not competition.closed:
            _check_has_finished(session, competition)
        competition.closed = closed
        for ladder in tournaments.unended(session, competition.id, KindName.LADDER):
            if closed:
                lifecycle.pause(ladder, Cause.CLOSED)
            elif ladder.cause is Cause.CLOSED:
                lifecycle.resume(ladder)
    return competition_message(competition, caller)


@allowed_for(*Role)
def get(folder: DataFolder, caller: Caller, competition: str) -> messages.Competition:
    with folder.database.read() as session:
        return competition_message(caller.competition(session, competition), caller)


@allowed_for(Role.HOST)
def listed(
    folder: DataFolder, caller: Caller, page: Page
) -> tuple[list[messages.Competition], str]:
    with folder.database.read() as session:
        rows, token = page.read(session, select(Competition), Competition.id)
    return [competition_message(row, caller) for row in rows], token


@allowed_for(Role.HOST)
def set_link(
    folder: DataFolder, caller: Caller, competition: str, is_open: bool, invite: Invite
) -> str:
    """Gives the new link, with which anyone can join. An earlier one stops working."""
    token = new_token()
    with folder.database.write() as session:
        caller.competition(session, competition).link_hash = token_hash(token) if is_open else None
    return invite(token) if is_open else ""


@allowed_for(Role.HOST)
def announce(
    folder: DataFolder, caller: Caller, competition: str, text: str
) -> messages.Announcement:
    if not (text := hosts_text(text, "An announcement", _LONGEST_ANNOUNCEMENT)):
        raise UserError("An announcement needs some text.")
    with folder.database.write() as session:
        return competitions.post_announcement(
            caller.competition(session, competition), text, time.time()
        )


@allowed_for(Role.HOST)
def withdraw_announcement(
    folder: DataFolder, caller: Caller, competition: str, number: int
) -> None:
    with folder.database.write() as session:
        competitions.withdraw_announcement(caller.competition(session, competition), number)


def competition_message(competition: Competition, reader: Caller) -> messages.Competition:
    settings = competitions.settings_of(competition)
    return messages.Competition(
        name=competition.name,
        settings=settings if reader.is_host else without_private(settings),
        open=competition.link_hash is not None,
        announcements=competitions.announcements_of(competition),
        closed=competition.closed,
        others=[messages.OtherCompetition(**other._asdict()) for other in reader.others],
    )


def _check_has_finished(session: Session, competition: Competition) -> None:
    kinds = (kind for kind in KindName if kind is not KindName.LADDER)
    if unended := tournaments.unended(session, competition.id, *kinds):
        raise NotNow(
            f"Tournament {unended[0].id} is {unended[0].state}. Let it finish, or cancel it."
        )
    if submissions.on_trial(session, competition):
        raise NotNow("A version is still on trial. Try again in a moment.")
    if timetable.is_about_to_play(session, competition, time.time()):
        raise NotNow("A deadline has just passed, and its games are about to start. Let them.")


def _install_packages(folder: DataFolder, settings: Settings, launcher: Launcher) -> None:
    """Installs them now, so that the host hears of a mistake, and not the first team."""
    if settings.packages:
        launcher = launcher.with_packages(environment(folder.bundle_store, settings.packages))
        status, printed = trio.run(run_python, launcher, "import dos_sdk.runner, numpy")
        if status:
            raise UserError(f"With these packages, no bot can start:\n{printed[-800:]}")


def _apply(
    folder: DataFolder, session: Session, competition: Competition, settings: Settings
) -> None:
    """Stores the settings, once they fit what the competition has by now."""
    milestones.keep_those_played(session, competition, settings)
    for team in teams.all_in(session, competition):
        if team.division and team.division not in settings.divisions:
            raise NotNow(
                f"{team.name} is in the division {team.division}. Keep that in the list, until "
                "`dos team move` has moved its teams."
            )
    entered = {house_bots.enter(folder, session, competition, n) for n in settings.house_bots}
    settings.house_bots[:] = sorted(entered)
    recipients.follow_settings(session, competition, settings)
    competition.settings = as_dict(settings)
