"""The channel to a server, and what every call on it has in common."""

import logging
import os
import random
import socket
import ssl
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from dos_proto.v1.referee_pb2_grpc import RefereeServiceStub
from dos_referee.errors import UserError
from dos_sdk.invitation import PINNED_NAME, Invitation, pin_of
from dos_sdk.proxies import Proxy

# grpc's own resolver does not know of a Mac's VPN: https://github.com/grpc/grpc/issues/40574
os.environ.setdefault("GRPC_DNS_RESOLVER", "native")

CALL_SECONDS = 60
TRANSFER_SECONDS = 6 * 3600
PATIENCE_SECONDS = 15 * 60  # For an upload, and for following a trial or a tournament.
BUSY_SECONDS = 30  # For which any other call is tried again, while the server is busy.
REASON_KEY = "dos-reason"  # In the trailing metadata of a refusal.
BUSY = "The server is busy. Try again in a moment."
_ENDED = (
    "The server ended the call. It does so when it stops, when the connection stalls, and when "
    "the host withdraws an invitation or disqualifies a team. Try again."
)
_TOO_LARGE = (
    "A proxy in front of the server refused the upload as too large (HTTP 413). Ask the host to "
    "lift its limit. For nginx, that is `client_max_body_size 0;`."
)
_TOO_MUCH = "This is more than a server takes in one call. Send it in parts, such as half a roster."
_NO_ROOM = "Concurrent RPC limit exceeded!"  # grpc refuses this by itself, so it has no reason.
_CONNECT_SECONDS = 10
_AWAY = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)
log = logging.getLogger(__name__)
Response = TypeVar("Response")


class Reason(StrEnum):
    """Why the server refused a call. All but REFUSED pass with time, so the client tries again."""

    BUSY = "busy"  # Said before a call has begun, so even a change is safe to send again.
    DATABASE_DOWN = "database-down"
    REFUSED = "refused"


class ServerError(UserError):
    """The server refused a call, or could not be reached."""

    _reason: str | None = None

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code


def _reason_of(error: grpc.RpcError) -> str | None:
    trailing: Any = error.trailing_metadata() or ()
    metadata: dict[str, str] = dict(trailing)
    return metadata.get(REASON_KEY)


class _Patience:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._ends_at = 0.0
        self._pause = 0.1

    def wait(self, quietly: bool) -> bool:
        """Pauses before the next attempt. Gives False once patience has run out."""
        if not self._ends_at:
            self._ends_at = time.monotonic() + self._seconds
            if not quietly:
                log.warning("The server is away. Trying again for %d min.", self._seconds // 60)
        time.sleep(self._pause * random.uniform(0.5, 1.5))  # Not all teams at the same moment.
        self._pause = min(2 * self._pause, 4)
        return time.monotonic() < self._ends_at


class Connection:
    def __init__(self, invitation: Invitation, call_seconds: float = CALL_SECONDS) -> None:
        self._invitation = invitation
        self._call_seconds = call_seconds
        self._reached = False
        self._proxy_trouble = ""
        self._proxy = self._usable_proxy()
        # Left to itself, grpc would send even loopback calls, and plain ones, to $http_proxy.
        options: list[tuple[str, Any]] = [
            ("grpc.http_proxy", self._proxy.url) if self._proxy else ("grpc.enable_http_proxy", 0)
        ]
        options.append(("grpc.max_receive_message_length", 64 << 20))
        options.append(("grpc.max_reconnect_backoff_ms", 3000))
        # A server whose machine lost power closes no connection.
        options += [("grpc.keepalive_time_ms", 60_000), ("grpc.http2.max_pings_without_data", 0)]
        if invitation.pin:
            options.append(("grpc.ssl_target_name_override", PINNED_NAME))
        if invitation.tls:
            trusted = self._pinned_certificate() if invitation.pin else None
            credentials = grpc.ssl_channel_credentials(trusted)
            self.channel = grpc.secure_channel(invitation.address, credentials, options)
        else:
            self.channel = grpc.insecure_channel(invitation.address, options)
        self.stub = RefereeServiceStub(self.channel)

    def call(
        self, method: Callable[..., Response], request: object, seconds: float = 0
    ) -> Response:
        """Makes a call that has one answer. While the server is busy, it tries again."""
        patience = self._patience_if_busy()
        while True:
            try:
                with self._explained():
                    response = method(
                        request, timeout=seconds or self._call_seconds, metadata=self._metadata
                    )
            except ServerError as error:
                self._wait_if_busy(error, request, patience)
            else:
                self._reached = True
                return response

    def stream(
        self, method: Callable[..., Iterable[Response]], request: object
    ) -> Iterator[Response]:
        """Makes a call that answers in pieces. While the server is busy, it tries again."""
        patience = self._patience_if_busy()
        while True:
            try:
                yield from self._stream_once(method, request)
                return
            except ServerError as error:
                self._wait_if_busy(error, request, patience)

    def _stream_once(
        self, method: Callable[..., Iterable[Response]], request: object
    ) -> Iterator[Response]:
        with self._explained():
            responses: Any = method(request, timeout=TRANSFER_SECONDS, metadata=self._metadata)
            try:
                for response in responses:
                    self._reached = True
                    yield response
            finally:
                responses.cancel()

    def _patience_if_busy(self) -> _Patience:
        return _Patience(min(BUSY_SECONDS, self._call_seconds))

    def _wait_if_busy(self, error: ServerError, request: object, patience: _Patience) -> None:
        can_be_sent_again = isinstance(request, Message)  # A stream of requests is used up.
        if not (error._reason == Reason.BUSY and can_be_sent_again and patience.wait(quietly=True)):
            raise error

    def follow(
        self, method: Callable[..., Iterable[Response]], request: object
    ) -> Iterator[Response]:
        """Follows a stream across restarts. It must say the same when it is asked again."""
        patience = _Patience(PATIENCE_SECONDS)
        while True:
            try:
                for response in self._stream_once(method, request):
                    patience = _Patience(PATIENCE_SECONDS)
                    yield response
                return
            except ServerError as error:
                if error.code is not grpc.StatusCode.DEADLINE_EXCEEDED:
                    self._wait_or_raise(error, patience)

    def insist(self, attempt: Callable[[], Response]) -> Response:
        """Tries a call until it gets through. It must do no harm if it arrives twice."""
        patience = _Patience(PATIENCE_SECONDS)
        while True:
            try:
                return attempt()
            except ServerError as error:
                self._wait_or_raise(error, patience)

    def _wait_or_raise(self, error: ServerError, patience: "_Patience") -> None:
        """Waits if the server is busy or away. One never reached is likely a wrong address."""
        away = (self._reached and error.code in _AWAY) or error._reason == Reason.DATABASE_DOWN
        if not (away or error._reason == Reason.BUSY) or not patience.wait(quietly=not away):
            raise error

    def pages(self, method: Callable[..., Response], request: Any) -> Iterator[Response]:
        request.page_size = 500
        while True:
            response: Any = self.call(method, request)
            yield response
            request.page_token = response.next_page_token
            if not request.page_token:
                return

    @property
    def _metadata(self) -> list[tuple[str, str]]:
        return [("authorization", f"Bearer {self._invitation.token}")]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            reason = _reason_of(error)
            code, message = error.code(), error.details() or error.code().name
            refusal = ServerError(code, message) if reason else self._in_plain_words(code, message)
            refusal._reason = Reason.BUSY if message == _NO_ROOM else reason
            raise refusal from None

    def _in_plain_words(self, code: grpc.StatusCode, message: str) -> ServerError:
        """Rewords an error that came from grpc or a proxy, and not from the server itself."""
        if code is grpc.StatusCode.UNAVAILABLE:
            return self._unreachable(message)
        if code is grpc.StatusCode.DEADLINE_EXCEEDED:
            return ServerError(
                code,
                f"The server at {self._invitation.address} did not answer in time. It may be "
                "overloaded, or a firewall may be in the way. Try again. If you asked for a "
                f"change, first look whether it was made.{self._proxy_trouble}",
            )
        if message == _NO_ROOM:
            return ServerError(code, BUSY)
        if "http2 header with status: 413" in message:
            return ServerError(code, _TOO_LARGE)
        if "message larger than max" in message:
            return ServerError(code, _TOO_MUCH)
        # nginx resets a stream when the server behind it ends the call or goes away.
        reset = code is grpc.StatusCode.INTERNAL and "RST_STREAM" in message
        if reset or code is grpc.StatusCode.CANCELLED:
            return ServerError(grpc.StatusCode.CANCELLED, _ENDED)
        return ServerError(code, message)

    def _unreachable(self, cause: object) -> ServerError:
        return ServerError(
            grpc.StatusCode.UNAVAILABLE,
            f"The server at {self._invitation.address} cannot be reached. "
            f"Is `dos serve` running there? ({cause}){self._proxy_trouble}",
        )

    def _usable_proxy(self) -> Proxy | None:
        """The user's proxy, if it leads to the server. Many allow only port 443, or no local host.

        Without TLS, a proxy would see the token, so then there is none.
        """
        host = self._invitation.address.rpartition(":")[0]
        proxy = Proxy.for_host(host) if self._invitation.tls else None
        if not proxy:
            return None
        try:
            proxy.tunnel(self._invitation.address, self._connect_seconds).close()
        except OSError as error:
            self._proxy_trouble = (
                f" Your proxy, {proxy.address}, did not lead there either: {error}. If it allows "
                "only port 443, ask the host to serve on that."
            )
            return None
        return proxy

    @property
    def _connect_seconds(self) -> float:
        return min(_CONNECT_SECONDS, self._call_seconds)

    def _plain_connection(self) -> socket.socket:
        if self._proxy:
            return self._proxy.tunnel(self._invitation.address, self._connect_seconds)
        host, _, port = self._invitation.address.rpartition(":")
        return socket.create_connection((host.strip("[]"), int(port)), self._connect_seconds)

    def _pinned_certificate(self) -> bytes:
        """Fetches the certificate and checks its fingerprint, which grpc cannot do."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        context.set_alpn_protocols(["h2"])
        try:
            with self._plain_connection() as plain, context.wrap_socket(plain) as secured:
                certificate = secured.getpeercert(binary_form=True) or b""
        except (OSError, OverflowError) as error:
            raise self._unreachable(error) from None
        if pin_of(certificate) != self._invitation.pin:
            raise ServerError(
                grpc.StatusCode.UNAUTHENTICATED,
                f"The server at {self._invitation.address} is not the one that made this "
                "invitation, so nothing was sent. Ask the host for a new one.",
            )
        return ssl.DER_cert_to_PEM_cert(certificate).encode()
