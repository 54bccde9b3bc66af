"""After a change of the rules, entries are tried again. The server's tests have real trials."""

import pytest

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_OUTDATED, SUBMISSION_STATE_WAITING
from dos_tournaments.errors import NotNow
from dos_tournaments.hosting import overview, submissions, trials
from dos_tournaments.store.models import Trial
from tests.support.finals import FinalCup, move_clock
from tests.support.hosting import DAY, Cup

SECOND = {"rules": {"edition": "EDITION_SECOND"}}


@pytest.fixture
def cup(folder):
    cup = Cup(folder, "Owls", "Hawks")
    for team, source in [("Owls", "# old"), ("Owls", "# new"), ("Hawks", "# only")]:
        cup.enter(team, source)
    return cup


def begin_trial(cup, submission):
    trying = trials._Trying(cup.folder, submission, lambda: None)
    trying.load()
    return trying


def fail(cup, submission):
    begin_trial(cup, submission)._write(state=Trial.FAILED, reason="It crashed.")


@pytest.mark.parametrize(
    ("change", "tried"),
    [
        (SECOND, [2, 3]),
        ({"limits": {"memory_mib": 100}}, [2, 3]),
        ({"limits": {"build_s": 5, "log_kib": 1}}, []),
        ({"deals": 9}, []),
    ],
)
def test_only_a_change_that_can_affect_a_game_has_the_entries_tried(cup, change, tried):
    cup.set(**change)
    assert cup.waiting() == tried


def test_no_tournament_starts_without_the_entries_that_are_being_tried(cup):
    cup.set(**SECOND)
    with pytest.raises(NotNow, match="being tried under the new settings"):
        cup.start()
    cup.pass_all_trials()
    assert cup.start().bots == ["Hawks", "Owls"]


def test_a_team_and_the_host_hear_of_a_failure_and_an_earlier_version_steps_in(cup):
    cup.set(**SECOND)
    fail(cup, 2)
    fail(cup, 3)
    assert cup.waiting() == [1]
    cup.pass_all_trials()

    told = {team: cup.status(team) for team in ("Owls", "Hawks")}
    assert [status.team.entry for status in told.values()] == [1, 0]
    assert told["Owls"].not_working.startswith("Version 2: It failed a new trial")
    assert told["Hawks"].not_working.endswith("settings changed. It crashed.")
    (seen,) = cup.call(overview.get).competitions
    assert dict(seen.not_working) == {team: told[team].not_working for team in told}
    cup.enter("Hawks", "# mended")
    assert not cup.status("Hawks").not_working


def test_putting_the_rules_back_gives_every_team_its_entry_back(cup):
    cup.set(**SECOND)
    fail(cup, 2)
    fail(cup, 1)
    cup.set(rules={"target": 1})
    assert cup.waiting() == [2, 3]
    assert all(cup.folder.bundle_store.is_whole(each.bundle) for each in cup.versions("Owls"))


@pytest.mark.parametrize("by", ["reverting", "submitting"])
def test_an_earlier_version_is_tried_when_it_is_chosen(cup, by):
    cup.set(**SECOND)
    cup.pass_all_trials()
    assert cup.versions("Owls")[1].state == SUBMISSION_STATE_OUTDATED
    if by == "reverting":
        chosen = cup.call(submissions.choose_version, "", 1, by="Owls")
    else:
        chosen = cup.submit("Owls", "# old")
    assert (chosen.version, chosen.state) == (1, SUBMISSION_STATE_WAITING)
    assert cup.status("Owls").team.entry == 2


def test_a_trial_that_began_under_the_old_rules_decides_nothing(cup):
    sent = cup.submit("Hawks", "# meanwhile")
    trying = begin_trial(cup, sent.id)
    cup.set(**SECOND)
    trying._write(state=Trial.PASSED)
    assert sent.id in cup.waiting()


def test_falling_back_after_the_final_brings_no_late_entry(folder, monkeypatch):
    cup = FinalCup(folder, "Owls", "Hawks")
    cup.extend("Owls", DAY)
    played = cup.enter("Owls", "# second")
    cup.play_what_is_due()
    cup.set(**SECOND)
    fail(cup, played.id)
    cup.pass_all_trials()
    move_clock(monkeypatch, DAY + 1)
    assert (cup.status("Owls").team.entry, cup.started()) == (1, [])
