"""Checking the addresses that a host gives."""

import re

from dos_sdk.invitation import ADDRESS


def is_address(text: str) -> bool:
    """Whether it is HOST:PORT."""
    return bool(re.fullmatch(ADDRESS, text)) and int(text.rpartition(":")[2]) <= 65535
