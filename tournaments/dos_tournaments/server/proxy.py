"""Finding a caller's address, when a proxy such as nginx may stand in between."""

from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from urllib.parse import unquote

from dos_referee.errors import UserError

Network = IPv4Network | IPv6Network


def proxy_network(text: str) -> Network:
    try:
        return ip_network(text.strip("[]"), strict=False)
    except ValueError:
        raise UserError(
            f"--proxy takes the IP address that the proxy calls from, not {text!r}. "
            "Give one such as 127.0.0.1, or a network such as 172.18.0.0/16."
        ) from None


def callers_address(peer: str, forwarded: list[str], proxy: Network | None) -> str:
    """The caller's IP address, also through a proxy.

    `peer` is in grpc's form, such as ipv4:127.0.0.1:5000. `forwarded` is X-Forwarded-For.

    Anyone can send that header. So we believe only the proxy, and only the last address, its own.
    """
    address = unquote(peer).partition(":")[2].rpartition(":")[0].strip("[]")
    if proxy and forwarded and ip_address(address) in proxy:
        return forwarded[-1].rpartition(",")[2].strip()
    return address
