"""What a caller is told, and what the host's log says, when a call fails."""

import errno
import logging
import sqlite3
from dataclasses import dataclass

from grpc import StatusCode
from sqlalchemy.exc import NoResultFound

from dos_referee.errors import HostFault, UserError
from dos_sdk.connection import Reason
from dos_tournaments import errors

log = logging.getLogger(__name__)
_DATABASE_DOWN = "The server's database is down. Try again in a moment."
_POSTGRESQL_DISK_FULL = "53100"
_CODES: list[tuple[type[Exception], StatusCode]] = [
    (errors.Unauthenticated, StatusCode.UNAUTHENTICATED),
    (errors.NotAllowed, StatusCode.PERMISSION_DENIED),
    (errors.NotFound, StatusCode.NOT_FOUND),
    (errors.AlreadyExists, StatusCode.ALREADY_EXISTS),
    (errors.NotNow, StatusCode.FAILED_PRECONDITION),
    (errors.OverLimit, StatusCode.RESOURCE_EXHAUSTED),
    (UserError, StatusCode.INVALID_ARGUMENT),
]


@dataclass(frozen=True)
class Refusal:
    code: StatusCode
    sentence: str
    reason: Reason = Reason.REFUSED


def refusal_for(error: Exception, method: str, who: str, is_host: bool) -> Refusal:
    """What to tell the caller of an error.

    A fault's details can name the machine's files, so only the host and the log get them.
    """
    if isinstance(error, UserError):
        code = next(code for kind, code in _CODES if isinstance(error, kind))
        busy = isinstance(error, errors.Busy)
        return Refusal(code, str(error), Reason.BUSY if busy else Reason.REFUSED)
    if isinstance(error, errors.DatabaseDown):  # The dispatcher logs the cause.
        return Refusal(StatusCode.UNAVAILABLE, _DATABASE_DOWN, Reason.DATABASE_DOWN)
    if isinstance(error, NoResultFound):
        return Refusal(StatusCode.NOT_FOUND, "The host has just erased it.")
    what = f"The upload by {who}" if method == "Submit" else f"The call {method} by {who}"
    if not isinstance(error, OSError | HostFault):
        log.error("%s failed.", what, exc_info=error)
        return Refusal(StatusCode.INTERNAL, "The server failed. Its log tells the host why.")
    if _is_full_disk(error):
        code, failed = StatusCode.RESOURCE_EXHAUSTED, f"{what} failed: the server's disk is full."
        cure = "Free some space for the data folder and the database. No restart is needed."
    else:
        code, failed = StatusCode.INTERNAL, f"{what} failed: the server's machine has a fault."
        cure = "Mend that, and try again."
    for_the_host = f"{failed} {str(error).removesuffix('.')}. {cure}"
    log.error("%s", for_the_host)
    return Refusal(code, for_the_host if is_host else f"{failed} Tell the host, then try again.")


def _is_full_disk(error: BaseException | None) -> bool:
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error, "sqlstate", None) == _POSTGRESQL_DISK_FULL
        or _is_full_disk(error.__cause__)
    )
