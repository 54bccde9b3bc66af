"""The class that a Python bot extends."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from random import Random
from types import MappingProxyType
from typing import Any, ClassVar, Self

from dos_referee.rules.events import Event
from dos_referee.rules.moves import Move
from dos_referee.rules.view import View
from dos_sdk import notes


class Bot(ABC):
    """The base of all bots. An instance plays one game, and can keep what it learns on `self`."""

    tables: ClassVar[int] = 1
    """How many games it can play at once. More is for experts: see docs/sdk.md."""

    rng: Random
    """Seeded for the game before `__init__` runs. Use it, and any game can be played again."""

    params: Mapping[str, Any] = MappingProxyType({})
    """Set before `__init__` runs: `[params]` of bot.toml, and values such as mybot.py@depth=2."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        bot = super().__new__(cls)
        bot.rng = Random(0)
        return bot

    @abstractmethod
    def choose(self, view: View) -> Move:
        """Return one of `view.legal`. An exception resigns this game."""

    def observe(self, event: Event) -> None:  # noqa: B027
        """Called with each event, in order, up to and including `GameEnded`."""

    def note(self, text: object) -> None:
        """Add a line to this decision's note, which `dos replay show` shows to the bot's owner."""
        notes.write(f"{text}\n")
