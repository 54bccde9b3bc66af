"""One bot instance in one game, wherever that game is refereed."""

from collections.abc import Callable, Iterable, Mapping

from dos_referee.rules.events import Event
from dos_referee.rules.view import View
from dos_sdk.bot import Bot
from dos_sdk.mistakes import wrong_choice


class Player:
    def __init__(
        self, bot_class: type[Bot], seed: int, params: Mapping[str, object] | None = None
    ) -> None:
        self._bot = bot_class.__new__(bot_class)
        self._bot.rng.seed(seed)
        if params:  # Only then, since a bot may use the name `params` for something of its own.
            own: object = getattr(bot_class, "params")  # noqa: B009 (compiled code checks types)
            self._bot.params = {**own, **params} if isinstance(own, Mapping) else dict(params)
        bot_class.__init__(self._bot)
        self._observes = bot_class.observe is not Bot.observe

    def hear(self, events: Iterable[Event]) -> None:
        for event in events:
            self._bot.observe(event)

    def choose(self, view: View) -> int:
        """The index of the bot's move."""
        legal = view.legal
        if self._observes:
            self.hear(view.events)
        # Compiled code would check the result against the annotation, and raise TypeError.
        choose: Callable[[View], object] = self._bot.choose
        move = choose(view)
        for index, each in enumerate(legal):
            if each is move:
                return index
        raise wrong_choice(move, legal)
