"""The two kinds of failure that reach a person. A bot's faults are in `verdicts`."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """A mistake that the user can mend. The message names the cause and the cure."""


class HostFault(Exception):
    """The machine failed, not a bot. Nothing that it touched may be scored."""


class BuildFailed(UserError):
    """A bot's build command failed. The message ends with what it printed."""


class BuildKilled(BuildFailed):
    """A build seems to have been killed, and may work if it is run again."""


@contextmanager
def user_errors() -> Iterator[None]:
    """Turns a ValueError into a UserError, for checking values that a user gave."""
    try:
        yield
    except ValueError as error:
        raise UserError(str(error)) from None


def first_error(group: BaseException) -> BaseException:
    """What went wrong first, out of the groups that trio's nurseries wrap errors in."""
    while isinstance(group, BaseExceptionGroup):
        group = group.exceptions[0]
    return group


@contextmanager
def ungrouped(kind: type[Exception]) -> Iterator[None]:
    """A group of such errors comes out as the first of them.

    Raising it from `except*` would not do: Debian 12's Python 3.11.2 wraps it in a new group.
    """
    try:
        yield
    except ExceptionGroup as group:
        if group.split(kind)[1] is not None:
            raise
        raise first_error(group) from None
