"""The bots that an agent trains against."""

from importlib import import_module
from pathlib import Path
from typing import Protocol

from dos_referee.rules.settings import Rules
from dos_referee.verdicts import BotFault
from dos_sdk.bot import Bot
from dos_sdk.params import params_of
from dos_sdk.player import Player
from dos_sdk.rl.listener import Listener
from dos_sdk.rl.program_opponent import ProgramOpponent
from dos_sdk.sources import HOUSE_BOTS, HOUSE_PREFIX

AnyBot = type[Bot] | str | Path


class Opponent(Protocol):
    """A bot that plays against the agent, one game at a time."""

    def sit_down(self, listener: Listener, seed: int) -> None: ...

    def choose(self) -> int | BotFault:
        """The index of its move, or why it forfeits."""

    def hear_result(self) -> None: ...

    def close(self) -> None: ...


def open_opponent(bot: AnyBot, rules: Rules) -> Opponent:
    if isinstance(bot, str) and bot in HOUSE_BOTS:
        name = bot.removeprefix(HOUSE_PREFIX)
        return ClassOpponent(getattr(import_module(f"dos_sdk.house.{name}"), name.title()))
    if isinstance(bot, str | Path):
        return ProgramOpponent(bot, rules)
    if isinstance(bot, type) and issubclass(bot, Bot):
        return ClassOpponent(bot)
    raise TypeError(
        f"An opponent is a subclass of Bot, a path or a house bot's name, not {bot!r}. "
        "For a Bot, pass the class."
    )


class ClassOpponent:
    """A Bot class that plays in this process, with no clock. Its exceptions are passed on."""

    def __init__(self, bot_class: type[Bot]) -> None:
        self._bot_class = bot_class
        self._params = params_of(bot_class)

    def sit_down(self, listener: Listener, seed: int) -> None:
        self._listener = listener
        self._player = Player(self._bot_class, seed, self._params)

    def choose(self) -> int:
        return self._player.choose(self._listener.next_view())

    def hear_result(self) -> None:
        self._player.hear(self._listener.new_events())

    def close(self) -> None:
        """Does nothing, as there is nothing to release."""
