"""Sharing out the server's threads and open files, so that no caller can take them all."""

import logging
import sys
import threading
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from dos_sdk.connection import BUSY
from dos_tournaments.errors import Busy, OverLimit
from dos_tournaments.hosting.rate_limits import RateLimit

log = logging.getLogger(__name__)

THREADS = 256
WAITING_CALLS = 10_000  # For a thread. The limits below keep some free, so the wait is short.
OPEN_CALLS = 8  # For each caller.
BURST = 100
_CALLS_PER_SECOND = 10
# However many callers there are, these leave threads for short calls and for the host.
# Uploads have their own, or teams that follow their trials could shut out the last ones to submit.
_IN_ALL = {"upload": 48, "stream": 112, "call": 64, "public": 16}

_FILES_WANTED = 16_384
_FEW_FILES = 4096


class CallLimits:
    def __init__(self, burst: int = BURST, per_second: float = _CALLS_PER_SECOND) -> None:
        refusal = f"Too many calls. The limit is {per_second} a second."
        self._rate = RateLimit(burst, burst / per_second, refusal)
        self._lock = threading.Lock()
        self._open: Counter[Hashable] = Counter()

    @contextmanager
    def admit(self, caller: Hashable, kind: str) -> Iterator[None]:
        self._rate.use(caller)
        with self._lock:
            if self._open[caller] >= OPEN_CALLS:
                raise OverLimit(f"You have {OPEN_CALLS} calls open, which is the limit. End one.")
            # Half of the places are kept for callers who have none of that kind.
            room = _IN_ALL[kind] // 2 if self._open[caller, kind] else _IN_ALL[kind]
            if self._open[kind] >= room:
                raise Busy(BUSY)
            self._open.update([caller, kind, (caller, kind)])
        try:
            yield
        finally:
            with self._lock:
                self._open -= Counter([caller, kind, (caller, kind)])


@dataclass(frozen=True)
class ConnectionLimits:
    grpc: int
    http: int


def make_room_for_connections() -> ConnectionLimits:
    """Raises the limit on open files, and says how many connections may use them.

    Half of the files stay free for the database, the workers and the uploads.
    """
    files = min(_raise_soft_limit(), _FILES_WANTED)
    limits = ConnectionLimits(grpc=files // 4, http=files // 8)  # A download also opens its file.
    if files < _FEW_FILES:
        log.warning(
            "The server may open only %d files, so it takes only %d connections for calls. "
            "Raise the hard limit to %d, with `ulimit -Hn` or systemd's LimitNOFILE.",
            *(files, limits.grpc, _FILES_WANTED),
        )
    return limits


def _raise_soft_limit() -> int:
    """Raises the limit on open files, and gives it. The sandbox sets its own for bots."""
    if sys.platform == "win32":
        return _FILES_WANTED  # Its sockets do not count as files.
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return _FILES_WANTED
    wanted = _FILES_WANTED if hard == resource.RLIM_INFINITY else min(hard, _FILES_WANTED)
    with suppress(ValueError, OSError):  # macOS can allow less than its hard limit says.
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]
