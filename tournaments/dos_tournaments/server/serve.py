"""Starting and stopping the server."""

import logging
import re
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import grpc
import trio
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from sqlmodel import select

from dos_proto.v1 import referee_pb2, referee_pb2_grpc
from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.protocol.messages import read_limits, read_rules
from dos_referee.sandbox.process import Launcher
from dos_sdk.invitation import Invitation
from dos_sdk.proxies import is_loopback
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import overview
from dos_tournaments.hosting.access import HOST
from dos_tournaments.network_addresses import is_address
from dos_tournaments.server.call_limits import THREADS, WAITING_CALLS, make_room_for_connections
from dos_tournaments.server.calls import Referee
from dos_tournaments.server.condition import Condition
from dos_tournaments.server.cores import Cores
from dos_tournaments.server.dispatcher import Dispatcher
from dos_tournaments.server.interceptor import Interceptor
from dos_tournaments.server.proxy import Network
from dos_tournaments.site import portable_wheel

if TYPE_CHECKING:  # It needs cryptography, which an Intel Mac may lack.
    from dos_tournaments.server.tls import Certificate
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.models import Competition
from dos_tournaments.workers.cluster.address import Cluster
from dos_tournaments.workers.local import local_workers
from dos_tournaments.workers.memory import Memory, WithinMemory, allowance
from dos_tournaments.workers.opening import open_workers
from dos_tournaments.workers.sharing import CountedWorkers

log = logging.getLogger(__name__)
_SERVICE = referee_pb2.DESCRIPTOR.services_by_name["RefereeService"].full_name
_OPTIONS = [
    ("grpc.so_reuseport", 0),  # Or two servers would share a port in silence.
    ("grpc.keepalive_time_ms", 60_000),  # So that a laptop that went to sleep frees its streams.
    ("grpc.http2.min_ping_interval_without_data_ms", 20_000),  # Clients look for us likewise.
    ("grpc.max_concurrent_streams", THREADS),  # So that one connection cannot fill the queue.
    ("grpc.server.max_pending_requests", WAITING_CALLS),  # Beyond it, grpc drops calls at random.
    ("grpc.server.max_pending_requests_hard_limit", WAITING_CALLS),
]


@dataclass(frozen=True)
class ListenConfig:
    """Where and how the server can be reached."""

    listen: str
    certificate: "Certificate | None" = None
    insecure: bool = False
    public_address: str | None = None  # For invitations, if it is not the one listened on.
    http: str | None = None
    proxy: Network | None = None  # Where a proxy calls from, which ends TLS at the public address.
    metrics: str | None = None
    public_site: str | None = None  # The site's address, if it is published elsewhere.

    def __post_init__(self) -> None:
        for address in filter(None, (self.listen, self.public_address, self.http, self.metrics)):
            if not is_address(address):
                raise UserError(f"{address!r} is not an address. One looks like 127.0.0.1:7433.")
        if self.public_site and not re.fullmatch(r"https?://[^\s/?#][^\s?#]*", self.public_site):
            raise UserError("--public-site takes an address such as https://example.org/arena.")
        if self.proxy and not self.public_address:
            raise UserError(
                "With --proxy, give the proxy's address for invitations, such as "
                "--public-address arena.example.org:443."
            )
        if not (self.certificate or self.insecure or is_loopback(self.host)):
            raise UserError(
                f"On {self.listen}, tokens and code would cross the network in the clear. "
                "Add --tls, or --insecure if something else protects them."
            )

    @property
    def host(self) -> str:
        return self.listen.rpartition(":")[0]

    def invitation(self, port: int) -> Invitation:
        """An invitation to this server, still without a token."""
        host = socket.getfqdn() if self.host in ("0.0.0.0", "[::]") else self.host
        address, tls = self.public_address or f"{host}:{port}", self.certificate
        pin = tls.pin if tls and not self.proxy else ""  # Teams see the proxy's certificate.
        return Invitation(address, "", bool(tls or self.proxy), pin)

    @property
    def site_certificate(self) -> "Certificate | None":
        """The host's own certificate. Browsers would refuse one that we made."""
        is_real = self.certificate and not self.certificate.pin
        return self.certificate if is_real and not self.proxy else None

    def site_for_teams(self, invitation: Invitation, served: str | None) -> str:
        """Where teams reach the site that is served at this address. Empty if we cannot know."""
        if self.public_site:
            return self.public_site.removesuffix("/index.html").rstrip("/")
        if not served:
            return ""
        if self.proxy:
            return f"https://{invitation.address.removesuffix(':443')}"
        host, site = invitation.address.rpartition(":")[0], urlsplit(served)
        if is_loopback(site.hostname or ""):
            return served if is_loopback(host) else ""
        return f"{site.scheme}://{host}:{site.port}"


async def serve(
    folder: DataFolder,
    launcher: Launcher,
    listening: ListenConfig,
    cores: int,
    on_ready: Callable[[Invitation, str, str | None], None],
    interceptor: Interceptor | None = None,
    cluster: Cluster | None = None,
) -> None:
    """Serves until cancelled. `on_ready` gets a blank invitation, and the addresses in use.

    With a cluster, only trials and remote games use the cores.
    """
    interceptor = interceptor or Interceptor(folder.database)
    connections, stall_seconds = make_room_for_connections(), interceptor.stall_seconds
    options = [
        *_OPTIONS,
        ("grpc.max_allowed_incoming_connections", connections.grpc),
        ("grpc.server_handshake_timeout_ms", int(1000 * stall_seconds / 3)),
        ("grpc.max_connection_idle_ms", int(1000 * stall_seconds)),  # Clients just connect again.
    ]
    # grpc.aio does not run under trio.
    server = grpc.server(ThreadPoolExecutor(THREADS), None, [interceptor], options, WAITING_CALLS)
    port = _bind(server, listening)
    blank = listening.invitation(port)
    async with (
        open_workers(
            cluster or cores, folder.bundle_store, launcher, log.info, in_background=True
        ) as workers,
        local_workers(cores, folder.bundle_store, launcher, in_background=True) as trial_workers,
        trio.open_nursery() as tasks,
    ):
        memory = Memory(cores, log.warning)
        memory.expect(await trio.to_thread.run_sync(_largest_sitting, folder))
        for_trials = WithinMemory(trial_workers, memory)
        counted = CountedWorkers(workers if cluster else WithinMemory(workers, memory))
        condition = Condition(counted)
        dispatcher = Dispatcher(
            folder, launcher, Cores(counted, for_trials, shared=not cluster), tasks
        )
        site = None
        if listening.http:
            from dos_tournaments.server.web import serve_site

            site = await tasks.start(
                serve_site,
                dispatcher.publisher.site,
                listening.http,
                connections.http,
                stall_seconds,
                listening.site_certificate,
            )
        kit = portable_wheel.describe(listening.site_for_teams(blank, site))
        referee = Referee(
            dispatcher, condition, lambda token: str(replace(blank, token=token)), kit
        )
        referee_pb2_grpc.add_RefereeServiceServicer_to_server(referee, server)
        _add_health_and_reflection(server)
        await tasks.start(interceptor.watch_calls, listening.proxy)
        server.start()
        try:
            with condition.reading_the_log(), _metrics(listening.metrics, folder, condition):
                on_ready(blank, f"{listening.host}:{port}", site)
                await dispatcher.run()
        finally:
            tasks.cancel_scope.cancel()
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(server.stop(grace=0.5).wait)
            interceptor.end_all_calls()  # So that an upload still being unpacked is not stored.


def _largest_sitting(folder: DataFolder) -> int:
    """The most bytes that one sitting's bots may take, in any competition.

    It goes by the settings, since a final may be planned before anything has been played.
    """
    with folder.database.read() as session:
        every = map(settings_of, session.exec(select(Competition)))
        needs = [read_rules(s.rules).seats * allowance(read_limits(s.limits)) for s in every]
    return max(needs, default=2 * allowance(Limits()))


@contextmanager
def _metrics(listen: str | None, folder: DataFolder, condition: Condition) -> Iterator[None]:
    if listen is None:
        yield
        return
    from dos_tournaments.server.metrics import serving_metrics

    with serving_metrics(listen, lambda: condition.added_to(overview.get(folder, HOST, ""))) as url:
        log.info("The metrics are at %s", url)
        yield


def _bind(server: grpc.Server, listening: ListenConfig) -> int:
    try:
        if tls := listening.certificate:
            from dos_tournaments.server.tls import server_credentials

            return server.add_secure_port(listening.listen, server_credentials(tls))
        return server.add_insecure_port(listening.listen)
    except RuntimeError:
        raise UserError(
            f"Cannot listen on {listening.listen}. Is the port taken? Choose another with --listen."
        ) from None


def _add_health_and_reflection(server: grpc.Server) -> None:
    checks = health.HealthServicer()
    checks.set(_SERVICE, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection(
        [_SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
