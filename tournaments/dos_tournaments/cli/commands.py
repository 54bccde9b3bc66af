"""The list of commands. Importing is most of a short command's time, so each is imported on use."""

import gc
import sys
from collections import UserDict
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

# The sections of `dos --help`. Each command has its module, and the first sentence of its help.
SECTIONS = {
    "Writing a bot": {
        "new": ("author.new", "Write a starter bot, in Python or another language."),
        "play": ("author.play", "Play one game, and tell it move by move."),
        "check": ("author.check", "Try a bot as a server would, and show its time and memory."),
        "debug": ("author.debug", "Run a bot through a finished game again."),
        "python": ("own_python", "Run the Python that has the SDK, for your scripts or pip."),
        "check-engine": (
            "author.check_engine",
            "Test your own copy of the rules against the referee's.",
        ),
    },
    "Improving it": {
        "review": (
            "author.review",
            "Find the habits that lose a bot's games, and what each costs.",
        ),
        "compare": ("author.compare", "Find out whether a change helped."),
        "tune": ("author.tune", "Search for better values of a bot's parameters."),
        "league": ("author.league", "Rate each new version against all your earlier ones."),
        "run": ("author.run", "Play a tournament with no server, and print the standings."),
    },
    "Competing": {
        "join": ("author.submitting", "Join a competition, with the invitation from its host."),
        "submit": ("author.submitting", "Upload a bot, and follow its trial."),
        "status": ("author.submitting", "Show your versions, your rank and your forfeits."),
        "challenge": ("author.challenge", "Play a few unrated games against another team's entry."),
        "revert": ("author.submitting", "Make an earlier version your entry again."),
        "download": ("author.versions", "Get a version's files back."),
        "withdraw": ("author.versions", "Remove a version's files from the server, for good."),
    },
    "Reading results": {
        "standings": ("reader.standings", "Print the standings of a tournament or the ladder."),
        "replay": ("reader.results", "List, show or export games."),
        "logs": ("reader.results", "Print a bot's log from a tournament or a trial."),
        "site": ("reader.site", "Write the static site, with every finished tournament."),
        "verify": ("reader.verify", "Check a tournament's or a ladder's games and standings."),
        "rate": ("reader.rate", "Print the standings of the games in an export."),
    },
    "Hosting": {
        "serve": ("host.serve", "Run the server."),
        "competition": ("host.competition", "Open and manage competitions."),
        "team": ("host.team", "Add and manage a competition's teams."),
        "tournament": ("host.tournament", "Start, steer and follow a competition's tournaments."),
        "overview": ("host.overview", "Show who has entered, and how the server is doing."),
        "estimate": ("host.estimate", "Predict the time and precision of a competition."),
        "doctor": ("host.doctor", "Try the sandbox, and say how to mend what fails."),
        "backup": ("host.backups", "Save a data folder and its database as one file."),
        "restore": ("host.backups", "Make a new data folder from a backup."),
    },
}


@contextmanager
def importing_quickly() -> Iterator[None]:
    """Keeps the garbage collector off new modules, which make many objects and no garbage."""
    known = len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > known:
            gc.freeze()
        gc.enable()


class _ImportedOnUse(UserDict[str, Any]):
    """The commands by name. It holds each one's module name, and imports that on use."""

    def __getitem__(self, name: str) -> click.Command:
        with importing_quickly():
            module = import_module(f"{__package__}.{self.data[name]}")
        command: click.Command = getattr(module, name.replace("-", "_"))
        for each in getattr(command, "commands", {}).values():
            each.short_help = each.get_short_help_str(200)  # Or click would cut it off with dots.
        return command


class LazyGroup(click.Group):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _ImportedOnUse(
            {name: module for each in SECTIONS.values() for name, (module, _) in each.items()}
        )

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(f"{name:<12}", text) for name, (_, text) in commands.items()])
