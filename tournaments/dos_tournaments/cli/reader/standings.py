"""dos standings. It is apart from the other reading commands, whose imports take longer."""

from typing import Any

import click

from dos_tournaments.cli import options
from dos_tournaments.cli.sources import open_tournament
from dos_tournaments.cli.standings import print_standings


@click.command(epilog="Example: dos standings --tournament 2")
@options.anchor
@options.ladder
@options.source
@options.as_json
def standings(
    anchor: str, tournament: int | None, ladder: bool, as_json: bool, **where: Any
) -> None:
    """Print the standings of a tournament or the ladder."""
    with open_tournament(tournament, ladder, named=as_json, **where) as (source, number):
        print_standings(source.standings(number, anchor), as_json, anchor)
