"""Which lines of a final count, once late entries have played."""

from collections.abc import Iterable
from copy import copy
from itertools import pairwise
from typing import NamedTuple

from dos_proto.v1.standings_pb2 import LateEntry, Standing, Standings


class CountedLine(NamedTuple):
    line: Standing
    late_entry: int = 0  # The tournament in which it was played, if that was not the final.


def last_late_entries(oldest_first: Iterable[Standings]) -> list[LateEntry]:
    """Each team's last late entry, best first."""
    last = {
        line.bot: LateEntry(tournament=each.tournament.id, standing=line)
        for each in oldest_first
        for line in each.standings
    }
    return sorted(last.values(), key=lambda each: (not each.standing.group, -each.standing.elo))


def replaced_bots(standings: Standings) -> set[str]:
    """The names of the bots whose late entry counts, in place of any line of their own."""
    return {each.standing.bot for each in standings.late_entries}


def lines_that_count(standings: Standings) -> list[CountedLine]:
    """Each bot once, best first, with a late entry in place of its team's own line."""
    field = standings.standings
    late = [CountedLine(each.standing, each.tournament) for each in standings.late_entries]
    if not late:
        return list(map(CountedLine, field))
    replaced = replaced_bots(standings)
    rows = [CountedLine(copy(line)) for line in field if line.bot not in replaced] + late
    rows.sort(key=lambda row: (not row.line.group, row.line.group, -row.line.elo))
    was_above = {lower.entry: upper.entry for upper, lower in pairwise(field)}
    for upper, lower in zip(rows, [*rows[1:], None], strict=True):
        if not lower or lower.late_entry or was_above.get(lower.line.entry) != upper.line.entry:
            upper.line.ClearField("better_than_next")  # It was measured against another bot.
    return rows


def settled_places(standings: Standings) -> int:
    """How many first places are settled. None is that a late entry has left, or could take."""
    replaced = replaced_bots(standings)
    disturbed = [line.rank for line in standings.standings if line.bot in replaced]
    disturbed += [each.standing.best_rank for each in standings.late_entries]
    return min([standings.settled_places, *(rank - 1 for rank in disturbed if rank)])
