"""Entries that stop working or turn slow on a ladder, with workers that start no bot."""

from dataclasses import replace

import pytest
import trio
from sqlmodel import select

from dos_tournaments.hosting import ladders, overview, submissions
from dos_tournaments.play import competition_ladder
from dos_tournaments.results import Results
from dos_tournaments.store.models import Stage
from tests.support.hosting import Cup
from tests.support.ladder import (
    PretendedWorkers,
    eventually,
    ladder_in_play,
    never_rest_between_ratings,
    play_until,
    play_until_it_rests,
)
from tests.support.stored import game


class Failing(PretendedWorkers):
    """These bundles forfeit every so many games. Of two in a game, only the first does."""

    def __init__(self, bundles, every=1):
        super().__init__()
        self.bundles, self.every, self.games = bundles, every, 0

    async def play(self, sitting, on_games):
        result = await super().play(sitting, on_games)
        seats = [seat for seat, bundle in enumerate(sitting.bundles) if bundle in self.bundles]
        for place, deal in enumerate(sitting.deals if seats else []):
            self.games += 1
            if self.games % self.every == 0:
                result.games[place] = game(sitting.rules, deal, 0, seats[0])
        return result


@pytest.fixture
def cup_of(folder, monkeypatch):
    never_rest_between_ratings(monkeypatch)

    def make(names, seats=2):
        rules = {"target": 1, "seats": seats}
        cup = Cup(folder, *names, rules=rules, ladder=True, ladder_precision=250)
        cup.bundles = {name: cup.enter(name, f"# {name}").bundle for name in names}
        return cup

    return make


@pytest.mark.parametrize(("seats", "dead"), [(2, "a"), (2, "ab"), (3, "a")])
async def test_one_that_stops_working_is_rested_and_none_of_its_forfeits_counts(
    cup_of, seats, dead
):
    cup = cup_of("abcd", seats)
    await play_until_it_rests(cup)
    cup.set(ladder_precision=50)
    workers = Failing({cup.bundles[name] for name in dead})
    left = sorted(set("abcd") - set(dead))
    after = await play_until(
        cup,
        lambda now: now.tournament.bots == left and "It rests" in now.tournament.reason,
        workers,
    )

    results = Results(cup.folder.database)
    assert not list(results.games(after.tournament.id, forfeits_only=True))
    ladders.keep_in_step(cup.folder.database)
    assert results.ladder().bots == left
    (seen,) = cup.call(overview.get).competitions
    assert sorted(seen.not_working) == list(dead)
    assert "taken off the ladder. It resigned" in cup.status("a").not_working

    cup.call(submissions.choose_version, "", 1, by="a")
    ladders.keep_in_step(cup.folder.database)
    assert "a" in results.ladder().bots
    assert not cup.status("a").not_working


async def test_one_that_forfeits_now_and_then_stays_and_every_forfeit_counts(cup_of):
    cup = cup_of("abc")
    workers = Failing({cup.bundles["a"]}, every=5)
    standings = await play_until_it_rests(cup, workers)
    forfeits = {line.bot: line.forfeits for line in standings.standings}
    assert forfeits == {"a": workers.games // 5, "b": 0, "c": 0}
    assert forfeits["a"]


class TurnedSlow(PretendedWorkers):
    """A game of this bundle takes a minute, so only a sitting of one deal is waited for."""

    def __init__(self, bundle):
        super().__init__()
        self.bundle, self.deals, self.held_for = bundle, [], []

    async def play(self, sitting, on_games):
        if self.bundle not in sitting.bundles:
            return await super().play(sitting, on_games)
        self.deals.append(len(sitting.deals))
        began = trio.current_time()
        if len(sitting.deals) > 1:
            on_games(0)
            try:
                await trio.sleep_forever()
            finally:
                self.held_for.append(trio.current_time() - began)
        result = await super().play(sitting, on_games)
        seat = sitting.bundles.index(self.bundle)
        result.seats[seat] = replace(result.seats[seat], wall_seconds=60)
        return result


async def test_a_batch_that_overruns_is_stopped_and_the_next_ones_fit(cup_of, monkeypatch):
    monkeypatch.setattr(competition_ladder, "_GRACE_SECONDS", 0)
    monkeypatch.setattr(competition_ladder, "_OVERRUN", 0)
    cup = cup_of("ab")
    workers = TurnedSlow(cup.bundles["a"])
    async with ladder_in_play(cup, workers) as key:
        await eventually(lambda: Results(cup.folder.database).tournament(key).games_played >= 10)
    with cup.folder.database.read() as session:
        ended = [each for each in session.exec(select(Stage)) if each.ended_at]
    assert {(each.deals > 1, each.abandoned) for each in ended} == {(True, True), (False, False)}
    assert workers.deals[-6:] == [1] * 6


class SlowInTurn(TurnedSlow):
    """One worker, so that further batches wait behind the one that overruns."""

    capacity = 4

    def __init__(self, bundle):
        super().__init__(bundle)
        self.worker = trio.Lock()

    async def play(self, sitting, on_games):
        async with self.worker:
            return await super().play(sitting, on_games)


async def test_the_batches_that_wait_behind_an_overrun_do_not_overrun_too(cup_of, monkeypatch):
    monkeypatch.setattr(competition_ladder, "_GRACE_SECONDS", 0.5)
    monkeypatch.setattr(competition_ladder, "_OVERRUN", 0)
    cup = cup_of("ab")
    cup.set(ladder_precision=25)
    workers = SlowInTurn(cup.bundles["a"])
    async with ladder_in_play(cup, workers) as key:
        await eventually(lambda: Results(cup.folder.database).tournament(key).games_played)
    with cup.folder.database.read() as session:
        assert sum(each.abandoned for each in session.exec(select(Stage))) > 1
    assert sum(seconds >= 0.5 for seconds in workers.held_for) == 1
