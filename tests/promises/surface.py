"""The public interface, a line for each thing that a program may rely on.

`python -m tests.promises.surface` adds the new lines to public.txt. It never takes one out.
"""

import inspect
import re
from dataclasses import fields, is_dataclass
from enum import Enum
from importlib import import_module
from pathlib import Path
from random import Random

import click

import dos_sdk
from dos_referee.bundles.manifest import Manifest
from dos_referee.rules.settings import HOUSE_RULES
from dos_sdk import client, rl
from dos_sdk.sources import HOUSE_BOTS
from dos_tournaments.cli import dos
from tests.support.system import ROOT

PROMISED = Path(__file__).with_name("public.txt")
PAGES = {dos_sdk: "sdk.md", client: "client.md", rl: "learning.md"}
_ONLY_SOUNDS_DOCUMENTED = r"dos_sdk\.(Game\.forfeited|Round\.(draw|number|seats|dealer|copy\())"


def promised():
    return set(PROMISED.read_text().splitlines())


def offered():
    lines = {*commands("dos", dos), *(f"house rule {name}" for name in HOUSE_RULES)}
    lines |= {f"bot.toml {field.name}" for field in fields(Manifest)}
    for bot in HOUSE_BOTS:
        name = bot.removeprefix("house:")
        bot_class = getattr(import_module(f"dos_sdk.house.{name}"), name.title())
        lines |= {bot, f"dos_sdk.house.{name}.{bot_class.__name__}"}
    examples = instances()
    for module, page in PAGES.items():
        quoted = " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs" / page).read_text()))
        documented = set(re.findall(r"\b[a-z]\w*", quoted))
        for name in module.__all__:
            value = getattr(module, name)
            lines.update(names(f"{module.__name__}.{name}", value, documented, examples))
    return {line for line in lines if not re.match(_ONLY_SOUNDS_DOCUMENTED, line)}


def instances():
    """Of the classes whose attributes exist only on an instance."""
    view = dos_sdk.position("R1 R4", piles="R5 B9")
    game, error = dos_sdk.sample(view, Random(0)), client.ServerError(None, "")
    made = [view.hand[0], view.piles[0], view.legal[0], error]
    made += [rl.Encoding("second"), client.Client("dos://unused@127.0.0.1:1")]
    return {type(each): each for each in made} | {dos_sdk.Game: game, dos_sdk.Round: game.round}


def names(path, value, documented, examples):
    yield path
    if not inspect.isclass(value):
        yield from parameters(path, value)
    elif issubclass(value, Enum):
        yield from (f"{path}.{member.name} = {member.value!r}" for member in value)
    else:
        members = {*dir(examples.get(value, value)), *getattr(value, "__annotations__", ())}
        if is_dataclass(value):
            members |= {field.name for field in fields(value)}
            yield from (f"{path}({n}: {name})" for n, name in enumerate(value.__match_args__))
        elif value in (client.Client, rl.Encoding):
            yield from parameters(path, value)
        for member in members & documented:
            yield f"{path}.{member}"
            if inspect.isroutine(method := getattr(value, member, None)):
                yield from parameters(f"{path}.{member}", method)


def parameters(path, function):
    given = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    for place, each in enumerate(given):
        yield f"{path}({each.name}=)"
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{path}({place}: {each.name})"
        if each.default is not each.empty:
            yield f"{path}(without {each.name})"


def commands(path, command):
    yield path
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for place, argument in enumerate(arguments, 1):
        yield f"{path} argument {place}{'' if argument.nargs == 1 else '...'}"
        if not argument.required:
            yield f"{path} without argument {place}"
    for option in set(command.params) - set(arguments):
        for flag in (*option.opts, *option.secondary_opts):
            yield f"{path} {flag}{'' if option.is_flag else ' VALUE'}"
            yield from (f"{path} {flag} {each}" for each in getattr(option.type, "choices", ()))
        for variable in filter(None, [option.envvar]):
            yield f"{path} ${variable}"
    for name, each in getattr(command, "commands", {}).items():
        yield from commands(f"{path} {name}", each)


if __name__ == "__main__":
    PROMISED.write_text("".join(f"{line}\n" for line in sorted(promised() | offered())))
