from pathlib import Path

import pytest

from dos_referee.errors import UserError
from dos_tournaments.hosting import competitions, overview
from dos_tournaments.hosting.backups.write import write_backup
from dos_tournaments.store.models import Trial
from tests.support.hosting import Cup


def test_each_team_is_listed_by_how_far_it_has_come(folder):
    cup = Cup(folder, "Owls", "Hawks", "Larks", "Wrens", "Rooks", house_bots=["house:eager"])
    cup.enter("Owls")
    cup.submit("Owls", "# better")
    cup.decide(cup.submit("Hawks").id, Trial.FAILED)
    cup.decide(cup.submit("Larks").id, Trial.FAILED)
    cup.decide(cup.submit("Larks", "# mended").id, Trial.BUILDING)
    cup.enter("Rooks")
    cup.change_team("Rooks", disqualified=True)
    started = cup.start()

    [seen] = cup.call(overview.get).competitions

    assert {state: list(getattr(seen, state)) for state in overview.TEAM_STATES} == {
        "entered": ["Owls"],
        "only_failed": ["Hawks"],
        "on_trial": ["Larks"],
        "never_tried": ["Wrens"],
        "awaiting_approval": [],
        "disqualified": ["Rooks"],
    }
    assert (seen.waiting_trials, seen.running_trials) == (1, 1)
    assert [(each.id, each.games) for each in seen.unended] == [(started.id, 4)]
    cup.finish(started)
    assert not cup.call(overview.get).competitions[0].unended


def test_only_a_backup_that_was_written_counts_as_the_last(folder):
    cup = Cup(folder)
    with pytest.raises(UserError, match="no folder"):
        write_backup(folder, Path("nowhere/backup.zip"))
    assert not cup.call(overview.get).HasField("last_backup")

    write_backup(folder, Path("backup.zip"))

    assert cup.call(overview.get).last_backup.seconds >= int(Path("backup.zip").stat().st_mtime)


def test_announcements_come_newest_first_and_a_number_is_never_used_again(folder):
    cup = Cup(folder, "Owls")
    for text in ("One", " Two \x1b[2J"):
        cup.call(competitions.announce, text)
    assert "\x1b" not in cup.call(competitions.get, by="Owls").announcements[0].text
    cup.call(competitions.withdraw_announcement, 2)
    cup.call(competitions.announce, "Three\nlines")

    posted = cup.call(competitions.get, by="Owls").announcements

    assert [(each.number, each.text) for each in posted] == [(3, "Three\nlines"), (1, "One")]
    with pytest.raises(UserError, match="no announcement 2"):
        cup.call(competitions.withdraw_announcement, 2)


def test_the_hosts_words_are_bounded(folder):
    cup = Cup(folder)
    for text, words in [(" ", "needs some text"), ("x" * 1001, "at most 1,000 characters")]:
        with pytest.raises(UserError, match=words):
            cup.call(competitions.announce, text)
    with pytest.raises(UserError, match="at most 4,000 characters"):
        cup.set(description="x" * 4001)
    for number in range(30):
        cup.call(competitions.announce, str(number))
    with pytest.raises(UserError, match="--withdraw 1"):
        cup.call(competitions.announce, "One too many")
