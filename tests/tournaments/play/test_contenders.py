"""Later stages among the contenders, in the store and in the audit, with no bot to start."""

import json
from pathlib import Path

import pytest

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_FINISHED, Goal
from dos_proto.v1.standings_pb2 import Standings
from dos_referee.limits import Limits
from dos_referee.rules.settings import Rules
from dos_tournaments.audit.verify import Audit
from dos_tournaments.kinds import kind_of
from dos_tournaments.play import lifecycle
from dos_tournaments.results import Results
from dos_tournaments.scheduling.plan import Entrant, Plan
from dos_tournaments.scheduling.settling import contenders
from dos_tournaments.store.models import Cause, State, Tournament
from dos_tournaments.wording.results import notes
from tests.support.stored import (
    disqualify,
    on_sqlite_only,
    open_competition,
    play_unplayed,
    write_audit,
)
from tests.support.system import dos, dos_json, ignore

pytestmark = on_sqlite_only


def towards_goal(session, tournament, contenders=None):
    return kind_of(session, tournament).add_stage_towards_goal(contenders)


def change(database, function, *arguments):
    with database.write() as session:
        return function(session, session.get_one(Tournament, 1), *arguments)


def begin(database, max_games=0):
    """Six bots have played two deals, and first place is to be settled."""
    entrants = tuple(Entrant(name, name) for name in "abcdef")
    plan = Plan(entrants, Rules.of("first", 2, 1), Limits(), 2, "seed", max_games=max_games)
    with database.write() as session:
        lifecycle.start_or_resume(session, plan, Goal(places=1))
    play_unplayed(database, 1)


def go_on(database, chosen):
    added = change(database, towards_goal, chosen)
    play_unplayed(database, 1)
    return added


@pytest.mark.parametrize(
    ("best_ranks", "settled", "places", "seats", "expected"),
    [
        ([1, 1, 2, 1, 4], 0, 1, 2, [0, 1, 3]),
        ([1, 2, 2, 3, 5], 1, 2, 2, [1, 2]),
        ([1, 1, 3, 3, 5], 0, 1, 3, [0, 1, 2]),
        ([1, 2, 3, 4, 4], 3, 4, 3, [2, 3, 4]),
        ([1, 1, 1, 1, 1], 0, 1, 2, None),
    ],
)
def test_those_play_who_could_take_an_open_place(url, best_ranks, settled, places, seats, expected):
    lines = [{"entry": n, "group": 1, "best_rank": rank} for n, rank in enumerate(best_ranks)]
    standings = Standings(standings=lines, settled_places=settled)
    assert contenders(standings, places, seats) == expected
    standings.standings.add(entry=5)  # It is not rated.
    assert contenders(standings, places, seats) is None


def test_the_counts_are_of_the_games_that_the_contenders_play(database):
    begin(database)
    go_on(database, [1, 2, 4])
    go_on(database, [2, 4])
    table = Results(database).standings(1)
    about = table.tournament
    assert (about.deals, about.games, about.games_played) == (8, 60 + 12 + 8, 80)
    assert (about.fewest_meetings, about.most_meetings) == (4, 16)
    games = {line.bot: line.games for line in table.standings}
    assert games == {"a": 20, "b": 28, "c": 36, "d": 20, "e": 36, "f": 20}
    assert "played 6 of the 8 deals. In the end there were 2" in "".join(notes(table))
    disqualify(database, "c", open_competition(database))
    assert Results(database).tournament(1).games == 40 + 4


@pytest.mark.parametrize("chosen", [None, [0, 1], [0, 1, 2, 3, 4]], ids=str)
def test_the_stages_keep_to_the_looks_and_to_sixteen_times_the_games(database, chosen):
    begin(database)
    while change(database, towards_goal, chosen):
        pass
    assert not change(database, towards_goal, [0, 1])
    about = Results(database).tournament(1)
    assert 5 <= len(about.stages) <= about.goal.looks
    assert about.games <= 16 * 60
    assert about.deals == about.goal.max_deals


def test_an_export_is_rated_at_the_level_at_which_its_tournament_settled(database):
    begin(database)
    go_on(database, [1, 2, 4])
    dos("replay", "export", "--out", "games.jsonl")
    stored, rated = dos_json("standings"), dos_json("rate", "games.jsonl")
    assert rated["error_rate"] == stored["error_rate"] < 0.05
    assert rated["standings"] == stored["standings"]


def test_cancelling_a_later_stage_keeps_the_earlier_ones(database):
    begin(database)
    go_on(database, [1, 2, 4])
    change(database, towards_goal, [2, 4])
    change(database, lifecycle.cancel, Cause.HOST_CANCELLED)
    about = Results(database).tournament(1)
    assert (about.state, about.games, about.goal.max_deals) == (TOURNAMENT_STATE_FINISHED, 72, 4)
    assert about.HasField("finished_at")
    change(database, lifecycle.add_stage, 0, Goal())
    assert Results(database).tournament(1).games == 72 + 60


def forget_the_contenders(manifest):
    manifest["tournament"]["stages"][1]["contenders"] = []


def leave_out_a_pairing(manifest):
    del manifest["sittings"][-2:]


def reseat(manifest, *pairs):
    seatings = [list(seats) for pair in pairs for seats in (pair, pair[::-1])]
    for sitting, seats in zip(manifest["sittings"], seatings * 2, strict=False):
        sitting[0] = seats


@pytest.mark.parametrize(
    ("alter", "named"),
    [
        (ignore, None),
        (forget_the_contenders, "Stage 2 is not played by all"),
        (leave_out_a_pairing, "each deal of stage 2 its 3 lineups"),
        (lambda m: m["tournament"]["stages"][1]["contenders"].append(5), "by its contenders"),
        (lambda m: m["tournament"]["stages"][0].update(contenders=[0, 1]), "The first stage must"),
        (lambda m: m.update(groups_per_deal=5), "cannot have 5 lineups"),
        (lambda m: reseat(m, (0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5)), "never meet"),
        (lambda m: reseat(m, (0, 1), (0, 2), (0, 3), (0, 4), (0, 5), (1, 2)), "far fewer games"),
    ],
)
def test_the_audit_checks_a_sample_and_a_stage_of_contenders(database, alter, named):
    begin(database, max_games=24)
    go_on(database, [1, 2, 4])
    lifecycle.stop_running(database, 1, State.FINISHED)
    write_audit(database, 1, Path("audit"))
    file = Path("audit/tournament.json")
    manifest = json.loads(file.read_text())
    alter(manifest)
    file.write_text(json.dumps(manifest))
    problems = list(Audit(file).problems(Path("audit/games.jsonl.gz"), (), ignore))
    assert [named in problem for problem in problems] == ([True] if named else [])
