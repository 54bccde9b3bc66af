"""What a tournament does when a worker reports a fault. The workers are pretended."""

from collections import Counter
from pathlib import Path

import pytest
import trio

from dos_referee.bundles.store import BundleLost
from dos_referee.errors import HostFault
from dos_referee.seats.report import SeatReport
from dos_referee.sitting import SittingResult
from dos_tournaments.folder import open_folder
from dos_tournaments.hosting import tournaments
from dos_tournaments.play.playing import play_tournament
from dos_tournaments.workers import retries
from dos_tournaments.workers.building import BuildFault, DoesNotBuild
from tests.support.hosting import Cup
from tests.support.stored import game
from tests.support.system import ignore


class Workers:
    capacity = 1

    def __init__(self, bundle="", fault=None):
        self.bundle, self.fault, self.tries = bundle, fault, Counter()

    async def play(self, sitting, on_games):
        if self.bundle in set(sitting.bundles) - sitting.unbuilt:
            self.tries[sitting] += 1
            raise self.fault
        games = [game(sitting.rules, deal, 0, None) for deal in sitting.deals]
        on_games(len(games))
        return SittingResult(games, [SeatReport("", 1, 0.1, 0.0, 0.0, 0, {})] * 2)


@pytest.fixture
def cup(monkeypatch):
    monkeypatch.setattr(retries, "_ATTEMPTS", 1)
    with open_folder(Path("data"), playing=True) as folder:
        cup = Cup(folder, "Hawks", "Larks", "Owls")
        *_, cup.owls = [cup.enter(name, f"# {name}").bundle for name in ("Hawks", "Larks", "Owls")]
        yield cup


def play(cup, workers):
    trio.run(play_tournament, cup.folder.database, workers, cup.start().id, ignore, ignore)


def paused_by(cup, fault):
    with pytest.raises(HostFault) as raised:
        play(cup, Workers(cup.owls, fault))
    about = cup.call(tournaments.get, 0)
    assert str(raised.value).startswith(about.reason)
    assert about.reason.endswith("`dos tournament resume`.")
    return about, str(raised.value)


def test_a_failing_build_is_not_tried_for_each_sitting_and_may_work_another_time(cup):
    workers = Workers(cup.owls, DoesNotBuild(cup.owls, "A build failed."))
    play(cup, workers)
    assert 1 <= workers.tries.total() <= 2  # Of its four sittings, two may be under way at once.
    assert "had to be made again, and failed" in cup.versions("Owls")[0].reason
    assert cup.submit("Owls", "# Owls").version == 2
    play(cup, Workers())
    assert cup.versions("Owls")[1].reason == ""


def test_a_pause_names_the_team_and_the_cure_but_only_the_log_quotes_its_build(cup):
    fault = BuildFault(cup.owls, "A build failed, because g++ is missing.\nprivate words")
    about, logged = paused_by(cup, fault)
    assert "a sitting of Owls. A build failed, because g++ is missing." in about.reason
    assert "private" not in about.reason
    assert "private words" in logged


def test_a_full_disk_says_to_make_room(cup):
    about, _ = paused_by(cup, HostFault("No space left on device."))
    assert "Owls" in about.reason
    assert "Make room" in about.reason


def test_a_lost_zip_holds_up_only_its_own_sittings(cup):
    about, _ = paused_by(cup, BundleLost(cup.owls))
    assert f"Owls cannot play. The data folder's file bundles/{cup.owls}.zip" in about.reason
    assert (about.games_played, about.games) == (4, 12)
    assert "has lost its files" in cup.versions("Owls")[0].reason


async def test_the_count_follows_a_disqualification_and_its_undoing(cup):
    class Stuck(Workers):
        """Each sitting plays one game, and then waits."""

        capacity = 6

        async def play(self, sitting, on_games):
            on_games(1)
            try:
                in_play.append(sitting)
                await released.wait()
            finally:
                in_play.remove(sitting)
            on_games(-1)
            return await super().play(sitting, on_games)

    async def until(sittings):
        while len(in_play) != sittings or sum(counts) != sittings:
            await trio.lowlevel.checkpoint()

    in_play, counts, released = [], [], trio.Event()
    playing = cup.folder.database, Stuck(), cup.start().id, counts.append, bool
    with trio.fail_after(30):
        async with trio.open_nursery() as tasks:
            tasks.start_soon(play_tournament, *playing)
            await until(6)
            cup.change_team("Owls", disqualified=True)
            await until(2)
            assert not any(cup.owls in sitting.bundles for sitting in in_play)
            cup.change_team("Owls", disqualified=False)
            released.set()
    about = cup.call(tournaments.get, 0)
    assert sum(counts) == about.games_played == about.games == 12
