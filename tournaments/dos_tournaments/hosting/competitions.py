"""Opening competitions, and changing them."""

import time

import trio
from google.protobuf.field_mask_pb2 import FieldMask
from sqlmodel import Session, select

from dos_proto.v1 import competition_pb2 as messages
from dos_proto.v1.competition_pb2 import Settings
from dos_referee.bundles.packages import environment
from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.protocol.json_form import as_dict
from dos_referee.sandbox.opening import run_python
from dos_referee.sandbox.process import Launcher
from dos_sdk.sources import store_bot
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.access import Caller, Invite, Role, allowed_for, new_token, token_hash
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.settings import changed, completed, hosts_text, terms_of_a_trial
from dos_tournaments.store import competitions, submissions, teams
from dos_tournaments.store.models import Competition, Submission, Trial

_LONGEST_ANNOUNCEMENT = 1000


@allowed_for(Role.HOST)
def create(
    folder: DataFolder, caller: Caller, name: str, settings: Settings, launcher: Launcher
) -> messages.Competition:
    settings = completed(settings)
    _install_packages(folder, settings, launcher)
    with folder.database.write() as session:
        competition = competitions.create(session, name)
        _apply(folder, session, competition, settings)
    return competition_message(competition)


@allowed_for(Role.HOST)
def update(
    folder: DataFolder,
    caller: Caller,
    competition_name: str,
    settings: Settings,
    fields: FieldMask,
    launcher: Launcher,
) -> messages.Competition:
    if "packages" in fields.paths:
        _install_packages(folder, settings, launcher)
    with folder.database.write() as session:
        competition = caller.competition(session, competition_name)
        old = competitions.settings_of(competition)
        new = changed(old, settings, fields)
        if terms_of_a_trial(new) != terms_of_a_trial(old):
            submissions.outdate_trials(session, competition)
        _apply(folder, session, competition, new)
    return competition_message(competition)


@allowed_for(*Role)
def get(folder: DataFolder, caller: Caller, competition: str) -> messages.Competition:
    with folder.database.read() as session:
        return competition_message(caller.competition(session, competition))


@allowed_for(Role.HOST)
def listed(
    folder: DataFolder, caller: Caller, page: Page
) -> tuple[list[messages.Competition], str]:
    with folder.database.read() as session:
        rows, token = page.read(session, select(Competition), Competition.id)
    return list(map(competition_message, rows)), token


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


def competition_message(competition: Competition) -> messages.Competition:
    return messages.Competition(
        name=competition.name,
        settings=competitions.settings_of(competition),
        open=competition.link_hash is not None,
        announcements=competitions.announcements_of(competition),
    )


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
    """A house bot is entered like any other, and so has a trial and a version."""
    competition.settings = as_dict(settings)
    for name in settings.house_bots:
        team = teams.find_or_add(session, competition, name)
        team.house = True
        bundle = store_bot(name, folder.bundle_store, Limits()).hash
        chosen = submissions.last_chosen(session, team.id, Submission.state != Trial.FAILED)
        if chosen is None or chosen.bundle != bundle:
            submissions.add(session, team, bundle, time.time())
