"""Comparing a competition's entries: their files, and what they choose in the same deals."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import trio
from sqlmodel import col, select

from dos_proto.v1.similarity_pb2 import NotCompared, Similarity
from dos_referee.bundles.store import BundleLost, BundleStore
from dos_referee.errors import HostFault, UserError, ungrouped
from dos_referee.limits import Limits
from dos_referee.protocol.messages import read_limits, read_rules
from dos_referee.records.replay import Replay
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_referee.sitting import Sitting, SittingResult
from dos_sdk.sources import HOUSE_BOTS, store_bot
from dos_sdk.starters import PYTHON_STARTER
from dos_tournaments.errors import NotNow
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.copying.choices import Choices, compare_choices
from dos_tournaments.hosting.copying.files import borrowed, same_files
from dos_tournaments.hosting.results import snapshot_of
from dos_tournaments.hosting.team_rules import is_of_the_house
from dos_tournaments.ratings.counting import lines_that_count
from dos_tournaments.results import Snapshot, View
from dos_tournaments.store import submissions
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Submission, Team
from dos_tournaments.workers.building import DoesNotBuild
from dos_tournaments.workers.interface import Workers
from dos_tournaments.workers.retries import play_with_retries

_USUAL_ROUNDS = 100
_MOST_ROUNDS = 1000
_SEAT = 0
_OPPONENT = "house:greedy"  # It uses no chance, so the same choices lead to the same positions.
# The starters of all languages choose alike.
_GIVEN = {"the starter": PYTHON_STARTER} | {bot: bot for bot in HOUSE_BOTS}


@dataclass(frozen=True)
class Search:
    bundle_store: BundleStore
    entries: Mapping[str, str]  # Each team's bundle.
    team_ids: frozenset[int]
    rules: Rules
    limits: Limits
    packages: tuple[str, ...]
    rounds: int

    @property
    def games(self) -> int:
        """The most games that it can take. Bots with the same files play only once."""
        return self.rounds * (len(self.entries) + len(_GIVEN))

    def has_an_erased_team(self, database: Database) -> bool:
        with database.read() as session:
            remaining = session.exec(select(Team.id).where(col(Team.id).in_(self.team_ids)))
            return set(remaining) != self.team_ids

    async def run(self, workers: Workers, on_games: Callable[[int], object]) -> Similarity:
        """Nothing that is played here is stored. Raises HostFault if the machine fails."""
        given = await trio.to_thread.run_sync(self._store_given_bots)
        bundles = list(dict.fromkeys([*given.values(), *self.entries.values()]))
        on_games(self.games - self.rounds * len(bundles))
        choices: dict[str, Choices] = {}
        unplayable: dict[str, str] = {}
        # No more at once than can be played, so that a tournament's sittings get their turns.
        turns = trio.CapacityLimiter(workers.capacity)

        async def play(bundle: str) -> None:
            async with turns:
                try:
                    sitting = self._sitting(bundle, given[_OPPONENT])
                    result = await play_with_retries(workers, sitting, on_games)
                except (DoesNotBuild, BundleLost) as fault:
                    if fault.bundle in given.values():
                        raise
                    unplayable[bundle] = str(fault).partition("\n")[0]
                    on_games(self.rounds)
                else:
                    choices[bundle] = await trio.to_thread.run_sync(_choices_in, result)

        with ungrouped(HostFault):
            async with trio.open_nursery() as playing:
                for bundle in bundles:
                    playing.start_soon(play, bundle)
        return await trio.to_thread.run_sync(self._findings, given, choices, unplayable)

    def _store_given_bots(self) -> dict[str, str]:
        return {
            name: store_bot(bot, self.bundle_store, Limits()).hash for name, bot in _GIVEN.items()
        }

    def _sitting(self, bundle: str, opponent: str) -> Sitting:
        # The same entries get the same deals, but no team can know them in advance.
        secret = hashlib.sha256(" ".join(sorted(self.entries.values())).encode()).digest()
        deals = tuple(Deal.of(secret, number) for number in range(self.rounds))
        seats = tuple(bundle if seat == _SEAT else opponent for seat in range(self.rules.seats))
        return Sitting(self.rules, self.limits, seats, deals, self.packages)

    def _findings(
        self,
        given: Mapping[str, str],
        choices: Mapping[str, Choices],
        unplayable: Mapping[str, str],
    ) -> Similarity:
        similarity = compare_choices(
            {team: choices[bundle] for team, bundle in self.entries.items() if bundle in choices},
            {name: choices[bundle] for name, bundle in given.items()},
        )
        similarity.entries, similarity.rounds = len(self.entries), self.rounds
        zips = {}
        for team, bundle in self.entries.items():
            if bundle in unplayable:
                similarity.not_compared.append(NotCompared(team=team, reason=unplayable[bundle]))
            if self.bundle_store.is_whole(bundle):
                zips[team] = self.bundle_store.zip_of(bundle)
            elif bundle not in unplayable:  # It played from its build.
                similarity.not_compared.append(
                    NotCompared(team=team, reason=str(BundleLost(bundle)))
                )
        similarity.same_files.extend(same_files(zips))
        similarity.borrowed.extend(borrowed({n: zips[n] for n in zips if not is_of_the_house(n)}))
        of_teams = [each for each in similarity.set_aside if not is_of_the_house(each.team)]
        del similarity.set_aside[:]  # The host's own bots may be like any that everyone has.
        similarity.set_aside.extend(of_teams)
        return similarity


@allowed_for(Role.HOST)
def arrange(
    folder: DataFolder, caller: Caller, competition: str, rounds: int, tournament: int = 0
) -> Search:
    """Compares the versions that count in a `tournament`, or with 0, today's entries."""
    if rounds > _MOST_ROUNDS:
        raise UserError(f"Ask for at most {_MOST_ROUNDS:,} rounds, not {rounds:,}.")
    with snapshot_of(folder, caller, competition) as (snapshot, row):
        if tournament:
            view = snapshot.view(tournament)
            rules, limits, packages = view.rules, view.limits, view.packages or []
            chosen = _that_count_in(snapshot, view)
        else:
            settings = settings_of(row)
            rules, limits = read_rules(settings.rules), read_limits(settings.limits)
            packages, chosen = (
                settings.packages[:],
                submissions.current_entries(snapshot.session, row),
            )
        # The host's own bots are compared too, since a solution may have got out.
        chosen = [each for each in chosen if not (each[0].house and each[0].name in HOUSE_BOTS)]
        entries = {team.name: entry.bundle for team, entry in chosen}
        team_ids = frozenset(team.id for team, _ in chosen)
    if not entries:
        raise NotNow("No team has an entry to compare.")
    return Search(
        folder.bundle_store,
        dict(sorted(entries.items())),
        team_ids,
        replace(rules, target=1),
        limits,
        tuple(packages),
        rounds or _USUAL_ROUNDS,
    )


def _that_count_in(snapshot: Snapshot, view: View) -> list[tuple[Team, Submission]]:
    entries = map(view.entry_of, lines_that_count(view.standings()))
    get = snapshot.session.get_one
    versions = [get(Submission, entry.submission_id) for entry in entries if entry.submission_id]
    return [(get(Team, each.team_id), each) for each in versions if not each.withdrawn]


def _choices_in(result: SittingResult) -> Choices:
    return [
        [
            step.legal.index(step.move)
            for step in Replay.of(game.record)
            if step.seat == _SEAT and step.decided
        ]
        for game in result.games
    ]
