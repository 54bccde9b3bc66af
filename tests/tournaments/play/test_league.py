"""A league's play, with workers that start no bot."""

import pytest
import trio

from dos_referee.bundles.store import BundleLost
from dos_referee.errors import HostFault
from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_tournaments.kinds.ladder import create as create_ladder
from dos_tournaments.play import batches
from dos_tournaments.play.league import Ending, play_league
from dos_tournaments.results import Results
from dos_tournaments.scheduling.plan import Entrant
from dos_tournaments.store import ladders, leagues
from dos_tournaments.workers import retries
from tests.support.ladder import PretendedWorkers, eventually
from tests.support.season import RiggedWorkers, in_order
from tests.support.stored import stored_row
from tests.support.system import dos, dos_json, ignore


@pytest.fixture(autouse=True)
def with_no_rest_between_ratings(monkeypatch):
    monkeypatch.setattr(batches, "_MOST_REST_SECONDS", 0)


class League:
    def __init__(self, folder, *bundles, seats=2):
        self.database = folder.database
        with self.database.write() as session:
            create_ladder(session, Rules.of(seats=seats, target=1), Limits(), None)
        for bundle in bundles:
            self.enter("owl", bundle)

    def enter(self, name, bundle, **params):
        with self.database.write() as session:
            entrant = Entrant(name, bundle, params=params)
            entry, is_new = leagues.enter(session, leagues.find(session), entrant)
        return entry.name, entry.version, is_new

    async def play(self, games=None, precision=150, workers=None, first=()):
        self.workers = workers or PretendedWorkers()
        league = stored_row(self.database, 1)
        return await play_league(
            self.database, self.workers, league, precision, games, ignore, first
        )

    @property
    def standings(self):
        return Results(self.database).standings(1)

    @property
    def games(self):
        return self.standings.tournament.games_played

    @property
    def open_batches(self):
        with self.database.read() as session:
            return ladders.open_batches(session, leagues.find(session).id)


def test_a_version_is_known_by_its_files_and_parameters(folder):
    league = League(folder, "first")
    assert league.enter("owl", "second") == ("owl", 2, True)
    assert league.enter("old-owl", "first") == ("owl", 1, False)
    assert league.enter("owl@a=1,b=2", "first", a=1, b=2) == ("owl@a=1,b=2", 1, True)
    assert league.enter("owl@b=2,a=1", "first", b=2, a=1) == ("owl@a=1,b=2", 1, False)
    assert league.enter("owl@a=1", "third", a=1) == ("owl@a=1", 3, True)
    assert league.enter("owl", "third") == ("owl", 3, True)
    assert league.enter("lark", "fourth") == ("lark", 1, True)


async def test_a_league_that_one_bot_always_wins_is_not_called_precise(folder):
    league = League(folder, "a")
    league.enter("lark", "b")
    workers = RiggedWorkers(folder.database, in_order(["owl", "lark"]))
    assert await league.play(precision=25, workers=workers) is Ending.NO_CLOSE_OPPONENT


async def test_a_new_version_is_rated_by_playing_only_what_is_needed(folder):
    league = League(folder, "a", "b", "c", "d")
    assert await league.play(precision=100) is Ending.PRECISE
    assert await league.play(precision=100) is Ending.PRECISE
    assert not league.workers.begun

    league.enter("owl@depth=2", "a", depth=2)
    assert await league.play(precision=130) is Ending.PRECISE
    for line in league.standings.standings:
        assert line.elo - 130 <= line.low < line.high <= line.elo + 130
    seated = [list(zip(each.bundles, each.params, strict=True)) for each in league.workers.begun]
    assert seated
    assert all(("a", {"depth": 2}) in seats for seats in seated)


@pytest.mark.parametrize(("seats", "games"), [(2, 0), (2, 11), (3, 14), (4, 21)])
async def test_it_plays_no_more_games_than_allowed_and_shares_them(folder, seats, games):
    league = League(folder, *"abcd", seats=seats)
    assert await league.play(games, precision=25) is Ending.GAMES_SPENT
    assert league.games == games // seats * seats
    assert {bool(line.games) for line in league.standings.standings} == {bool(games)}


@pytest.mark.parametrize("seats", [2, 4])
async def test_a_new_version_gets_all_the_games_though_the_old_ones_need_more(folder, seats):
    league = League(folder, *"abcd", seats=seats)
    await league.play(40, precision=25)
    league.enter("owl", "new")
    assert await league.play(100, precision=25, first={4}) is Ending.GAMES_SPENT
    assert (league.games, {s.version: s.games for s in league.standings.standings}[5]) == (140, 100)


async def test_one_version_has_nobody_to_play(folder):
    assert await League(folder, "a").play() is Ending.TOO_FEW


async def test_after_an_interruption_only_the_unfinished_sittings_are_played(folder):
    league, first = League(folder, "a", "b"), PretendedWorkers(held={1})

    def one_sitting_is_stored():
        with league.database.read() as session:
            batches = league.open_batches
            return batches and any(each.played for each in ladders.sittings_of(session, batches[0]))

    async with trio.open_nursery() as tasks:
        tasks.start_soon(league.play, 16, 25, first)
        await eventually(lambda: one_sitting_is_stored() and league.games == 8)
        tasks.cancel_scope.cancel()

    await league.play(0)
    assert (league.workers.begun, len(league.open_batches)) == ([], 1)
    await league.play(8, 25)
    assert league.workers.begun == [first.begun[1]]
    assert (league.games, league.open_batches) == (16, [])


async def test_the_rest_play_on_when_a_versions_files_are_lost(folder, caplog):
    class Losing(PretendedWorkers):
        async def play(self, sitting, on_games):
            if "lost" in sitting.bundles:
                raise BundleLost("lost")
            return await super().play(sitting, on_games)

    league = League(folder, "a", "lost", "c")
    assert await league.play(20, 25, Losing()) is Ending.GAMES_SPENT
    assert {s.version: s.games for s in league.standings.standings} == {1: 20, 2: 0, 3: 20}
    assert "owl v2 cannot play" in caplog.text


async def test_a_failing_machine_ends_the_run_and_scores_nothing(folder, monkeypatch):
    monkeypatch.setattr(retries, "_ATTEMPTS", 1)
    league, workers = League(folder, "a", "b"), PretendedWorkers()
    workers.fault = HostFault("No more processes.")
    with pytest.raises(HostFault, match=r"sitting of owl v\d, owl v\d. No more proc.*dos doctor"):
        await league.play(workers=workers)
    assert league.games == 0


@pytest.mark.parametrize("seats", [2, 3])
def test_its_export_is_rated_as_the_league_is(folder, seats):
    league = League(folder, *"abcde", seats=seats)
    league.enter("lark", "f")
    trio.run(league.play, 240)
    dos("replay", "export", "--out", "games.jsonl")
    for anchor in ([], ["--anchor", "owl v2"]):
        stored, rated = dos_json("standings", *anchor), dos_json("rate", "games.jsonl", *anchor)
        assert len(stored["standings"]) == 6
        assert (rated["standings"], rated["anchor"]) == (stored["standings"], stored["anchor"])


@pytest.mark.parametrize(
    ("asked", "named", "pinned"),
    [
        ("OWL", "owl v3", ("owl", 3)),
        ("owl v1", "owl v1", ("owl", 1)),
        ("lark", "lark", ("lark", 1)),
    ],
)
async def test_an_anchor_is_the_newest_version_unless_one_is_named(folder, asked, named, pinned):
    league = League(folder, "a", "b", "c")
    league.enter("lark", "d")
    await league.play(80)
    standings = Results(league.database).standings(1, anchor=asked)
    assert standings.anchor == named
    assert {(e.bot, e.version): e.elo for e in standings.standings}[pinned] == 1500
    assert not Results(league.database).standings(1, anchor="owl v4").anchor
