"""What a team's name and texts may be, and what a disqualified team is told."""

from dos_referee.errors import UserError
from dos_referee.text import folded, harmless, tidy
from dos_sdk.sources import HOUSE_PREFIX
from dos_tournaments.errors import NotNow
from dos_tournaments.formats.look_alikes import look_alike
from dos_tournaments.formats.roster_headings import is_mail_address
from dos_tournaments.store.models import Team

_MAX_MEMBERS_TEXT = 2000
_MAX_REASON = 500


def is_of_the_house(name: str) -> bool:
    """Whether a name starts as a house bot's does, or looks as if it did."""
    return look_alike(tidy(name)[: len(HOUSE_PREFIX)], HOUSE_PREFIX) or folded(name).startswith(
        HOUSE_PREFIX
    )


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
        raise NotNow(
            f"{team.name} has been disqualified." + f" The reason: {reason}" * bool(reason)
        )


def _one_line(text: str, what: str, longest: int) -> str:
    if len(text) > longest:
        raise UserError(f"{what} must fit in {longest:,} characters.")
    return harmless(" ".join(text.split()))
