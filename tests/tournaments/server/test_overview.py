import logging
import socket
from urllib.request import urlopen

import pytest
import trio
import trio.testing
from prometheus_client.parser import text_string_to_metric_families

from dos_proto.v1.overview_pb2 import Overview
from dos_referee.errors import UserError
from dos_tournaments.errors import DatabaseDown
from dos_tournaments.server.condition import Condition
from dos_tournaments.server.metrics import serving_metrics
from dos_tournaments.workers.sharing import CountedWorkers
from tests.support.bots import like
from tests.support.server import arena_in, enter
from tests.support.system import dos

log = logging.getLogger("dos_tournaments.test")


class TwoWorkersThatNeverFinish:
    capacity = 2

    async def play(self, sitting, on_games):
        await trio.sleep_forever()


def scraped(address):
    with urlopen(address) as answer:
        families = text_string_to_metric_families(answer.read().decode())
    samples = [sample for family in families for sample in family.samples]
    return {(each.name, *each.labels.values()): each.value for each in samples}


def test_the_command_and_the_metrics_tell_the_same(sandbox, tmp_path, caplog):
    caplog.set_level(logging.INFO, "dos_tournaments")
    with arena_in(tmp_path / "data", sandbox, metrics="127.0.0.1:0") as arena:
        host, owls, _ = arena.competition("Owls", "Hawks")
        enter(owls, like("random"))
        log.error("The disk is on fire.")
        [address] = [line.split()[-1] for line in caplog.messages if "metrics are at" in line]

        printed = dos("overview", "--server", host.invitation).stdout
        metrics = scraped(address)

    for line in ("1 team: Owls", "Never tried   1 team: Hawks", "0 of 2 busy", "ago: The disk is"):
        assert line in printed
    assert metrics["dos_teams", "Cup 1", "entered"] == 1
    assert metrics["dos_teams", "Cup 1", "only_failed"] == 0
    assert metrics["dos_faults_total",] >= 1
    assert 0 < metrics["dos_free_disk_bytes",] < metrics["dos_disk_bytes",]
    assert "Owls" not in str(metrics)


def test_a_team_reads_the_hosts_words_in_its_status(arena):
    host, owls = arena.competition("Owls", description="Beat [bold]us[/bold].")
    for_the_host = "--server", host.invitation, "--competition", host.competition
    dos("competition", "announce", "The deadline is now Friday.", *for_the_host)

    printed = dos("status", "--server", owls.invitation).stdout

    assert "Beat [bold]us[/bold]." in printed
    assert "The deadline is now Friday." in printed
    dos("competition", "announce", "--withdraw", 1, *for_the_host)
    assert "Friday" not in dos("status", "--server", owls.invitation).stdout


def test_a_fault_that_repeats_pushes_out_no_other(monkeypatch):
    # Only the condition may hear it: xdist cannot send a captured log that is not valid UTF-8.
    monkeypatch.setattr(logging.getLogger("dos_tournaments"), "propagate", False)
    condition = Condition(CountedWorkers(TwoWorkersThatNeverFinish()))
    with condition.reading_the_log():
        for number in range(25):
            log.warning("Fault %d", number)
            log.error("No \udcff file.", exc_info=OSError("gone"))
            log.info("All is well.")
    log.error("After the server has stopped")

    seen = condition.added_to(Overview())

    assert seen.faults == 50
    assert [(fault.text, fault.times) for fault in seen.recent_faults] == [
        ("No ? file. OSError('gone')", 25),
        *((f"Fault {number}", 1) for number in range(24, 5, -1)),
    ]


async def test_sittings_that_wait_make_no_more_workers_busy():
    workers, busy = CountedWorkers(TwoWorkersThatNeverFinish()), []
    async with trio.open_nursery() as tasks:
        for _ in range(3):
            tasks.start_soon(workers.play, None, print)
            await trio.testing.wait_all_tasks_blocked()
            busy.append(workers.busy)
        tasks.cancel_scope.cancel()
    assert [*busy, workers.busy] == [1, 2, 2, 0]


def test_the_metrics_say_so_when_the_database_is_down():
    def read():
        raise DatabaseDown("It does not answer.")

    with serving_metrics("127.0.0.1:0", read) as address:
        assert scraped(address) == {("dos_database_up",): 0}


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        with pytest.raises(UserError, match=address), serving_metrics(address, Overview):
            pass
