"""A call that is being served, and how long its caller may keep it waiting."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from typing import Any

import grpc

from dos_tournaments.errors import OverLimit

STALL_SECONDS = 30.0
SLOWEST_BYTES_PER_SECOND = 8 * 1024
_PATIENT = ("PlayRemote", "ExportGames", "GetLogs")  # Someone may be at a breakpoint or in a pager.
_DOWNLOADS = ("DownloadSite", "DownloadAudit", "DownloadVersion")
_LONGEST_CALL = 12 * 3600


class OpenCall:
    def __init__(self, method: str, context: grpc.ServicerContext, stall_seconds: float) -> None:
        self.method = method
        self._context: grpc.ServicerContext | None = context
        self._patience = stall_seconds * (20 if method in _PATIENT else 1)
        self._seconds_behind = 0.0  # Compared with the slowest transfer that is allowed.
        self._ends_at = time.monotonic() + _LONGEST_CALL
        self._stalls_at = inf
        self._ended = False

    def receive(self, requests: Iterator[Any]) -> Iterator[Any]:
        while True:
            with self._waiting_for_peer():
                request = next(requests, None)
            if request is None:
                return
            if self.method == "Submit":
                self._check_pace(request.chunk)
            yield request

    def send(self, response: Any) -> Iterator[Any]:
        with self._waiting_for_peer():
            yield response
        if self.method in _DOWNLOADS:
            self._check_pace(response.chunk)

    @property
    def overdue(self) -> bool:
        return time.monotonic() > min(self._stalls_at, self._ends_at)

    def end(self) -> None:
        """Cancels the call, from any thread. grpc lets only its own thread give a reason."""
        self._ended = True
        if context := self._context:
            context.cancel()

    def release(self) -> None:
        """Lets go of grpc's call, which holds this one through a ContextVar.

        Otherwise the two would wait for the collector. Until they are freed, grpc counts the call
        against its connection, and refuses more.
        """
        self._context = None

    def check_not_ended(self) -> None:
        """Raises if the server ended the call, but not if the caller just left."""
        if self._ended:
            raise grpc.RpcError

    @contextmanager
    def _waiting_for_peer(self) -> Iterator[None]:
        began = time.monotonic()
        self._stalls_at = began + self._patience
        yield
        self._stalls_at = inf
        self._seconds_behind += time.monotonic() - began

    def _check_pace(self, chunk: bytes) -> None:
        """Refuses a slow transfer. A quick start earns nothing, or it would pay for dawdling."""
        earned = len(chunk) / SLOWEST_BYTES_PER_SECOND
        self._seconds_behind = max(self._seconds_behind - earned, 0)
        if self._seconds_behind > self._patience:
            raise OverLimit(
                f"The transfer was slower than {SLOWEST_BYTES_PER_SECOND // 1024} KiB a second, "
                "so the server ended it. Try again on a faster connection."
            )
