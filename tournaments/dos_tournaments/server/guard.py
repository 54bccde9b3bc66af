"""What stands before every call: who is calling, and which status code an error gets."""

import hmac
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc

from dos_referee.errors import HostFault, UserError
from dos_tournaments import errors
from dos_tournaments.server.tokens import token_hash
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Server

log = logging.getLogger(__name__)


class Unauthenticated(UserError):
    pass


_CODES: list[tuple[type[Exception], grpc.StatusCode]] = [
    (Unauthenticated, grpc.StatusCode.UNAUTHENTICATED),
    (errors.NotFound, grpc.StatusCode.NOT_FOUND),
    (errors.AlreadyExists, grpc.StatusCode.ALREADY_EXISTS),
    (errors.NotNow, grpc.StatusCode.FAILED_PRECONDITION),
    (UserError, grpc.StatusCode.INVALID_ARGUMENT),
]


def guarded(database: Database, method: Callable[..., Any], streams: bool) -> Callable[..., Any]:
    @contextmanager
    def checks(context: grpc.ServicerContext) -> Iterator[None]:
        try:
            _authenticate(database, context)
            yield
        except UserError as error:
            context.abort(
                next(code for kind, code in _CODES if isinstance(error, kind)), str(error)
            )
        except (HostFault, OSError):
            log.exception("%s failed", method.__name__)
            context.abort(
                grpc.StatusCode.INTERNAL, "The server failed. Its log tells the host why."
            )

    def call(request: Any, context: grpc.ServicerContext) -> Any:
        with checks(context):
            return method(request, context)

    def stream(request: Any, context: grpc.ServicerContext) -> Iterator[Any]:
        with checks(context):
            yield from method(request, context)

    return stream if streams else call


def _authenticate(database: Database, context: grpc.ServicerContext) -> None:
    sent = dict(context.invocation_metadata()).get("authorization", "")
    presented = token_hash(str(sent).removeprefix("Bearer "))
    with database.read() as session:
        if not hmac.compare_digest(presented, session.get_one(Server, 1).host_token_hash):
            raise Unauthenticated(
                "The server does not know this token. Ask the host for a new one."
            )
