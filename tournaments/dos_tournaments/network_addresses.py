"""Checking the addresses that a host gives."""

import ipaddress
import re

from dos_sdk.invitation import ADDRESS


def is_address(text: str) -> bool:
    """Whether it is HOST:PORT."""
    return bool(re.fullmatch(ADDRESS, text)) and int(text.rpartition(":")[2]) <= 65535


def is_loopback(host: str) -> bool:
    """Whether what is sent to the host stays on this machine, and so may do without TLS."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
