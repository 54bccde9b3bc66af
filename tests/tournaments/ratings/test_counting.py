from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.ratings.counting import lines_that_count, settled_places


def final(*late):
    """Four bots, in the order of their names, with every place settled."""
    standings = Standings(groups=1, settled_places=4)
    for entry, bot in enumerate("abcd"):
        place = {"rank": entry + 1, "elo": 1800 - 100 * entry, "better_than_next": 0.99}
        standings.standings.add(bot=bot, entry=entry, group=1, **place)
    for bot, rank, elo in late:
        line = {"bot": bot, "rank": rank, "best_rank": rank, "elo": elo, "group": int(rank > 0)}
        standings.late_entries.add(tournament=9, standing=line)
    return standings


def test_a_late_entry_takes_its_teams_place_and_no_other_rank_changes():
    rows = lines_that_count(final(("b", 4, 1400), ("new", 0, 0)))
    assert [(row.line.bot, row.line.rank, row.late_entry) for row in rows] == [
        *(("a", 1, 0), ("c", 3, 0), ("d", 4, 0)),
        *(("b", 4, 9), ("new", 0, 9)),
    ]
    assert [row.line.bot for row in rows if row.line.HasField("better_than_next")] == ["c"]


def test_no_place_is_settled_that_a_late_entry_has_left_or_could_take():
    assert settled_places(final()) == 4
    assert settled_places(final(("b", 4, 1400))) == 1
    assert settled_places(final(("new", 3, 1650))) == 2
    assert settled_places(final(("d", 1, 1900))) == 0
