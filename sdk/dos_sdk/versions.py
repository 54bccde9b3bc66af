"""version:3 as the name of a bot. Whoever knows the server says how to fetch one."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from dos_referee.errors import UserError

VERSION_PREFIX = "version:"
VERSION = re.compile(VERSION_PREFIX + "([1-9][0-9]{0,8})")
_fetch: ContextVar[Callable[[int], Path]] = ContextVar("fetch")


@contextmanager
def versions_from(fetch: Callable[[int], Path]) -> Iterator[None]:
    """Within it, version:3 names a bot. `fetch` gives its folder, and may be asked many times."""
    token = _fetch.set(fetch)
    try:
        yield
    finally:
        _fetch.reset(token)


def folder_of_version(bot: str) -> Path:
    if not (named := VERSION.fullmatch(bot)):
        raise UserError("Give a number that `dos status` lists, as in version:3.")
    if not (fetch := _fetch.get(None)):
        raise UserError("A version cannot be named here. Get its files with `dos download`.")
    return fetch(int(named[1]))
