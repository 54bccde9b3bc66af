"""A tournament whose bots are slower than in their trials ends in time, on a balanced block."""

from pathlib import Path

import pytest
import trio

from dos_tournaments.play.playing import play_tournament
from dos_tournaments.results import Results
from dos_tournaments.scheduling.budget import Pace, Size, block_ends
from dos_tournaments.store.models import Tournament
from tests.support.finals import FinalCup
from tests.support.ladder import PretendedWorkers, eventually
from tests.support.stored import stored_row, write_audit
from tests.support.system import dos, ignore


def final_of(folder, bots, seats=2, **settings):
    rules = {"target": 1, "seats": seats}
    cup = FinalCup(folder, *"abcdefg"[:bots], rules=rules, time_budget={"seconds": 30}, **settings)
    (final,) = cup.started()
    return cup, final


def stored(cup):
    return stored_row(cup.folder.database)


def spend_the_budget(cup):
    with cup.folder.database.write() as session:
        session.get_one(Tournament, stored(cup).id).round_robin.seconds_left = 0


async def play(cup, workers=None):
    key = stored(cup).id
    await play_tournament(cup.folder.database, workers or PretendedWorkers(), key, ignore, ignore)
    return Results(cup.folder.database).standings(key)


async def play_for_a_while(cup, sittings):
    workers = PretendedWorkers(held=range(sittings, 10**6))
    async with trio.open_nursery() as tasks:
        tasks.start_soon(play, cup, workers)
        await eventually(lambda: len(workers.begun) > sittings + workers.capacity)
        tasks.cancel_scope.cancel()


@pytest.mark.parametrize(
    ("bots", "seats", "max_games", "sittings"), [(3, 2, 0, 15), (4, 3, 0, 30), (7, 2, 140, 30)]
)
async def test_it_keeps_the_blocks_that_are_complete_and_verifies(
    folder, bots, seats, max_games, sittings
):
    cup, final = final_of(folder, bots, seats, max_games=max_games)
    await play_for_a_while(cup, sittings)
    spend_the_budget(cup)
    workers = PretendedWorkers()
    standings = await play(cup, workers)

    about = standings.tournament
    assert not workers.begun
    assert 1 < about.deals < about.stages[0].planned_deals == final.deals
    assert about.games_played == about.games == final.games // final.deals * about.deals
    games = [line.games for line in standings.standings]
    assert max(games) - min(games) <= (4 * final.deals // 3 if max_games else 0)
    assert about.stages[0].commitment == final.stages[0].commitment
    write_audit(folder.database, final.id, Path("audit"))
    await trio.to_thread.run_sync(dos, "verify", "audit")


async def test_the_clock_stops_sittings_in_play_and_the_first_block_is_always_finished(folder):
    cup, final = final_of(folder, 3)
    with folder.database.write() as session:
        session.get_one(Tournament, final.id).round_robin.seconds_left = 0.5
    standings = await play(cup, PretendedWorkers(held=[0]))
    assert (standings.provisional, standings.groups) == (False, 1)
    assert standings.tournament.deals < final.deals / 10


async def test_settling_goes_by_the_deals_that_were_played(folder):
    cup, final = final_of(folder, 3, settle=1)
    spend_the_budget(cup)
    about = (await play(cup)).tournament
    assert about.goal.max_deals < final.goal.max_deals / 10
    assert len(about.stages) <= about.goal.looks


def test_only_deals_that_the_host_asked_for_have_no_budget(folder):
    cup = FinalCup(folder, "a", "b")
    cup.finish(cup.start())
    assert stored(cup).round_robin.seconds_left is None
    cup.set("deals")
    assert (cup.start().deals, stored(cup).round_robin.seconds_left) == (100, 12 * 3600)


def test_the_first_block_fits_even_if_every_bot_turns_slow():
    quick, slow, size = Pace(0.01, 0.1), Pace(9, 2), Size.of(40, 2, 100, 0)
    assert block_ends(size, 12 * 3600, quick, slow, 4) == [2, 6, 18, 54, 100]
    assert block_ends(size, 1e9, quick, slow, 4) == []
