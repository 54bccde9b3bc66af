import numpy as np

from dos_tournaments.ratings.counting import lines_that_count, settled_places
from dos_tournaments.ratings.divisions import (
    Label,
    among_teams,
    divisions_in,
    in_division,
    team_place,
)
from dos_tournaments.ratings.late_entry import late_standings
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.ratings.standings import standings_of
from dos_tournaments.wording.results import headline

# The two divisions take turns, so each is clear within itself while the whole is not.
ELO = {"staff": 700, "a": 300, "x": 300, "b": 0, "y": 0}
LABELS = dict(enumerate([Label(house=True), *[Label(division=n) for n in ("one", "two") * 2]]))


def games_among(elo, pairs, deals=150):
    rng, strength = np.random.default_rng(1), np.array(list(elo.values()))
    seats = np.array([seating for pair in pairs for seating in (pair, pair[::-1])] * deals)
    chance = 1 / (1 + 10 ** ((strength[seats[:, 0]] - strength[seats[:, 1]]) / 400))
    winner, number = (rng.random(len(seats)) < chance).astype(int), np.arange(len(seats))
    return Outcomes(list(elo), number, seats, winner, number // 2, 0 * number, range(len(elo)))


GAMES = games_among(ELO, [(one, other) for one in range(5) for other in range(one)])


def test_labels_change_no_rating_and_no_overall_rank():
    labelled, plain = standings_of(GAMES, labels=LABELS), standings_of(GAMES)
    for line in labelled.standings:
        for field in ("house", "division", "among_teams", "in_division"):
            line.ClearField(field)
    assert labelled == plain


def test_a_house_bot_takes_no_rank_and_no_settled_place():
    standings = standings_of(GAMES, labels=LABELS)
    shown = among_teams(standings)
    assert (standings.settled_places, shown.settled_places) == (1, 0)
    assert [(n.rank, n.best_rank, n.worst_rank) for n in shown.standings] == [
        *[(0, 0, 0), (1, 1, 2), (2, 1, 2)],
        *[(3, 3, 4), (4, 3, 4)],
    ]
    assert [team_place(line).of for line in standings.standings] == [0, 4, 4, 4, 4]
    assert among_teams(shown) == shown


def test_places_are_settled_within_a_division_though_not_overall():
    standings = standings_of(GAMES, labels=LABELS)
    assert divisions_in(standings) == ["one", "two"]
    own = in_division(standings, "two")
    assert [(n.bot, n.rank, n.worst_rank) for n in own.standings] == [("x", 1, 1), ("y", 2, 2)]
    assert own.standings[0].better_than_next > 0.99
    assert not own.standings[1].HasField("better_than_next")
    assert (headline(own), among_teams(own)) == ("Every place is settled.", own)


def test_nothing_is_settled_in_a_division_whose_teams_never_met():
    apart = games_among(ELO, [(1, 4), (2, 3), (0, 2)])
    standings = standings_of(apart, labels=LABELS)
    assert [in_division(standings, name).settled_places for name in ("one", "two")] == [0, 0]


def test_a_late_entry_gets_a_place_in_its_division_and_moves_nobody():
    field = {"y": 600} | {name: elo for name, elo in ELO.items() if name != "y"}
    late = games_among(field, [(0, other) for other in range(1, 5)])
    standings = standings_of(GAMES, labels=LABELS)
    (line,) = late_standings(GAMES, late, 0, 0.05, "", 3, LABELS, LABELS[4]).standings
    assert (line.rank, line.among_teams.rank, line.in_division.rank, line.in_division.of) == (
        2,
        1,
        1,
        2,
    )
    standings.late_entries.add(tournament=2, standing=line)
    own = in_division(standings, "two")
    assert [(row.line.bot, row.line.rank) for row in lines_that_count(own)] == [("y", 1), ("x", 1)]
    assert settled_places(own) == 0
