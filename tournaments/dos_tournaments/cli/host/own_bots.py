"""The host's own bots among `house_bots`. They are sent and tried before the setting names them."""

from collections.abc import Iterable
from pathlib import Path

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_PASSED, Competition, Settings
from dos_referee.bundles.store import BundleStore
from dos_referee.errors import UserError
from dos_referee.fresh_files import temporary_folder
from dos_referee.limits import Limits
from dos_sdk.client import Client
from dos_sdk.sources import HOUSE_BOTS, HOUSE_PREFIX, store_bot
from dos_tournaments.cli.forfeits import quoted_log
from dos_tournaments.cli.output import note


class HouseBots:
    """What the host has listed. A path is relative to `folder`."""

    def __init__(self, listed: Iterable[str], folder: Path, limits: Limits) -> None:
        self.names: list[str] = []
        self.paths: dict[str, str] = {}  # Of the host's own, by name.
        for bot in listed:
            path = str(folder / Path(bot).expanduser())
            is_ours = HOUSE_PREFIX + bot in HOUSE_BOTS  # As in "greedy".
            if bot.startswith(HOUSE_PREFIX) or is_ours:
                self.names.append(bot)
            else:
                self.names.append(name := _name_of(path, limits))
                if name in HOUSE_BOTS or self.paths.setdefault(name, path) != path:
                    raise UserError(
                        f"{bot} would be called {name}, and so is another house bot. Rename its "
                        "file, or change the `name` in its bot.toml."
                    )

    def enter(self, client: Client) -> Competition:
        """Has the host's own bots tried, and then makes the list the competition's."""
        sent = [client.submit(path, team=name) for name, path in self.paths.items()]
        for each in sent:
            note(f"Trying your bot {each.team}. Only you can get its code.")
            *_, tried = client.follow_submission(each.id)
            if tried.state != SUBMISSION_STATE_PASSED:
                lines = [
                    f"{each.team} failed its trial. {tried.reason}",
                    quoted_log(tried.log),
                    f"{each.competition} has all the other settings. Mend the bot, and give "
                    "the house bots again with `dos competition set`.",
                ]
                raise UserError("\n".join(filter(None, lines)))
        return client.update_competition(Settings(house_bots=self.names), ["house_bots"])


def _name_of(path: str, limits: Limits) -> str:
    """Packs the bot, so that a missing file is found before anything is changed."""
    with temporary_folder() as scratch:
        return HOUSE_PREFIX + store_bot(path, BundleStore(scratch), limits).name
