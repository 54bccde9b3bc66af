"""An unrated game against house bots, for a bot that runs on its author's machine."""

import secrets
from dataclasses import dataclass, replace
from functools import partial

import trio

from dos_proto.v1.referee_pb2 import RemoteTable
from dos_referee.bundles.store import BundleStore
from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.protocol.messages import read_limits, read_rules
from dos_referee.records.export import Export, export_game
from dos_referee.rules.deal import Deal, secret_from_seed
from dos_referee.rules.settings import Rules
from dos_referee.sandbox.process import Launcher
from dos_referee.seats.pipes import connect_process
from dos_referee.seats.seat import Connect
from dos_referee.sitting import play_sitting
from dos_sdk.sources import HOUSE_BOTS, store_bot
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.team_rules import check_may_play
from dos_tournaments.store.competitions import settings_of

_NAME = "remote"


@dataclass(frozen=True)
class RemoteGame:
    rules: Rules
    limits: Limits
    deal: Deal
    seat: int
    opponents: tuple[str, ...]

    async def play(self, remote: Connect, bundle_store: BundleStore, launcher: Launcher) -> Export:
        connects: list[Connect] = []
        for name in self.opponents:
            bundle = await trio.to_thread.run_sync(store_bot, name, bundle_store, Limits())
            program = await bundle_store.build(bundle.hash, launcher, self.limits)
            connects.append(partial(connect_process, launcher, program))
        connects.insert(self.seat, remote)
        result = await play_sitting(self.rules, self.limits, connects, [self.deal])
        names = [*self.opponents[: self.seat], _NAME, *self.opponents[self.seat :]]
        return await trio.to_thread.run_sync(export_game, _NAME, names, result.games[0].record)


@allowed_for(Role.HOST, Role.TEAM)
def arrange(folder: DataFolder, caller: Caller, wanted: RemoteTable) -> RemoteGame:
    with folder.database.read() as session:
        competition = caller.competition(session, wanted.competition)
        if not caller.is_host and (team := caller.team(session, competition, "")).awaits_approval:
            check_may_play(team)
    settings = settings_of(competition)
    opponents = tuple(wanted.opponents)
    if not (
        1 <= len(opponents) <= 3
        and wanted.seat <= len(opponents)
        and set(opponents) <= {*HOUSE_BOTS}
    ):
        raise UserError(f"Name a seat, and 1 to 3 opponents out of {', '.join(HOUSE_BOTS)}.")
    return RemoteGame(
        replace(read_rules(settings.rules), seats=len(opponents) + 1),
        read_limits(settings.limits),
        Deal.of(secret_from_seed(wanted.seed or secrets.token_hex()), wanted.deal or 1),
        wanted.seat,
        opponents,
    )
