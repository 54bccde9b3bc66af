"""A short disk costs the ladder its oldest logs, then its oldest games, and nothing else."""

import os
import time
import zlib

import pytest
from sqlalchemy import update

from dos_tournaments.folder import DataFolder
from dos_tournaments.play.disk_space import DROPPED_LOG, SHORT_BYTES, DiskSpace
from dos_tournaments.results import Results
from dos_tournaments.store.models import SeatReport
from tests.support.hosting import DAY
from tests.support.ladder_batches import LadderCup


@pytest.fixture
def cup(database, tmp_path):
    """Three batches of four games, and a tournament. Each log takes about 1,000 bytes."""
    cup = LadderCup(DataFolder(tmp_path / "dos-data", database), "a", "b")
    for _ in range(3):
        cup.play("a", "b")
    cup.finish()
    with database.write() as session:
        session.execute(
            update(SeatReport).values(log=zlib.compress(os.urandom(900).hex().encode()))
        )
    cup.space = DiskSpace(database)
    return cup


def left_after(cup, short_by, after=DAY):
    """Whether each sitting of the ladder has lost its log, and how many games it has."""
    list(cup.space.make_room(SHORT_BYTES - short_by, time.time() + after))
    results = Results(cup.database)
    return [each.text == DROPPED_LOG for each in results.logs("a", 1)], len(list(results.games(1)))


def test_the_oldest_logs_go_first_and_only_as_many_as_are_needed(cup, caplog):
    assert left_after(cup, 0) == ([False] * 6, 12)
    assert not caplog.text
    for _ in range(2):  # The database keeps what it has freed, so the disk looks no better.
        assert left_after(cup, 2000) == ([True] * 2 + [False] * 4, 12)
    assert caplog.text.count("1 lost their logs and 0 their games") == 1


def test_then_the_oldest_games_go_but_no_rating_and_no_tournament(cup):
    results = Results(cup.database)
    before = results.standings(1).standings, list(results.export(2)), list(results.logs("a", 2))
    assert left_after(cup, 5 * 2000 + 500)[0] == [True] * 6
    assert left_after(cup, 5 * 2000 + 501) == ([True] * 4, 8)
    assert left_after(cup, SHORT_BYTES) == ([], 0)
    assert (
        results.standings(1).standings,
        list(results.export(2)),
        list(results.logs("a", 2)),
    ) == before


def test_the_last_hour_is_spared(cup):
    assert left_after(cup, SHORT_BYTES, after=60) == ([False] * 6, 12)
