"""dos rate."""

from pathlib import Path

import click

from dos_proto.v1.standings_pb2 import Standings
from dos_referee.protocol.json_form import as_dict
from dos_tournaments.audit.export_outcomes import Exported, read_outcomes
from dos_tournaments.cli import options
from dos_tournaments.cli.output import print_json
from dos_tournaments.cli.standings import check_pinned, print_standings
from dos_tournaments.ratings import RATING_METHOD
from dos_tournaments.ratings.ladder_ratings import ladder_standings_of
from dos_tournaments.ratings.standings import standings_of
from dos_tournaments.wording.seat_names import find_version


@click.command(epilog="Example: dos rate games.jsonl")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@options.anchor
@options.as_json
def rate(file: Path, anchor: str, as_json: bool) -> None:
    """Print the standings of the games in an export.

    Each line needs only `bots` and `winner`. `deal`, `forfeits` and a ladder's `versions` are used
    where present.
    """
    exported = read_outcomes(file)
    if exported.versions:
        standings = _rate_versions(exported, anchor)
    else:
        standings = standings_of(exported.outcomes, exported.error_rate, anchor)
    check_pinned(standings, anchor)
    if as_json:
        print_json(as_dict(standings) | {"rating_method": RATING_METHOD})
    else:
        print_standings(standings)


def _rate_versions(exported: Exported, anchor: str) -> Standings:
    outcomes = exported.outcomes
    bots = dict(enumerate(zip(outcomes.names, exported.versions, strict=True)))
    pinned, pinned_name = find_version(anchor, bots)
    standings = ladder_standings_of(outcomes, pinned)
    standings.anchor = pinned_name
    for line in standings.standings:
        line.bot, line.version = bots[line.entry]
        line.entry = outcomes.entries[line.entry]
    return standings
