"""A cup's ladder, played by workers that start no bot."""

from contextlib import asynccontextmanager
from math import inf

import trio

from dos_referee.seats.report import SeatReport
from dos_referee.sitting import SittingResult
from dos_tournaments.hosting import ladders
from dos_tournaments.play import batches
from dos_tournaments.play.competition_ladder import play_ladder
from dos_tournaments.results import Results
from tests.support.stored import STYLE, game
from tests.support.system import ignore


class PretendedWorkers:
    """They play real games at random. Sittings whose numbers from 0 are `held` never end."""

    capacity = 2

    def __init__(self, held=()):
        self.held = held
        self.begun = []
        self.fault = None

    async def play(self, sitting, on_games):
        self.begun.append(sitting)
        luck = len(self.begun)
        await trio.sleep(inf if luck - 1 in self.held else 0)
        if self.fault:
            raise self.fault
        games = [game(sitting.rules, deal, luck % 3, None) for deal in sitting.deals]
        reports = [
            SeatReport(f"from {bundle}", 10, 0.05, 0.1, 0.0, 20 << 20, STYLE, 0.05)
            for bundle in sitting.bundles
        ]
        return SittingResult(games, reports)


def never_rest_between_ratings(monkeypatch):
    monkeypatch.setattr(batches, "_LEAST_REST_SECONDS", 0)
    monkeypatch.setattr(batches, "_REST_FOR_EACH_RATING_SECOND", 0)


async def eventually(condition):
    with trio.fail_after(90):
        while not (value := await trio.to_thread.run_sync(condition)):  # noqa: ASYNC110
            await trio.sleep(0.02)
    return value


@asynccontextmanager
async def ladder_in_play(cup, workers=None, may_play=lambda: True):
    database = cup.folder.database
    ladders.keep_in_step(database)
    async with trio.open_nursery() as tasks:
        key = Results(database).ladder().id
        tasks.start_soon(
            play_ladder, database, workers or PretendedWorkers(), key, may_play, ignore
        )
        yield key
        tasks.cancel_scope.cancel()


async def play_until(cup, condition, workers=None):
    """`condition` gets the ladder's standings, which are then given."""
    async with ladder_in_play(cup, workers) as key:

        def met():
            standings = Results(cup.folder.database).standings(key)
            return standings if condition(standings) else None

        return await eventually(met)


async def play_until_it_rests(cup, workers=None):
    def rests(standings):
        rated = all(line.group for line in standings.standings)
        return rated and "It rests" in standings.tournament.reason

    return await play_until(cup, rests, workers)
