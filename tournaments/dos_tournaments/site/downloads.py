"""The standings as files."""

import json
from collections.abc import Iterator

from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_referee.protocol.json_form import as_dict
from dos_tournaments.site.rendering import Page
from dos_tournaments.spreadsheets.safe_csv import as_csv

_COLUMNS = [field.name for field in Standing.DESCRIPTOR.fields]
# All that a bot with no rating has.
_COUNTS = ["bot", "games", "wins", "forfeits", "entry", "version"]


def downloads(standings: Standings) -> Iterator[Page]:
    whole = as_dict(standings)
    rows = [
        line if line["group"] else {key: line[key] for key in _COUNTS if key in line}
        for line in whole["standings"]
    ]
    yield Page("standings.csv", as_csv(_COLUMNS, rows))
    yield Page("standings.json", json.dumps(whole, separators=(",", ":")) + "\n")
