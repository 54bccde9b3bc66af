"""Reinforcement learning. docs/learning.md describes both names here.

A bot imports this for the encoding, so PettingZoo is loaded only by `make_env`.
"""

from typing import TYPE_CHECKING

from dos_referee.rules.settings import Rules
from dos_sdk.rl.encoding import Encoding

if TYPE_CHECKING:
    from dos_sdk.rl.environment import Environment

__all__ = ["Encoding", "make_env"]


def make_env(rules: Rules, render_mode: str | None = None) -> "Environment":
    """A PettingZoo AEC environment, in which an episode is one game under these rules."""
    try:
        from dos_sdk.rl.environment import Environment
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("gymnasium", "pettingzoo"):
            raise
        raise ModuleNotFoundError(
            "The environment needs PettingZoo, which comes with the extra rl. "
            "In the DOS Arena checkout, run: pip install '.[rl]'",
            name=error.name,
        ) from None
    return Environment(rules, render_mode)
