"""dos standings. It is apart from the other reading commands, whose imports take longer."""

from typing import Any

import click

from dos_tournaments.cli import options
from dos_tournaments.cli.output import note
from dos_tournaments.cli.sources import open_source, requested
from dos_tournaments.cli.standings import print_standings, title


@click.command(epilog="Example: dos standings --tournament 2")
@options.anchor
@options.source_with_ladder
@options.as_json
def standings(
    anchor: str, tournament: int | None, ladder: bool, as_json: bool, **where: Any
) -> None:
    """Print the standings of a tournament or the ladder."""
    with open_source(**where, wanted=(tournament, ladder)) as source:
        wanted = requested(source, tournament, ladder)
        if as_json:
            note(title(wanted))
        print_standings(source.standings(wanted.id, anchor), as_json, anchor)
