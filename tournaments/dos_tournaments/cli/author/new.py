"""dos new: a first bot to build on."""

from pathlib import Path

import click

from dos_referee.commands_to_type import quoted
from dos_referee.errors import UserError
from dos_referee.text import harmless
from dos_sdk.starters import EXAMPLES, write_example, write_starter

LANGUAGES = ("python", "javascript", "cpp", "java", "rust")


@click.command(epilog="Example: dos new mybot --language rust")
@click.argument("name")
@click.option(
    "--language",
    type=click.Choice(LANGUAGES, case_sensitive=False),
    help="The bot needs only this language's own toolchain.  [default: python]",
)
@click.option(
    "--example",
    type=click.Choice(list(EXAMPLES), case_sensitive=False),
    help="Write a larger bot instead. searcher, in C++, beats house:search. The others learn.",
)
def new(name: str, language: str | None, example: str | None) -> None:
    """Write a starter bot, in Python or another language.

    It already beats house:random. It goes in a new folder, NAME, and nothing is ever overwritten.
    """
    if not name.strip():
        raise UserError("The bot needs a name, as in: dos new mybot")
    if example and language not in (None, EXAMPLES[example]):
        own = "C++" if EXAMPLES[example] == "cpp" else "Python"
        raise UserError(f"The example {example} is in {own}. Leave out --language or --example.")
    folder = Path(name)
    if example:
        files = write_example(example, folder)
    else:
        files = write_starter(language or "python", folder)
    bot = _as_typed(folder)
    # A folder is named once, as "src/", however many files it holds.
    entries = dict.fromkeys("".join(file.partition("/")[:2]) for file in files)
    print(harmless(f"Wrote {', '.join(entries)} in {folder}. Start with `choose`. Next:\n"))
    if "train.py" in files:
        print(harmless(f"  dos python {_as_typed(folder / 'train.py')}"))
    print(harmless(f"  dos check {bot}\n  dos play {bot} house:greedy\n  dos review {bot}"))


def _as_typed(folder: Path) -> str:
    """The folder as a command's argument, which neither the shell nor `dos` can mistake."""
    word = str(folder)
    if word.startswith("-") or word == "me":
        word = f"./{word}"
    return quoted(word)
