"""Finding the Bot subclass in an author's file."""

from pathlib import Path

from dos_referee.errors import UserError
from dos_sdk.bot import Bot
from dos_sdk.importing import import_script


def load_bot(script: Path) -> type[Bot]:
    """Import the file, with the modules beside it. Its own errors pass through."""
    module = import_script(script)
    classes = {
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Bot) and value is not Bot
    }
    classes = {each for each in classes if each.__module__ == module.__name__} or classes
    leaves = [each for each in classes if not any(each in other.__mro__[1:] for other in classes)]
    if len(leaves) != 1:
        names = ", ".join(sorted(each.__name__ for each in leaves)) or "none"
        raise UserError(f"A bot's file must have one subclass of dos_sdk.Bot, but has: {names}.")
    (bot_class,) = leaves
    if "choose" in bot_class.__abstractmethods__:
        raise UserError(f"{bot_class.__name__} needs a method choose(self, view).")
    if type(bot_class.tables) is not int or bot_class.tables < 1:
        raise UserError(f"{bot_class.__name__}.tables must be a whole number, 1 or more.")
    return bot_class
