import pytest
import trio
from sqlalchemy.exc import NoResultFound

from dos_tournaments.server.jobs import Job, Jobs
from tests.support.system import ignore


@pytest.mark.parametrize("error", [NoResultFound, OSError, KeyError])
async def test_a_job_that_fails_as_it_is_stopped_does_not_take_the_server_down(error, caplog):
    async def fail_when_cancelled():
        try:
            await trio.sleep_forever()
        finally:
            raise error

    async def work(key, job):
        async with trio.open_nursery() as tasks:
            tasks.start_soon(fail_when_cancelled)
            await trio.sleep_forever()

    jobs = Jobs("Ladder", work, ignore)
    async with trio.open_nursery() as tasks:
        jobs.match(tasks, [1])
        await trio.testing.wait_all_tasks_blocked()
        await jobs.stop([1])
    assert not jobs
    assert any(record.exc_info for record in caplog.records) == (error is KeyError)


def test_a_place_far_back_in_the_queue_wakes_its_followers_only_now_and_then(monkeypatch):
    job, told = Job(), []
    monkeypatch.setattr(job._moved, "notify_all", lambda: told.append(job.place))
    for place in range(200, -1, -1):
        job.queue_at(place)
        assert job.progress == (0, 0, place)
    assert told[:3] == [200, 179, 161]
    assert told[-10:] == list(range(9, -1, -1))
