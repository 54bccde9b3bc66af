"""The channel to a server, and what every call on it has in common."""

import socket
import ssl
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, Protocol, TypeVar

import grpc

from dos_proto.v1.referee_pb2_grpc import RefereeServiceStub
from dos_referee.errors import UserError
from dos_sdk.invitation import PINNED_NAME, Invitation, pin_of

CALL_SECONDS = 60
TRANSFER_SECONDS = 6 * 3600
_CONNECT_SECONDS = 10
Response = TypeVar("Response")


class ServerError(UserError):
    """The server refused a call, or could not be reached."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class Connection:
    def __init__(self, invitation: Invitation) -> None:
        self._invitation = invitation
        # grpc would send even loopback calls to $http_proxy.
        options: list[tuple[str, Any]] = [("grpc.enable_http_proxy", 0)]
        options.append(("grpc.max_receive_message_length", 64 << 20))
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
        self, method: Callable[..., Response], request: object, seconds: float = CALL_SECONDS
    ) -> Response:
        with self._explained():
            return method(request, timeout=seconds, metadata=self._metadata)

    def stream(
        self, method: Callable[..., Iterable[Response]], request: object
    ) -> Iterator[Response]:
        responses: Any = self.call(method, request, TRANSFER_SECONDS)
        try:
            with self._explained():
                yield from responses
        finally:
            responses.cancel()

    def follow(
        self, method: Callable[..., Iterable[Response]], request: object
    ) -> Iterator[Response]:
        """A stream that says the same when asked again, and so can outlast its deadline."""
        while True:
            try:
                yield from self.stream(method, request)
                return
            except ServerError as error:
                if error.code is not grpc.StatusCode.DEADLINE_EXCEEDED:
                    raise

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
            message = error.details() or error.code().name
            if error.code() is grpc.StatusCode.UNAVAILABLE:
                raise self._unreachable(message) from None
            raise ServerError(error.code(), message) from None

    def _unreachable(self, cause: object) -> ServerError:
        return ServerError(
            grpc.StatusCode.UNAVAILABLE,
            f"The server at {self._invitation.address} cannot be reached. "
            f"Is `dos serve` running there? ({cause})",
        )

    def _pinned_certificate(self) -> bytes:
        """grpc cannot check a fingerprint, so fetch the certificate, check it, and trust it."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        context.set_alpn_protocols(["h2"])
        host, _, port = self._invitation.address.rpartition(":")
        try:
            with (
                socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS) as plain,
                context.wrap_socket(plain) as secured,
            ):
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


class FileChunk(Protocol):
    path: str
    chunk: bytes


def save_files(chunks: Iterable[FileChunk], folder: Path) -> None:
    previous = None
    for each in chunks:
        path = folder.joinpath(*PurePosixPath(each.path).parts)
        if not path.resolve().is_relative_to(folder.resolve()):
            raise UserError(f"The server sent a file outside the folder: {each.path!r}.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab" if path == previous else "wb") as file:
            file.write(each.chunk)
        previous = path
