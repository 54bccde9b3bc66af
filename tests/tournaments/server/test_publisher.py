"""When the server has the site written. The clock is trio's mock."""

from pathlib import Path
from unittest.mock import Mock, call

import pytest
import trio

from dos_tournaments.hosting.ladders import keep_in_step
from dos_tournaments.server.dispatcher import Dispatcher
from dos_tournaments.server.publisher import Publisher
from dos_tournaments.server.site_process import SiteProcess
from tests.support.hosting import Cup


@pytest.fixture
def builds_in(folder, monkeypatch):
    """So many seconds, with a change in each. Gives the seconds of quick and of whole builds."""
    builds = {True: [], False: []}

    async def run(seconds, change, whole_seconds=0):
        async def write(_, quick):
            builds[quick].append(trio.current_time())
            await trio.sleep(0 if quick else whole_seconds)

        monkeypatch.setattr(SiteProcess, "write", write)
        publisher = Publisher(folder.database, Path("site"))
        async with trio.open_nursery() as tasks:
            for second in range(seconds):
                change(publisher, second)
                publisher.catch_up(tasks)
                await trio.sleep(1)
        return builds[True], builds[False]

    return run


async def test_a_ladder_gets_quick_builds_and_a_whole_one_after_it_stops(autojump_clock, builds_in):
    def play_for_ten_seconds(publisher, second):
        if second < 10:
            publisher.outdate_soon()

    assert await builds_in(99, play_for_ten_seconds) == ([3, 6, 9], [0, 31])


async def test_progress_needs_no_whole_build_and_a_change_does_not_wait(autojump_clock, builds_in):
    def play(publisher, second):
        publisher.outdate() if second == 4 else publisher.outdate_news()

    assert await builds_in(50, play) == ([3, *range(7, 50, 3)], [0, 4])


async def test_slow_whole_builds_of_a_ladder_rest_longer(autojump_clock, builds_in):
    quick, whole = await builds_in(170, lambda publisher, _: publisher.outdate_soon(), 20)
    assert whole[:2] == [0, 53]
    assert whole[2] >= 53 + 20 + 80
    assert 76 in quick


async def test_a_ladders_new_version_is_routine_and_a_new_name_is_not(folder, nursery):
    cup = Cup(folder, "a", "b", ladder=True)
    keep_in_step(folder.database)
    dispatcher = Dispatcher(folder, None, None, nursery)
    dispatcher.publisher = publisher = Mock(Publisher)
    cup.enter("a")
    with folder.database.announcing(dispatcher._on_changes):
        keep_in_step(folder.database)
        assert publisher.mock_calls == [call.outdate_soon()]
        cup.rename("a", "A")
        assert publisher.mock_calls[-1] == call.outdate()
