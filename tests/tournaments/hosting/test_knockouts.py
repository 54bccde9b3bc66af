import json
from pathlib import Path

import pytest
import trio

from dos_proto.v1 import results_pb2
from dos_proto.v1.competition_pb2 import Team
from dos_referee.errors import UserError
from dos_tournaments.audit.manifest import Manifest
from dos_tournaments.audit.verify import Audit
from dos_tournaments.audit.verify_ladder import LadderAudit
from dos_tournaments.errors import NotFound, NotNow
from dos_tournaments.hosting import erasing, ladders, results, tournaments, version_files
from dos_tournaments.kinds import kind_of
from dos_tournaments.store.models import Tournament
from dos_tournaments.wording import brackets
from dos_tournaments.wording.results import role, still_to_come
from tests.support.ladder import never_rest_between_ratings, play_until_it_rests
from tests.support.season import RiggedWorkers, SeasonCup, at, in_order, seconds
from tests.support.stored import play_unplayed, write_audit
from tests.support.system import ignore

TEAMS = ["Owls", "Hawks", "Wrens", "Larks", "Crows", "Ducks"]
UPSET = ["Crows", *TEAMS]  # The fifth seed beats everyone.


@pytest.fixture
def cup(folder):
    """Its final has put the house bot first, and then the teams in their order."""
    teams = [Team(name=name, division=["odd", "even"][n % 2]) for n, name in enumerate(TEAMS)]
    cup = SeasonCup(folder, *teams, divisions=["odd", "even"], house_bots=["house:eager"])
    cup.final = cup.play_the_final(["house:eager", *TEAMS])
    return cup


def ranks(cup, knockout):
    return {line.bot: line.rank for line in cup.standings(knockout.id).standings}


def problems(cup, knockout, change=ignore):
    write_audit(cup.folder.database, knockout.id, Path("audit"))
    manifest = Path("audit/tournament.json")
    change(fields := json.loads(manifest.read_text()))
    manifest.write_text(json.dumps(fields))
    promised = [knockout.stages[0].commitment]
    return list(Audit(manifest).problems(Path("audit/games.jsonl.gz"), promised, ignore))


def play_one_look(cup, knockout):
    play_unplayed(cup.folder.database, knockout.id)
    standings = cup.standings(knockout.id)
    with cup.folder.database.write() as session:
        return kind_of(session, session.get_one(Tournament, knockout.id)).add_next_stage(standings)


def test_the_best_teams_are_seeded_and_ranked_by_how_far_they_came(cup):
    started = cup.start_knockout(8, deals=40)
    assert (started.bracket.seeds, started.bracket.seeded_from) == (TEAMS, cup.final.id)
    ended = cup.play(started, UPSET)
    assert ranks(cup, ended) == {
        "Crows": 1,
        "Hawks": 2,
        "Owls": 3,
        "Wrens": 4,
        "Larks": 5,
        "Ducks": 5,
    }
    played = [match for match in ended.bracket.matches if match.deals]
    assert {(n.ending, n.deals) for n in played} == {(results_pb2.MATCH_ENDING_SHOWN_BETTER, 32)}
    assert (ended.games, ended.games_played) == (6 * 64, 6 * 64)
    assert cup.standings(by="Owls").tournament.id == ended.id
    assert problems(cup, started) == []


def test_a_close_match_says_that_it_proves_nothing(cup):
    ended = cup.play(cup.start_knockout(2, deals=3))  # Each deal is won from one seat.
    (match,) = ended.bracket.matches
    assert (match.ending, match.wins, match.winner) == (
        results_pb2.MATCH_ENDING_OUT_OF_DEALS,
        [3, 3],
        0,
    )
    assert "Level when its 3 deals ran out" in brackets.ending(ended.bracket, match).in_full
    assert "too close to show who is better" in brackets.champion(ended.bracket)
    assert problems(cup, ended) == []


def test_its_one_secret_and_its_games_stay_closed_until_the_end(cup):
    started = cup.start_knockout(4)
    play_unplayed(cup.folder.database, started.id)
    assert [n.secret for n in cup.call(tournaments.get, started.id).stages] == [""]
    with pytest.raises(NotNow, match="closed until it ends"):
        list(cup.call(results.export, started.id, 0, by="Owls"))
    (stage,) = cup.play(started).stages
    assert (stage.commitment, len(stage.secret)) == (started.stages[0].commitment, 64)


def test_it_can_be_of_one_division_and_a_dry_run_starts_nothing(cup):
    planned = cup.start_knockout(2, division="EVEN", dry_run=True)
    assert (planned.bracket.seeds, planned.bracket.division) == (["Hawks", "Larks"], "even")
    assert (planned.id, list(planned.stages), len(cup.tournaments())) == (0, [], 1)


def test_it_takes_up_its_matches_wherever_play_had_stopped(cup):
    started = cup.start_knockout(6, deals=70)
    assert play_one_look(cup, started)
    play_unplayed(cup.folder.database, started.id)  # It stops before these are looked at.
    ended = cup.play(started)
    assert (sorted(ranks(cup, ended).values()), problems(cup, started)) == ([1, 2, 3, 4, 5, 5], [])


def test_the_ladder_seeds_it_before_there_is_a_final(folder, monkeypatch):
    never_rest_between_ratings(monkeypatch)
    teams = [Team(name=name, division="open") for name in TEAMS[:3]]
    settings = {"ladder": True, "ladder_precision": 400, "divisions": ["open"]}
    cup = SeasonCup(folder, *teams, house_bots=["house:eager"], **settings)
    ladders.keep_in_step(folder.database)
    with pytest.raises(NotNow, match="Let the ladder play on"):
        cup.start_knockout(2)
    workers = RiggedWorkers(folder.database, in_order(["house:eager", *TEAMS]))
    ladder = trio.run(play_until_it_rests, cup, workers)
    best = [line.bot for line in ladder.standings if not line.house][:2]
    assert cup.start_knockout(2).bracket.seeds == best

    write_audit(folder.database, ladder.tournament.id, Path("audit"))
    assert not list(LadderAudit(Manifest(Path("audit/tournament.json"))).problems([], ignore))


def test_a_held_one_shows_only_its_hash_until_it_is_published(cup):
    knockout = cup.play(cup.start_knockout(4, hold=True))
    assert [n.commitment for n in cup.status("Owls").awaited] == [knockout.stages[0].commitment]
    with pytest.raises(NotFound):
        cup.public.standings(knockout.id)
    assert cup.publish().id == knockout.id
    assert cup.public.standings(knockout.id).standings


def test_its_seeds_do_not_give_away_a_held_final(folder):
    cup = SeasonCup(folder, *TEAMS[:3], hold_final=True)
    final = cup.play_the_final(TEAMS)
    knockout = cup.play(cup.start_knockout(3, hold=False))
    assert knockout.held
    with pytest.raises(NotNow, match="would give away"):
        cup.publish(knockout.id)
    assert [cup.publish().id, cup.publish().id] == [final.id, knockout.id]


def test_a_late_entry_is_waited_for_and_then_seeded_with_its_version(cup):
    cup.extend("Ducks", 600)
    cup.enter("Ducks", "# late, and strong")
    with pytest.raises(NotNow, match="Ducks may yet get a new result"):
        cup.start_knockout(2)
    with at(1200):
        cup.play(cup.started()[0], ["house:eager", "Ducks", *TEAMS])
        knockout = cup.start_knockout(2)
        assert "Ducks" in knockout.bracket.seeds
        cup.play(knockout)
        assert list(cup.public.games(knockout.id, "Ducks", version=2))


def test_its_versions_cannot_be_withdrawn(folder):
    cup = SeasonCup(folder, *TEAMS[:2], deadline=seconds(600))
    cup.play(cup.start(), TEAMS)
    knockout = cup.start_knockout(2)
    cup.enter("Owls", "# newer")
    with pytest.raises(NotNow, match=f"plays in tournament {knockout.id}"):
        cup.call(version_files.withdraw, "", 1, by="Owls")


@pytest.mark.parametrize("erased", [False, True])
def test_a_team_that_is_removed_meanwhile_loses_by_walkover(cup, erased):
    started = cup.start_knockout(4)
    assert play_one_look(cup, started)
    finalist = cup.call(tournaments.get, started.id).bracket.matches[-1].entries[0]
    if erased:
        cup.call(erasing.erase_team, TEAMS[finalist])
    else:
        cup.change_team(TEAMS[finalist], disqualified=True)
        cup.change_team(TEAMS[finalist], disqualified=False)
    ended = cup.play(started)
    last = ended.bracket.matches[-1]
    assert (last.ending, ended.bracket.seeds[finalist]) == (results_pb2.MATCH_ENDING_WALKOVER, "")
    assert ranks(cup, ended)[ended.bracket.seeds[last.winner]] == 1
    assert problems(cup, started) == []


def test_a_later_disqualification_hides_a_team_and_leaves_the_bracket_as_it_was_played(cup):
    ended = cup.play(cup.start_knockout(4), TEAMS)
    cup.change_team("Owls", disqualified=True)
    assert ranks(cup, ended) == {"Hawks": 2, "Wrens": 3, "Larks": 4}
    assert "Owls" not in str(cup.public.standings(ended.id))
    assert problems(cup, ended) == []
    cup.change_team("Owls", disqualified=False)
    assert ranks(cup, ended)["Owls"] == 1


def in_bracket(change):
    return lambda fields: change(fields["tournament"]["bracket"])


FORGERIES = {
    "winner": in_bracket(lambda bracket: bracket["matches"][-1].update(winner=1)),
    "proof": in_bracket(
        lambda bracket: bracket["matches"][0].update(ending="MATCH_ENDING_OUT_OF_DEALS")
    ),
    "walkover": in_bracket(
        lambda bracket: bracket["matches"][0].update(ending="MATCH_ENDING_WALKOVER")
    ),
    "wins": in_bracket(lambda bracket: bracket["matches"][0].update(wins=[63, 1])),
    "draw": in_bracket(lambda bracket: bracket["matches"].reverse()),
    "no last match": in_bracket(lambda bracket: bracket["matches"].pop()),
    "one more match": in_bracket(lambda bracket: bracket["matches"].append({})),
    "seeds": in_bracket(lambda bracket: bracket["seeds"].reverse()),
    "budget": in_bracket(lambda bracket: bracket.update(deals=32)),
    "no budget": in_bracket(lambda bracket: bracket.update(deals=0)),
    "rank": lambda fields: fields["standings"][1].update(rank=1),
}


def test_verify_finds_a_forged_bracket(cup):
    knockout = cup.play(cup.start_knockout(4, deals=40), TEAMS)
    assert [name for name, forge in FORGERIES.items() if not problems(cup, knockout, forge)] == []


@pytest.mark.parametrize(
    ("wanted", "complaint"),
    [
        ({"teams": 1}, "2 to 128 teams"),
        ({"teams": 4, "division": "open"}, "no division 'open'"),
        ({"teams": 4, "deals": 10**7}, "over the limit"),
        ({"teams": 4, "tournament": 99}, "no tournament 99"),
    ],
)
def test_what_cannot_be_played_is_refused(cup, wanted, complaint):
    with pytest.raises(UserError, match=complaint):
        cup.start_knockout(**wanted)


def test_it_needs_two_seats_and_finished_results(folder):
    cup = SeasonCup(folder, *TEAMS[:3], rules={"seats": 3, "target": 1})
    with pytest.raises(NotNow, match="nothing gives the seeds"):
        cup.start_knockout(2)
    cup.play_the_final()
    with pytest.raises(NotNow, match="needs two seats"):
        cup.start_knockout(2)


def test_a_held_one_can_be_dropped_after_its_end_but_a_published_one_cannot(cup):
    rehearsal, real = (cup.play(cup.start_knockout(2, hold=True)) for _ in range(2))
    cup.call(tournaments.control, rehearsal.id, results_pb2.TOURNAMENT_STATE_CANCELLED)
    assert cup.publish().id == real.id
    assert not cup.status("Owls").awaited
    with pytest.raises(NotNow, match="is finished"):
        cup.call(tournaments.control, real.id, results_pb2.TOURNAMENT_STATE_CANCELLED)


def test_a_new_name_does_not_win_a_tie_for_a_seed(folder):
    cup = SeasonCup(folder, *TEAMS[:3])
    cup.play_with(cup.start(), lambda names: 0)
    cup.rename("Wrens", "!Wrens")
    assert cup.start_knockout(2).bracket.seeds == ["Owls", "Hawks"]


def test_a_winner_that_played_no_game_has_its_rank(cup):
    started = cup.start_knockout(2)
    cup.change_team("Owls", disqualified=True)
    assert ranks(cup, cup.play(started)) == {"Hawks": 1}
    assert problems(cup, started) == []


def test_those_of_the_divisions_are_told_apart(cup):
    even = cup.play(cup.start_knockout(2, division="even", hold=True))
    (awaited,) = cup.status("Owls").awaited
    assert role(even) == "the knock-out of the division even"
    assert role(even) in still_to_come(awaited)


def test_the_export_settles_no_place_of_a_division_that_a_late_entry_could_take(folder):
    teams = [Team(name=name, division="open") for name in TEAMS[:3]]
    cup = SeasonCup(folder, *teams, divisions=["open"], deals=30)
    cup.play_the_final(TEAMS)
    assert cup.grades()["Owls"]["division_settled"] == "yes"
    cup.play(cup.call(tournaments.judge, "Wrens", 0), ["Wrens", *TEAMS])
    assert {row["division_settled"] for row in cup.grades().values()} == {"no"}
