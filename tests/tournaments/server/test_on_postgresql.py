import json
import logging
import os
from contextlib import ExitStack, contextmanager
from pathlib import Path

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_PASSED, Settings
from dos_sdk.client import Client
from dos_tournaments.results import Results
from dos_tournaments.store.models import SeatReport, Submission, Trial
from tests.support.bots import python_bot
from tests.support.postgresql import PASSWORD
from tests.support.server import arena_in, enter, finish, refused
from tests.support.system import dos, dos_json, exported, serving, until


def test_the_whole_path_and_then_a_move_to_sqlite_by_a_backup(sandbox, postgresql, monkeypatch):
    monkeypatch.setenv("DOS_DATABASE", postgresql.new_database())
    with serving("data", "--tls") as server, Client(server.invitation) as host:
        del os.environ["DOS_DATABASE"]
        settings = Settings(rules={"target": 1}, deals=2, house_bots=["eager"])
        host.create_competition("Cup", settings)
        (invited,) = host.add_teams(["Ann"])
        with Client(invited.invitation) as ann:
            enter(ann, python_bot(at_import="print('a\\0b')"))
        list(host.follow_submission(next(host.submissions("house:eager")).id))
        finish(host, host.start_tournament())
        standings, games, logs = host.standings(), list(host.export()), list(host.logs("Ann"))
        assert [line.games for line in standings.standings] == [4, 4]
        assert exported("data") == list(map(json.loads, games))
        assert "Ann" in host.download_site("site").read_text()
        assert dos_json("verify", "site/tournament-1")["verified"]
        dos("backup", "backup.zip", "--data", "data")
    assert not Path("data/arena.sqlite").exists()

    dos("restore", "backup.zip", "--data", "elsewhere")
    with (
        serving("elsewhere", "--tls", listen=server.address),
        Client(server.invitation) as host,
        Client(invited.invitation) as ann,
    ):
        assert (ann.standings(), list(ann.export()), list(ann.logs())) == (standings, games, logs)
        finish(host, host.start_tournament())
        assert [(line.games, line.forfeits) for line in host.standings().standings] == [(4, 0)] * 2


def test_trials_and_tournaments_go_on_after_the_database_crashes(sandbox, postgresql, caplog):
    caplog.set_level(logging.INFO, "dos_tournaments")
    crash_on = [
        lambda row: isinstance(row, Submission) and row.state == Trial.PASSED,
        lambda row: isinstance(row, SeatReport) and row.sitting == 2,
    ]

    def logged(words):
        return caplog.text.count(words)

    @contextmanager
    def write(**options):
        """The database dies before a commit, and is back by the time that its caller hears."""
        with ExitStack() as outage, undisturbed(**options) as session:
            yield session
            if crash_on and any(map(crash_on[0], session)):
                del crash_on[0]
                outage.enter_context(postgresql.down(crash=True))
                outage.callback(until, lambda: logged("when it is back") == 2 - len(crash_on))
                with refused("UNAVAILABLE", "^The server's database is down"):
                    host.standings()

    with arena_in(Path("data"), sandbox, url=postgresql.new_database(), live_site=True) as arena:
        database = arena.folder.database
        undisturbed, database.write = database.write, write
        host, ann = arena.competition("Ann")
        sent = ann.submit(python_bot())
        until(lambda: logged("The database is back") == 1)
        assert list(ann.follow_submission(sent.id))[-1].state == SUBMISSION_STATE_PASSED

        enter(host, "house:eager", "Bob")
        started = host.start_tournament()
        until(lambda: logged("The database is back") == 2)
        finish(host, started)
        games = [(game.id, len(game.forfeits)) for game in Results(database).games()]
        assert games == [(number, 0) for number in range(1, 5)]
        until((arena.folder.path / "site/tournament-1/index.html").exists)
    assert PASSWORD not in caplog.text
    assert "Traceback" not in caplog.text


def test_the_largest_numbers_and_nul_from_clients_are_no_failure(sandbox, postgresql):
    with arena_in(Path("data"), sandbox, url=postgresql.new_database()) as arena:
        host, ann = arena.competition("Ann", deadline={"seconds": 2**31 + 1})
        for ask in (
            lambda: host.standings(2**32 - 1),
            lambda: list(ann.follow_submission(2**32 - 1)),
            lambda: ann.choose_version(2**32 - 1),
            lambda: host.status("\0"),
        ):
            with refused("NOT_FOUND"):
                ask()
