"""Finding the stored bundles that are missing or damaged, and telling those concerned."""

import logging
from collections import defaultdict

from sqlmodel import Session, col, func, or_, select

from dos_referee.bundles.store import BundleLost, BundleStore
from dos_referee.limits import Limits
from dos_sdk.sources import HOUSE_BOTS, store_bot
from dos_tournaments.folder import DataFolder
from dos_tournaments.store import notices
from dos_tournaments.store.models import Competition, Entry, Notice, Submission, Team, Trial
from dos_tournaments.store.submissions import MAY_PLAY, NOT_WITHDRAWN

log = logging.getLogger(__name__)
CURE = (
    "Copy it from an earlier backup, or have the team submit the same files again. After the "
    "deadline, send them yourself with `dos submit --team`."
)


def owners_of_bundles(session: Session) -> dict[str, list[str]]:
    """Each bundle whose zip should be there, with whose it is, in words."""
    owners: defaultdict[str, list[str]] = defaultdict(list)
    latest = select(func.max(Submission.id)).group_by(col(Submission.team_id))
    sent = (
        select(Submission.bundle, Submission.version, Team.name, Competition.name)
        .join_from(Submission, Team)
        .join(Competition)
        .where(or_(MAY_PLAY, col(Submission.id).in_(latest)), NOT_WITHDRAWN)
    )
    for bundle, version, team, competition in session.exec(sent.order_by(col(Submission.id))):
        owners[bundle].append(f"version {version} of {team} in {competition}")
    entered = select(Entry.bundle, Entry.name).where(Entry.bundle != "").distinct()
    for bundle, name in session.exec(entered.where(col(Entry.submission_id).is_(None))):
        owners[bundle].append(f"the bot {name}")
    return dict(owners)


def loss_of(bundle: str, owners: list[str]) -> str:
    return f"{BundleLost(bundle)} It held {', and '.join(owners)}."


def report_loss(folder: DataFolder, bundle: str) -> None:
    """Tells a lost bundle's teams and the host. A house bot is simply stored again."""
    with folder.database.write() as session:
        # In here, so that no upload of the same files can come between the look and the notice.
        _store_again_if_of_the_house(session, folder.bundle_store, bundle)
        if folder.bundle_store.is_whole(bundle):
            return
        owners = owners_of_bundles(session).get(bundle)
        notices.post(session, bundle, Notice.FILES_LOST)
    if owners:
        log.error("%s %s", loss_of(bundle, owners), CURE)


def look_for_losses(folder: DataFolder) -> None:
    """Finds missing zips before they are needed, and those that have been put back."""
    with folder.database.read() as session:
        alive = select(Submission.bundle).where(Submission.state != Trial.FAILED, NOT_WITHDRAWN)
        wanted = set(session.exec(alive.distinct()))
        known = notices.bundles_with(session, Notice.FILES_LOST)
    there = {path.stem for path in folder.path.glob("bundles/*.zip")}
    for bundle in sorted(wanted - there - known):
        report_loss(folder, bundle)
    for bundle in filter(folder.bundle_store.is_whole, known & there):
        with folder.database.write() as session:
            notices.withdraw(session, bundle, Notice.FILES_LOST)
        log.info("Bundle %s is back.", bundle[:12])


def _store_again_if_of_the_house(session: Session, bundle_store: BundleStore, bundle: str) -> None:
    query = select(Team.name).join(Submission).where(Submission.bundle == bundle, Team.house)
    for name in set(session.exec(query)).intersection(HOUSE_BOTS):
        store_bot(name, bundle_store, Limits())
