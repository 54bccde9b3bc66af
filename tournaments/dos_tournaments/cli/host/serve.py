"""dos serve."""

import logging
import os
import re
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from dos_referee.commands_to_type import installing
from dos_referee.errors import UserError
from dos_sdk.invitation import Invitation
from dos_sdk.login import login_file
from dos_tournaments.cli import options, output
from dos_tournaments.cli.host.server_folder import folder_to_serve, in_words, remember_if_joined
from dos_tournaments.cli.interrupts import run_until_interrupted
from dos_tournaments.cli.launchers import hosts_launcher
from dos_tournaments.cli.login import log_in, remember_folder, save_invitation
from dos_tournaments.folder import open_folder
from dos_tournaments.hosting.access import make_host_token
from dos_tournaments.server import serve as server
from dos_tournaments.server.proxy import proxy_network
from dos_tournaments.server.tuning import tune_process
from dos_tournaments.workers.cluster.address import Cluster
from dos_tournaments.workers.interface import core_count

if TYPE_CHECKING:
    from dos_tournaments.server.tls import Certificate

_LAST_CALLS_SECONDS = 1


@click.command(epilog="Example: dos serve --listen 0.0.0.0:7433 --tls --http 0.0.0.0:8080")
@options.data
@options.database
@click.option(
    "--listen",
    default="127.0.0.1:7433",
    show_default=True,
    metavar="HOST:PORT",
    help="Where to take calls.",
)
@click.option("--public-address", metavar="HOST:PORT", help="The address to put in invitations.")
@click.option("--tls", is_flag=True, help="Make a certificate, which invitations pin.")
@click.option("--tls-cert", type=options.FILE, metavar="FILE", help="Use your certificate (PEM).")
@click.option("--tls-key", type=options.FILE, metavar="FILE", help="Its key.")
@click.option("--insecure", is_flag=True, help="Allow listening beyond loopback without TLS.")
@click.option("--proxy", metavar="IP", help="A proxy that ends TLS calls from this address.")
@click.option("--http", metavar="HOST:PORT", help="Also serve the site. With --tls-cert, by HTTPS.")
@click.option("--public-site", metavar="URL", help="Where you publish the site, if elsewhere.")
@click.option("--metrics", metavar="HOST:PORT", help="Serve metrics for Prometheus, here.")
@options.workers
@options.cluster
@options.no_sandbox
@click.option("--reinvite-host", is_flag=True, help="Replace the host's invitation, if it is lost.")
def serve(
    data: Path | None,
    database: str | None,
    listen: str,
    public_address: str | None,
    tls: bool,
    tls_cert: Path | None,
    tls_key: Path | None,
    insecure: bool,
    proxy: str | None,
    http: str | None,
    public_site: str | None,
    metrics: str | None,
    workers: int | None,
    cluster: str | None,
    no_sandbox: bool,
    reinvite_host: bool,
) -> None:
    """Run the server.

    The first start prints the host's invitation, and joins with it if you have joined no other.
    Without a terminal, the invitation goes to the file host-invitation in the data folder.
    """

    def announce(blank: Invitation, address: str, site: str | None) -> None:
        if token := make_host_token(folder.database, replace=reinvite_host):
            invitation = replace(blank, token=token)
            remember_folder(invitation, folder.path)
            if sys.stdout.isatty():
                print(f"The host's invitation, shown only once: {invitation}")
            else:  # A service's output is its log, which is kept and passed around.
                save_invitation(invitation, folder.path / "host-invitation")
                print(f"The host's invitation is in {folder.path / 'host-invitation'}")
            if login_file().exists() and not reinvite_host:
                output.note(
                    "You have joined another server. For this one, use `dos join` or --server."
                )
            else:
                log_in(invitation)
        remember_if_joined(folder, [blank.address, address])
        output.note(f"Serving {in_words(folder)}.")
        print(f"Listening on {address}" + (f" with the site at {site}" if site else ""), flush=True)
        _tell_systemd_it_is_ready()

    async def start() -> None:
        keys = [tls_key] if tls_key else []
        keys += on_cluster.secrets if on_cluster else ()
        launcher = await hosts_launcher(no_sandbox, [folder.path, *keys])
        cores = workers or core_count()
        await server.serve(folder, launcher, listening, cores, announce, cluster=on_cluster)

    if bool(tls_cert) != bool(tls_key):
        raise UserError("--tls-cert and --tls-key go together.")
    on_cluster = None if cluster is None else Cluster.at(cluster)
    trusted = None if proxy is None else proxy_network(proxy)
    path = data or folder_to_serve()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("dos_tournaments").setLevel(logging.INFO)
    with (
        _exiting_promptly(),
        open_folder(path, playing=True, url=database) as folder,
    ):
        certificate = _certificate(folder.path, tls_cert, tls_key) if tls or tls_cert else None
        listening = server.ListenConfig(
            listen, certificate, insecure, public_address, http, trusted, metrics, public_site
        )
        tune_process()
        run_until_interrupted(start)


def _certificate(folder: Path, chain: Path | None, key: Path | None) -> "Certificate":
    if not find_spec("cryptography"):
        cure = installing("--only-binary", ":all:", "cryptography")
        raise UserError(f"Serving with TLS needs cryptography. Install it: {cure}")
    from dos_tournaments.server.tls import hosts_certificate, own_certificate

    return hosts_certificate(chain, key) if chain and key else own_certificate(folder)


def _tell_systemd_it_is_ready() -> None:
    """See sd_notify(3)."""
    if sys.platform == "linux" and (address := os.environ.pop("NOTIFY_SOCKET", None)):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.sendto(b"READY=1", re.sub("^@", "\0", address))


@contextmanager
def _exiting_promptly() -> Iterator[None]:
    """Exits without waiting long for the calls' threads, which may be unpacking or installing.

    Their calls have ended by then, and the next start removes what they leave in scratch/.
    """
    try:
        yield
    except SystemExit as stop:
        timer = threading.Timer(_LAST_CALLS_SECONDS, os._exit, [stop.code])
        timer.daemon = True
        timer.start()
        raise
