"""Reaching a server from a network that lets traffic out only through a proxy."""

import base64
import ipaddress
import socket
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit


def is_loopback(host: str) -> bool:
    """Whether what is sent to the host stays on this machine."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Proxy:
    address: str
    login: str = field(repr=False)  # NAME:PASSWORD as a URL has it, or empty.

    @staticmethod
    def for_host(host: str) -> "Proxy | None":
        """The one for this host, from https_proxy or the settings of Windows or macOS."""
        if is_loopback(host):
            return None
        from urllib.request import getproxies, proxy_bypass  # Slow to import.

        url = getproxies().get("https")
        if not url or proxy_bypass(host):
            return None
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            login, _, address = parts.netloc.rpartition("@")
            return Proxy(address if parts.port else f"{address}:80", login)
        except ValueError:  # It is another program's concern.
            return None

    @property
    def url(self) -> str:
        return f"http://{self.login}@{self.address}" if self.login else f"http://{self.address}"

    def tunnel(self, address: str, seconds: float) -> socket.socket:
        """A connection to HOST:PORT. Raises OSError if the proxy is away, or refuses."""
        from http.client import HTTPConnection, HTTPException

        login = base64.b64encode(unquote(self.login).encode()).decode()
        try:
            proxy = HTTPConnection(self.address, timeout=seconds)
            proxy.set_tunnel(
                address, headers={"Proxy-Authorization": f"Basic {login}"} if login else {}
            )
            proxy.connect()
        except HTTPException as error:
            raise OSError(f"It does not speak HTTP: {error!r:.100}") from None
        tunnel: socket.socket = proxy.sock
        return tunnel
