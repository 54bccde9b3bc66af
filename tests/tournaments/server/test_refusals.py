import errno
import gc
from pathlib import Path

import pytest
from sqlalchemy import text

from dos_referee.errors import HostFault
from dos_tournaments.hosting import submissions
from dos_tournaments.server.call_limits import THREADS
from dos_tournaments.server.refusals import refusal_for
from dos_tournaments.store.database import Database
from tests.support.bots import python_bot
from tests.support.server import refused


def test_an_upload_to_a_full_disk_names_the_team_and_the_cure(arena, monkeypatch, caplog):
    _, owls = arena.competition("Owls")
    receive = submissions._receive
    with monkeypatch.context() as patch:
        patch.setattr(
            submissions,
            "_receive",
            lambda data, _, limits: receive(data, Path("/dev/full"), limits),
        )
        with refused("RESOURCE_EXHAUSTED", "upload by Owls failed: .* disk is full. Tell the host"):
            owls.submit(python_bot())
    assert "The upload by Owls failed" in caplog.text
    assert "Free some space" in caplog.text
    assert owls.submit(python_bot()).version == 1


def test_a_full_database_is_a_full_disk(tmp_path):
    database = Database(tmp_path / "small.sqlite")
    with database.write() as session:
        session.execute(text("PRAGMA max_page_count = 3"))
    with pytest.raises(HostFault) as fault, database.write() as session:
        session.execute(text("CREATE TABLE large AS SELECT zeroblob(100000)"))
    database.close()
    told = refusal_for(fault.value, "AddTeams", "the host", is_host=True).sentence
    assert told.startswith("The call AddTeams by the host failed: the server's disk is full.")
    assert "Free some space" in told


def test_only_the_host_and_the_log_learn_which_file_failed(caplog):
    fault = OSError(errno.EIO, "Input/output error", "/data/bundles/a.zip")
    told = refusal_for(fault, "Submit", "Owls", is_host=False).sentence
    assert "Tell the host" in told
    assert "a.zip" not in told
    assert "full" not in told
    assert "a.zip" in caplog.text
    assert "a.zip" in refusal_for(fault, "Submit", "the host", is_host=True).sentence


def test_a_connection_is_not_refused_for_calls_that_have_ended(arena):
    (host,) = arena.competition()
    gc.disable()
    try:
        for _ in range(THREADS + 10):
            assert not list(host.tournaments())
            with refused("NOT_FOUND"):
                host.ladder()
    finally:
        gc.enable()
