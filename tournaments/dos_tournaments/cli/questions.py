"""Asking the user before a change. A script cannot answer, so it is told which flag to add."""

import sys
from collections.abc import Sequence

import click

from dos_referee.errors import UserError
from dos_referee.text import harmless


def confirm(consequence: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise UserError(f"{consequence} To confirm it, add --yes.")
    click.confirm(f"{harmless(consequence)} Go on?", abort=True, err=True)


def choose(situation: str, answers: Sequence[str], flags: str) -> str:
    """Asks for one of the answers. There is no default, so Enter alone changes nothing."""
    if not sys.stdin.isatty():
        raise UserError(f"{situation} To say which, add {flags}.")
    choice = click.Choice(answers, case_sensitive=False)
    return str(click.prompt(f"{harmless(situation)} Which one?", type=choice, err=True))
