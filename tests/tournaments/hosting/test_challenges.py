import time
from pathlib import Path

import pytest

from dos_proto.v1.results_pb2 import (
    TOURNAMENT_STATE_CANCELLED,
    TOURNAMENT_STATE_PAUSED,
    TOURNAMENT_STATE_RUNNING,
    Goal,
)
from dos_referee.errors import UserError
from dos_tournaments.errors import NotAllowed, NotFound, NotNow, OverLimit
from dos_tournaments.hosting import challenges, erasing, results, tournaments
from dos_tournaments.hosting.grading.export import export_files
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.timetable import Timetable
from dos_tournaments.play.expiry import expire
from dos_tournaments.scheduling.challenges import whose_turn
from dos_tournaments.site.build import build_site
from tests.support.hosting import DAY, Cup, read_files


def cup_of(folder, *names, **settings):
    cup = Cup(folder, *(names := names or ("Owls", "Larks", "Wrens")), **settings)
    for name in names:
        cup.enter(name, f"# {name}")
    return cup


def challenge(cup, *opponents, by="Owls"):
    return cup.call(challenges.start, "", opponents or ["Larks"], by=by)[0].tournament


def listed(cup, by=None, team=""):
    return cup.call(challenges.listed, team, Page(), by=by)[0]


def test_both_teams_get_the_games_and_only_their_own_logs_and_others_get_nothing(folder):
    cup = cup_of(folder)
    key = challenge(cup, " larks").id
    with pytest.raises(NotNow, match="closed until it ends"):
        cup.call(results.export, key, 0, by="Owls")
    cup.finish(cup.call(tournaments.get, key))

    for team, other in [("Owls", "Larks"), ("Larks", "Owls")]:
        (found,) = listed(cup, team)
        games, _ = cup.call(results.games, key, "", False, Page(), by=team)
        won = sum(game.HasField("winner") and game.bots[game.winner] == team for game in games)
        assert (found.tournament.challenger, len(games), found.wins[team]) == ("Owls", 12, won)
        assert {log.bot for log in cup.call(results.logs, key, "", 0, by=team)} == {team}
        with pytest.raises(NotAllowed):
            cup.call(results.logs, key, other, 0, by=team)
    assert (len(listed(cup)), listed(cup, "Wrens"), listed(cup, team="Wrens")) == (1, [], [])
    for service, *rest in [(tournaments.get,), (results.export, 0), (results.logs, "", 0)]:
        with pytest.raises(NotFound):
            cup.call(service, key, *rest, by="Wrens")


def test_with_no_tournament_only_its_own_teams_are_pointed_to_it(folder):
    cup = cup_of(folder)
    key = challenge(cup).id
    with pytest.raises(NotFound, match=f"add --tournament {key}"):
        cup.call(results.export, 0, 0, by="Larks")
    with pytest.raises(NotFound, match=r"no tournament yet\.$"):
        cup.call(results.export, 0, 0, by="Wrens")


def test_it_is_never_the_latest_tournament_and_is_not_rated_graded_or_published(folder):
    cup = cup_of(folder)
    rated = cup.finish()
    grades = read_files(cup.call(export_files))
    key = cup.finish(challenge(cup)).id

    assert cup.call(tournaments.get, 0).id == cup.status("Owls").tournament.id == rated.id
    assert [each.id for each in cup.tournaments()] == [rated.id]
    assert read_files(cup.call(export_files)) == grades
    build_site(folder.database, Path("site"))
    assert [path.name for path in Path("site").glob("tournament-*")] == [f"tournament-{rated.id}"]
    with pytest.raises(UserError, match="is a challenge"):
        cup.call(results.standings, key, "")
    with pytest.raises(UserError, match="is a challenge"):
        cup.call(tournaments.add_stage, key, 1, Goal())
    with pytest.raises(UserError, match="is a challenge"):
        list(cup.call(results.audit_files, key, Path))


def test_one_that_waits_holds_up_neither_a_tournament_nor_the_final(folder):
    cup = cup_of(folder)
    waiting = challenge(cup)
    cup.finish()
    cup.set_deadline(-1)
    Timetable(folder.database, cup.uploads).start_what_is_due(2)
    assert cup.tournaments()[0].final
    assert cup.call(tournaments.get, waiting.id).state == TOURNAMENT_STATE_RUNNING


def test_the_quota_counts_those_that_a_team_started_and_that_were_played(folder, monkeypatch):
    cup = cup_of(folder, challenges_per_day=2)
    first = challenge(cup)
    with pytest.raises(OverLimit, match=f"challenge {first.id} has not ended"):
        challenge(cup, "Wrens")
    cup.call(tournaments.control, first.id, TOURNAMENT_STATE_CANCELLED)
    cup.finish(challenge(cup, "Owls", by="Larks"))
    for expected in (1, 0):
        started, left = cup.call(challenges.start, "", ["Larks"], by="Owls")
        assert left == expected
        cup.finish(started.tournament)
    with pytest.raises(OverLimit, match=r"2 in 24 hours. You can start the next at 20"):
        challenge(cup)
    tomorrow = time.time() + DAY + 1
    monkeypatch.setattr(challenges.time, "time", lambda: tomorrow)
    assert cup.call(challenges.start, "", ["Larks"], by="Owls")[1] == 1


def test_a_mistake_is_explained_and_no_name_from_the_roster_is_given_away(folder):
    cup = cup_of(folder)
    cup.add("Idle")
    cup.rename("Larks", "Swifts")
    for by, opponents, words in [
        ("Owls", ["owls"], "has a seat already"),
        ("Owls", ["Wrens", "Swifts"], "Name one team"),
        ("Owls", ["Larks"], "No team 'Larks' has an entry"),
        ("Owls", ["Idle"], "No team 'Idle' has an entry"),
        ("Owls", ["Wren"], "You could play: Wrens, Swifts."),
        ("Idle", ["Owls"], "Idle has no entry yet"),
    ]:
        with pytest.raises(UserError, match=words):
            challenge(cup, *opponents, by=by)
    assert not listed(cup)


def test_copies_of_the_last_team_take_the_seats_that_are_left(folder):
    cup = cup_of(folder, rules={"seats": 4, "target": 1})
    about = challenge(cup, "Wrens", "Larks")
    assert (about.bots, about.games) == (["Larks", "Larks", "Owls", "Wrens"], 12)
    cup.finish(about)
    (ended,) = listed(cup)
    assert (len(ended.wins), sum(ended.wins.values())) == (3, 12)


def test_they_end_at_the_deadline_even_for_a_team_with_an_extension(folder):
    cup = cup_of(folder)
    cup.set_deadline(-5)
    cup.extend("Larks", DAY)
    for team in ["Owls", "Larks"]:
        with pytest.raises(NotNow, match="ended at the deadline"):
            challenge(cup, "Wrens", by=team)


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        (lambda cup, _: cup.set(challenges_per_day=0), "turned challenges off"),
        (lambda cup, _: cup.change_team("Larks", disqualified=True), "no longer playing"),
        (lambda cup, _: cup.call(erasing.erase_team, "Larks"), "no longer playing"),
        (lambda cup, key: cup.call(tournaments.control, key, TOURNAMENT_STATE_PAUSED), "could not"),
    ],
)
def test_one_that_cannot_be_played_is_cancelled(folder, event, reason):
    cup = cup_of(folder)
    event(cup, challenge(cup).id)
    challenges.cancel_unplayable(folder.database)
    (found,) = listed(cup, "Owls")
    assert found.tournament.state == TOURNAMENT_STATE_CANCELLED
    assert reason in found.tournament.reason


def test_none_starts_when_they_are_off_or_for_a_disqualified_team(folder):
    cup = cup_of(folder)
    cup.change_team("Larks", disqualified=True)
    with pytest.raises(NotFound):
        challenge(cup)
    with pytest.raises(UserError, match="disqualified"):
        challenge(cup, "Owls", by="Larks")
    cup.set(challenges_per_day=0)
    cup.set(deals=3)
    with pytest.raises(NotNow, match="turned challenges off"):
        challenge(cup, "Wrens")


def test_an_erased_team_leaves_its_opponent_the_games_without_its_name(folder):
    cup = cup_of(folder)
    key = cup.finish(challenge(cup)).id
    cup.call(erasing.erase_team, "Owls")
    seen = str(listed(cup, "Larks")) + "".join(cup.call(results.export, key, 0, by="Larks"))
    assert "(erased" in seen
    assert "Owls" not in seen


def test_an_old_one_is_deleted_but_not_while_the_quota_counts_it(folder):
    cup = cup_of(folder, keep_for={"seconds": 60})
    played, waiting = cup.finish(challenge(cup)), challenge(cup)
    cup.finish()
    list(expire(folder.database, time.time() + DAY / 2))
    assert len(list(cup.call(results.export, played.id, 0, by="Owls"))) == 12
    list(expire(folder.database, time.time() + 2 * DAY))
    assert [each.tournament.id for each in listed(cup)] == [waiting.id]


def test_they_take_half_the_workers_in_order_and_wait_a_while_for_a_busy_ladder():
    waited = {5: 70, 6: 30, 7: 20, 8: 10}
    assert whose_turn(waited, [], False, 1) == [5]
    assert whose_turn(waited, [], False, 6) == [5, 6, 7]
    assert whose_turn(waited, [], True, 6) == [5]
    assert whose_turn(waited, [8], True, 2) == [8]
