"""Ranks among some of the bots: the teams without the house bots, or the teams of one division.

All bots are rated in one fit. `places.py` tests the gaps again within each such set.
"""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from typing import NamedTuple

from dos_proto.v1.standings_pb2 import Place, Standing, Standings
from dos_tournaments.ratings.counting import settled_places

DIVISION_COLUMNS = ["division", "division_rank", "division_best_rank", "division_worst_rank"]
DIVISION_COLUMNS += ["division_settled"]


class Label(NamedTuple):
    """What decides among whom a bot is ranked."""

    house: bool = False
    division: str = ""


Labels = Mapping[int, Label]  # By entry.


def labels_in(lines: Iterable[Standing]) -> Labels:
    return {line.entry: Label(line.house, line.division) for line in lines}


def add_label(line: Standing, labels: Labels) -> None:
    line.house, line.division = labels.get(line.entry, Label())


def rankings(labels: Labels) -> Iterator[tuple[str, set[int]]]:
    """Each set of entries that is ranked by itself, after the field of `Standing` that gets it."""
    if any(label.house for label in labels.values()):
        yield "among_teams", {entry for entry, label in labels.items() if not label.house}
    for division in {label.division for label in labels.values()} - {""}:
        yield "in_division", {n for n, label in labels.items() if label.division == division}


def divisions_in(standings: Standings) -> list[str]:
    return sorted({line.division for line in _every_line(standings)} - {""})


def count_teams(lines: Iterable[Standing]) -> int:
    return sum(not line.house for line in lines)


def among_teams(standings: Standings) -> Standings:
    """The standings as people are shown them. A house bot keeps its line, with a rank of 0."""
    if not any(line.house or line.HasField("among_teams") for line in _every_line(standings)):
        return standings
    shown = copy(standings)
    for line in _every_line(shown):
        _take_place(line, line.among_teams)
    _count_settled(shown, [line.among_teams for line in shown.standings if not line.house])
    return shown


def in_division(standings: Standings, division: str) -> Standings:
    """The standings of one division's teams."""
    shown = copy(standings)
    for field in ("standings", "late_entries", "head_to_head", "first_seat"):
        shown.ClearField(field)
    shown.standings.extend(line for line in standings.standings if line.division == division)
    shown.late_entries.extend(n for n in standings.late_entries if n.standing.division == division)
    for line in _every_line(shown):
        _take_place(line, line.in_division)
        line.ClearField("among_teams")
        line.ClearField("better_than_next")
        if line.in_division.HasField("better_than_next"):
            line.better_than_next = line.in_division.better_than_next
    _count_settled(shown, [line.in_division for line in shown.standings])
    shown.groups = len({line.group for line in _every_line(shown)} - {0})
    return shown


def team_place(line: Standing, bots: int = 0) -> Place:
    """One line's place among the teams, in a tournament of so many `bots`."""
    if line.house or line.HasField("among_teams"):
        return line.among_teams
    return Place(rank=line.rank, best_rank=line.best_rank, worst_rank=line.worst_rank, of=bots)


def settled_by_division(standings: Standings) -> dict[str, int]:
    """How many first places of each division are settled, once late entries count."""
    return {name: settled_places(in_division(standings, name)) for name in divisions_in(standings)}


def division_cells(line: Standing, settled: Mapping[str, int]) -> dict[str, object]:
    """A line's cells for the `DIVISION_COLUMNS` of a spreadsheet, as far as it has any."""
    place, cells = line.in_division, [line.division] if line.division else []
    is_settled = place.rank <= settled.get(line.division, 0)
    ranks = [place.rank, place.best_rank, place.worst_rank, "yes" if is_settled else "no"]
    return dict(zip(DIVISION_COLUMNS, [*cells, *ranks] if place.rank else cells, strict=False))


def _every_line(standings: Standings) -> list[Standing]:
    return [*standings.standings, *(each.standing for each in standings.late_entries)]


def _take_place(line: Standing, place: Place) -> None:
    line.rank, line.best_rank, line.worst_rank = place.rank, place.best_rank, place.worst_rank
    line.more_deals = place.more_deals


def _count_settled(standings: Standings, places: list[Place]) -> None:
    standings.settled_places = sum(place.settled for place in places)
    standings.more_deals = next((place.more_deals for place in places if not place.settled), 0)
