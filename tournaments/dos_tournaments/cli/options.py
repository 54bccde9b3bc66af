"""Options that several commands share, so that they are spelt and explained alike."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import click

from dos_proto.v1.results_pb2 import Goal
from dos_referee.errors import UserError, user_errors
from dos_referee.limits import Limits
from dos_referee.rules.settings import HOUSE_RULES
from dos_referee.text import check_keys
from dos_sdk.versions import versions_from

DEFAULT_DATA = Path("dos-data")
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
COUNT = click.IntRange(1, 2**31 - 1)
_EDITION = click.Choice(["first", "second"], case_sensitive=False)
Command = Callable[..., Any]
Which = int | str | None  # What --tournament gives.


@dataclass(frozen=True)
class FolderOptions:
    """The flags that mean something only in a data folder. A server has its own settings."""

    replays: str | None = None
    site_includes: Which = None  # A tournament to show even if unfinished. By default, the latest.
    workers: int | None = None
    cluster: str | None = None
    no_sandbox: bool = False


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def count(
    name: str, explanation: str, default: int | None = None, metavar: str = "N", least: int = 1
) -> Callable[[Command], Command]:
    def read(text: str) -> int:
        """Reads the number. Click's IntRange would print its bounds in the help."""
        if not str(text).isdecimal() or not least <= int(text) < 2**31:
            raise ValueError(f"{text} is not a whole number from {least} to {2**31 - 1:,}.")
        return int(text)

    explanation += f"  [default: {default}]" if default else ""
    return click.option(name, type=read, default=default, metavar=metavar, help=explanation)


def which_tournament(explanation: str) -> Callable[[Command], Command]:
    """--tournament, which gives an id or a name. `sources.id_of` turns a name into an id."""

    def read(text: str) -> int | str:
        if not (typed := text.strip()) or (typed.isdecimal() and not 0 < int(typed) < 2**31):
            raise ValueError(f"{text!r} is neither a tournament's id nor a milestone's name.")
        return int(typed) if typed.isdecimal() else typed

    return click.option("--tournament", type=read, metavar="ID|NAME", help=explanation)


def division(explanation: str) -> Callable[[Command], Command]:
    return click.option("--division", default="", metavar="NAME", help=explanation)


def _out_of_the_environment(_: click.Context, __: click.Parameter, url: str | None) -> str | None:
    """Removes DOS_DATABASE, so that no program that we start inherits the password."""
    os.environ.pop("DOS_DATABASE", None)
    return url


def _with_versions_as_bots(command: click.Context, _: click.Parameter, name: str) -> str:
    """Lets version:3 name a bot until the command ends. Each version is downloaded only once."""

    @cache
    def fetch(version: int) -> Path:
        from dos_tournaments.cli.author.versions import fetch_as_a_bot  # It needs grpc.

        return fetch_as_a_bot(command, version)

    command.with_resource(versions_from(fetch))
    return name


def _replays(text: str) -> str:
    if text not in ("auto", "all") and not (text.isdecimal() and len(text) < 10):
        raise ValueError(f"{text} is not a whole number, all or auto.")
    return text


def read_limit_flags(flags: Iterable[str]) -> dict[str, int]:
    """The values of --limit NAME=N. Of two for one name, the later counts."""
    given: dict[str, Any] = {}
    for flag in flags:
        name, equals, value = (part.strip() for part in flag.partition("="))
        if not equals:
            raise UserError(f"--limit takes NAME=N, such as increment_ms=200, not {flag!r:.60}.")
        is_number = value.isdecimal() and len(value) < 20
        given[name.replace("-", "_")] = int(value) if is_number else value[:20]
    check_keys(given, [field.name for field in fields(Limits)], "The list of limits")
    with user_errors():
        Limits(**given)
    return given


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
data = click.option(
    "--data", type=FOLDER, metavar="DIR", help=f"The data folder.  [default: {DEFAULT_DATA}]"
)
database = click.option(
    "--database",
    envvar="DOS_DATABASE",
    callback=_out_of_the_environment,
    metavar="URL",
    help="Use PostgreSQL: postgresql://USER:PASSWORD@HOST/NAME. The data folder remembers it."
    "  [default: $DOS_DATABASE]",
)
out_folder = click.option(
    "--out", type=FOLDER, metavar="DIR", required=True, help="The folder to write to."
)
max_games = count("--max-games", "Play only as many deals and lineups as fit in this.")
anchor = click.option("--anchor", default="", metavar="BOT", help="Pin this bot at 1500 Elo.")
workers = count("--workers", "How many cores to play on.  [default: all]")
cluster = click.option(
    "--cluster", metavar="ADDRESS", help="Play on this Dask scheduler's workers: tls://HOST:PORT."
)
seed = click.option(
    "--seed", help="Fix the cards. Not for a result that counts: it can be guessed."
)
no_sandbox = click.option(
    "--no-sandbox",
    is_flag=True,
    help="Run bots as ordinary programs. Only for code that you trust.",
)
team = click.option("--team", default="", metavar="NAME", help="For the host: which team.")
tournament = which_tournament("Its id, a milestone's name, or final.  [default: the latest]")
server = together(
    click.option(
        "--server",
        envvar="DOS_SERVER",
        metavar="INVITATION",
        help="The server to use.  [default: $DOS_SERVER, or the one that you joined]",
    ),
    click.option(
        "--competition",
        default="",
        callback=_with_versions_as_bots,
        metavar="NAME",
        help="Which one, if you have several.",
    ),
)
_remote = click.option(
    "--remote", is_flag=True, help="Ask the server, even if there is a data folder."
)
_ladder = click.option("--ladder", is_flag=True, help="The ladder, in place of a tournament.")
source = together(tournament, data, _remote, server)
stored_games = together(_ladder, tournament, data, _remote)
source_with_ladder = together(stored_games, server)
replays = click.option(
    "--replays",
    type=_replays,
    metavar="N|all|auto",
    help="Games of each pairing to show as text too. The folder remembers it.  [default: auto]",
)
goal = together(
    count("--settle", "Add stages until this many of the first places are settled."),
    count("--max-deals", "The budget for that, in all.  [default: up to 16 times the games]"),
)
limits = click.option(
    "--limit",
    "limits",
    multiple=True,
    metavar="NAME=N",
    callback=lambda _, __, flags: read_limit_flags(flags),
    help="Such as increment_ms=200 or memory_mib=512. Can be repeated.",
)
joined = click.option(
    "--joined/--no-joined",
    default=None,
    help="The rules and limits are those of the competition that you joined, unless flags change "
    "them. --joined insists that its server answers, and --no-joined ignores it.",
)
yes = click.option("--yes", is_flag=True, help="Do not ask first.")


def read_goal(settle: int | None, max_deals: int | None) -> Goal:
    if max_deals and not settle:
        raise UserError("--max-deals is the budget for --settle, which is missing.")
    return Goal(places=settle or 0, max_deals=max_deals or 0)


only_some_rules = together(
    click.option("--edition", type=_EDITION, help="Only this edition."),
    count("--seats", "Only this number of seats."),
)
rule_flags = together(
    click.option("--edition", type=_EDITION, help="Which of the two games.  [default: first]"),
    count("--seats", "2, 3 or 4.  [default: 2]"),
    count(
        "--target",
        "The score that wins. 1 is a single round.  [default: 200, or 500 in the second edition]",
    ),
    click.option(
        "--house-rule",
        "house_rules",
        metavar="RULE",
        multiple=True,
        help=f"Second edition: {' or '.join(HOUSE_RULES)}. Can be repeated.",
    ),
)
