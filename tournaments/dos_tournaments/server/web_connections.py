"""Bounding how many connections the site has, and how long each may dawdle.

Hypercorn speaks HTTP on each connection, but we accept them. It has no limit on their number,
its read_timeout also cuts off a download, and nothing can cancel it while it sends.
"""

import logging
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import ConnectionState

from dos_tournaments.server.open_call import SLOWEST_BYTES_PER_SECOND

log = logging.getLogger(__name__)

_TLS_HANDSHAKE = b"\x16"  # The first byte of one.


class _PacedStream:
    """A connection whose time runs out unless the visitor keeps taking data."""

    def __init__(self, stream: trio.SocketStream, stall_seconds: float) -> None:
        self.socket, self.receive_some = stream.socket, stream.receive_some
        self.send_eof, self.aclose = stream.send_eof, stream.aclose
        self._stream = stream
        self._stall_seconds = stall_seconds
        # Less than a download has, so that idle connections are the first to make room.
        self.time_left = trio.CancelScope(deadline=trio.current_time() + stall_seconds / 3)

    async def send_all(self, data: bytes) -> None:
        earned = self.time_left.deadline + len(data) / SLOWEST_BYTES_PER_SECOND
        self.time_left.deadline = min(earned, trio.current_time() + self._stall_seconds)
        await self._stream.send_all(data)

    async def close_when_overdue(self, serving: trio.CancelScope) -> None:
        try:
            with self.time_left:
                await trio.sleep_forever()
        finally:
            self.socket.close()  # This ends a send too.
            serving.cancel()


class WebConnections:
    def __init__(
        self,
        app: Any,
        most: int,
        stall_seconds: float,
        tls: Callable[[], ssl.SSLContext] | None = None,
    ) -> None:
        self._tls = tls
        self._app = ASGIWrapper(app)
        # One request at a time, so that a connection holds one file at most.
        self._config = Config.from_mapping(loglevel="WARNING", h2_max_concurrent_streams=1)
        self._context = WorkerContext(None)
        self._most = most
        self._stall_seconds = stall_seconds
        self._open: set[_PacedStream] = set()

    async def serve(self, accepted: trio.SocketStream) -> None:
        if len(self._open) >= self._most:
            idlest = min(self._open, key=lambda other: other.time_left.deadline)
            self._open.remove(idlest)
            idlest.time_left.cancel()
        stream: Any = _PacedStream(accepted, self._stall_seconds)
        self._open.add(stream)
        try:
            async with trio.open_nursery() as tasks:
                tasks.start_soon(stream.close_when_overdue, tasks.cancel_scope)
                spoken = await self._secured(stream)
                await TCPServer(self._app, self._config, self._context, ConnectionState({}), spoken)
                tasks.cancel_scope.cancel()
        except Exception:  # One visitor's request must not stop the server.
            log.exception("Serving a page failed.")
        finally:
            self._open.discard(stream)

    async def _secured(self, stream: Any) -> Any:
        """Adds TLS if the visitor starts with it. A plain request passes, to be redirected."""
        with suppress(OSError, trio.ClosedResourceError):
            if self._tls and await stream.socket.recv(1, socket.MSG_PEEK) == _TLS_HANDSHAKE:
                return trio.SSLStream(stream, self._tls(), server_side=True, https_compatible=True)
        return stream
