"""Learning to play. docs/learning.md describes every name here.

A bot imports this for the encoding, so PettingZoo and Gymnasium are loaded only when needed.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from dos_referee.commands_to_type import installing
from dos_referee.rules.settings import Rules
from dos_sdk.rl.encoding import Encoding
from dos_sdk.rl.played_seats import PlayedSeat, read_seats

if TYPE_CHECKING:
    from dos_sdk.rl.environment import Environment
    from dos_sdk.rl.gym_environment import GymEnvironment
    from dos_sdk.rl.opponents import AnyBot

__all__ = ["Encoding", "PlayedSeat", "make_env", "make_gym_env", "read_seats"]


def make_env(rules: Rules, render_mode: str | None = None) -> "Environment":
    """A PettingZoo AEC environment, in which an episode is one game under these rules."""
    with _needing("PettingZoo"):
        from dos_sdk.rl.environment import Environment
    return Environment(rules, render_mode)


def make_gym_env(
    rules: Rules, against: "AnyBot | Sequence[AnyBot]", render_mode: str | None = None
) -> "GymEnvironment":
    """A Gymnasium environment, in which the agent has one seat and bots have the others."""
    with _needing("Gymnasium"):
        from dos_sdk.rl.gym_environment import GymEnvironment
    return GymEnvironment(rules, against, render_mode)


@contextmanager
def _needing(library: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("gymnasium", "pettingzoo"):
            raise
        raise ModuleNotFoundError(
            f"The environment needs {library}. Install it: {installing(library.lower())}",
            name=error.name,
        ) from None
