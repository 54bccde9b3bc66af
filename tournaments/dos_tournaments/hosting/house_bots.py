"""Keeping the house bots apart from the teams' own work."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from dos_referee.bundles.store import BundleStore
from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_sdk.sources import HOUSE_BOTS, store_bot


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


def check_not_replaced(house_bot: str, bundle: str) -> None:
    """Ratings and grades are measured against the house bots, so each name keeps its own code."""
    if house_bundles().get(bundle) != house_bot:
        raise UserError(
            f"The name {house_bot} is kept for a house bot, and no other bot can take its place. "
            "Give another name with --team."
        )
