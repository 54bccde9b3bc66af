"""What a team's name, texts and bot may be, and what a team that may not play is told."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from dos_referee.bundles.store import BundleStore
from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.text import folded, harmless, tidy
from dos_sdk.sources import HOUSE_BOTS, HOUSE_PREFIX, store_bot
from dos_tournaments.errors import NotNow
from dos_tournaments.spreadsheets.roster_headings import is_mail_address
from dos_tournaments.store.models import Team
from dos_tournaments.wording.look_alikes import look_alike

_MAX_MEMBERS_TEXT = 2000
_MAX_REASON = 500
_MAX_CONTACT = 200


def is_of_the_house(name: str) -> bool:
    """Whether a name starts as a house bot's does, or looks as if it did."""
    start = tidy(name)[: len(HOUSE_PREFIX)]
    return look_alike(start, HOUSE_PREFIX) or folded(name).startswith(HOUSE_PREFIX)


def no_mail_address(name: str) -> str:
    if is_mail_address(name):
        raise UserError("A team's name is published, so it cannot be a mail address. Make one up.")
    return name


def not_of_the_house(name: str) -> str:
    if is_of_the_house(name):
        raise UserError(f"Names that start with {HOUSE_PREFIX} are for the house bots.")
    return name


def members_text(text: str) -> str:
    return _one_line(text, "A team's members", _MAX_MEMBERS_TEXT)


def reason_text(text: str) -> str:
    return _one_line(text, "A reason", _MAX_REASON)


def check_not_disqualified(team: Team) -> None:
    if team.disqualified:
        reason = team.disqualification_reason
        why = f" The reason: {reason}" if reason else ""
        raise NotNow(f"{team.name} has been disqualified.{why}")


def check_may_play(team: Team) -> None:
    check_not_disqualified(team)
    if team.awaits_approval:
        raise NotNow(
            f"The host has yet to approve {team.name}. `dos status` says when that is done."
        )


def contact_text(text: str) -> str:
    return _one_line(text, "A contact", _MAX_CONTACT)


def _one_line(text: str, what: str, longest: int) -> str:
    if len(text) > longest:
        raise UserError(f"{what} must fit in {longest:,} characters.")
    return harmless(" ".join(text.split()))


@cache
def house_bundles() -> dict[str, str]:
    """The name of each house bot, by the hash of its bundle."""
    with TemporaryDirectory() as scratch:
        bundle_store = BundleStore(Path(scratch))
        return {store_bot(bot, bundle_store, Limits()).hash: bot for bot in HOUSE_BOTS}


def check_own_work(bundle: str) -> None:
    if house_bot := house_bundles().get(bundle):
        raise UserError(
            f"That is {house_bot}, and a team must enter a bot of its own. "
            "`dos new NAME` writes one to start from."
        )


def is_the_hosts_own(name: str) -> bool:
    """Whether it is a name for a house bot of the host's, and like none that comes with us."""
    is_taken = any(folded(name) == bot or look_alike(name, bot) for bot in HOUSE_BOTS)
    return name.startswith(HOUSE_PREFIX) and name != HOUSE_PREFIX and not is_taken


def check_not_replaced(house_bot: str, bundle: str) -> None:
    """Refuses other code under a house bot's name, since grades are measured against it."""
    if house_bundles().get(bundle) != house_bot:
        raise UserError(
            f"The name {house_bot} is kept for a house bot, and no other bot can take its place. "
            "Give another name with --team."
        )
