"""Removing the bundles, builds and environments that nothing needs any more."""

import shutil
from collections.abc import Iterable
from math import inf
from pathlib import Path
from time import time

from sqlmodel import Session, col, select

from dos_referee.bundles.manifest import read_manifest
from dos_referee.bundles.packages import place_of_environment
from dos_referee.bundles.store import BundleStore
from dos_referee.errors import UserError
from dos_referee.fresh_files import move
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.team_rules import house_bundles
from dos_tournaments.store import submissions, teams
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import (
    UNDECIDED,
    Competition,
    Entry,
    KindName,
    Submission,
    Team,
    Tournament,
    Trial,
)

# A trial or a call may still use what the settings have just let go of.
_GRACE_SECONDS = 3600
_PASSED = Submission.state == Trial.PASSED, submissions.NOT_WITHDRAWN


class UnusedFiles:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self._unneeded_since: dict[Path, float] = {}
        self._by_a_command: dict[Path, bool] = {}

    def remove(self, now: float) -> None:
        """Removes the builds and environments that have lain idle. They can be made again."""
        bundle_store, database = self._folder.bundle_store, self._folder.database
        there = {*bundle_store.root.glob("builds/*"), *bundle_store.root.glob("environments/*")}
        with database.read() as session:
            unneeded = there - self._needed(session)
        self._by_a_command = {path: n for path, n in self._by_a_command.items() if path in there}
        self._unneeded_since = {path: self._unneeded_since.get(path, now) for path in unneeded}
        idle = {path for path in unneeded if now - self._unneeded_since[path] > _GRACE_SECONDS}
        if idle:
            with bundle_store.scratch() as bin_, database.write() as session:
                _move(idle - self._needed(session), bin_)

    def _needed(self, session: Session) -> set[Path]:
        """What is needed, with any version to revert to whose build might fail another time."""
        bundle_store = self._folder.bundle_store
        choices = map(bundle_store.build_of, _open_to_revert(session))
        return _needed(session, bundle_store) | set(filter(self._was_built_by_a_command, choices))

    def _was_built_by_a_command(self, build: Path) -> bool:
        if build not in self._by_a_command and build.is_dir():
            try:
                self._by_a_command[build] = bool(read_manifest(build).build)
            except UserError:  # It is damaged.
                return False
        return self._by_a_command.get(build, False)


def remove_bundles(folder: DataFolder, bundles: Iterable[str]) -> None:
    """Removes bundles with their builds, unless someone still has the same files."""
    bundle_store = folder.bundle_store
    with bundle_store.scratch() as bin_, folder.database.write() as session:
        for bundle in set(bundles).difference(submissions.kept_bundles(session), house_bundles()):
            _move([bundle_store.zip_of(bundle), bundle_store.build_of(bundle)], bin_)


def remove_failures(session: Session, bundle_store: BundleStore, failed: Submission) -> None:
    """Removes a team's older failures. They cost no quota, so they must not add up."""
    if failed.bundle not in house_bundles() and not submissions.is_needed(session, failed.bundle):
        shutil.rmtree(bundle_store.build_of(failed.bundle), ignore_errors=True)
    for bundle in set(submissions.superseded_failures(session, failed.team_id)).difference(
        house_bundles()
    ):
        bundle_store.zip_of(bundle).unlink(missing_ok=True)


def _move(paths: Iterable[Path], bin_: Path) -> None:
    """Moves paths into a bin, which is quick. It is emptied after the transaction."""
    for path in paths:
        if path.exists():
            move(path, bin_ / path.name)


def _open_to_revert(session: Session) -> set[str]:
    """The passed versions of each competition whose last deadline is still to come."""
    passed = select(Submission.bundle).join(Team).where(*_PASSED)
    return {
        bundle
        for competition in session.exec(select(Competition)).all()
        if time() <= (teams.last_deadline(session, competition) or inf)
        for bundle in session.exec(passed.where(Team.competition_id == competition.id))
    }


def _needed(session: Session, bundle_store: BundleStore) -> set[Path]:
    """What a trial, a remote game, the next tournament or more deals in a kept one would need."""
    passed = select(Submission.team_id, Submission.bundle).where(*_PASSED)
    entries = dict(session.exec(passed.order_by(col(Submission.choice))).all())
    on_trial = session.exec(select(Submission.bundle).where(col(Submission.state).in_(UNDECIDED)))
    kept = ~col(Tournament.expired)
    fields = select(Entry.bundle).join(Tournament).where(kept, Tournament.kind != KindName.LADDER)
    played = session.exec(fields.distinct())
    bundles = {*entries.values(), *on_trial, *played, *house_bundles()}

    packages = [list(settings_of(each).packages) for each in session.exec(select(Competition))]
    packages += [list(each or []) for each in session.exec(select(Tournament.packages).where(kept))]
    return {
        *map(bundle_store.build_of, bundles),
        *(place_of_environment(bundle_store, p) for p in packages),
    }
