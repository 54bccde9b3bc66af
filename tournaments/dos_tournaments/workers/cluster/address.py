"""What --cluster names, checked before anything is started."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from dos_referee.commands_to_type import installing
from dos_referee.errors import UserError
from dos_sdk.proxies import is_loopback
from dos_tournaments.network_addresses import is_address


@dataclass(frozen=True)
class Cluster:
    address: str  # Of its scheduler.
    host: str
    port: int
    secrets: tuple[Path, ...]  # Bots that run on this machine must not see these.

    @staticmethod
    def at(address: str) -> "Cluster":
        scheme, _, place = address.partition("://")
        host, _, port = place.rpartition(":")
        if scheme not in ("tls", "tcp") or not is_address(place):
            raise UserError(
                f"{address!r} is not a Dask scheduler's address. One looks like tls://10.0.0.1:8786."
            )
        if scheme == "tcp" and not is_loopback(host):
            raise UserError(
                f"On {address}, anyone on the network could run code on this machine and on the "
                "workers. Use tls://, with certificates as in docs/operating.md."
            )
        if not find_spec("distributed"):
            raise UserError(f"--cluster needs Dask. Install it: {installing('distributed')}")
        from dos_tournaments.workers.cluster import certificates

        security = certificates.client_security(needed=scheme == "tls")
        return Cluster(address, host.strip("[]"), int(port), certificates.secret_paths(security))
