"""What the manual shows of the public interface, and so what a program may rely on.

public.txt has it for the last release: a name on each line, and after a colon what it takes.
`python -m tests.promises.surface` writes that file for a new release.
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
PAGES = {dos_sdk: "sdk.md", client: "formats.md", rl: "learning.md"}
_ONLY_SOUNDS_DOCUMENTED = r"dos_sdk\.(Game\.forfeited|Round\.(draw|number|seats|dealer))$"


def promised():
    lines = (line.partition(": ") for line in PROMISED.read_text().splitlines())
    return {name: parts.split() for name, _, parts in lines}


def offered():
    """Each name with its parts: flags, parameters, or the attributes of a class."""
    names = dict(commands("dos", dos))
    names["--house-rule"] = list(HOUSE_RULES)
    names["bot.toml"] = [field.name for field in fields(Manifest)]
    for bot in HOUSE_BOTS:
        name = bot.removeprefix("house:")
        bot_class = getattr(import_module(f"dos_sdk.house.{name}"), name.title())
        names |= {bot: [], f"dos_sdk.house.{name}.{bot_class.__name__}": []}
    examples = instances()
    for module in PAGES:
        for name in module.__all__:
            names.update(python_names(f"{module.__name__}.{name}", getattr(module, name), examples))
    return names


def shown():
    """Those names and parts that the manual has. A part must be on a page with its name.

    The manual leaves many flags to --help, so every command counts, with all its flags.
    """
    manual = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    code = {page.name: code_on(page) for page in manual}
    names = {}
    for name, parts in offered().items():
        own_page = [page for module, page in PAGES.items() if name.startswith(module.__name__)]
        pages = [code[page] for page in own_page[-1:] or code if has(code[page], short(name))]
        if pages:
            names[name] = [
                part
                for part in parts
                if part.startswith("argument") or any(has(page, word_in(part)) for page in pages)
                if not re.match(_ONLY_SOUNDS_DOCUMENTED, f"{name}.{part}")
            ]
    return names | dict(commands("dos", dos))


def code_on(page):
    return " ".join(re.findall(r"```.*?```|`[^`\n]+`", page.read_text(encoding="utf-8"), re.DOTALL))


def has(text, word):
    return re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text)


def short(name):
    """A name as the manual writes it: `submit` for dos_sdk.client.Client.submit."""
    return name.rpartition(".")[2] if name.startswith("dos_sdk") else name


def word_in(part):
    """The word in a part such as --edition=first, 0:bot, team= or team?."""
    words = re.findall(r"-*[^\W\d][\w-]*", part)
    return words[-1] if part.startswith("-") else words[0]


def instances():
    """Of the classes whose attributes exist only on an instance."""
    view = dos_sdk.position("R1 R4", piles="R5 B9")
    game, error = dos_sdk.sample(view, Random(0)), client.ServerError(None, "")
    made = [view.hand[0], view.piles[0], view.legal[0], error]
    made += [rl.Encoding("second"), client.Client("dos://unused@127.0.0.1:1")]
    return {type(each): each for each in made} | {dos_sdk.Game: game, dos_sdk.Round: game.round}


def python_names(path, value, examples):
    if not inspect.isclass(value):
        yield path, list(parameters(value))
    elif issubclass(value, Enum):
        yield path, [f"{member.name}={member.value}" for member in value]
    else:
        members = {*dir(examples.get(value, value)), *getattr(value, "__annotations__", ())}
        parts = list(parameters(value)) if value in (client.Client, rl.Encoding) else []
        if is_dataclass(value):
            members |= {field.name for field in fields(value)}
            parts = [f"{place}:{name}" for place, name in enumerate(value.__match_args__)]
        for member in sorted(each for each in members if not each.startswith("_")):
            method = getattr(value, member, None)
            if inspect.isroutine(method) and not hasattr(Exception, member):
                yield f"{path}.{member}", list(parameters(method))
            else:
                parts.append(member)
        yield path, parts


def parameters(function):
    """`name=` can be given by name, `0:name` by its place, and `name?` can be left out."""
    given = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    for place, each in enumerate(given):
        yield f"{each.name}="
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{place}:{each.name}"
        if each.default is not each.empty:
            yield f"{each.name}?"


def commands(path, command):
    """`--flag=` takes a value, and `argument1?` can be left out."""
    parts = []
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for place, argument in enumerate(arguments, 1):
        parts.append(f"argument{place}{'' if argument.nargs == 1 else '...'}")
        if not argument.required:
            parts.append(f"argument{place}?")
    for option in (each for each in command.params if each not in arguments):
        for flag in (*option.opts, *option.secondary_opts):
            parts.append(flag if option.is_flag else f"{flag}=")
            parts += [f"{flag}={each}" for each in getattr(option.type, "choices", ())]
        if option.envvar:
            parts.append(f"${option.envvar}")
    yield path, parts
    for name, each in getattr(command, "commands", {}).items():
        yield from commands(f"{path} {name}", each)


if __name__ == "__main__":
    lines = (f"{name}: {' '.join(parts)}" if parts else name for name, parts in shown().items())
    PROMISED.write_text("".join(f"{line}\n" for line in sorted(lines)))
