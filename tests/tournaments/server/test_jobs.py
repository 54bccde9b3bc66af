import pytest
import trio
from sqlalchemy.exc import NoResultFound

from dos_tournaments.server.jobs import Jobs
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
