"""Kinds of refusal. The server gives each its own status code."""

from dos_referee.errors import HostFault, UserError


class NotFound(UserError):
    pass


class AlreadyExists(UserError):
    pass


class NotNow(UserError):
    """A request that would be allowed, were things in another state."""


class Expired(NotNow):
    def __init__(self, tournament: int) -> None:
        super().__init__(
            f"The games and logs of tournament {tournament} have expired, and only its standings "
            "are kept. Name a later tournament, or a final."
        )


class Unauthenticated(UserError):
    pass


class NotAllowed(UserError):
    pass


class OverLimit(UserError):
    pass


class Busy(OverLimit):
    """The server as a whole has no room, so the same call can simply be made again."""


class DatabaseDown(HostFault):
    """The database is away but expected back, so the same work can simply be tried again."""
