"""dos standings. It is apart from the other reading commands, whose imports take longer."""

from typing import Any

import click

from dos_proto.v1.standings_pb2 import Standings
from dos_referee.errors import UserError
from dos_referee.text import folded
from dos_tournaments.cli import options
from dos_tournaments.cli.output import note
from dos_tournaments.cli.sources import last_standings, open_source, requested
from dos_tournaments.cli.standings import print_standings, title
from dos_tournaments.ratings.divisions import divisions_in, in_division


@click.command(epilog="Example: dos standings --tournament 2")
@options.anchor
@options.division("Only its teams, ranked among themselves.")
@options.source_with_ladder
@options.as_json
def standings(
    anchor: str, division: str, tournament: options.Which, ladder: bool, as_json: bool, **where: Any
) -> None:
    """Print the standings of a tournament or the ladder."""
    every = None if anchor or division or tournament or ladder else last_standings(**where)
    if every is None:
        with open_source(**where, wanted=(tournament, ladder)) as source:
            wanted = requested(source, tournament, ladder)
            if division and wanted.HasField("bracket") and not tournament:
                wanted = source.tournament(wanted.bracket.seeded_from)
            every = source.standings(wanted.id, anchor)
    if as_json:
        note(title(every.tournament))
    print_standings(_of_division(every, division) if division else every, as_json, anchor)


def _of_division(every: Standings, name: str) -> Standings:
    if every.tournament.HasField("bracket"):
        raise UserError("A knock-out has no ranks within a division. Try --tournament final.")
    for division in (divisions := divisions_in(every)):
        if folded(division) == folded(name):
            note(f"The division {division}.")
            return in_division(every, division)
    raise UserError(
        f"No team of these standings is in a division {name!r:.60}. "
        f"Their divisions are: {', '.join(divisions) or 'none'}."
    )
