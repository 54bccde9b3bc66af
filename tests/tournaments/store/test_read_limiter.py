import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sqlmodel import select

from dos_tournaments.folder import open_folder
from dos_tournaments.store.models import Team
from dos_tournaments.store.read_limiter import ReadLimiter


def test_a_crowd_reads_the_store_two_at_a_time():
    inside, crowds = set(), []

    def read(number):
        with folder.database.read() as session, folder.database.read():
            inside.add(number)
            session.exec(select(Team)).all()
            crowds.append(len(inside))
            inside.remove(number)

    with open_folder(Path("data"), playing=True) as folder, ThreadPoolExecutor(50) as threads:
        folder.database._read_limiter = ReadLimiter(lapse_seconds=600)
        list(threads.map(read, range(500)))
    assert len(crowds) == 500
    assert max(crowds) <= 2


def test_turns_lapse_so_that_readers_can_wait_for_each_other():
    turns, everyone = ReadLimiter(at_once=1, lapse_seconds=0.01), threading.Barrier(4, timeout=60)

    def read(_):
        with turns.take():
            return everyone.wait()

    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(read, range(4))) == [0, 1, 2, 3]


def test_a_writer_and_a_reader_that_waits_for_a_rating_keep_nobody_out():
    turns = ReadLimiter(at_once=1, lapse_seconds=600)

    def read():
        with turns.take():
            return True

    with ThreadPoolExecutor(1) as thread:
        with turns.take(ahead=True):
            assert thread.submit(read).result(60)
        with turns.take():
            waiting = thread.submit(read)
            turns.let_lapse()
            assert waiting.result(60)
