"""The overview as Prometheus metrics. They need no token, so they name no team."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from dos_proto.v1.overview_pb2 import CompetitionOverview, Overview
from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_PAUSED
from dos_referee.errors import UserError
from dos_tournaments.errors import DatabaseDown
from dos_tournaments.hosting.overview import TEAM_STATES


@contextmanager
def serving_metrics(listen: str, read: Callable[[], Overview]) -> Iterator[str]:
    """Serves the metrics over HTTP, and gives their address."""
    host, _, port = listen.rpartition(":")
    registry = CollectorRegistry()
    registry.register(_Collector(read))
    try:
        server, _ = start_http_server(int(port), host.strip("[]"), registry)
    except OSError as error:
        raise UserError(f"Cannot serve metrics on {listen}. Choose another --metrics.") from error
    with server:
        try:
            yield f"http://{host}:{server.server_port}/metrics"
        finally:
            server.shutdown()


class _Collector(Collector):
    def __init__(self, read: Callable[[], Overview]) -> None:
        self._read = read

    def collect(self) -> Iterator[Metric]:
        try:
            overview = self._read()
        except DatabaseDown:
            overview = None
        yield GaugeMetricFamily("dos_database_up", "1 if it answers.", int(overview is not None))
        if overview is not None:
            yield from _of_server(overview)
            yield from _of_competitions(list(overview.competitions))


def _of_server(overview: Overview) -> Iterator[Metric]:
    yield CounterMetricFamily("dos_faults", "Warnings and errors in the log.", overview.faults)
    for name, meaning, value in [
        ("workers", "Sittings that can be played at once.", overview.workers),
        ("busy_workers", "Sittings in play.", overview.busy_workers),
        ("disk_bytes", "The size of the data folder's disk.", overview.disk_bytes),
        ("free_disk_bytes", "The space that is left on it.", overview.free_disk_bytes),
        ("start_timestamp_seconds", "When the server started.", overview.started_at.seconds),
        ("last_backup_timestamp_seconds", "0 if there was none.", overview.last_backup.seconds),
    ]:
        yield GaugeMetricFamily(f"dos_{name}", meaning, value)


def _of_competitions(competitions: list[CompetitionOverview]) -> list[Metric]:
    def gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
        return GaugeMetricFamily(f"dos_{name}", meaning, labels=["competition", *labels])

    teams = gauge("teams", "Teams, by how far they have come.", "state")
    trials = gauge("trials", "Versions that wait for a trial, or are in one.", "state")
    games = gauge("unplayed_games", "Games that tournaments have yet to play.")
    paused = gauge("paused_tournaments", "Tournaments that wait for the host.")
    for each in competitions:
        for state in TEAM_STATES:
            teams.add_metric([each.name, state], len(getattr(each, state)))
        trials.add_metric([each.name, "waiting"], each.waiting_trials)
        trials.add_metric([each.name, "running"], each.running_trials)
        games.add_metric([each.name], sum(one.games - one.games_played for one in each.unended))
        paused.add_metric(
            [each.name], sum(one.state == TOURNAMENT_STATE_PAUSED for one in each.unended)
        )
    return [teams, trials, games, paused]
