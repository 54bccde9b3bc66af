"""A ladder's life, with workers that start no bot. The server's tests play one with real bots."""

import json
import time
from collections import Counter

import pytest
from sqlmodel import func, select

from dos_proto.v1.results_pb2 import (
    TOURNAMENT_STATE_CANCELLED,
    TOURNAMENT_STATE_FINISHED,
    Goal,
)
from dos_referee.bundles.store import BundleLost
from dos_referee.errors import HostFault
from dos_referee.rules.deal import Deal, commitment
from dos_tournaments.errors import NotAllowed, NotFound, NotNow
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import erasing, ladders, results, submissions, tournaments
from dos_tournaments.hosting.paging import Page
from dos_tournaments.play import competition_ladder as playing
from dos_tournaments.play.expiry import expire
from dos_tournaments.results import Results
from dos_tournaments.scheduling.matchmaker import Batch
from dos_tournaments.store import stages
from dos_tournaments.store.ladders import add_batch
from dos_tournaments.store.models import Cause, Game, SeatReport, Sitting, Stage, Trial
from dos_tournaments.workers import retries
from tests.support.hosting import DAY, Cup
from tests.support.ladder import (
    PretendedWorkers,
    eventually,
    ladder_in_play,
    never_rest_between_ratings,
    play_until,
    play_until_it_rests,
)
from tests.support.ladder_batches import LadderCup
from tests.support.stored import on_sqlite_only, stored_row
from tests.support.system import ignore


@pytest.fixture
def folder(database, tmp_path):
    return DataFolder(tmp_path / "dos-data", database)


@pytest.fixture
def cup_of(folder, monkeypatch):
    never_rest_between_ratings(monkeypatch)

    def make(*names, seats=2):
        rules = {"target": 1, "seats": seats}
        cup = Cup(folder, *names, rules=rules, ladder=True, ladder_precision=250)
        for name in names:
            cup.enter(name, f"# {name}")
        return cup

    return make


def about(cup):
    ladders.keep_in_step(cup.folder.database)
    return cup.call(ladders.get)


def standings(cup):
    return cup.call(results.standings, about(cup).id, "")


def exported(cup, by=None):
    return [json.loads(line) for line in cup.call(results.export, about(cup).id, 0, by=by)]


def figures(found):
    return {line.bot: (line.elo, line.low, line.high, line.games) for line in found.standings}


@pytest.mark.parametrize(
    ("url", "seats"), [("sqlite", 2), ("sqlite", 3), ("postgresql", 4)], indirect=["url"]
)
async def test_it_rates_every_entry_from_duplicate_deals_and_then_rests(cup_of, seats):
    cup, workers = cup_of(*"abcd", seats=seats), PretendedWorkers()
    rested = await play_until_it_rests(cup, workers)
    games = exported(cup, by="a")
    assert rested.tournament.games == len(games) == sum(len(each.deals) for each in workers.begun)
    for line in rested.standings:
        own = [game for game in games if line.bot in game["bots"]]
        won = [game for game in own if game["bots"][game["winner"]] == line.bot]
        assert (line.version, line.games, line.wins) == (1, len(own), len(won))
        assert max(line.high - line.elo, line.elo - line.low) <= 250
    seated = Counter((game["deal"], *each) for game in games for each in enumerate(game["bots"]))
    assert set(seated.values()) == {1}
    assert len(seated) == len({game["deal"] for game in games}) * seats**2
    assert not cup.tournaments()


@on_sqlite_only
async def test_a_new_version_joins_and_an_old_one_keeps_its_games(cup_of):
    cup = cup_of(*"abc")
    await play_until_it_rests(cup)
    cup.enter("a", "# better")
    await play_until_it_rests(cup)
    status, (new, old) = cup.status("a"), cup.versions("a")
    assert (status.ladder_standing, status.previous_standing) == (new.rating, old.rating)
    assert (new.rating.version, old.rating.version) == (2, 1)
    assert sorted((line.bot, line.version) for line in standings(cup).standings) == [
        ("a", 2),
        ("b", 1),
        ("c", 1),
    ]
    theirs = [
        game["versions"][game["bots"].index("a")] for game in exported(cup) if "a" in game["bots"]
    ]
    assert Counter(theirs) == {1: old.rating.games, 2: new.rating.games}

    cup.call(submissions.choose_version, "", 1, by="a")
    line = next(line for line in standings(cup).standings if line.bot == "a")
    assert (line.version, line.games) == (1, old.rating.games)


async def test_a_field_that_changes_all_at_once_plays_its_earlier_versions_first(cup_of):
    cup = cup_of("a", "b")
    before = await play_until_it_rests(cup)
    for team in "ab":
        cup.enter(team, f"# {team} again")
    await play_until_it_rests(cup)
    first_new = exported(cup)[before.tournament.games]
    assert (sorted(first_new["bots"]), sorted(first_new["versions"])) == (["a", "b"], [1, 2])
    assert {each.rating.group for team in "ab" for each in cup.versions(team)} == {1}


def test_no_batch_begins_for_a_replaced_version_or_against_a_team_that_has_left(folder):
    cup = LadderCup(folder, *"abcd")
    cup.ladder()
    cup.enter("b", "# again")
    cup.change_team("c", disqualified=True)
    cup.call(erasing.erase_team, "d")
    lineups = [(0, 1), (1, 0), (0, 2), (0, 3)]
    begun = [bool(cup.change(add_batch, Batch(lineup, 1))) for lineup in lineups]
    assert begun == [True, False, False, False]


@on_sqlite_only
async def test_a_batch_is_closed_until_it_ends_and_is_finished_after_a_restart(cup_of):
    cup, first = cup_of("a", "b"), PretendedWorkers(held=range(1, 99))

    def stored_games():
        with cup.folder.database.read() as session:
            return session.exec(select(func.count()).select_from(Game)).one()

    async with ladder_in_play(cup, first) as key:
        await eventually(stored_games)
    promised = about(cup).stages[0]
    assert (len(promised.commitment), promised.secret) == (64, "")
    assert not exported(cup)
    assert not list(cup.call(results.logs, key, "", 0, by="a"))
    assert not cup.call(results.games, key, "", False, Page(), by="a")[0]
    with pytest.raises(NotFound, match="still be in play"):
        list(cup.call(results.export, key, 1))

    second = PretendedWorkers()
    await play_until_it_rests(cup, second)
    with cup.folder.database.read() as session:
        secret = stages.stages_of(session, key)[0].secret
    assert commitment(secret) == promised.commitment
    assert exported(cup)[0]["deal"] == Deal.of(secret, 1).key.hex()
    assert first.begun[0] not in second.begun
    assert first.begun[1] in second.begun
    logs = list(cup.call(results.logs, key, "", 1, by="a"))
    assert [(log.version, log.text) for log in logs] == [(1, f"from {cup.versions('a')[0].bundle}")]
    with pytest.raises(NotAllowed):
        cup.call(results.logs, key, "b", 0, by="a")


@on_sqlite_only
@pytest.mark.parametrize("change", [{"rules": {"target": 2}}, {"limits": {"bank_ms": 5}}, None])
async def test_other_rules_or_limits_start_a_new_ladder_and_the_old_stays(cup_of, change):
    cup = cup_of("a", "b")
    old = await play_until_it_rests(cup)
    cup.set("deals", "packages", "limits.build_s", deals=7, limits={"build_s": 500})
    assert (about(cup).id, about(cup).bots) == (old.tournament.id, ["a", "b"])
    assert stored_row(cup.folder.database, 1).limits["build_s"] == 500
    if change:
        cup.set(**change)
        cup.pass_all_trials()
    else:
        cup.call(tournaments.control, old.tournament.id, TOURNAMENT_STATE_CANCELLED)
    assert (about(cup).id, about(cup).games, about(cup).bots) == (2, 0, ["a", "b"])
    cup.enter("a", "# later")
    about(cup)
    ended = cup.call(results.standings, 1, "")
    assert (ended.tournament.state, ended.standings) == (TOURNAMENT_STATE_FINISHED, old.standings)
    with pytest.raises(NotNow, match="is a ladder"):
        cup.call(tournaments.add_stage, 1, 1, Goal())


@on_sqlite_only
async def test_tournaments_go_first_and_the_deadline_stops_it(cup_of):
    cup, workers = cup_of("a", "b"), PretendedWorkers()
    async with ladder_in_play(cup, workers, may_play=lambda: False):
        await eventually(lambda: about(cup).reason == "It waits while a tournament is played.")
        cup.set_deadline(-1)
        await eventually(lambda: about(cup).reason == "The deadline has stopped it.")
    assert not workers.begun
    with pytest.raises(NotFound, match="only a ladder"):
        cup.call(results.standings, 0, "")
    assert cup.finish(cup.start(final=True)).id == cup.call(tournaments.get, 0).id == 2
    cup.extend("a", DAY)
    assert (await play_until_it_rests(cup)).tournament.games


@on_sqlite_only
async def test_a_disqualified_teams_games_do_not_count_until_that_is_undone(cup_of):
    cup = cup_of(*"abc")
    before = await play_until_it_rests(cup)
    cup.change_team("a", disqualified=True)
    assert set(figures(standings(cup))) == {"b", "c"}
    assert about(cup).games == len(exported(cup)) < before.tournament.games
    assert not cup.versions("a")[0].HasField("rating")
    cup.change_team("a", disqualified=False)
    assert figures(standings(cup)) == figures(before)


@on_sqlite_only
@pytest.mark.parametrize("leaving", ["erased", "disqualified"])
async def test_a_batch_in_play_is_abandoned_when_its_team_leaves(cup_of, leaving):
    cup, workers = cup_of("a", "b"), PretendedWorkers(held=range(1, 99))
    async with ladder_in_play(cup, workers):
        await eventually(lambda: len(workers.begun) > 1)
        if leaving == "erased":
            cup.call(erasing.erase_team, "a")
        else:
            cup.change_team("a", disqualified=True)
        await eventually(lambda: about(cup).reason == "It waits for more entries.")
    assert (about(cup).games, about(cup).stages, about(cup).bots) == (0, [], ["b"])
    with cup.folder.database.read() as session:
        assert not session.exec(select(SeatReport)).all() + session.exec(select(Game)).all()


@on_sqlite_only
async def test_an_erased_teams_games_stay_as_links_without_its_name_or_log(cup_of):
    cup = cup_of("zzgone", "b", "c")
    before = await play_until_it_rests(cup)
    cup.call(erasing.erase_team, "zzgone")
    after = standings(cup)
    assert {(line.bot, line.games) for line in after.standings} == {
        (line.bot, line.games) for line in before.standings if line.bot != "zzgone"
    }
    assert {bot for game in exported(cup) for bot in game["bots"]} == {"(erased 1)", "b", "c"}
    assert not list(Results(cup.folder.database).logs("(erased 1)", after.tournament.id))


async def test_old_batches_expire_and_leave_the_ratings_as_they_were(cup_of):
    cup = cup_of(*"abc")
    before, database = await play_until_it_rests(cup), cup.folder.database
    games = exported(cup)
    list(expire(database, time.time() + 2 * DAY))
    assert exported(cup) == games
    list(expire(database, time.time() + 4 * DAY))
    with database.read() as session:
        left = [
            len(session.exec(select(each)).all()) for each in (Game, SeatReport, Stage, Sitting)
        ]
    assert (left, exported(cup)) == ([0, 0, 1, 2], [])
    cup.rename("a", "A")  # So that it is rated again.
    assert list(figures(standings(cup)).values()) == list(figures(before).values())

    cup.enter("b", "# later")
    await play_until_it_rests(cup)
    later = exported(cup)
    assert int(later[0]["id"]) == int(games[-1]["id"]) + 1
    assert {game["deal"] for game in later}.isdisjoint(game["deal"] for game in games)


@on_sqlite_only
async def test_a_lost_bundle_keeps_only_its_own_team_from_playing(cup_of):
    class Losing(PretendedWorkers):
        async def play(self, sitting, on_games):
            if lost in sitting.bundles:
                raise BundleLost(lost)
            return await super().play(sitting, on_games)

    cup = cup_of(*"abc")
    lost = cup.versions("a")[0].bundle
    rested = await play_until(cup, lambda now: "It rests" in now.tournament.reason, Losing())
    assert {line.bot for line in rested.standings if line.games} == {"b", "c"}
    assert "not your fault" in cup.versions("a")[0].reason


@on_sqlite_only
async def test_a_fault_of_the_machine_scores_nothing_and_is_explained(cup_of, monkeypatch):
    monkeypatch.setattr(retries, "_ATTEMPTS", 1)
    monkeypatch.setattr(playing, "_FAULT_SECONDS", 0.5)
    cup, workers = cup_of("a", "b"), PretendedWorkers()
    workers.fault = HostFault("The worker is on fire.")
    async with ladder_in_play(cup, workers):
        await eventually(lambda: "kept failing at a sitting of" in about(cup).reason)
        assert not about(cup).games
        workers.fault = None
        await eventually(lambda: about(cup).games)


@pytest.mark.parametrize("newcomer", ["is in its trial", "has passed but not joined"])
async def test_it_does_not_say_that_it_lacks_entries_while_one_is_coming(
    cup_of, monkeypatch, newcomer
):
    cup, looks = cup_of("a"), []
    cup.add("b")
    waiting = cup.submit("b", "# b")
    ladders.keep_in_step(cup.folder.database)
    if newcomer != "is in its trial":
        cup.decide(waiting.id)
    monkeypatch.setattr(ladders, "keep_in_step", ignore)
    monkeypatch.setattr("dos_tournaments.play.batches._LOOK_SECONDS", 0.01)
    monkeypatch.setattr(
        playing._CompetitionLadder, "_obstacle", lambda _: looks.append(1) or Cause.TOO_FEW_ENTRIES
    )
    async with ladder_in_play(cup):
        await eventually(lambda: len(looks) > 1)
        assert about(cup).reason == ""
        cup.decide(waiting.id, Trial.FAILED)
        await eventually(lambda: about(cup).reason == "It waits for more entries.")
